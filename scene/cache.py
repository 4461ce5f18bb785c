"""What was worked out from the scene, kept until its inputs change. It holds no Blender data."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from ..core.steps import Steps

T = TypeVar("T")
MOST_CHARACTERS = 8

_shelves: OrderedDict[int, dict[Hashable, tuple[Hashable, Any]]] = OrderedDict()
_recalled: dict[Hashable, Any] = {}
_trust: list[dict[Hashable, Any]] = []


def cached(owner: int, name: Hashable, inputs: Hashable, make: Callable[[], Steps[T]]) -> Steps[T]:
    """The value `name` of the data-block with session id `owner`, made again if `inputs` differ."""
    shelf = _shelves.setdefault(owner, {})
    _shelves.move_to_end(owner)
    if len(_shelves) > MOST_CHARACTERS:
        _shelves.popitem(last=False)
    if name not in shelf or shelf[name][0] != inputs:
        shelf.pop(name, None)  # a long capture does not fit in memory twice
        shelf[name] = (inputs, (yield from make()))
    value: T = shelf[name][1]
    return value


def recalled(name: Hashable, compute: Callable[[], T]) -> T:
    """`compute()`, or within `trusting` what it gave the last time."""
    known = _trust[-1] if _trust else _recalled
    if not _trust or name not in known:
        known[name] = compute()
    value: T = known[name]
    return value


@contextmanager
def trusting(known: dict[Hashable, Any] = _recalled) -> Iterator[None]:
    """For live updates, which would spend half their time checking that no action's keys have changed.

    A caller that does its own doubting brings its own `known`.
    """
    _trust.append(known)
    try:
        yield
    finally:
        _trust.pop()


def doubt() -> None:
    """Some action may have changed."""
    _recalled.clear()


def unregister() -> None:
    _shelves.clear()
    doubt()
