"""A folder of OBJ or PLY frames, read a frame at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Mesh

from ...core.arrays import Floats
from ...core.bodies.surface.faces import Faces, check_size
from ...core.errors import RestrideError
from ...core.formats.folders import check_file, list_frames
from ...core.formats.objfile import ObjReader, read_look
from ..blocks.evaluation import positions
from ..rig.building import upright
from ..staging import importing, made, remove
from .meshes import check_frame, faces_of, new_mesh, set_positions


class Folder:
    """`up` is the files' axis that points up; None takes the usual one of their format."""

    def __init__(self, path: Path, scale: float = 1.0, up: str | None = None) -> None:
        listing = list_frames(path)
        self.name, self.files, self.notes = path.resolve().name, listing.files, listing.notes
        self._is_obj, self._reader = self.files[0].suffix.lower() == ".obj", ObjReader()
        self._into_scene = scale * upright(up or ("Y" if self._is_obj else "Z")).T
        self.faces = self._read(self.files[0])[1]
        if not len(self.faces.sizes):
            raise RestrideError(f"'{self.files[0]}' has no faces. Restride needs a surface, not points.")
        check_size(str(path), len(self.files), self.faces.vertex_count)

    def frame(self, index: int) -> Floats:
        """(vertices, 3) in the scene's axes."""
        points, faces = self._read(self.files[index])
        check_frame(f"'{self.files[index]}'", points, faces, self.faces, f"'{self.files[0].name}'")
        return points @ self._into_scene

    def mesh(self) -> Mesh:
        """The first frame, with its UVs, colours and materials."""
        points, path = self.frame(0), self.files[0]
        if self._is_obj:
            mesh = _dressed(new_mesh(self.name, points, self.faces), path)
        else:
            with _imported(bpy.ops.wm.ply_import, path) as found:
                mesh = made(found.copy())
            mesh.name = self.name
            set_positions(mesh, points)
            # The file's normals fit its first frame in its own axes, and no other.
            mesh.normals_split_custom_set(np.zeros((len(mesh.loops), 3)))
        mesh.shade_smooth()
        return mesh

    def _read(self, path: Path) -> tuple[Floats, Faces]:
        check_file(path)
        if self._is_obj:
            return self._reader.frame(path)
        with _imported(bpy.ops.wm.ply_import, path) as mesh:
            return positions(mesh), faces_of(mesh)


def _dressed(mesh: Any, path: Path) -> Any:
    look = read_look(path)
    if look.uvs is not None:
        mesh.uv_layers.new(name="UVMap").data.foreach_set("uv", look.uvs.astype(np.float32).ravel())
    if look.colours is not None:
        colours = np.column_stack([look.colours, np.ones(len(look.colours))]).astype(np.float32)
        mesh.color_attributes.new("Color", "FLOAT_COLOR", "POINT").data.foreach_set(
            "color_srgb", colours.ravel()
        )
        mesh.color_attributes.active_color_name = mesh.color_attributes.default_color_name = "Color"
    if look.materials:
        with importing(), _imported(bpy.ops.wm.obj_import, path, use_split_objects=False) as found:
            for material in found.materials:
                mesh.materials.append(material)
        mesh.polygons.foreach_set("material_index", look.face_materials.astype(np.int32))
    return mesh


@contextmanager
def _imported(importer: Any, path: Path, **options: Any) -> Iterator[Any]:
    """The mesh that one of Blender's importers makes of a file, in a scene that the user never sees."""
    scene = bpy.data.scenes.new("Restride scratch")
    try:
        with bpy.context.temp_override(
            scene=scene, view_layer=scene.view_layers[0], collection=scene.collection
        ):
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
