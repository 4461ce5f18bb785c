"""Render the demo's shot to numbered PNG files in the folder given, for the README's moving picture."""

import sys
from pathlib import Path
from typing import Any

import bpy

out = Path(sys.argv[-1]).resolve()
bpy.ops.wm.open_mainfile(filepath=str(out / "demo.blend"))
scene: Any = bpy.context.scene
scene.render.resolution_percentage, scene.frame_step, scene.render.filepath = 50, 3, str(out / "film-")
bpy.ops.render.render(animation=True)
