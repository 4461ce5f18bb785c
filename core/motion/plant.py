"""A foot plant as the user lists it. The sidebar needs this before SciPy is loaded."""

from typing import NamedTuple


class Plant(NamedTuple):
    """A foot on the ground, from one of the source's own frames to another."""

    foot: int
    first: float
    last: float
