"""A pose between two meshes."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..core.errors import RestrideError
from ..core.quality import Quality
from ..core.steps import Progress, Steps
from ..core.surface.faces import check_size
from ..core.surface.space import PoseSpace
from ..core.surface.topology import read_topology
from ..scene import results
from ..scene.evaluation import as_shown, describe, transformed
from ..scene.kinds import character_of
from ..scene.properties.result import record_of
from ..scene.properties.rows import store
from ..scene.results import Result
from ..scene.selection import result_of
from ..scene.staging import editing_mode, remove
from ..scene.surface.meshes import check_frame, faces_of, frozen, new_object, set_positions, world_shape
from ..scene.surface.playback import check_not_editing
from ..scene.surface.results import note_shapes
from ..scene.surface.shapekeys import add_key
from .job import Job


def check_mesh(obj: Any) -> None:
    if not isinstance(obj, Object) or obj.type != "MESH":
        raise RestrideError(f"This works on mesh objects, and {describe(obj)} is not one.")
    check_not_editing(obj)


@Job
def blend_poses(a: Object, b: Object, weight: float = 0.5) -> Steps[Result]:
    """A new object with a shape key between the shapes that two meshes show now: 0 is `a`, and 1 is `b`.

    Parts turn rather than move in straight lines, so limbs keep their length and the body its volume.
    """
    check_mesh(a)
    check_mesh(b)
    if not (hasattr(weight, "__float__") and 0 <= weight <= 1):
        raise RestrideError(f"weight is {weight!r}, and must be from 0 to 1.")
    name, character = f"{a.name} to {b.name} {weight:.3g}", character_of(a)
    with as_shown(a) as (shown, graph):
        check_size(a.name, 2, len(shown.data.vertices))
        (first, faces), place = world_shape(shown), shown.matrix_world.copy()
        made = new_object(name, frozen(name, shown, graph))
    with as_shown(b) as (shown, _):
        second, others = world_shape(shown)
    for obj, shape, own in ((a, first, faces), (b, second, others)):
        check_frame(f"'{obj.name}'", shape, own, faces, f"'{a.name}'")
    yield Progress("Preparing the mesh", 0)
    topology = read_topology(a.name, faces, np.array([first, second]))
    yield Progress("Preparing the mesh", 0.5)
    between = PoseSpace(topology).blend(first, second, float(weight))
    key, frame = f"blend_poses: {name}", bpy.context.scene.frame_current
    link = results.find_link(a, key)
    earlier = link and result_of(link)
    if earlier and not (
        editing_mode(earlier)
        or results.why_kept(character, earlier)
        or faces.difference(faces_of(earlier.data))
    ):
        remove([made, made.data])
        made = earlier
    made.matrix_world = place
    into_object = np.linalg.pinv(np.array(made.matrix_basis, float))
    made.matrix_world = made.matrix_basis  # without any shear, which an object with no parent cannot hold
    set_positions(made.data, transformed(into_object, first))
    for index, (label, shape) in enumerate((("Basis", first), ("Blend", between))):
        points = transformed(into_object, shape)
        if made == earlier:
            made.data.shape_keys.key_blocks[index].points.foreach_set("co", np.float32(points).ravel())
        else:
            add_key(made, label, points).value = index
    note_shapes(made)
    store(record_of(made), frame_start=frame, frame_end=frame, worst_frame=frame)
    results.set_result(a, key, None, made, is_take=False)
    return Result(character.play(made), frame, frame, (), Quality(0, 0, frame), ())
