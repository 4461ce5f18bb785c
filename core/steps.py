"""Long work as generators, so that a caller can show progress and cancel without threads.

A function that returns `Steps[T]` yields a `Progress` a few times a second and returns a `T`.
Closing the generator cancels it, and its `finally` blocks clean up.
"""

from collections.abc import Generator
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


def reporting(steps: Steps[T], progress: Progress) -> Steps[T]:
    """The same work, with one report in place of its own."""
    try:
        while True:
            next(steps)
            yield progress
    except StopIteration as done:
        result: T = done.value
        return result
    finally:
        steps.close()
