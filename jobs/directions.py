"""The speeds and the facings that a script or the sidebar asks for, checked."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object

from ..core.arrays import Floats
from ..core.errors import RestrideError
from ..core.graph.search.request import Speed
from ..scene import session
from ..scene.blocks.evaluation import exists, world_matrix
from .job import as_list, as_numbers, as_stored, as_vector


class FacingCue(NamedTuple):
    share: float  # that of a stop
    target: Object | tuple[float, ...]  # an object, or a point in the world


def checked_directions(
    speeds: Iterable[Sequence[Any]], facings: Iterable[Sequence[Any]], curve: Object | None
) -> tuple[tuple[Speed, ...], tuple[FacingCue, ...]]:
    """Both by share, and in single precision as a .blend stores them. The last at a share wins."""
    paces = {share: _speed(value) for share, value in _by_share("speeds", speeds, "speed")}
    targets = {share: _target(value) for share, value in _by_share("facings", facings, "point or object")}
    if (paces or targets) and curve is None:
        raise RestrideError(
            "Speeds and facings are for places on the curve, and there is no curve. Give one, or remove them."
        )
    return (
        tuple(Speed(share, paces[share]) for share in sorted(paces)),
        tuple(FacingCue(share, targets[share]) for share in sorted(targets)),
    )


def place_of(target: Object | tuple[float, ...], frame: float) -> Floats:
    """(3,): a facing's target. An object is read on the same frame as the curve."""
    return np.array(world_matrix(target, frame).translation if isinstance(target, Object) else target, float)


def _by_share(name: str, given: Iterable[Sequence[Any]], value: str) -> list[tuple[float, Any]]:
    """The (share, value) rows of the argument `name`. `value` says what the second must be, for a refusal."""
    listed = as_list(given)
    for row in listed:
        is_pair = isinstance(row, tuple | list) and len(row) == 2
        if not is_pair or not 0 <= as_numbers(f"A share in {name}", row[0], ()) <= 1:
            raise RestrideError(f"{name} holds {row!r}, and each entry must be (share from 0 to 1, {value}).")
    return [(as_stored(share), each) for share, each in listed]


def _speed(value: Any) -> float:
    speed = float(as_numbers("A speed", value, ()))
    if not 0 <= speed < np.finfo(np.float32).max:
        raise RestrideError(f"A speed is {value!r}, and must be above zero, or zero for the gait's own.")
    return as_stored(speed)


def _target(value: Any) -> Object | tuple[float, ...]:
    if not isinstance(value, Object):
        return tuple(map(as_stored, as_vector("A point to face", value)))
    if session.is_deleted(value) or not exists(value):
        raise RestrideError("An object to face was deleted. Choose another, or give a point.")
    return value
