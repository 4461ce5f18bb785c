"""What was worked out from the scene, kept until its inputs change. It holds no Blender data."""

from collections import OrderedDict
from collections.abc import Callable, Collection, Hashable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, TypeVar

from ..core.steps import Steps

T = TypeVar("T")
MOST_CHARACTERS = 8

_shelves: OrderedDict[int, dict[Hashable, tuple[Hashable, Any]]] = OrderedDict()
_recalled: dict[Hashable, Any] = {}
_trust: list[None] = []
_this_drag: dict[Hashable, Any] = {}
_dragging: list[bool] = []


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
    if not _trust or name not in _recalled:
        _recalled[name] = compute()
    value: T = _recalled[name]
    return value


@contextmanager
def trusting() -> Iterator[None]:
    """For work that would spend most of its time checking that no action's keys have changed."""
    _trust.append(None)
    try:
        yield
    finally:
        _trust.pop()


@contextmanager
def mid_drag(dragging: bool) -> Iterator[None]:
    """During a drag nothing but the curve can be edited, so what `once_a_drag` finds holds until it ends."""
    if not dragging:
        _this_drag.clear()
    _dragging.append(dragging)
    try:
        with trusting() if dragging else nullcontext():
            yield
    finally:
        _dragging.pop()


def once_a_drag(name: Hashable, compute: Callable[[], T]) -> T:
    if not any(_dragging):
        return compute()
    if name not in _this_drag:
        _this_drag[name] = compute()
    value: T = _this_drag[name]
    return value


def doubt(actions: Collection[int] | None = None, *, summaries: bool = True) -> None:
    """The actions with these session ids may have changed; with None, any may have.

    A name that is a tuple starts with the id of its one action. Any other is a summary of all actions.
    """
    for name in list(_recalled):
        if (actions is None or name[0] in actions) if isinstance(name, tuple) else summaries:
            del _recalled[name]


def unregister() -> None:
    _shelves.clear()
    doubt()
