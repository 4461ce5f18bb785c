"""Where an armature object stands, and the matrices that transform channels give."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from bpy.types import Object
from scipy.spatial.transform import Rotation

from ...core.arrays import Floats
from ...core.maths.rotations import about_axis, to_matrix, unit
from .. import session
from ..blocks.evaluation import hangs_simply, world_matrix
from .channels import Standing, rotation_channel


def _turns(values: Any, mode: str) -> Floats:
    """(frames, 3, 3) from the (frames, 3 or 4) values of a rotation channel."""
    values = np.atleast_2d(np.array(values, float))
    if mode == "QUATERNION":
        return to_matrix(unit(values))
    if mode == "AXIS_ANGLE":
        return about_axis(unit(values[:, 1:]), values[:, 0])
    turns: Floats = Rotation.from_euler(
        mode.lower(), values[:, ["XYZ".index(axis) for axis in mode]]
    ).as_matrix()
    return turns


def deltas_of(obj: Object) -> tuple[Floats, Floats, Floats]:
    """Location, (3, 3) rotation and scale. Blender gives an axis and angle no delta that can be set."""
    mode = obj.rotation_mode
    turn = (
        np.eye(3)
        if mode == "AXIS_ANGLE"
        else _turns(getattr(obj, f"delta_{rotation_channel(mode)}"), mode)[0]
    )
    return np.array(obj.delta_location), turn, np.array(obj.delta_scale)


def basis_matrices(owner: Any, values: Mapping[str, Any]) -> Floats:
    """(frames, 4, 4): the `matrix_basis` of an object or a pose bone whose channels hold these values.

    They are given by data path, each for one frame or for all.
    """
    mode = owner.rotation_mode
    location, scale = (np.atleast_2d(values[owner.path_from_id(name)]) for name in ("location", "scale"))
    turns = _turns(values[owner.path_from_id(rotation_channel(mode))], mode)
    if isinstance(owner, Object):
        shift, turn, stretch = deltas_of(owner)
        location, turns, scale = location + shift, turn @ turns, scale * stretch
    matrices = np.tile(np.eye(4), (max(len(location), len(turns), len(scale)), 1, 1))
    matrices[:, :3, :3], matrices[:, :3, 3] = turns * scale[:, None], location
    return matrices


def parent_space(obj: Object) -> Floats:
    """(4, 4): where its parent takes the object on the current frame."""

    def read() -> Floats:
        for each in ancestors(obj):
            session.uses(each)
        if obj.parent is None:
            return np.eye(4)
        if hangs_simply(obj):
            return np.array(world_matrix(obj.parent) @ obj.matrix_parent_inverse, float)
        return np.array(world_matrix(obj) @ obj.matrix_basis.inverted_safe(), float)

    return session.reading(("parent space", obj.session_uid), read)


def standing_place(obj: Object, standing: Standing) -> Floats:
    """(4, 4): the object in the world while no action of its own moves it."""
    return parent_space(obj) @ basis_matrices(obj, standing.values)[0]


def ancestors(obj: Object) -> list[Object]:
    """The object, its parent, and so on."""
    return [obj, *ancestors(obj.parent)] if obj.parent else [obj]
