"""A folder of OBJ or PLY frames, read a frame at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Mesh

from ...core.arrays import Floats
from ...core.bodies.surface.faces import Faces, check_size
from ...core.errors import RestrideError
from ...core.formats.folders import check_file, list_frames
from ...core.formats.objfile import ObjReader, written_colours
from ...core.formats.plyfile import PlyFrame, read_binary_ply
from ..blocks.evaluation import positions
from ..rig.building import upright
from ..staging import importing, made, remove
from .appearance import colours_of, copy_appearance
from .meshes import MeshFrame, checked_points, faces_of, new_mesh, set_positions


class Folder:
    """A clip's files. `up` is their axis that points up; None takes the usual one of their format."""

    def __init__(self, path: Path, scale: float = 1.0, up: str | None = None) -> None:
        listing = list_frames(path)
        self.name, self.files, self.notes = path.resolve().name, listing.files, listing.notes
        self._is_obj, self._reader = self.files[0].suffix.lower() == ".obj", ObjReader()
        self._into_scene = scale * upright(up or ("Y" if self._is_obj else "Z")).T
        self._colours: str | bytes | None = None  # the first frame's, until another's are seen to differ
        self._last_imported: tuple[PlyFrame, Faces] | None = None  # a binary PLY file, and its faces
        self.faces = self._read(self.files[0]).faces
        if not len(self.faces.sizes):
            raise RestrideError(f"'{self.files[0]}' has no faces. Restride needs a surface, not points.")
        check_size(str(path), len(self.files), self.faces.vertex_count)

    def frame(self, index: int) -> Floats:
        """(vertices, 3) in the scene's axes. Reading it may add to `notes`."""
        path = self.files[index]
        points = checked_points(f"'{path}'", self._read(path), self.faces, f"'{self.files[0].name}'")
        return points @ self._into_scene

    def mesh(self) -> Mesh:
        """The first frame, with its UVs, colours and materials."""
        points, path = self.frame(0), self.files[0]
        if self._is_obj:
            mesh = new_mesh(self.name, self._read(path).points, self.faces)
            options = {"use_split_objects": False, "validate_meshes": False}
            with importing(), _imported(bpy.ops.wm.obj_import, path, **options) as found:
                copy_appearance(found, mesh, path)
        else:
            with _imported(bpy.ops.wm.ply_import, path) as found:
                mesh = made(found.copy())
            mesh.name = self.name
            # The file's normals fit its first frame in its own axes, and no other.
            mesh.normals_split_custom_set(np.zeros((len(mesh.loops), 3)))
        set_positions(mesh, points)
        mesh.shade_smooth()
        return mesh

    def _read(self, path: Path) -> MeshFrame:
        check_file(path)
        if self._is_obj:
            self._compare_colours(path, lambda: written_colours(path))
            return MeshFrame(*self._reader.frame(path))
        table, last = read_binary_ply(path), self._last_imported
        if table and last and self._is_alike(table, last[0]):
            return MeshFrame(table.points, last[1])
        with _imported(bpy.ops.wm.ply_import, path) as mesh:
            self._compare_colours(path, lambda: colours_of(mesh).tobytes())
            frame = MeshFrame(positions(mesh), faces_of(mesh))
        if table and np.array_equal(table.points, frame.points):
            self._last_imported = table, frame.faces
        return frame

    def _is_alike(self, table: PlyFrame, other: PlyFrame) -> bool:
        """Whether the importer would find the same faces, and nothing new about the colours."""
        return table.layout == other.layout and (not self._colours or table.colours == other.colours)

    def _compare_colours(self, path: Path, read: Callable[[], str | bytes]) -> None:
        if self._colours is None:
            self._colours = read()
        elif self._colours and self._colours != read():
            self._colours = ""
            note = (
                f"The vertex colours of '{self.name}' change from frame to frame, first in {path.name}. "
                f"Those of {self.files[0].name} are used throughout."
            )
            self.notes += (note,)


@contextmanager
def _imported(importer: Callable[..., object], path: Path, **options: bool) -> Iterator[Mesh]:
    """The mesh that one of Blender's importers makes of a file, in a scene that the user never sees."""
    scene = bpy.data.scenes.new("Restride scratch")
    try:
        layer = scene.view_layers[0]
        with bpy.context.temp_override(scene=scene, view_layer=layer, collection=scene.collection):
            try:
                importer(filepath=str(path), **options)
            except RuntimeError as error:
                reason = str(error).removeprefix("Error: ").strip().rstrip(".")
                raise RestrideError(f"Cannot read '{path}': {reason}. Export that frame again.") from error
        if not scene.objects:
            raise RestrideError(f"'{path}' holds no mesh. Export that frame again.")
        yield scene.objects[0].data
    finally:
        remove([scene, *scene.objects, *(obj.data for obj in scene.objects)])
