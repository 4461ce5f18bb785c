"""Long work as generators, so that a caller can show progress and cancel without threads.

A function that returns `Steps[T]` yields a `Progress` a few times a second and returns a `T`.
Closing the generator cancels it, and its `finally` blocks clean up.
"""

from collections.abc import Generator
from contextlib import closing
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Progress(NamedTuple):
    label: str
    share: float  # of the stage that `label` names, 0 to 1


Steps = Generator[Progress, None, T]


def finish(steps: Steps[T]) -> T:
    """Run to the end and give the result."""
    while True:
        try:
            next(steps)
        except StopIteration as done:
            result: T = done.value
            return result


def as_part(steps: Steps[T], label: str, start: float, end: float) -> Steps[T]:
    """The same work, reported as the shares from `start` to `end` of a longer stage."""
    share = start
    with closing(steps):
        while True:
            try:
                share = max(share, start + (end - start) * next(steps).share)
            except StopIteration as done:
                result: T = done.value
                return result
            yield Progress(label, share)
