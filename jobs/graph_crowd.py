"""Many characters on many curves, from one graph."""

import copy
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from bpy.types import Object

from ..core.errors import RestrideError
from ..core.graph.composing import compose
from ..core.path.polyline import make_path
from ..core.steps import Progress, Steps, T
from ..scene.character import Character
from ..scene.curves import read_curve
from ..scene.graph.doubles import find_double, make_double, note_double
from ..scene.kinds import character_of
from ..scene.results import Result
from ..scene.settings import settings_of
from .delivery import stage
from .graph import open_library
from .graph_requests import Rows, make_request
from .graph_search import order_for, used_clips
from .job import Job


@Job
def synthesize_crowd(
    obj: Object,
    curves: Iterable[Object],
    *,
    behaviours: Rows = (),
    markers: Rows = (),
    frames: int | None = None,
    seed: int | Sequence[int] = 0,
    lock_feet: bool = True,
    ground: Any = None,
) -> Steps[list[Result]]:
    """`synthesize` for each curve, each result on an object of its own. The character is left alone.

    `seed` is one for each curve, or the first of consecutive ones. Running it again replaces the results.
    """
    character_of(obj)
    listed = list(curves) if isinstance(curves, Iterable) else []
    splines = [read_curve(curve).spline for curve in listed]
    if not listed or len(set(listed)) < len(listed):
        raise RestrideError("A crowd needs a list of curves, with none in it twice.")
    behaviours, markers = (
        list(rows) if isinstance(rows, Iterable) else rows for rows in (behaviours, markers)
    )
    if not isinstance(seed, Iterable):
        first = make_request((), (), (), None, seed, curve=True).seed
        seed = range(first, first + len(listed))
    requests = [make_request(behaviours, (), markers, frames, each, curve=True) for each in seed]
    if len(requests) != len(listed):
        raise RestrideError(
            f"There are {len(listed)} curves and {len(requests)} seeds. Give one seed for each."
        )
    library = yield from open_library(obj)

    def solve(index: int, member: Character) -> Steps[Callable[[], Result]]:
        try:
            path = make_path(splines[index].sampled(), member.body.size)
            chosen = yield from compose(library.network, requests[index], path)
            name, clips = f"{obj.name} on {listed[index].name}", used_clips(library, chosen.plan)
            order = order_for(member, name, chosen, clips, path, lock_feet=bool(lock_feet), ground=ground)
            return (yield from stage(member, replace(order, job="synthesize_crowd")))
        except RestrideError as error:
            raise RestrideError(f"On curve '{listed[index].name}': {error}") from error

    members, staged = [], []
    for index, curve in enumerate(listed):
        members.append(_member(library.character, curve))
        progress = Progress(f"Solving {index + 1} of {len(listed)}", index / len(listed))
        staged.append((yield from _reporting(solve(index, members[-1]), progress)))
    results = [present() for present in staged]
    for curve, member in zip(listed, members, strict=True):
        if member.obj != obj:
            member.settings.curve = curve
            note_double(obj, curve, member.obj)
    library.keep()
    return results


def _member(character: Character, curve: Object) -> Character:
    """Who gets this curve's result. A copy shares the original's body, so its clips are not read again."""
    if character.results_are_objects:
        return character
    obj, member = character.obj, copy.copy(character)
    member.obj = find_double(obj, curve) or make_double(obj, f"{obj.name} on {curve.name}")
    member.settings = settings_of(member.obj)
    return member


def _reporting(steps: Steps[T], progress: Progress) -> Steps[T]:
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
