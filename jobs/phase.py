"""Transfer and retrieval, and a look at a clip's phase."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..core.arrays import Flags, Floats, Ints
from ..core.errors import RestrideError
from ..core.phase.costs import CODE_WEIGHT
from ..core.phase.repertoire import Repertoire
from ..core.phase.retrieval import plan_retrieval
from ..core.phase.transfer import TRAVELS, Transfer, Wishes, plan_transfer
from ..core.signals import rate_of
from ..core.steps import Steps
from ..scene import compat
from ..scene.kinds import character_list, describe
from ..scene.phase.performers import Performer, open_performer
from ..scene.phase.settings import chart_of, manifold_of, write_arrays
from ..scene.phase.store import chart, store_chart
from ..scene.results import Result
from ..scene.settings import playing_result
from ..scene.staging import scene_rate
from .delivery import Order, stage
from .job import Job, check_choice, check_positive, check_whole

PHASES = ("AUTO", "LEARNED", "FOOTFALLS")
MOST_CODE_WEIGHT = 1000


@dataclass(frozen=True)
class PhaseResult(Result):
    phase: str  # which one was used: "LEARNED" or "FOOTFALLS"


@dataclass(frozen=True)
class ClipPhase:
    """A clip at evenly spaced moments."""

    frames: Floats  # the clip's own numbers
    phase: Floats  # in cycles, unwrapped; whole at the left footfall
    frequency: Floats  # cycles per second
    going: Flags  # travelling or turning, so that the phase counts strides
    code: Ints | None  # None with no manifold


def _unlearned(*performers: Performer) -> str:
    """Why these characters cannot use a manifold together; "" if they can."""
    objs = [each.character.obj for each in performers]
    if all(each.learned for each in performers) and len({manifold_of(obj) for obj in objs}) == 1:
        return ""
    names = " and ".join(f"'{obj.name}'" for obj in objs)
    return next(
        (each.trouble for each in performers if each.trouble), f"No manifold has been learned for {names}"
    )


def _apart(source: Object, target: Object) -> tuple[float, float]:
    """From one object to the other, unless their places are animated and so say nothing."""
    for obj in (source, target):
        action = obj.animation_data and obj.animation_data.action
        if action and any(curve.data_path == "location" for curve in compat.fcurves(action)):
            return 0.0, 0.0
    apart = target.matrix_world.translation - source.matrix_world.translation
    return apart.x, apart.y


def _staged(
    performer: Performer, job: str, name: str, done: Transfer, lock_feet: bool, ground: Any
) -> Steps[Callable[[], PhaseResult]]:
    plan, obj = done.escorted.plan, performer.character.obj
    learned = done.code is not None
    used = {clip.name for clip in plan.clips}
    order = Order(
        job=job,
        name=name,
        clips=[(source, clip) for source, clip in performer.clips if clip.name in used],
        plan=plan,
        path=done.escorted.path,
        distance=done.escorted.distance,
        warnings=(*done.warnings, *performer.notes),
        lock_feet=bool(lock_feet),
        ground=ground,
    )
    adopt = yield from stage(performer.character, order)

    def finish() -> PhaseResult:
        result = adopt()
        frames, stored = result.frame_start + np.arange(len(plan)), chart_of(playing_result(result.object))
        stored.name = manifold_of(obj) if learned else ""
        write_arrays(stored, chart(frames, done.phase, done.going, done.code))
        return PhaseResult(**vars(result), phase="LEARNED" if learned else "FOOTFALLS")

    return finish


def _repertoire(performer: Performer, learned: bool) -> Repertoire:
    return (learned and performer.learned) or performer.plain


@Job
def transfer(
    source: Object,
    target: Object | Iterable[Object],
    clip: str | None = None,
    *,
    travel: str = "SCALED",
    swap_sides: bool = False,
    phase: str = "AUTO",
    code_weight: float = CODE_WEIGHT,
    lock_feet: bool = True,
    ground: Any = None,
) -> Steps[Any]:
    """The target performs the source's clip with its own motion. A list of targets gives a list of results.

    `travel`: "SCALED" is the source's path at the target's size, "SAME" the very same path. `phase`: "AUTO"
    uses a manifold if the two share one and else their footfalls; "LEARNED" and "FOOTFALLS" insist.
    `code_weight` is how much a manifold's codes count beside its phase; 0 leaves them out.
    """
    check_choice("travel", travel, TRAVELS)
    check_choice("phase", phase, PHASES)
    if not isinstance(code_weight, Real) or not 0 <= float(code_weight) <= MOST_CODE_WEIGHT:
        raise RestrideError(f"code_weight is {code_weight!r}, and must be from 0 to {MOST_CODE_WEIGHT}.")
    targets = character_list(target)
    if not targets or source in targets:
        raise RestrideError(f"{describe(source)} needs another character as its target.")
    leader, waiting = (yield from open_performer(source, [clip])), []
    played, read = leader.clip(clip)
    fps, first = scene_rate(), bpy.context.scene.frame_start

    def plan(follower: Performer) -> Steps[Transfer]:
        obj, reason = follower.character.obj, _unlearned(leader, follower)
        if reason and phase == "LEARNED":
            raise RestrideError(f"{reason}. Use Learn Manifold on both together.")
        ours, theirs = (_repertoire(each, not reason and phase != "FOOTFALLS") for each in (leader, follower))
        wishes = Wishes(travel, bool(swap_sides), _apart(source, obj), float(code_weight))
        try:
            done = yield from plan_transfer(ours, read, theirs, fps, first, wishes)
        except RestrideError as error:
            raise RestrideError(f"'{obj.name}' cannot follow '{source.name}'. {error}") from error
        note = f"{reason}, so the untrained phase, from the footfalls, was used."
        return replace(done, warnings=(note, *done.warnings)) if reason and phase == "AUTO" else done

    for obj in targets:
        follower = yield from open_performer(obj, ())
        name, done = f"{played.name} from {source.name}", (yield from plan(follower))
        waiting.append((yield from _staged(follower, "transfer", name, done, lock_feet, ground)))
    rhythm = yield from _repertoire(leader, True).rhythm(read)
    # Nothing that exists is touched until every target's result is made.
    results = [finish() for finish in waiting]
    leader.character.remember(played, read)
    store_chart(source, played.name, rhythm, leader.learned is not None)
    return results[0] if isinstance(target, Object) else results


@Job
def retrieve(
    obj: Object, code: int, frequency: float, *, cycles: float = 4, lock_feet: bool = True, ground: Any = None
) -> Steps[PhaseResult]:
    """Motion from one component of the manifold, at `frequency` cycles per second."""
    for name, value in (("frequency", frequency), ("cycles", cycles)):
        check_positive(name, 0 if value is None else value)
    code = check_whole("code", code)
    performer = yield from open_performer(obj, ())
    if performer.learned is None:
        raise RestrideError(f"{_unlearned(performer)}. Use Learn Manifold first.")
    done = yield from plan_retrieval(performer.learned, code, float(frequency), float(cycles), scene_rate())
    return (yield from _staged(performer, "retrieve", f"{obj.name} Code {code}", done, lock_feet, ground))()


@Job
def read_phase(obj: Object, clip: str | None = None) -> Steps[ClipPhase]:
    """A clip's phase, and with a manifold its codes. It needs no torch, and the viewport can then show it."""
    performer = yield from open_performer(obj, [clip])
    source, read = performer.clip(clip)
    rhythm = yield from _repertoire(performer, True).rhythm(read)
    rows, phase, frequency, code = rhythm.rows, rhythm.phase, rate_of(rhythm.phase, rhythm.rate), None
    if performer.learned:
        encoding = yield from performer.learned.encoding(read)
        rows, phase, frequency, code = encoding.rows, encoding.phase, encoding.frequency, encoding.code
    performer.character.remember(source, read)
    store_chart(obj, source.name, rhythm, performer.learned is not None)
    going = np.interp(rows, rhythm.rows, rhythm.going) > 0.5
    return ClipPhase(read.frame_at(rows), phase.copy(), frequency.copy(), going, code)
