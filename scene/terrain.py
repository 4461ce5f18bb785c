"""A mesh object or a collection as ground to walk on."""

from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object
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


def scenery_of(ground: Any) -> list[Object]:
    """The objects that make up a ground. A collection often holds the characters too."""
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


def ground_tree(ground: Any) -> BVHTree:
    """For casting rays from the viewport."""
    triangles = read_terrain(ground).triangles
    return BVHTree.FromPolygons(
        triangles.reshape(-1, 3).tolist(), np.arange(3 * len(triangles)).reshape(-1, 3).tolist()
    )


def read_terrain(ground: Any, frame: float | None = None) -> Terrain:
    """As evaluated on `frame`, by default the current one, with modifiers and instances."""
    scenery = scenery_of(ground)

    def read() -> Terrain:
        influences(scenery_of(ground))  # an edit to any of these drops this reading
        triangles = _triangles_of(scenery, frame)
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


def _triangles_of(scenery: list[Object], frame: float | None) -> Floats:
    """(triangles, 3, 3) in the world. A hidden stand-in for a heavy landscape is still ground."""
    pieces, on_screen = _Pieces(), [obj for obj in scenery if is_on_screen(obj, frame)]
    pieces.gather(on_screen, bpy.context.evaluated_depsgraph_get())
    if unseen := sorted(set(scenery) - set(on_screen), key=scenery.index):
        instanced = [
            child for obj in unseen if obj.instance_type in ("VERTS", "FACES") for child in obj.children
        ]
        with scratch_scene([*unseen, *instanced]) as stage:
            stage.go_to(bpy.context.scene.frame_current_final if frame is None else frame)
            pieces.gather([stage.stand_ins[obj] for obj in unseen], stage.depsgraph)
    return pieces.joined()


class _Pieces:
    """Meshes and their places. They are counted before any is multiplied out."""

    def __init__(self) -> None:
        self._meshes: dict[int, Floats] = {}  # (triangles, 3, 3), by the address of the evaluated data
        self._placed: list[tuple[Floats, Any]] = []
        self._count = 0

    def gather(self, objects: list[Object], depsgraph: Any) -> None:
        self._meshes.clear()
        for shown, matrix in _shown_meshes(objects, depsgraph):
            address = shown.data.as_pointer()
            if address not in self._meshes:
                self._meshes[address] = self._local_triangles(shown)
            self._check_room(len(self._meshes[address]))
            self._count += len(self._meshes[address])
            self._placed.append((self._meshes[address], matrix.copy()))

    def _check_room(self, more: int) -> None:
        if self._count + more > MOST_TRIANGLES:
            raise RestrideError(
                f"The ground has more than {MOST_TRIANGLES:,} triangles. Use a simpler copy of it."
            )

    def _local_triangles(self, shown: Any) -> Floats:
        mesh = shown.to_mesh()  # in Edit Mode the evaluated data itself is empty
        try:
            self._check_room(len(mesh.loops) - 2 * len(mesh.polygons))
            corners = np.empty(3 * len(mesh.loop_triangles), np.int32)
            mesh.loop_triangles.foreach_get("vertices", corners)
            return positions(mesh)[corners.reshape(-1, 3)]
        finally:
            shown.to_mesh_clear()

    def joined(self) -> Floats:
        triangles, start = np.empty((self._count, 3, 3)), 0
        for local, matrix in self._placed:
            corners = local[:, ::-1] if matrix.is_negative else local
            triangles[start : start + len(local)] = transformed(matrix, corners)
            start += len(local)
        return triangles


def _shown_meshes(objects: list[Object], depsgraph: Any) -> Iterator[tuple[Any, Any]]:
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
