"""Objects over frames as plain triangles, for `sheets` to draw."""

from dataclasses import dataclass

import bpy
import numpy as np

from . import curves, evaluated

# The sides of a square rod whose corners are 0-3 at one end and 4-7 at the other.
_ROD = np.array([[(i, (i + 1) % 4, i + 4), ((i + 1) % 4, (i + 1) % 4 + 4, i + 4)] for i in range(4)])


@dataclass(frozen=True)
class Figure:
    vertices: np.ndarray  # (frames, vertices, 3), in world space
    triangles: np.ndarray  # (triangles, 3)


def figure_of(obj, frames, *, sticks=False):
    """A mesh as itself. An armature as the meshes it moves, or as sticks if it has none or is asked to."""
    if obj.type != "ARMATURE":
        return _surface(obj, frames)
    skins = [
        other
        for other in bpy.context.scene.objects
        if other.type == "MESH" and other.visible_get() and obj in (other.find_armature(), other.parent)
    ]
    if sticks or not skins:
        return _skeleton(obj, frames)
    parts = [_surface(skin, frames) for skin in skins]
    starts = np.cumsum([0, *(part.vertices.shape[1] for part in parts[:-1])])
    return Figure(
        np.concatenate([part.vertices for part in parts], axis=1),
        np.concatenate([part.triangles + start for part, start in zip(parts, starts, strict=True)]),
    )


def line_of(curve, radius):
    points = curves.dense_points(curve, 400)[np.newaxis]
    return rods(points[:, :-1], points[:, 1:], radius)


def rods(starts, ends, radius):
    """A square rod between each pair of points, both (frames, rods, 3)."""
    along = _unit(ends - starts)
    side = _unit(np.cross(along, np.eye(3)[np.abs(along).argmin(axis=-1)]))
    over = np.cross(along, side)
    ring = radius * np.stack([side, over, -side, -over], axis=2)
    corners = np.concatenate([starts[:, :, None] + ring, ends[:, :, None] + ring], axis=2)
    triangles = _ROD.reshape(1, -1, 3) + 8 * np.arange(starts.shape[1])[:, None, None]
    return Figure(corners.reshape(len(starts), -1, 3), triangles.reshape(-1, 3))


def _surface(obj, frames):
    with evaluated.mesh_of(obj) as mesh:
        triangles = evaluated.read(mesh.loop_triangles, "vertices", 3, np.int32)
    return Figure(evaluated.vertices(obj, frames), triangles)


def _skeleton(armature, frames):
    """Joint to joint, since importers invent the tails of bones that have children."""
    bones = armature.pose.bones
    heads, tails = evaluated.heads(armature, frames), evaluated.tails(armature, frames)
    children = [index for index, bone in enumerate(bones) if bone.parent]
    leaves = [index for index, bone in enumerate(bones) if not bone.children]
    starts = heads[:, [*(bones.find(bones[index].parent.name) for index in children), *leaves]]
    ends = np.concatenate([heads[:, children], tails[:, leaves]], axis=1)
    lengths = np.linalg.norm(ends - starts, axis=-1)
    rigid = np.ptp(lengths, axis=0) <= 0.3 * lengths.max(axis=0)  # not a root bone that stays behind
    starts, ends = starts[:, rigid], ends[:, rigid]
    return rods(starts, ends, 0.012 * np.ptp(np.concatenate([starts, ends], axis=1), axis=1).max())


def _unit(vectors):
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)
