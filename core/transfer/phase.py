"""A clip as the matcher sees it: a phase, a code, and a few traits that mean the same on any body."""

from dataclasses import dataclass

import numpy as np

from ..analysis.loops import as_cycle
from ..analysis.travel import read_travel
from ..arrays import Flags, Floats, Ints
from ..maths.rotations import norm, turned
from ..maths.signals import rate_of, runs, smooth
from ..motion.body import Body
from ..motion.clip import Clip
from ..steps import Progress, Steps
from .footfalls import foot_leads, leading_foot, peaks, rising, stride_phase, strides_between
from .gaits import IDLE, RUN, WALK, Gaits
from .sampling import at_rows, spread_rows

SAMPLES_PER_STRIDE = 24
MARGIN = 3.0  # strides added at both ends of a cyclic clip, so that filters see no edge
SMALLEST_TURN = 0.7  # radians, for a turn on the spot

# The columns of `Rhythm.traits`. Lengths are in body sizes, and rates are per second.
SPEED, AHEAD, ASIDE, TURN, BUSY, LOWERED, RAISED, ODD = range(8)


@dataclass(frozen=True, eq=False)
class StrideStats:
    """What is usual for a character. It sets every time scale, so that a mouse works as an elephant does."""

    foot: int  # the one that keeps the time
    sway: Floats  # (points * 3,): the main direction of motion, which keeps the time of a body with no feet
    stride: float  # seconds, at a walk if it has one
    heights: Floats  # (2, points): while walking, and while standing


@dataclass(frozen=True, eq=False)
class PhaseTrack:
    """Evenly spaced samples from a clip's first row to its last."""

    clip: Clip  # cyclic, if it closes on itself
    phase: Floats  # (samples,) in cycles; always rising, and by a whole number over a cyclic clip
    code: Ints  # (samples,): the component of the manifold; 0 with none
    going: Flags  # (samples,): travelling or turning, so that the phase counts strides
    gait: Ints  # (samples,)
    traits: Floats  # (samples, 8)

    @property
    def rows(self) -> Floats:
        return np.linspace(0, self.clip.last, len(self.phase))

    @property
    def rate(self) -> float:
        """Samples per second."""
        return (len(self.phase) - 1) / self.clip.seconds


def lapped(phase: Floats, clip: Clip) -> Floats:
    """Stretched to a whole number of cycles, if the clip is cyclic."""
    cycles = phase[-1] - phase[0]
    return (
        rising(phase + np.linspace(0, max(1, round(cycles)) - cycles, len(phase))) if clip.cyclic else phase
    )


def _signals(body: Body, clip: Clip, rows: Floats, foot: int, sway: Floats) -> Floats:
    """(rows, signals) that peak once in a stride, the one that keeps the time first."""
    if not clip.feet.shape[1]:
        return (clip.sample(body.points(clip), rows).reshape(len(rows), -1) @ sway / body.size)[:, None]
    track = clip.track_at(rows)
    feet = np.roll(track.to_world(clip.sample(clip.feet, rows)), -foot, axis=1)
    return foot_leads(feet, track.position, clip.fps / (rows[1] - rows[0])) / body.size


def read_habits(body: Body, gaits: dict[Clip, Gaits]) -> Steps[StrideStats]:
    """From each clip and the gait of each of its rows."""
    clips, poses, doings, places = list(gaits), [], [], []
    for index, clip in enumerate(clips):
        yield Progress("Finding the strides", index / len(clips) / 2)
        every = slice(None, None, max(1, round(clip.fps / 15)))
        poses.append(body.points(clip)[every])
        places.append(clip.feet[every])
        doings.append(gaits[clip].gait[every])
    points, gait = np.concatenate(poses).astype(float), np.concatenate(doings)
    upright = np.isin(gait, (WALK, RUN))
    if not upright.any():
        stature = points[..., 2].mean(axis=1)
        upright = stature >= np.median(stature)
    heights = [
        np.median(points[own, :, 2], axis=0) for own in (upright, gait == IDLE if IDLE in gait else upright)
    ]
    feet, points = np.concatenate(places)[upright].mean(axis=0), points[upright]
    foot = leading_foot(feet) if len(feet) else 0
    sway = np.linalg.eigh(np.cov(points.reshape(len(points), -1), rowvar=False, bias=True))[1][:, -1]
    sway *= np.sign(sway[np.abs(sway).argmax()])
    walks: list[float] = []
    trips: list[float] = []
    for index, given in enumerate(clips):
        yield Progress("Finding the strides", 0.5 + index / len(clips) / 2)
        clip = as_cycle(body, given)
        rows = spread_rows(clip, min(clip.fps, 60), clip.seconds)[0]
        falls = peaks(_signals(body, clip, rows, foot, sway)[:, 0])
        moving = read_travel(clip.track, clip.fps, body.size).moving
        for strides, flags in ((walks, gaits[given].gait == WALK), (trips, moving)):
            strides.extend(
                strides_between(falls, at_rows(clip, flags, rows)) * (rows[1] - rows[0]) / clip.fps
            )
    stride = float(np.median(walks or trips or [1.0]))
    # Rounded, so that the number of samples in a clip does not hang on the last bits of a unit scale.
    return StrideStats(foot, sway, float(f"{stride:.2g}") * 1.0001, np.array(heights))


def read_rhythm(body: Body, habits: StrideStats, clip: Clip, gaits: Gaits) -> PhaseTrack:
    """With the phase of the footfalls, and no codes."""
    clip = as_cycle(body, clip)
    rows, own = spread_rows(clip, SAMPLES_PER_STRIDE / habits.stride, MARGIN * habits.stride + clip.seconds)
    rate = clip.fps / (rows[1] - rows[0])
    stride = habits.stride * rate
    track, points = clip.track_at(rows), clip.sample(body.points(clip), rows) / body.size
    velocity = turned(rate_of(smooth(track.position[:, :2], stride / 6), rate), -track.yaw) / body.size
    speed, turn = norm(velocity), rate_of(smooth(track.yaw, stride / 6), rate)
    rise = points[:, None, :, 2] - habits.heights / body.size
    traits = [
        speed,
        *(velocity / (speed[:, None] + 0.3 / habits.stride)).T,
        turn,
        smooth(np.sqrt((norm(rate_of(points, rate)) ** 2).mean(axis=1)), stride / 6),
        smooth(np.sqrt((np.minimum(rise, 0) ** 2).mean(axis=2).min(axis=1)), stride / 6),
        smooth(np.sqrt((np.maximum(rise, 0) ** 2).mean(axis=2).min(axis=1)), stride / 6),
        at_rows(clip, gaits.oddness, rows),
    ]
    turning = np.abs(turn) > 0.5 / habits.stride
    for start, stop in runs(turning):
        turning[start:stop] = np.ptp(track.yaw[start:stop]) > SMALLEST_TURN
    going = at_rows(clip, read_travel(clip.track, clip.fps, body.size).moving, rows) | turning
    phase = stride_phase(_signals(body, clip, rows, habits.foot, habits.sway), going, stride)[own]
    return PhaseTrack(
        clip=clip,
        phase=lapped(phase, clip),
        code=np.zeros(len(phase), int),
        going=going[own],
        gait=at_rows(clip, gaits.gait, rows[own]),
        traits=np.column_stack(traits)[own].astype(np.float32),
    )
