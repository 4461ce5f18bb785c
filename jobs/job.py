"""A job can be called, which blocks, or stepped through, which shows progress and can be cancelled."""

import functools
import math
import reprlib
from collections.abc import Callable, Iterable
from numbers import Integral, Real
from typing import Any, Generic, ParamSpec, TypeVar

import bpy
import numpy as np

from ..core.arrays import Floats
from ..core.errors import RestrideError
from ..core.steps import Steps, finish
from ..scene.staging import Transaction

P = ParamSpec("P")
T = TypeVar("T")

LARGEST_INTEGER = 2**31 - 1  # that a property holds


class Job(Generic[P, T]):
    """Wraps a generator of `Progress`, so that all that it made is removed if it fails or is closed."""

    def __init__(self, work: Callable[P, Steps[T]]) -> None:
        self._work = work
        functools.update_wrapper(self, work)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> T:
        return finish(_transacted(self._work(*args, **kwargs), pauses=False))

    def steps(self, *args: P.args, **kwargs: P.kwargs) -> Steps[T]:
        """The same job as a generator of `Progress`.

        Closing it cancels the job and leaves the file as it was.
        """
        return _transacted(self._work(*args, **kwargs), pauses=True)

    def within(self, *args: P.args, **kwargs: P.kwargs) -> Steps[T]:
        """The same work as a part of another job."""
        return self._work(*args, **kwargs)


def _transacted(steps: Steps[T], *, pauses: bool) -> Steps[T]:
    bpy.context.view_layer.update()  # a script may just have moved something
    result = yield from Transaction().run(steps, pauses=pauses)
    bpy.context.view_layer.update()
    return result


def in_one_step(work: Callable[P, T]) -> Callable[P, T]:
    """For a job that is too short to need progress."""

    def steps(*args: P.args, **kwargs: P.kwargs) -> Steps[T]:
        yield from ()
        return work(*args, **kwargs)

    return functools.wraps(work)(Job(steps))


def check_choice(name: str, value: Any, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise RestrideError(f"{name} is {value!r}, and must be one of {', '.join(choices)}.")


def check_whole(name: str, value: Any, least: int = 0, most: int = LARGEST_INTEGER) -> int:
    """`value` as an int, if it is one in this range."""
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise RestrideError(f"{name} is {value!r}, and must be a whole number from {least} to {most:,}.")
    return int(value)


def check_positive(name: str, value: Any) -> None:
    """None passes: it stands for a default."""
    if value is not None and not (isinstance(value, Real) and 0 < float(value) < math.inf):
        raise RestrideError(f"{name} is {value!r}, and must be a number above zero.")


def as_numbers(name: str, value: Any, *shapes: tuple[int, ...]) -> Floats:
    """`value` as a finite array of one of these shapes, in which -1 is any length."""
    try:
        numbers = np.array(value, float)
    except (TypeError, ValueError):
        numbers = np.array(np.nan)
    if not any(_has_shape(numbers, shape) for shape in shapes) or not np.isfinite(numbers).all():
        wanted = " or ".join(map(_shape_text, shapes))
        raise RestrideError(f"{name} is {reprlib.repr(value)}, and must be {wanted} finite number(s).")
    return numbers


def _has_shape(numbers: Floats, shape: tuple[int, ...]) -> bool:
    if numbers.ndim != len(shape):
        return False
    return all(wanted in (size, -1) for wanted, size in zip(shape, numbers.shape, strict=True))


def _shape_text(shape: tuple[int, ...]) -> str:
    """Such as "n by 3", or "one" for a single number."""
    return " by ".join("n" if size < 0 else str(size) for size in shape) or "one"


def as_vector(name: str, value: Any) -> Floats:
    """(3,): x, y and z, where z is zero if `value` has only two numbers."""
    numbers = as_numbers(name, value, (2,), (3,))
    return numbers if len(numbers) == 3 else np.append(numbers, 0)


def as_clip_frames(frames: Any) -> tuple[float, float]:
    """A first and a last frame of a clip, which may be fractional."""
    first, last = as_numbers("frames", frames, (2,)).tolist()
    if first > last:
        raise RestrideError(f"frames is {frames!r}, and must be a first and a last frame.")
    return first, last


def as_list(value: Any) -> list[Any]:
    """The items of `value`. A text, or anything else that has no items, is the only one."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def as_stored(value: float) -> float:
    """In single precision, as a .blend stores it, so that the sidebar repeats a script's result."""
    return float(np.float32(value))
