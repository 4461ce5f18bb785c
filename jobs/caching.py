"""A moving mesh as a PC2 point cache."""

import os
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object

from ..core.errors import RestrideError
from ..core.steps import Progress, Steps
from ..core.surface.pointcache import pc2_header
from ..scene.checksums import is_animated
from ..scene.clips import ClipSource
from ..scene.staging import link, scene_rate
from ..scene.surface.meshes import check_frame, frozen, new_object, set_positions, world_shape
from ..scene.surface.movers import cache_path
from ..scene.surface.reading import Take
from .blending import check_mesh
from .job import Job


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
    take = Take(source, obj, None)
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
