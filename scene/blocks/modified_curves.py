"""The line that a curve object shows under modifiers that turn it into a mesh, or into other curves."""

import bpy
import numpy as np
from bpy.types import NodeTree, Object

from ...core.arrays import Floats, Ints
from ...core.errors import RestrideError
from ..properties.rows import store
from .evaluation import ScratchScene, positions, scratch_scene

OUTSIDE = 0.05  # of its extent: how far a line may stick out of the shape that modifiers build round it


def check_one_line(obj: Object, count: int) -> None:
    if not count:
        raise RestrideError(f"Curve '{obj.name}' has no length. Draw a path, or give it two points apart.")
    if count > 1:
        raise RestrideError(
            f"Curve '{obj.name}' has {count} separate splines. Join them, or delete all but one."
        )


def shown_line(obj: Object, shown: Object, frame: float | None) -> tuple[Floats, bool]:
    """(points, 3) in the object's space, and whether the line is closed. `shown` is the evaluated object."""
    points, edges, has_faces = _loose_edges(shown)
    if has_faces or not len(edges):
        points, edges = _line_within(obj, frame)
    if not np.isfinite(points).all():
        raise RestrideError(f"The modifiers of curve '{obj.name}' give a point that is not a number.")
    order, closed = _in_order(obj, edges)
    return points[order].astype(float), closed


def _loose_edges(shown: Object) -> tuple[Floats, Ints, bool]:
    """An evaluated object's points, its edges that belong to no face, and whether it has faces."""
    mesh = shown.to_mesh()
    try:
        if mesh is None:
            return np.zeros((0, 3)), np.zeros((0, 2), int), False
        ends, loose = np.empty(2 * len(mesh.edges), np.int32), np.empty(len(mesh.edges), bool)
        mesh.edges.foreach_get("vertices", ends)
        mesh.edges.foreach_get("is_loose", loose)
        return positions(mesh), ends.reshape(-1, 2)[loose], bool(mesh.polygons)
    finally:
        shown.to_mesh_clear()


def _line_within(obj: Object, frame: float | None) -> tuple[Floats, Ints]:
    """Points and edges of the last line in the stack of modifiers that makes a tube or a road of it."""
    if obj.data.is_editmode:
        obj.update_from_editmode()
    with scratch_scene([obj]) as stage:
        bare = stage.stand_ins[obj]
        bare.data = data = stage.own(obj.data.copy())
        data.bevel_mode, data.bevel_depth, data.extrude = "ROUND", 0, 0
        if data.dimensions == "2D":
            data.fill_mode = "NONE"
        modifiers = [each for each in bare.modifiers if each.show_viewport]
        for each in modifiers:
            each.use_pin_to_last = False
        store(bare.modifiers.new("Curves as Edges", "NODES"), node_group=_curves_as_edges(stage))
        surface: Floats = np.zeros((0, 3))
        while True:
            stage.go_to(frame)
            points, edges, _ = _loose_edges(stage.evaluated(obj))
            if len(edges) or not modifiers:
                break
            surface = surface if len(surface) else points
            modifiers.pop().show_viewport = False
    used, renumbered = np.unique(edges, return_inverse=True)
    if len(used) and len(surface):
        _check_inside(obj, points[used], surface)
    return points[used], renumbered.reshape(-1, 2)


def _check_inside(obj: Object, line: Floats, surface: Floats) -> None:
    outside = np.maximum(line - surface.max(axis=0), surface.min(axis=0) - line)
    if outside.max() > OUTSIDE * np.ptp(line, axis=0).max():
        raise RestrideError(
            f"The modifiers of curve '{obj.name}' move it and turn it into a surface, so its line is not "
            "known. Keep the curve in their output, or build the surface in a modifier of its own."
        )


def _curves_as_edges(stage: ScratchScene) -> NodeTree:
    """Nodes that turn curves into edges: Python sees only the mesh of an object that shows both."""
    tree = stage.own(bpy.data.node_groups.new("Restride scratch", "GeometryNodeTree"))
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    kinds = ("SeparateComponents", "CurveToMesh", "JoinGeometry")
    parts, edges, joined = (tree.nodes.new(f"GeometryNode{kind}") for kind in kinds)
    tree.links.new(tree.nodes.new("NodeGroupInput").outputs[0], parts.inputs[0])
    tree.links.new(parts.outputs["Curve"], edges.inputs[0])
    tree.links.new(parts.outputs["Mesh"], joined.inputs[0])
    tree.links.new(edges.outputs[0], joined.inputs[0])
    tree.links.new(joined.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
    return tree


def _in_order(obj: Object, edges: Ints) -> tuple[list[int], bool]:
    """The points of the edges' one line, from the end with the lower number, and whether it is closed."""
    neighbours: dict[int, list[int]] = {}
    for a, b in edges.tolist():
        neighbours.setdefault(a, []).append(b)
        neighbours.setdefault(b, []).append(a)
    if any(len(each) > 2 for each in neighbours.values()):
        raise RestrideError(f"Under its modifiers curve '{obj.name}' branches. A path is one line.")
    lines, unvisited = [], set(neighbours)
    for start in sorted(neighbours, key=lambda point: (len(neighbours[point]), point)):
        line, ahead = [], unvisited & {start}
        while ahead:
            line.append(min(ahead))
            unvisited.remove(line[-1])
            ahead = unvisited.intersection(neighbours[line[-1]])
        if line:
            lines.append(line)
    check_one_line(obj, len(lines))
    return lines[0], len(neighbours[lines[0][0]]) == 2
