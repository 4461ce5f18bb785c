"""A target's settings for following a source, as plain values."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from bpy.types import Object

from .properties.following import following_of, has_following
from .properties.rows import set_rows, store, values_of


class Following(NamedTuple):
    side: str = "AUTO"
    distance: float = 0.0  # in world units; 0 for the one that suits the two sizes
    delay: float = 0.0  # seconds
    pairs: tuple[tuple[str, str], ...] = ()  # a behaviour of the source, and the target's answer


def listed_following(obj: Object) -> Following:
    """With only the pairs that have both their names."""
    if not has_following(obj):
        return Following()
    stored = following_of(obj)
    pairs = (pair for pair in values_of(stored.pairs, "source", "target") if all(map(str.strip, pair)))
    return Following(stored.side, stored.distance, stored.delay, tuple(pairs))


def store_following(obj: Object, following: Following) -> None:
    if following == (listed := listed_following(obj)):
        return
    stored = following_of(obj)
    store(stored, side=following.side, distance=following.distance, delay=following.delay)
    if following.pairs != listed.pairs:
        set_rows(stored.pairs, ({"source": theirs, "target": ours} for theirs, ours in following.pairs))


def lanes_of(followings: Sequence[Following]) -> list[int]:
    """For each of a source's targets: 1, 2, ... distances to the left, or -1, -2, ... to the right.

    Two that would be in the same place get different lanes.
    """
    taken, lanes = Counter[tuple[int, float, float]](), []
    for side, distance, delay, _ in followings:
        left_is_free = taken[1, distance, delay] <= taken[-1, distance, delay]
        sign = 1 if side == "LEFT" or (side == "AUTO" and left_is_free) else -1
        taken[sign, distance, delay] += 1
        lanes.append(sign * taken[sign, distance, delay])
    return lanes
