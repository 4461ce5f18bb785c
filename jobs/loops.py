"""Loops and joins."""

from typing import Any

from bpy.types import Object

from ..core.errors import RestrideError
from ..core.joins import join
from ..core.loops import find_loops
from ..core.path.cycles import plan_laps, without_travel
from ..core.route import plan_route
from ..core.steps import Steps
from ..scene.results import Result
from ..scene.staging import scene_rate
from .delivery import Order, deliver, open_clips
from .job import Job


@Job
def make_loop(
    obj: Object, clip: str | None = None, *, in_place: bool = False, rank: int = 0, ground: Any = None
) -> Steps[Result]:
    """One seamless cycle, straight and level, with no doubled frame. `rank` 0 is the best, 1 the next, and so on."""
    character, clips = yield from open_clips(obj, clip)
    [(source, read)] = clips
    loops = find_loops(character.body, read)
    if not loops:
        raise RestrideError(
            f"Clip '{source.name}' never comes back to an earlier pose, so it holds no cycle."
        )
    if not 0 <= rank < len(loops):
        raise RestrideError(
            f"Clip '{source.name}' has loops of rank 0 to {len(loops) - 1}, and none of rank {rank}."
        )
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
    return (yield from deliver(character, order))


@Job
def join_clips(obj: Object, first: str, second: str, *, ground: Any = None) -> Steps[Result]:
    """One clip into the other, through the transition that deforms the body least."""
    character, clips = yield from open_clips(obj, first, second)
    plan = plan_route(join(character.body, clips[0][1], clips[1][1]), scene_rate())
    return (
        yield from deliver(character, Order("join_clips", f"{first} to {second}", clips, plan, ground=ground))
    )
