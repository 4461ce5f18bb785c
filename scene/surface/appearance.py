"""UVs, vertex colours and materials, from the mesh that Blender's OBJ importer made of a frame."""

from pathlib import Path

import numpy as np
from bpy.types import Mesh
from scipy.spatial import KDTree

from ...core.arrays import Floats, Ints
from ...core.errors import RestrideError
from ..blocks.evaluation import Subtyped, get_floats, positions, set_floats
from .meshes import faces_of

BRIGHTEST = 2.0  # in sRGB: a file with a higher value counts its colours up to 255


def colours_of(mesh: Mesh) -> Floats:
    """(vertices, 4) in sRGB, with alpha. Empty if it has none."""
    if not mesh.color_attributes:
        return np.zeros((0, 4))
    attribute: Subtyped = mesh.color_attributes[0]
    return get_floats(attribute.data, "color_srgb", 4)


def copy_appearance(imported: Mesh, mesh: Mesh, path: Path) -> None:
    """Give `mesh` the look of `imported`, which may lack its unused vertices and its collapsed faces."""
    if not (imported.uv_layers or imported.materials or imported.color_attributes):
        return
    own, theirs = faces_of(mesh), faces_of(imported)
    starts, ends = own.edges().T
    collapsed = np.logical_or.reduceat(starts == ends, own.starts)
    if len(theirs.sizes) < max(int((~collapsed).sum()), 1):
        raise RestrideError(
            f"Blender reads only {len(theirs.sizes):,} of the {len(own.sizes):,} faces of '{path}', so its "
            "UVs, colours and materials would be wrong. Export that frame again."
        )
    is_alike = np.array_equal(own.sizes, theirs.sizes)
    corners = np.arange(len(own.corners)) if is_alike else _nearest_corners(imported, mesh)

    for layer in imported.uv_layers:
        set_floats(mesh.uv_layers.new(name=layer.name).data, "uv", get_floats(layer.data, "uv", 2)[corners])

    for material in imported.materials:
        mesh.materials.append(material)
    materials = np.empty(len(theirs.sizes), np.int32)
    imported.polygons.foreach_get("material_index", materials)
    mesh.polygons.foreach_set("material_index", np.repeat(materials, theirs.sizes)[corners[own.starts]])

    if len(found := colours_of(imported)):
        if found.max() > BRIGHTEST:  # the importer takes these for very bright light
            found[:, :3] /= 255
        colours = np.ones((own.vertex_count, 4))
        colours[own.corners] = found[theirs.corners[corners]]
        attribute: Subtyped = mesh.color_attributes.new("Color", "FLOAT_COLOR", "POINT")
        set_floats(attribute.data, "color_srgb", colours)
        mesh.color_attributes.active_color_name = mesh.color_attributes.default_color_name = "Color"


def _nearest_corners(imported: Mesh, mesh: Mesh) -> Ints:
    """(corners,): for each corner of `mesh`, the one of `imported` whose edge starts and ends nearest."""
    theirs, own = (positions(each)[faces_of(each).edges()].reshape(-1, 6) for each in (imported, mesh))
    nearest: Ints = KDTree(theirs).query(own)[1]
    return nearest
