"""One character performs another's clip with its own motion."""

from dataclasses import dataclass, replace

import numpy as np

from ..adjust.bending import bend
from ..adjust.heights import level
from ..arrays import Flags, Floats, Ints
from ..errors import RestrideError
from ..maths.signals import runs
from ..motion.clip import Clip, Track
from ..motion.course import Course
from ..motion.plan import Plan
from ..motion.route import as_recorded, plan_route
from ..steps import Steps
from .bending import tie_to_source_path
from .costs import CODE_WEIGHT, MatchQuery
from .database import MotionDatabase
from .matching import Match, match
from .phase import AHEAD, ASIDE, SMALLEST_TURN, SPEED, TURN, PhaseTrack
from .repertoire import Repertoire
from .sampling import nearest
from .shortfalls import shortfalls
from .stitching import stitch
from .tempo import wanted_phase

TRAVELS = ("SCALED", "SAME")
SHORTEST_TRIP = 0.25  # of the target's size; a shorter one is no reason to lift a foot
MISMATCH = 8  # a ratio of sizes that suggests different units


@dataclass(frozen=True)
class TransferOptions:
    travel: str = "SCALED"
    swap_sides: bool = False
    apart: tuple[float, float] = (0.0, 0.0)  # where a scaled path starts, seen from the source's start
    code_weight: float = CODE_WEIGHT


@dataclass(frozen=True)
class Matched:
    plan: Plan
    phase: Floats  # (frames,): the target's
    going: Flags  # (frames,)
    code: Ints | None  # (frames,); None with no manifold


def played_places(matches: list[Match], times: Floats) -> Floats:
    """The library's place at each of these times."""
    ends = np.cumsum([each.seconds for each in matches])
    start, stop, seconds = np.array([(each.start, each.stop, each.seconds) for each in matches]).T
    at = np.minimum(np.searchsorted(ends, times), len(ends) - 1)
    return stop[at] - (stop - start)[at] * (ends[at] - times) / seconds[at]


def played_phase(library: MotionDatabase, places: Floats) -> Floats:
    """Without the whole cycles that lie between two stretches of the library."""
    return np.unwrap(library.phase_at(places), period=1)


def plan_transfer(
    source: Repertoire, clip: Clip, target: Repertoire, course: Course, wishes: TransferOptions
) -> Steps[Matched]:
    """Both repertoires have models of one manifold, or neither has one."""
    fps, recorded = course.fps, as_recorded(clip, course.fps)
    if len(recorded) < 3:
        raise RestrideError(f"Clip '{clip.name}' is too short to transfer: it lasts under three frames.")
    rhythm, library = (yield from source.rhythm(clip)), (yield from target.library())
    ratio = target.body.size / source.body.size
    scale = ratio if wishes.travel == "SCALED" else 1.0
    if scale < ratio:
        rhythm = _without_short_trips(rhythm, SHORTEST_TRIP * ratio / scale)
    traits = rhythm.traits.copy()
    traits[:, SPEED] *= scale / ratio
    # A shuffle is no part of the path, so it is no reason to lunge.
    traits[:, [SPEED, AHEAD, ASIDE, TURN]] *= rhythm.going[:, None]
    if traits[rhythm.going, SPEED].sum() / rhythm.rate > 1 and not library.going.any():
        raise RestrideError(
            f"Clip '{clip.name}' travels, and none of the target's clips does. Add a walk to it."
        )
    # On the very same path a small body has to run where a large one walks.
    gait_weight = float(np.exp(-((np.log(scale / ratio) / 0.4) ** 2)))
    phase, ratios = wanted_phase(rhythm, traits[:, SPEED], library, gait_weight)
    times = np.arange(len(recorded)) / fps
    at = times * rhythm.rate
    near = nearest(at, len(phase))
    request = MatchQuery(
        times=times,
        phase=_within_walks(phase, rhythm.going, at) + 0.5 * wishes.swap_sides,
        going=rhythm.going[near],
        code=rhythm.code[near],
        gait=rhythm.gait[near],
        traits=traits[near],
        stride=source.habits.stride,
        ellipses=target.model.ellipses if target.model else None,
        code_weight=wishes.code_weight * gait_weight,
        gait_weight=gait_weight,
    )
    matches = yield from match(request, library)
    plan = plan_route(stitch(matches, library), fps, len(recorded))
    levelled = level(recorded)
    start = recorded.track.position[0] - [0, 0, np.median(levelled.lift)]
    if wishes.travel == "SCALED":
        start = np.array([*start[:2] + wishes.apart, _floor(library)])
    wanted = Track(start + scale * (levelled.track.position - levelled.track.position[0]), recorded.track.yaw)
    places = played_places(matches, times)
    played = nearest(places, len(library.owner))
    plan = tie_to_source_path(plan, library.going[played], wanted, target.body.size, source.habits.stride)
    code = library.code[played] if target.model else None
    warnings = shortfalls(request, library, played, ratios[near], bend(plan, course).track, wanted, course)
    if not 1 / MISMATCH < ratio / scale < MISMATCH:
        sizes = f"The target is {ratio:.3g} times the size of the source, so the same path does not suit it."
        warnings = (f"{sizes} Give them the same units, or use the scaled path.", *warnings)
    return Matched(plan.warned(*warnings), played_phase(library, places), library.going[played], code)


def _without_short_trips(rhythm: PhaseTrack, least: float) -> PhaseTrack:
    """Standing through each trip that goes under `least` body sizes and hardly turns."""
    going = rhythm.going.copy()
    for start, stop in runs(going):
        gone, turned = np.abs(rhythm.traits[start:stop, [SPEED, TURN]].sum(axis=0)) / rhythm.rate
        if gone < least and turned < SMALLEST_TURN:
            going[start:stop] = False
    return replace(rhythm, going=going)


def _within_walks(phase: Floats, going: Floats, at: Floats) -> Floats:
    """`phase` at fractional samples. A walk counts its own cycles, and borrows none from a rest."""
    near = nearest(at, len(phase))
    steps = np.where(going[1:] & going[:-1], np.diff(phase), 0)
    slope = np.maximum(np.append(steps, 0), np.append(0, steps))
    inside = steps[np.minimum(at.astype(int), len(steps) - 1)]
    return phase[near] + (at - near) * np.where(inside > 0, inside, slope[near])


def _floor(library: MotionDatabase) -> float:
    return float(np.median([np.median(rhythm.clip.track.position[:, 2]) for rhythm in library.rhythms]))
