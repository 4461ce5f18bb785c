"""A mesh object or a collection as ground to walk on."""

from collections.abc import Iterator

import bpy
import numpy as np
from bpy.types import Collection, Depsgraph, Object
from mathutils import Matrix
from mathutils.bvhtree import BVHTree

from ..core.arrays import Floats
from ..core.errors import RestrideError
from ..core.motion.terrain import Terrain
from ..core.steps import Progress, Steps, finish
from . import session
from .blocks.checksums import checksum, influences
from .blocks.evaluation import describe, is_on_screen, positions, scratch_scene, transformed
from .kinds import rig_of
from .properties.character import settings_of
from .properties.result import is_result
from .properties.rows import store
from .selection import ground_of, has_clips

MOST_TRIANGLES = 20_000_000
SOLID = ("MESH", "CURVE", "SURFACE", "FONT", "META", "CURVES", "POINTCLOUD")  # objects that can show faces

Ground = Object | Collection


def set_ground(obj: Object, ground: Ground | None) -> None:
    settings = settings_of(obj)
    if ground != ground_of(obj):
        if ground is not None:
            store(settings, use_ground_collection=isinstance(ground, Collection))
        setattr(settings, "ground_collection" if settings.use_ground_collection else "ground", ground)


def scenery_of(ground: Ground) -> list[Object]:
    """The objects that make up a ground, without the characters and results that a collection holds."""
    if not isinstance(ground, Ground) or session.is_deleted(ground):
        raise RestrideError(
            f"The ground is a mesh object or a collection, and {describe(ground)} is neither."
        )
    if isinstance(ground, Object):
        return [ground]

    def read() -> list[Object]:
        session.uses(ground)
        session.watches(session.CONTENTS)
        return [obj for obj in ground.all_objects if _is_scenery(obj)]

    return session.reading(("scenery", ground.session_uid), read)


def _is_scenery(obj: Object) -> bool:
    return (obj.type in SOLID or obj.is_instancer) and not (rig_of(obj) or has_clips(obj) or is_result(obj))


def ground_tree(ground: Ground) -> BVHTree:
    """The ground as a tree to cast rays at, for drawing in the viewport."""
    triangles = read_terrain(ground).triangles
    return BVHTree.FromPolygons(
        triangles.reshape(-1, 3).tolist(), np.arange(3 * len(triangles)).reshape(-1, 3).tolist()
    )


def read_terrain(ground: Ground, frame: float | None = None) -> Terrain:
    """The ground on `frame`, by default the current one, with modifiers and instances."""
    scenery_of(ground)  # which refuses anything else

    def read() -> Terrain:
        triangles = read_triangles(ground, frame)
        if not len(triangles) or not np.isfinite(triangles).all():
            raise RestrideError(
                f"Ground '{ground.name}' has no faces to walk on. Choose a mesh, or clear Ground."
            )

        def make() -> Steps[Terrain]:
            yield Progress("Reading the ground", 0)
            return Terrain(triangles)

        # Its search trees take far longer to build than its meshes do to read.
        return finish(session.cached(ground, "terrain", checksum(triangles), make))

    return session.reading(("terrain", ground.session_uid, frame), read)


def read_triangles(ground: Ground, frame: float | None) -> Floats:
    """(triangles, 3, 3) in the world. A hidden stand-in for a heavy landscape is still ground."""
    scenery = scenery_of(ground)
    influences(scenery)  # an edit to any of these drops the reading that is under way
    on_screen = [obj for obj in scenery if is_on_screen(obj, frame)]
    placed = _placed_meshes(on_screen, bpy.context.evaluated_depsgraph_get(), 0)
    if unseen := sorted(set(scenery) - set(on_screen), key=scenery.index):
        instancers = (obj for obj in unseen if obj.instance_type in ("VERTS", "FACES"))
        with scratch_scene([*unseen, *(child for obj in instancers for child in obj.children)]) as stage:
            stage.go_to(frame)
            stand_ins = [stage.stand_ins[obj] for obj in unseen]
            placed += _placed_meshes(stand_ins, stage.depsgraph, sum(len(local) for local, _ in placed))
    triangles, start = np.empty((sum(len(local) for local, _ in placed), 3, 3)), 0
    for local, matrix in placed:
        corners = local[:, ::-1] if matrix.is_negative else local
        triangles[start : start + len(local)] = transformed(matrix, corners)
        start += len(local)
    return triangles


def _placed_meshes(objects: list[Object], depsgraph: Depsgraph, count: int) -> list[tuple[Floats, Matrix]]:
    """Each mesh's own (triangles, 3, 3), with its matrix. The ground has `count` triangles so far.

    Instances share their triangles, so too large a ground is refused before it takes up memory.
    """
    placed, by_address = [], dict[int, Floats]()
    for shown, matrix in _shown_meshes(objects, depsgraph):
        address = shown.data.as_pointer()
        if address not in by_address:
            by_address[address] = _local_triangles(shown, count)
        count += len(by_address[address])
        _check_count(count)
        placed.append((by_address[address], matrix.copy()))
    return placed


def _check_count(triangles: int) -> None:
    if triangles > MOST_TRIANGLES:
        raise RestrideError(
            f"The ground has more than {MOST_TRIANGLES:,} triangles. Use a simpler copy of it."
        )


def _local_triangles(shown: Object, count: int) -> Floats:
    mesh = shown.to_mesh()  # in Edit Mode the evaluated data itself is empty
    try:
        _check_count(count + len(mesh.loops) - 2 * len(mesh.polygons))
        corners = np.empty(3 * len(mesh.loop_triangles), np.int32)
        mesh.loop_triangles.foreach_get("vertices", corners)
        return positions(mesh)[corners.reshape(-1, 3)]
    finally:
        shown.to_mesh_clear()


def _shown_meshes(objects: list[Object], depsgraph: Depsgraph) -> Iterator[tuple[Object, Matrix]]:
    """Each evaluated mesh object with its matrix, for these objects and all that they instance."""
    instancers = set()
    for obj in objects:
        if obj.type != "MESH" or obj.is_instancer or any(each.type == "NODES" for each in obj.modifiers):
            instancers.add(obj)
        else:
            shown = obj.evaluated_get(depsgraph)
            yield shown, shown.matrix_world
    # This goes through everything in the scene, so plain meshes do without it.
    for instance in depsgraph.object_instances if instancers else ():
        owner = (instance.parent if instance.is_instance else instance.object).original
        if owner in instancers and instance.object.type == "MESH":
            yield instance.object, instance.matrix_world
