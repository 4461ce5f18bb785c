"""Imported frames, kept in the .blend.

Each clip is a mesh with shape keys, on an object that is in no scene. The character shows a clip by
taking its mesh.
"""

from collections.abc import Callable

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...core.arrays import Floats
from ...core.bodies.surface.shapes import MOST_KEY_POSITIONS, compress
from ...core.steps import Steps
from ..clips import ClipSource
from ..staging import made
from .meshes import set_positions
from .shapekeys import add_key, animate, key_frames, named_keys, write_keys

MARK = "restride_frames"  # a custom property on the meshes and objects made here: their number of frames
MOST_ABSOLUTE_KEYS = 10_000
TOLERANCE = 1e-4  # of the mesh's longest side, for a clip too large to keep frame by frame


def is_stored(block: Object | Mesh | None) -> bool:
    return block is not None and block.get(MARK) is not None


def store_frames(
    name: str, mesh: Mesh, frame: Callable[[int], Floats], count: int, fps: float
) -> Steps[ClipSource]:
    """A clip of these frames, counted from 1, as shape keys on `mesh`, which has none yet."""
    holder = made(bpy.data.objects.new(f"{name} Frames", mesh))
    holder[MARK] = mesh[MARK] = count
    notes: tuple[str, ...] = ()
    if count * len(mesh.vertices) <= MOST_KEY_POSITIONS and count <= MOST_ABSOLUTE_KEYS:
        channels = yield from key_frames(holder, frame, count, f"Reading '{name}'")
    else:
        tolerances = np.full(len(mesh.vertices), TOLERANCE * np.ptp(frame(0), axis=0).max())
        shapes = yield from compress(frame, count, tolerances, f"Reading '{name}'")
        set_positions(mesh, shapes.base)
        add_key(holder, "Basis", shapes.base)
        channels = yield from write_keys(holder, named_keys("Pose", shapes))
        note = (
            f"The {count:,} frames of '{name}' are kept as {len(shapes.keys)} shape keys, to save memory. "
            f"They differ from the files by up to {shapes.error:.2g} units."
        )
        notes = (note,)
    animate(holder, channels, [], 1)
    return ClipSource(name, fps, object=holder, notes=notes)


def show(character: Object, holder: Object) -> None:
    """Let an imported character play one of its stored clips, in the materials that it has now."""
    old, new = character.data, holder.data
    if old == new:
        return
    if len(old.materials) >= len(new.materials) and list(old.materials) != list(new.materials):
        for index, material in enumerate(old.materials):
            if index < len(new.materials):
                new.materials[index] = material
            else:
                new.materials.append(material)
    character.data = new
    if not old.users and not old.shape_keys:
        bpy.data.meshes.remove(old)
