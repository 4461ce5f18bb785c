"""Jobs that only meshes have: a pose between two, and a point cache."""

import os
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..core.bodies.surface.faces import check_size
from ..core.bodies.surface.space import PoseSpace
from ..core.bodies.surface.topology import read_topology
from ..core.errors import RestrideError
from ..core.formats.pointcache import pc2_header
from ..core.motion.quality import Quality
from ..core.steps import Progress, Steps
from ..scene import results
from ..scene.blocks.checksums import is_animated
from ..scene.blocks.evaluation import as_shown, describe, transformed
from ..scene.clips import ClipSource
from ..scene.kinds import character_of, has_vertices
from ..scene.properties.result import record_of
from ..scene.properties.rows import store
from ..scene.results import Result
from ..scene.selection import result_of
from ..scene.staging import editing_mode, link, remove, scene_rate
from ..scene.surface.meshes import check_frame, faces_of, frozen, new_object, set_positions, world_shape
from ..scene.surface.movers import cache_path
from ..scene.surface.playback import check_not_editing
from ..scene.surface.reading import MeshSource
from ..scene.surface.results import note_shapes
from ..scene.surface.shapekeys import add_key
from .job import Job


def check_mesh(obj: Any) -> None:
    if not isinstance(obj, Object) or not has_vertices(obj):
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


@Job
def write_cache(obj: Object, path: str | os.PathLike[str]) -> Steps[Object]:
    """Write what a mesh plays, travel included, to a PC2 file. Gives a new object that plays the file."""
    check_mesh(obj)
    if not is_animated(obj):
        raise RestrideError(f"'{obj.name}' does not move, so there is nothing to cache.")
    target = Path(bpy.path.abspath(os.fspath(path))).resolve()
    for other in bpy.data.objects:
        if any(
            each.type == "MESH_CACHE" and cache_path(each).resolve() == target for each in other.modifiers
        ):
            raise RestrideError(
                f"'{other.name}' plays '{target}'. Choose another name, or delete that object."
            )
    scene = bpy.context.scene
    source = ClipSource(obj.name, scene_rate(), object=obj, scene_range=(scene.frame_start, scene.frame_end))
    take = MeshSource(source, obj, None)
    frames = take.frames()
    # The file gets its name last, so that a failure leaves an older one whole.
    partial = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        with take.player() as show, partial.open("wb") as file:
            shown, graph = show(frames[0])
            made, (first, faces) = (
                new_object(target.stem, frozen(target.stem, shown, graph)),
                world_shape(shown),
            )
            set_positions(made.data, first)
            if shown.matrix_world.is_negative:
                made.data.flip_normals()
            file.write(pc2_header(len(first), len(frames)))
            for row, frame in enumerate(frames.tolist()):
                yield Progress(f"Writing {target.name}", row / len(frames))
                shape, own = world_shape(show(frame)[0])
                check_frame(f"Frame {frame:g} of '{obj.name}'", shape, own, faces, "its first frame")
                file.write(shape.astype("<f4").tobytes())
        partial.replace(target)
    except OSError as error:
        raise RestrideError(f"Cannot write '{target}': {error.strerror}.") from error
    finally:
        if partial.exists():
            partial.unlink()
    cache: Any = made.modifiers.new("Mesh Cache", "MESH_CACHE")
    cache.cache_format, cache.filepath = (
        "PC2",
        os.fspath(path) if os.fspath(path).startswith("//") else str(target),
    )
    cache.frame_scale = (len(frames) - 1) / (frames[-1] - frames[0]) if len(frames) > 1 else 1
    cache.frame_start = frames[0] * cache.frame_scale
    link(made)
    return made
