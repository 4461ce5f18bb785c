"""The numbers in the names of frame files, which may be negative, or times in seconds.

A name alone does not tell a minus sign from a hyphen, nor a decimal point from a dot. Frames come at even
steps, so the names are read in each way, and the one that gives the most even steps is taken.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from statistics import median_low

CLEAR_SIGN = r"(?:(?<![^\W_])-)?"  # a hyphen that follows no letter or digit, as in "-3" or "walk_-3"
ANY_SIGN = "-?"
FRACTION = r"(?:[.,][0-9]+)?(?:e[-+][0-9]{1,2}(?![0-9]))?"
# Of equally even spellings, the first is taken.
SPELLINGS = [
    re.compile(f"({sign}[0-9]+{fraction})") for sign in (CLEAR_SIGN, ANY_SIGN) for fraction in (FRACTION, "")
]
UNEVEN = Decimal("0.5")  # of the usual step: rounded times differ from it by no more


@dataclass(frozen=True)
class Series:
    """Names that differ only in their numbers, in order."""

    names: list[str]
    numbers: list[Decimal]  # the one in each that changes; empty if several do

    @property
    def offsets(self) -> list[Decimal]:
        """How much longer each step is than the usual one, as a share of that."""
        steps = [after - before for before, after in pairwise(self.numbers)]
        usual = median_low([step for step in steps if step] or [Decimal(1)])
        return [step / usual - 1 for step in steps]

    @property
    def gaps(self) -> list[int]:
        """The indices of the names after which some are missing."""
        return [index for index, offset in enumerate(self.offsets) if offset > UNEVEN]


def find_series(names: Sequence[str]) -> list[Series]:
    """Each set of two or more of these names that are numbered alike."""
    return max((_series(names, spelling) for spelling in SPELLINGS), key=_evenness)


def _series(names: Sequence[str], spelling: re.Pattern[str]) -> list[Series]:
    groups: dict[tuple[str, ...], list[tuple[list[Decimal], str]]] = {}
    for name in names:
        parts = spelling.split(name.casefold())
        numbers = [Decimal(part.replace(",", ".")) for part in parts[1::2]]
        groups.setdefault(tuple(parts[::2]), []).append((numbers, name))
    series = []
    for group in (sorted(group) for group in groups.values() if len(group) > 1):
        columns = zip(*(numbers for numbers, _ in group), strict=True)
        changing = [list(column) for column in columns if len(set(column)) > 1]
        series.append(Series([name for _, name in group], changing[0] if len(changing) == 1 else []))
    return series


def _evenness(series: list[Series]) -> tuple[bool, bool, int]:
    """Higher for a likelier reading: one series, with one number that changes, by even steps."""
    if len(series) != 1:
        return False, False, 0
    votes = [1 if abs(offset) <= UNEVEN else -1 for offset in series[0].offsets]
    return True, bool(votes), sum(votes)
