"""Lines in the viewport, with the one built-in shader that every supported Blender draws alike."""

from collections.abc import Sequence
from typing import Any

import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader
from mathutils import Vector

from ..core.arrays import Floats
from ..scene.blocks.evaluation import Subtyped

Colour = tuple[float, float, float, float]
STROKE_COLOUR = (1.0, 0.75, 0.2, 1.0)


def overlays_are_on() -> bool:
    space: Subtyped = bpy.context.space_data
    return space.overlay.show_overlays


def draw_line(
    points: Floats | Sequence[Vector], colour: Colour, width: float, kind: str = "LINE_STRIP"
) -> None:
    if len(points) < 2:
        return
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
    shader.uniform_float("lineWidth", width * bpy.context.preferences.system.ui_scale)
    shader.uniform_float("color", colour)
    gpu.state.blend_set("ALPHA")
    content: Any = {"pos": np.ascontiguousarray(points, np.float32)}  # the stubs do not know that arrays fit
    batch_for_shader(shader, kind, content).draw(shader)
    gpu.state.blend_set("NONE")


def draw_rings(centres: Floats, radius: float, colour: Colour, width: float) -> None:
    """Level circles around (rings, 3) `centres`."""
    angles = np.repeat(np.linspace(0, 2 * np.pi, 13), 2)[1:-1]  # the two ends of each side
    ring = radius * np.column_stack([np.cos(angles), np.sin(angles), np.zeros_like(angles)])
    draw_line((centres[:, None] + ring).reshape(-1, 3), colour, width, "LINES")
