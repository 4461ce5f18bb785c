"""What was detected in a body, as lines to draw on it. It is stored, so that drawing needs no analysis."""

from typing import NamedTuple

import numpy as np

from .arrays import Floats

# A bone's name and a place in that bone's space; or a vertex's index, and zeros.
Point = tuple[str | int, float, float, float]


class Stroke(NamedTuple):
    part: str  # such as "spine" or "sole"
    points: list[Point]
    foot: int | None = None  # a sole's number


class Diagram(NamedTuple):
    strokes: list[Stroke]
    tips: list[Point]  # the far end of each bone that can be chosen as a part


def around(points: Floats) -> list[int]:
    """The indices of (points, 3) in order round their middle, as seen from above, and the first again."""
    x, y, _ = (points - points.mean(axis=0)).T
    order: list[int] = np.argsort(np.arctan2(y, x), kind="stable").tolist()
    return [*order, order[0]]
