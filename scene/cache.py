"""What was worked out from the scene, kept until its inputs change. It holds no Blender data."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from ..core.steps import Steps

T = TypeVar("T")
MOST_CHARACTERS = 8

_shelves: OrderedDict[int, dict[Hashable, tuple[Hashable, Any]]] = OrderedDict()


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


def unregister() -> None:
    _shelves.clear()
