"""A folder of OBJ or PLY frames, read a frame at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Mesh

from ...core.arrays import Floats
from ...core.bodies.surface.faces import check_size
from ...core.errors import RestrideError
from ...core.formats.folders import check_file, list_frames
from ...core.formats.objfile import ObjReader, read_appearance
from ..blocks.evaluation import Subtyped, positions, set_floats
from ..rig.building import upright
from ..staging import importing, made, remove
from .meshes import MeshFrame, checked_points, faces_of, new_mesh, set_positions


class Folder:
    """A clip's files. `up` is their axis that points up; None takes the usual one of their format."""

    def __init__(self, path: Path, scale: float = 1.0, up: str | None = None) -> None:
        listing = list_frames(path)
        self.name, self.files, self.notes = path.resolve().name, listing.files, listing.notes
        self._is_obj, self._reader = self.files[0].suffix.lower() == ".obj", ObjReader()
        self._into_scene = scale * upright(up or ("Y" if self._is_obj else "Z")).T
        self.faces = self._read(self.files[0]).faces
        if not len(self.faces.sizes):
            raise RestrideError(f"'{self.files[0]}' has no faces. Restride needs a surface, not points.")
        check_size(str(path), len(self.files), self.faces.vertex_count)

    def frame(self, index: int) -> Floats:
        """(vertices, 3) in the scene's axes."""
        path = self.files[index]
        points = checked_points(f"'{path}'", self._read(path), self.faces, f"'{self.files[0].name}'")
        return points @ self._into_scene

    def mesh(self) -> Mesh:
        """The first frame, with its UVs, colours and materials."""
        points, path = self.frame(0), self.files[0]
        if self._is_obj:
            mesh = new_mesh(self.name, points, self.faces)
            _add_appearance(mesh, path)
        else:
            with _imported(bpy.ops.wm.ply_import, path) as found:
                mesh = made(found.copy())
            mesh.name = self.name
            set_positions(mesh, points)
            # The file's normals fit its first frame in its own axes, and no other.
            mesh.normals_split_custom_set(np.zeros((len(mesh.loops), 3)))
        mesh.shade_smooth()
        return mesh

    def _read(self, path: Path) -> MeshFrame:
        check_file(path)
        if self._is_obj:
            return MeshFrame(*self._reader.frame(path))
        with _imported(bpy.ops.wm.ply_import, path) as mesh:
            return MeshFrame(positions(mesh), faces_of(mesh))


def _add_appearance(mesh: Mesh, path: Path) -> None:
    appearance = read_appearance(path)
    if appearance.uvs is not None:
        set_floats(mesh.uv_layers.new(name="UVMap").data, "uv", appearance.uvs)
    if appearance.colours is not None:
        colours = np.column_stack([appearance.colours, np.ones(len(appearance.colours))])
        attribute: Subtyped = mesh.color_attributes.new("Color", "FLOAT_COLOR", "POINT")
        set_floats(attribute.data, "color_srgb", colours)
        mesh.color_attributes.active_color_name = mesh.color_attributes.default_color_name = "Color"
    if appearance.materials:
        with importing(), _imported(bpy.ops.wm.obj_import, path, use_split_objects=False) as found:
            for material in found.materials:
                mesh.materials.append(material)
        mesh.polygons.foreach_set("material_index", appearance.face_materials.astype(np.int32))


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
