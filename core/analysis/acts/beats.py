"""Motion that repeats, told from the poses alone: a wing beat, a swim, a dance on the spot.

The period is found as YIN finds a pitch (de Cheveigné and Kawahara 2002), with poses in place of samples. The
phase is then that of the poses' main movement at that period, so that it follows any change of tempo.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter, uniform_filter1d

from ...arrays import Flags, Floats
from ...maths.rotations import norm
from ...maths.signals import interpolate, running_sum, runs, smooth
from ...motion.body import Body
from ...motion.clip import Clip
from ...motion.transitions import distances
from ..names import names_a_beat, names_a_gesture

BEAT = "beat"
SAMPLE_RATE = 30.0  # per second, at least; a quicker clip is thinned to under twice this
COMPONENTS = 8  # of the poses, which are compared
LONGEST_PERIOD = 5.0  # seconds
FEWEST_SAMPLES = 4  # in a period
COMPARED = 0.3  # periods around two moments. Over a whole one, a change of tempo would hide the likeness
REPEATS = 0.3  # of the mean squared distance to the poses on the way: a nearer pose is the same one again
AS_NEAR = 0.15  # likewise: a later repeat must be this much nearer to count in place of an earlier one
SAME_TEMPO = 1.4  # the largest ratio of the periods at neighbouring samples
FEWEST_CYCLES = 2.0
SHORTEST_BEAT = 1.5  # seconds; less is a shake or a shudder
SMALLEST_BEAT = 0.5  # body radii that the points go in a cycle; less is breathing or fidgeting
SLOWEST_BEAT = 0.22  # body radii a second
LULL, LULL_PERCENTILE = 0.25, 10  # the cycles over which a speed is averaged, and which of those is the lull
STILLEST_LULL = 0.3  # of the mean speed; a gesture that is made again and again comes to rest in between
CALMER, FROM_REST = 0.5, 0.3  # of a clip's swing: the most that a rest has, and the gap from its first pose
PHASE_STEPS = 32  # to a cycle
SIDEWAYS = np.array([0.02, 0.05, 1.0])  # tilts "down", so that one of two equally low moments comes first


class Repeats(NamedTuple):
    """Evenly spaced samples of a clip. Those of a cyclic one go on for some laps beyond each end."""

    rows: Floats
    sample_rate: float
    poses: Floats  # (samples, COMPONENTS) in body radii: root mean square distances from the body's middle
    period: Floats  # in samples; NaN where the motion does not repeat


class Beat(NamedTuple):
    """Motion that keeps repeating."""

    rows: Floats
    phase: Floats  # in cycles; whole where the body is lowest


def read_repeats(body: Body, clip: Clip) -> Repeats:
    def read() -> Repeats:
        steps = max(2, clip.last // max(1, int(clip.fps / SAMPLE_RATE + 0.01)))
        sample_rate, longest = steps / clip.seconds, round(LONGEST_PERIOD * steps / clip.seconds)
        longest = min(longest, steps + 1 if clip.cyclic else steps // 2 + 1)
        extra = max(3 * longest, round(SHORTEST_BEAT * sample_rate)) if clip.cyclic else 0
        rows = np.arange(-extra, steps + extra + 1) * (clip.last / steps)
        poses = _main_components(clip.sample(body.points(clip), rows).astype(float))
        return Repeats(rows, sample_rate, poses, _periods(poses, longest))

    return clip.remembered("repeats", read)


def _main_components(points: Floats) -> Floats:
    radius = np.sqrt(points.var(axis=1).sum(axis=1).mean())
    poses = (points - points.mean(axis=0)).reshape(len(points), -1)
    axes = np.linalg.eigh(poses.T @ poses)[1][:, -COMPONENTS:]
    return poses @ axes / max(radius * points.shape[1] ** 0.5, 1e-30)


def _periods(poses: Floats, longest: int) -> Floats:
    """(samples,): how long it takes the pose half a period before each sample to come again, or NaN."""
    count = len(poses)
    if longest <= FEWEST_SAMPLES:
        return np.full(count, np.nan)
    unlike, total = np.full((longest + 1, count), np.inf, np.float32), np.zeros(count)
    for lag in range(1, longest + 1):
        gaps = poses[lag:] - poses[:-lag]
        gaps = uniform_filter1d(np.einsum("ij,ij->i", gaps, gaps), 2 * round(COMPARED * lag / 2) + 1)
        middles = slice(lag // 2, lag // 2 + len(gaps))
        total[middles] += gaps
        unlike[lag, middles] = (gaps + 1e-8) / (total[middles] / lag + 1e-8)
    inner = unlike[FEWEST_SAMPLES:-1]
    shorter, longer = unlike[FEWEST_SAMPLES - 1 : -2], unlike[FEWEST_SAMPLES + 1 :]
    dips = np.where((inner <= shorter) & (inner < longer), inner, 1)
    found = dips < np.minimum(dips.min(axis=0) + AS_NEAR, REPEATS)
    return np.where(found.any(axis=0), FEWEST_SAMPLES + found.argmax(axis=0), np.nan)


def find_gestures(body: Body, clips: Sequence[Clip]) -> Flags:
    """(clips,): made to be played once, though its end may meet its start, as a punch's does.

    A gesture sets out from the pose of a much calmer clip, such as an idle. A wing beat or a dance does not.
    """
    firsts = np.array([body.features(clip)[0] for clip in clips])
    swings = np.array([np.sqrt(body.features(clip).var(axis=0).sum()) for clip in clips])[:, None]
    is_near, is_calmer = distances(firsts, firsts) < FROM_REST * swings, swings.ravel() < CALMER * swings
    from_rest = (is_near & is_calmer).any(axis=1)
    names = [clip.first_name or clip.name for clip in clips]
    return (from_rest | list(map(names_a_gesture, names))) & ~np.array(list(map(names_a_beat, names)))


def read_beats(body: Body, clip: Clip, allowed: Flags, insisted: Flags, *, is_gesture: bool) -> list[Beat]:
    """The beats within the (rows,) that are `allowed`, in order and with no overlaps.

    Where the user has `insisted`, any repeat counts. A gesture's counts only if it repeats within the clip.
    """
    if not allowed.any():
        return []
    repeats, beats, taken = read_repeats(body, clip), [], 0
    rows, own = repeats.rows, np.rint(repeats.rows % clip.last if clip.cyclic else repeats.rows).astype(int)
    for first, last in runs(allowed[own]).tolist():
        for start, stop, gone in _steady_runs(repeats.period[first:last]):
            samples = slice(max(first + start, taken), first + stop)
            cycles, poses = gone[samples.start - first - start :], repeats.poses[samples]
            if len(cycles) <= FEWEST_SAMPLES:
                continue
            period = np.ptp(rows[samples]) / np.ptp(cycles)
            plays_once = is_gesture and period > clip.last / (FEWEST_CYCLES - 0.5)
            is_plain = not plays_once and _is_beat(poses, cycles, repeats.sample_rate)
            if is_plain or insisted[own[samples]].any():
                phase = _following(poses, cycles)
                heights = clip.sample(body.points(clip).mean(axis=1) @ SIDEWAYS, rows[samples])
                beats.append(Beat(rows[samples], phase - _lowest_phase(phase, heights)))
                taken = samples.stop
    return beats


def _steady_runs(period: Floats) -> list[tuple[int, int, Floats]]:
    """The start and stop of each run of repeats with no break in its tempo, and the cycles gone by in it."""
    known = np.flatnonzero(np.isfinite(period))
    if not len(known):
        return []
    # For a moment, a pose may seem to repeat after half its period, or only after two.
    filled = np.interp(np.arange(len(period)), known, period[known])
    usual = median_filter(filled, 2 * round(np.median(period[known])) + 1, mode="reflect")
    known = known[np.abs(np.log(period[known] / usual[known])) < np.log(SAME_TEMPO)]
    breaks = np.abs(np.diff(np.log(period[known]))) > np.log(SAME_TEMPO)
    breaks |= np.diff(known) > period[known[1:]]
    found = []
    for own in np.split(known, np.flatnonzero(breaks) + 1):
        if (1 / period[own]).sum() >= FEWEST_CYCLES - 1:
            before, after = np.ceil(period[own[[0, -1]]] * (1 + COMPARED) / 2).astype(int)
            start, stop = max(0, own[0] - before), min(len(period), own[-1] + after + 1)
            periods = np.interp(np.arange(start, stop - 1), own, period[own])
            found.append((start, stop, running_sum(1 / periods)))
    return found


def _is_beat(poses: Floats, cycles: Floats, sample_rate: float) -> bool:
    """Whether these repeats are large and brisk enough to keep time by, and never come to rest."""
    period = (len(cycles) - 1) / (cycles[-1] - cycles[0])
    steps = norm(np.diff(poses, axis=0)) / np.diff(cycles)  # per cycle
    size, lulls = steps.mean(), uniform_filter1d(steps, max(1, round(LULL * period)))
    is_large = size > SMALLEST_BEAT and size * sample_rate / period > SLOWEST_BEAT
    lasts = len(cycles) / sample_rate > SHORTEST_BEAT
    return bool(is_large and lasts and np.percentile(lulls, LULL_PERCENTILE) > STILLEST_LULL * size)


def _following(poses: Floats, cycles: Floats) -> Floats:
    """(samples,): `cycles`, which drift, corrected so that the same pose always has the same phase."""
    grid = np.arange(cycles[0], cycles[-1], 1 / PHASE_STEPS)
    even = interpolate(grid, cycles, poses)
    even -= _over_a_cycle(even)
    waves = _over_a_cycle(even * np.exp(-2j * np.pi * grid)[:, None])
    main = waves @ np.linalg.eigh(waves.conj().T @ waves)[1][:, -1]
    lead = smooth(np.unwrap(np.angle(main)) / (2 * np.pi), PHASE_STEPS / 4)
    return cycles + np.interp(cycles, grid, lead)


def _over_a_cycle(values: Floats) -> Floats:
    """The mean over the nearest whole cycle, for (steps, values) at `PHASE_STEPS` to a cycle."""
    width, sums = min(PHASE_STEPS, len(values)), running_sum(values)
    starts = np.clip(np.arange(len(values)) - width // 2, 0, len(values) - width)
    return (sums[starts + width] - sums[starts]) / width


def _lowest_phase(phase: Floats, heights: Floats) -> float:
    """From 0 to 1: where a smooth curve through the heights of all the cycles is lowest."""

    def waves(at: Floats) -> Floats:
        angles = 2 * np.pi * at[:, None] * np.arange(3)
        return np.hstack([np.cos(angles), np.sin(angles[:, 1:])])

    tried = np.arange(PHASE_STEPS) / PHASE_STEPS
    phase_from_start = phase - phase[0]  # the angle of an eigenvector is arbitrary
    fitted = np.linalg.lstsq(waves(phase_from_start), heights, rcond=None)[0]
    return float(phase[0] + tried[(waves(tried) @ fitted).argmin()])
