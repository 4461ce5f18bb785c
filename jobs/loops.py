"""Loops and joins."""

from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object

from ..core.errors import RestrideError
from ..core.joins import join
from ..core.loops import Loop, find_loops
from ..core.path.cycles import plan_laps, without_travel
from ..core.route import plan_route
from ..core.steps import Steps
from ..scene.character import Character
from ..scene.results import Result
from ..scene.settings import playing_result, record_of, set_lines
from ..scene.staging import scene_rate
from .delivery import Order, deliver, open_clips
from .job import Job


class LoopChoice(NamedTuple):
    frame: float  # the clip's own, at which the cycle starts
    seconds: float
    error: float  # the root mean square gap between the poses across the seam, in world units


def _choices(character: Character, loops: list[Loop]) -> list[LoopChoice]:
    size = character.body.size
    return [
        LoopChoice(float(each.clip.frame_at(np.array(each.start))), each.seconds, each.error * size)
        for each in loops
    ]


@Job
def list_loops(obj: Object, clip: str | None = None) -> Steps[list[LoopChoice]]:
    """The clip's cycles, best first. An entry's index is its `rank` for `make_loop`."""
    character, [(_, read)] = yield from open_clips(obj, clip)
    return _choices(character, find_loops(character.body, read))


@Job
def make_loop(
    obj: Object, clip: str | None = None, *, in_place: bool = False, rank: int = 0, ground: Any = None
) -> Steps[Result]:
    """One seamless cycle, straight and level, with no doubled frame.

    `rank` 0 is the best, 1 the next, and so on.
    """
    character, clips = yield from open_clips(obj, clip)
    [(source, read)] = clips
    loops = find_loops(character.body, read)
    if not loops:
        raise RestrideError(
            f"Clip '{source.name}' never comes back to an earlier pose, so it holds no cycle."
        )
    if rank not in range(len(loops)):
        raise RestrideError(
            f"Clip '{source.name}' has loops of rank 0 to {len(loops) - 1}, and none of rank {rank}."
        )
    rank = int(rank)
    laps = plan_laps(loops[rank], scene_rate(), character.body.size)
    order = Order(
        job="make_loop",
        name=f"{source.name} Loop{' in Place' if in_place else ''}",
        clips=clips,
        plan=laps.plan,
        kept=laps.kept,
        ground=ground,
        shown_track=without_travel(laps, read.track) if in_place else None,
    )
    result = yield from deliver(character, order)
    record = record_of(playing_result(result.object))
    record.rank, choices = rank, _choices(character, loops)
    set_lines(
        record.choices,
        [f"From frame {each.frame:.0f}, {each.seconds:.2f} s, seam {each.error:.3g}" for each in choices],
    )
    return result


@Job
def join_clips(obj: Object, first: str, second: str, *, ground: Any = None) -> Steps[Result]:
    """One clip into the other, through the transition that deforms the body least."""
    character, clips = yield from open_clips(obj, first, second)
    plan = plan_route(join(character.body, clips[0][1], clips[1][1]), scene_rate())
    return (
        yield from deliver(character, Order("join_clips", f"{first} to {second}", clips, plan, ground=ground))
    )
