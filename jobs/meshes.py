"""Jobs that only meshes have: a pose between two, and a point cache."""

import os
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object

from ..core.bodies.surface.faces import Faces, check_size
from ..core.bodies.surface.space import PoseSpace
from ..core.bodies.surface.topology import read_topology
from ..core.errors import RestrideError
from ..core.formats.pointcache import pc2_header
from ..core.motion.quality import Quality
from ..core.steps import Progress, Steps
from ..scene import results
from ..scene.blocks.checksums import is_animated
from ..scene.blocks.evaluation import Subtyped, as_shown, describe, set_floats, transformed
from ..scene.character import Character
from ..scene.clips import ClipSource
from ..scene.kinds import character_of, has_vertices
from ..scene.properties.result import record_of
from ..scene.properties.rows import store
from ..scene.results import Result
from ..scene.selection import result_of
from ..scene.staging import editing_mode, link, remove, scene_rate
from ..scene.surface.meshes import checked_points, faces_of, set_positions, static_copy, world_frame
from ..scene.surface.movers import cache_path
from ..scene.surface.playback import check_not_editing
from ..scene.surface.reading import MeshReader
from ..scene.surface.results import note_shapes
from ..scene.surface.shapekeys import add_key
from .job import Job


def _check_mesh(obj: object) -> None:
    if not isinstance(obj, Object) or not has_vertices(obj):
        raise RestrideError(f"This works on mesh objects, and {describe(obj)} is not one.")
    check_not_editing(obj)


def _may_replace(character: Character, earlier: Object, faces: Faces) -> bool:
    is_kept = editing_mode(earlier) or results.why_kept(character, earlier)
    return not is_kept and not faces.difference(faces_of(earlier.data))


@Job
def blend_poses(a: Object, b: Object, weight: float = 0.5) -> Steps[Result]:
    """A new object with a shape key between the shapes that two meshes show now: 0 is `a`, and 1 is `b`.

    Parts turn rather than move in straight lines, so limbs keep their length and the body its volume.
    """
    _check_mesh(a)
    _check_mesh(b)
    if not (hasattr(weight, "__float__") and 0 <= weight <= 1):
        raise RestrideError(f"weight is {weight!r}, and must be from 0 to 1.")
    name, character = f"{a.name} to {b.name} {weight:.3g}", character_of(a)
    with as_shown(a) as shown:
        check_size(a.name, 2, len(shown.obj.data.vertices))
        own, place = world_frame(shown), shown.obj.matrix_world.copy()
        first, faces = checked_points(f"'{a.name}'", own, own.faces, f"'{a.name}'"), own.faces
        blend = static_copy(name, shown, for_world_points=False)
    with as_shown(b) as shown:
        second = checked_points(f"'{b.name}'", world_frame(shown), faces, f"'{a.name}'")
    yield Progress("Preparing the mesh", 0)
    topology = read_topology(a.name, faces, np.array([first, second]))
    yield Progress("Preparing the mesh", 0.5)
    between = PoseSpace(topology).blend(first, second, float(weight))
    key, frame = f"blend_poses: {name}", bpy.context.scene.frame_current
    earlier_link = results.find_link(a, key)
    earlier = earlier_link and result_of(earlier_link)
    if isinstance(earlier, Object) and _may_replace(character, earlier, faces):
        remove([blend, blend.data])
        blend = earlier
    blend.matrix_world = place
    into_object = np.linalg.pinv(np.array(blend.matrix_basis, float))
    blend.matrix_world = blend.matrix_basis  # without any shear, which an object with no parent cannot hold
    set_positions(blend.data, transformed(into_object, first))
    for index, (label, shape) in enumerate((("Basis", first), ("Blend", between))):
        points = transformed(into_object, shape)
        if blend == earlier:
            set_floats(blend.data.shape_keys.key_blocks[index].points, "co", points)
        else:
            add_key(blend, label, points).value = index
    note_shapes(blend)
    store(record_of(blend), frame_start=frame, frame_end=frame, worst_frame=frame)
    results.set_result(a, key, None, blend, is_take=False)
    return Result(character.play(blend), frame, frame, (), Quality(0, 0, frame), ())


@Job
def write_cache(obj: Object, path: str | os.PathLike[str]) -> Steps[Object]:
    """Write what a mesh plays, travel included, to a PC2 file. Gives a new object that plays the file."""
    _check_mesh(obj)
    if not is_animated(obj):
        raise RestrideError(f"'{obj.name}' does not move, so there is nothing to cache.")
    target = Path(bpy.path.abspath(os.fspath(path))).resolve()
    for other in bpy.data.objects:
        if any(cache_path(each).resolve() == target for each in other.modifiers if each.type == "MESH_CACHE"):
            raise RestrideError(
                f"'{other.name}' plays '{target}'. Choose another name, or delete that object."
            )
    scene = bpy.context.scene
    source = ClipSource(obj.name, scene_rate(), object=obj, scene_range=(scene.frame_start, scene.frame_end))
    reader = MeshReader(source, obj, None)
    frames = reader.frames()
    # The file gets its name last, so that a failure leaves an older one whole.
    partial = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        with reader.player() as show, partial.open("wb") as file:
            shown = show(frames[0])
            cached, (first, faces) = static_copy(target.stem, shown), world_frame(shown)
            set_positions(cached.data, first)
            file.write(pc2_header(len(first), len(frames)))
            for row, frame in enumerate(frames.tolist()):
                yield Progress(f"Writing {target.name}", row / len(frames))
                what = f"Frame {frame:g} of '{obj.name}'"
                points = checked_points(what, world_frame(show(frame)), faces, "its first frame")
                file.write(points.astype("<f4").tobytes())
        partial.replace(target)
    except OSError as error:
        raise RestrideError(f"Cannot write '{target}': {error.strerror}.") from error
    finally:
        if partial.exists():
            partial.unlink()
    cache: Subtyped = cached.modifiers.new("Mesh Cache", "MESH_CACHE")
    cache.cache_format = "PC2"
    cache.filepath = os.fspath(path) if os.fspath(path).startswith("//") else str(target)
    cache.frame_scale = (len(frames) - 1) / (frames[-1] - frames[0]) if len(frames) > 1 else 1
    cache.frame_start = frames[0] * cache.frame_scale
    link(cached)
    return cached
