"""One character performs another's clip with its own motion. Start reading here."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..adjust.bending import bend
from ..adjust.heights import level
from ..arrays import Floats, Ints
from ..errors import RestrideError
from ..maths.signals import runs
from ..motion.clip import Clip, Track
from ..motion.course import Course
from ..motion.plan import Plan
from ..motion.route import as_recorded
from ..steps import Steps
from .costs import gait_cost, trait_cost
from .database import MotionDatabase
from .matching import MatchQuery, match
from .phase import SMALLEST_TURN, PhaseTrack
from .repertoire import Repertoire
from .sampling import nearest
from .shortfalls import missing_gaits, missing_motion, uneven_strides, warnings_of
from .source_path import tie_to_source_path
from .stitching import MatchedPlan, stitch
from .tempo import choose_tempo

TRAVELS = ("SCALED", "SAME")
SHORTEST_TRIP = 0.25  # the target's sizes; a shorter one is no reason to lift a foot
LONGEST_SHUFFLE = 1.0  # the target's sizes; to go further, it needs a clip that travels
GAIT_TOLERANCE = 0.4  # the logarithm of a ratio of sizes at which, on the same path, gaits count 1/e as much
MISMATCH = 8  # a ratio of sizes that suggests different units


@dataclass(frozen=True)
class TransferOptions:
    travel: str = "SCALED"
    swap_sides: bool = False
    apart: tuple[float, float] = (0.0, 0.0)  # where a scaled path starts, seen from the source's start


def plan_transfer(
    source: Repertoire,
    clip: Clip,
    target: Repertoire,
    course: Course,
    options: TransferOptions,
    extra_cost: Callable[[Ints, Ints], Floats | float] = lambda _samples, _places: 0.0,
) -> Steps[MatchedPlan]:
    """The target's plan, with a frame for each that the source's `clip` lasts, tied to the source's path.

    `extra_cost(samples, places)` compares the clip's phase track with the database, and counts as gaits do.
    """
    fps, stride, recorded = course.fps, source.stats.stride, as_recorded(clip, course.fps)
    if len(recorded) < 3:
        raise RestrideError(f"Clip '{clip.name}' is too short to transfer: it lasts under three frames.")
    size_ratio = target.body.size / source.body.size
    path_scale = size_ratio if options.travel == "SCALED" else 1.0
    to_target_sizes = path_scale / size_ratio  # for lengths of the path that are in the source's sizes
    phase_track = _for_target((yield from source.phase_track(clip)), to_target_sizes)
    database = yield from target.database()
    distance = phase_track.traits.speed.sum() / phase_track.sample_rate
    if distance > LONGEST_SHUFFLE and not database.traits.going.any():
        raise RestrideError(
            f"Clip '{clip.name}' travels, and none of the target's clips does. Add a walk to it."
        )

    # On the very same path a small body has to run where a large one walks.
    gait_weight = float(np.exp(-((np.log(to_target_sizes) / GAIT_TOLERANCE) ** 2)))
    at = np.arange(len(recorded)) / fps * phase_track.sample_rate
    samples = nearest(at, len(phase_track.phase))
    wanted, tempo = phase_track.traits[samples], choose_tempo(phase_track, at, database, gait_weight)

    def cost(frames: Ints, places: Ints, rate: Floats) -> Floats:
        own, theirs = database.traits[places], wanted[frames]
        gaits = gait_cost(own, database.stride, theirs, stride) + extra_cost(samples[frames], places)
        return trait_cost(own, rate, theirs, stride) + gait_weight * gaits

    phase = tempo.phase + (0.5 if options.swap_sides else 0)
    matches = yield from match(MatchQuery(fps, phase, wanted.going, stride, cost), database)
    matched = stitch(matches, database, fps, len(recorded))
    track = _wanted_track(recorded, path_scale, options, database)
    plan = tie_to_source_path(matched.plan, matched.going, track, target.body.size, stride)

    if not 1 / MISMATCH < to_target_sizes < MISMATCH:
        plan = plan.warned(
            f"The target is {size_ratio:.3g} times the size of the source, so the same path does not suit "
            "it. Give them the same units, or use the scaled path."
        )
    shortfalls = {
        **(missing_gaits(wanted, database) if gait_weight > 0.5 else {}),  # only if the gaits should agree
        **missing_motion(wanted, track, database, matched.places, bend(plan, course).track, course.size),
        **uneven_strides(tempo.ratio),
    }
    return replace(matched, plan=plan.warned(*warnings_of(shortfalls, course, stride)))


def _for_target(source: PhaseTrack, to_target_sizes: float) -> PhaseTrack:
    """The source's phase track with its speed in the target's sizes, and no travel that is not a trip."""
    traits = source.traits
    going, speed = traits.going.copy(), traits.speed * to_target_sizes
    if to_target_sizes < 1:  # a large target stands through what is a trip to the source
        for start, stop in runs(going):
            gone, turned = (each[start:stop].sum() / source.sample_rate for each in (speed, traits.turn))
            going[start:stop] = gone >= SHORTEST_TRIP or abs(turned) >= SMALLEST_TURN
    # Shuffling on the spot is not travel, so the target is not asked to match its speed.
    speed, direction, turn = speed * going, traits.direction * going[:, None], traits.turn * going
    return replace(source, traits=replace(traits, going=going, speed=speed, direction=direction, turn=turn))


def _wanted_track(recorded: Plan, scale: float, options: TransferOptions, database: MotionDatabase) -> Track:
    """The source's track, levelled and scaled. A scaled one starts `apart`, on the target's own floor."""
    levelled = level(recorded)
    start = recorded.track.position[0] - [0, 0, np.median(levelled.lift)]
    if options.travel == "SCALED":
        floor = np.median([np.median(each.clip.track.position[:, 2]) for each in database.phase_tracks])
        start = np.append(start[:2] + options.apart, floor)
    return Track(start + scale * (levelled.track.position - levelled.track.position[0]), recorded.track.yaw)
