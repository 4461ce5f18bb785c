"""One character performs another's clip with its own motion. Start reading here."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..adjust.bending import bend
from ..adjust.heights import level
from ..analysis.gaits import Gait
from ..arrays import Flags, Floats, Ints
from ..errors import RestrideError
from ..maths.signals import running_sum, runs
from ..motion.clip import Clip, Track
from ..motion.course import Course
from ..motion.plan import Plan
from ..motion.route import as_recorded
from ..steps import Steps
from .costs import OTHER_ACT_COST, STYLE_WEIGHT, TOO_BUSY_COST, gait_cost, manner_cost, travel_cost
from .database import MotionDatabase
from .matching import MatchQuery, match
from .meaning.wants import Pair, read_meaning, shifting
from .phase import SMALLEST_TURN, PhaseTrack
from .repertoire import Repertoire
from .sampling import nearest, respaced
from .shortfalls import missing_gaits, missing_motion, other_gaits, uneven_cycles, warnings_of
from .source_path import USUAL_DISTANCE, delayed, tie_to_source_path, track_beside
from .stitching import MatchedPlan, stitch
from .tempo import choose_tempo

TRAVELS = ("SCALED", "SAME", "BESIDE")
SHORTEST_TRIP = 0.25  # the target's sizes; a shorter one is no reason to lift a foot
LONGEST_SHUFFLE = 1.0  # the target's sizes; to go further, it needs a clip that travels
GAIT_TOLERANCE = 0.4  # the logarithm of a ratio of sizes at which, on the same path, gaits count 1/e as much
GAITS_AGREE = 0.5  # the weight of the gaits above which a missing one gets a warning
MISMATCH = 8  # a ratio of sizes that suggests different units


@dataclass(frozen=True)
class TransferOptions:
    travel: str = "SCALED"
    swap_sides: bool = False
    apart: tuple[float, float] = (0.0, 0.0)  # where a scaled path starts, seen from the source's start
    # Beside the source:
    distance: float = 0.0  # in world units; 0 for the one that suits the two sizes
    side: float = 1.0  # in distances to the left; negative to the right
    delay: float = 0.0  # seconds
    pairs: tuple[Pair, ...] = ()


def plan_transfer(
    source: Repertoire,
    clip: Clip,
    target: Repertoire,
    course: Course,
    options: TransferOptions,
    extra_cost: Callable[[Ints, Ints], Floats | float] = lambda _samples, _places: 0.0,
) -> Steps[MatchedPlan]:
    """The target's plan, with a frame for each that the source's `clip` and the delay last, tied to its path.

    `extra_cost(samples, places)` compares the clip's phase track with the database, and counts as gaits do.
    """
    fps, stride, recorded = course.fps, source.stats.stride, as_recorded(clip, course.fps)
    if len(recorded) < 3:
        raise RestrideError(f"Clip '{clip.name}' is too short to transfer: it lasts under three frames.")
    size_ratio = target.body.size / source.body.size
    path_scale = size_ratio if options.travel == "SCALED" else 1.0
    to_target_sizes = path_scale / size_ratio  # for lengths of the path that are in the source's sizes
    phase_track = yield from source.phase_track(clip)
    shifts = shifting(phase_track)
    phase_track = _for_target(phase_track, shifts, to_target_sizes)
    database = yield from target.database()
    distance = phase_track.traits.speed.sum() / phase_track.sample_rate
    if distance > LONGEST_SHUFFLE and not database.traits.going.any():
        raise RestrideError(
            f"Clip '{clip.name}' travels, and none of the target's clips does. Add a walk to it."
        )

    # On the very same path a small body has to run where a large one walks.
    gait_weight = float(np.exp(-((np.log(to_target_sizes) / GAIT_TOLERANCE) ** 2)))
    track = _wanted_track(recorded, respaced(shifts, len(recorded)), path_scale, options, database)
    if options.travel == "BESIDE":
        track, phase_track = _beside(track, phase_track, options, source.body.size, target.body.size, fps)
    # The source's fractional sample on each frame. It is negative during the delay.
    at = np.arange(len(recorded) - len(track), len(recorded)) / fps * phase_track.sample_rate
    samples = nearest(at, len(phase_track.phase))
    tempo = choose_tempo(phase_track, at, database, gait_weight, in_step=options.travel != "BESIDE")
    named = source.styles[clip].named
    meaning = read_meaning(phase_track, named, samples, target, database, options.pairs, fps, stride)
    wanted = meaning.wanted

    def cost(frames: Ints, places: Ints, rate: Floats) -> Floats:
        own, theirs, pair = database.traits[places], wanted[frames], meaning.pair[frames]
        gaits = gait_cost(own, database.stride, theirs, stride) + extra_cost(samples[frames], places)
        # Whatever the sizes, what is no gait at all must not stand in for one.
        weight = np.where(own.gait == Gait.OTHER, 1, gait_weight)
        fidgets = TOO_BUSY_COST * (meaning.busy[places] & ~(theirs.restless | theirs.beating))
        manner = manner_cost(own, theirs, stride) + fidgets + weight * gaits
        manner = np.where(meaning.in_event[frames], 0, manner)
        # Among the answers to a pair, the plainest still wins.
        answer = OTHER_ACT_COST * ~meaning.answers[pair, places] + STYLE_WEIGHT * own.style_distance
        return travel_cost(own, rate, theirs, stride) + np.where(pair > 0, answer, manner)

    phase = tempo.phase + (0.5 if options.swap_sides else 0)
    query = MatchQuery(fps, phase, wanted.going, stride, cost, events=meaning.events, starts=meaning.starts)
    query = replace(query, beating=wanted.beating)
    matched = stitch((yield from match(query, database)), database, fps, len(track))
    slower = max(stride, database.stride)  # a target with long strides needs that long to get going
    plan = tie_to_source_path(matched.plan, matched.going, track, target.body.size, slower)

    if not 1 / MISMATCH < to_target_sizes < MISMATCH:
        plan = plan.warned(
            f"The target is {size_ratio:.3g} times the size of the source, so the same path does not suit "
            "it. Give them the same units, or use the scaled path."
        )
    shortfalls: dict[str, Flags] = {}
    if gait_weight > GAITS_AGREE:
        shortfalls |= missing_gaits(wanted, database)
    if options.travel == "SCALED":
        shortfalls |= other_gaits(wanted, database, matched.places)
    bent = bend(plan, course).track
    shortfalls |= missing_motion(wanted, track, database, matched.places, bent, course.size)
    if options.travel != "BESIDE":
        shortfalls |= uneven_cycles(tempo.ratio, wanted.going, "stride")
    shortfalls |= uneven_cycles(tempo.ratio, wanted.beating, "beat")
    unasked = ~meaning.in_event & (meaning.pair == 0)
    shortfalls = {text: frames & unasked for text, frames in shortfalls.items()}
    warnings = warnings_of(meaning.shortfalls, course, 0) + warnings_of(shortfalls, course, stride)
    return replace(matched, plan=plan.warned(*warnings))


def _beside(
    track: Track, source: PhaseTrack, options: TransferOptions, size: float, target_size: float, fps: float
) -> tuple[Track, PhaseTrack]:
    """The track beside the source's, and the source's phase track with the speed that it takes to keep up."""
    distance = options.distance or USUAL_DISTANCE * (size + target_size)
    track, ratio = track_beside(track, options.side * distance, fps, size)
    ratio = np.interp(np.arange(len(source.phase)) / source.sample_rate * fps, np.arange(len(track)), ratio)
    traits = replace(source.traits, speed=source.traits.speed * ratio)
    return delayed(track, round(options.delay * fps), fps, size), replace(source, traits=traits)


def _for_target(source: PhaseTrack, shifts: Flags, to_target_sizes: float) -> PhaseTrack:
    """The source's phase track with its speed in the target's sizes, and no travel that is not a trip."""
    traits = source.traits
    going, speed = traits.going & ~shifts, traits.speed * to_target_sizes
    if to_target_sizes < 1:  # a large target stands through what is a trip to the source
        for start, stop in runs(going):
            gone, turned = (each[start:stop].sum() / source.sample_rate for each in (speed, traits.turn))
            going[start:stop] = gone >= SHORTEST_TRIP or abs(turned) >= SMALLEST_TURN
    # Shuffling on the spot is not travel, so the target is not asked to match its speed.
    speed, direction, turn = speed * going, traits.direction * going[:, None], traits.turn * going
    return replace(source, traits=replace(traits, going=going, speed=speed, direction=direction, turn=turn))


def _wanted_track(
    recorded: Plan, shifts: Flags, scale: float, options: TransferOptions, database: MotionDatabase
) -> Track:
    """The source's track, levelled, scaled and without the frames' `shifts`.

    A scaled one starts `apart`, on the target's own floor.
    """
    levelled = level(recorded)
    start = recorded.track.position[0] - [0, 0, np.median(levelled.lift)]
    if options.travel == "SCALED":
        floor = np.median([np.median(each.clip.track.position[:, 2]) for each in database.phase_tracks])
        start = np.append(start[:2] + options.apart, floor)
    steps = np.diff(levelled.track.position, axis=0) * ~shifts[1:, None]
    yaw = recorded.track.yaw[0] + running_sum(np.diff(recorded.track.yaw) * ~shifts[1:])
    return Track(start + scale * running_sum(steps), yaw)
