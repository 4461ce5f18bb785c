"""A job can be called, which blocks, or stepped through, which shows progress and can be cancelled."""

import functools
import math
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar

import bpy

from ..core.errors import RestrideError
from ..core.steps import Steps, finish
from ..scene.staging import transaction

P = ParamSpec("P")
T = TypeVar("T")


class Job(Generic[P, T]):
    def __init__(self, work: Callable[P, Steps[T]]) -> None:
        self._work = work
        functools.update_wrapper(self, work)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> T:
        return finish(self.steps(*args, **kwargs))

    def steps(self, *args: P.args, **kwargs: P.kwargs) -> Steps[T]:
        """The same job as a generator of `Progress`.

        Closing it cancels the job and leaves the file as it was.
        """
        bpy.context.view_layer.update()  # a script may just have moved something
        with transaction():
            result = yield from self._work(*args, **kwargs)
        bpy.context.view_layer.update()
        return result


def check_choice(name: str, value: Any, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise RestrideError(f"{name} is {value!r}, and must be one of {', '.join(choices)}.")


def check_positive(name: str, value: Any) -> None:
    """None passes: it stands for a default."""
    if value is not None and not (hasattr(value, "__float__") and 0 < value < math.inf):
        raise RestrideError(f"{name} is {value!r}, and must be a number above zero.")
