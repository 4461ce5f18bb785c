"""A clip as the matcher sees it: a phase, and a few traits that mean the same on any body."""

from dataclasses import dataclass, replace

import numpy as np

from ..analysis.acts.beats import Beat, read_beats
from ..analysis.acts.postures import PostureKind
from ..analysis.gaits import Gait
from ..analysis.loops import as_cycle
from ..analysis.names import names_a_beat
from ..analysis.travel import travel_of
from ..arrays import Flags, Floats, Ints
from ..maths.rotations import norm, turned
from ..maths.signals import rate_of, runs, smooth
from ..motion.body import Body
from ..motion.clip import Clip
from ..steps import Progress, Steps
from .footfalls import foot_leads, footfalls, left_hind_foot, rising, stride_phase, strides_between
from .sampling import EvenRows, at_rows, even_rows, respaced
from .style import ClipStyle

SAMPLES_PER_STRIDE = 24
POSE_RATE, FOOTFALL_RATE = 15, 60  # samples per second, for a character's usual poses and its stride
MARGIN = 3.0  # strides added at both ends of a cyclic clip, so that filters see no edge
SMOOTHING = 1 / 6  # strides
AIMLESS = 0.3  # body sizes per stride, at which a direction of travel counts half
SLOWEST_TURN = 0.5  # radians per stride: a slower turn on the spot does not count as going
SMALLEST_TURN = 0.7  # radians in all: nor does a smaller one
AFLOAT_SHARE = 0.5  # of a beat: with no foot planted for longer, the body swims or flies
FLYING_DEPTH = 0.25  # body sizes: a beat that goes further under its floor is meant to be in the air
NUDGE = 1.0001  # takes a rounded stride off any tie, when it is turned into a number of samples


@dataclass(frozen=True, eq=False)
class StrideStats:
    """What is usual for a character. It sets every time scale, so that a mouse works as an elephant does."""

    foot: int  # the one whose footfalls count the cycles
    sway: Floats  # (points * 3,): the main direction of motion, which counts them for a body with no feet
    stride: float  # seconds, at a walk if it has one
    heights: Floats  # (2, points): while walking, and while standing


@dataclass(frozen=True, eq=False)
class Traits:
    """What a body is doing, with one entry for each sample. Lengths are in body sizes."""

    going: Flags  # travelling or turning, so that the phase counts strides
    beating: Flags  # repeating on the spot, as in a wing beat or a dance, so that the phase counts those
    gait: Ints
    speed: Floats  # per second
    direction: Floats  # (samples, 2): forwards and to the left; nearly a unit vector, and zero at rest
    turn: Floats  # radians per second
    plant: Floats  # seconds for which the foot that counts the cycles stays down
    restlessness: Floats  # the root mean square speed of its points in the track's space, per second
    lowered: Floats  # how far its points are below their usual heights, as a root mean square
    raised: Floats  # likewise, above them
    # See `ClipStyle`:
    style_distance: Floats
    posture: Ints
    air: Floats
    restless: Flags
    reserved: Flags

    def __getitem__(self, samples: Ints | slice) -> "Traits":
        return Traits(*(values[samples] for values in vars(self).values()))


@dataclass(frozen=True, eq=False)
class PhaseTrack:
    """Evenly spaced samples from a clip's first row to its last."""

    clip: Clip  # cyclic, if it closes on itself
    phase: Floats  # (samples,) in cycles; always rising, and by a whole number over a cyclic clip
    traits: Traits

    @property
    def rows(self) -> Floats:
        return np.linspace(0, self.clip.last, len(self.phase))

    @property
    def sample_rate(self) -> float:
        return (len(self.phase) - 1) / self.clip.seconds


def closed_phase(phase: Floats, clip: Clip) -> Floats:
    """`phase`, stretched to a whole number of cycles if the clip is cyclic."""
    if not clip.cyclic:
        return phase
    cycles = phase[-1] - phase[0]
    return rising(phase + np.linspace(0, max(1, round(cycles)) - cycles, len(phase)))


def read_stride_stats(body: Body, styles: dict[Clip, ClipStyle]) -> Steps[StrideStats]:
    sampled = {clip: slice(None, None, max(1, round(clip.fps / POSE_RATE))) for clip in styles}
    poses = []
    for index, (clip, rows) in enumerate(sampled.items()):
        yield Progress("Finding the usual poses", index / len(styles))
        poses.append(body.points(clip)[rows])
    points = np.concatenate(poses).astype(float)
    gait = np.concatenate([styles[clip].gait[rows] for clip, rows in sampled.items()])
    upright = np.isin(gait, (Gait.WALK, Gait.RUN))
    if not upright.any():
        stature = points[..., 2].mean(axis=1)
        upright = stature >= np.median(stature)
    standing = gait == Gait.IDLE if Gait.IDLE in gait else upright
    heights = np.array([np.median(points[own, :, 2], axis=0) for own in (upright, standing)])
    feet = np.concatenate([clip.feet[rows] for clip, rows in sampled.items()])[upright].mean(axis=0)
    foot = left_hind_foot(feet) if len(feet) else 0
    covariance = np.cov(points[upright].reshape(upright.sum(), -1), rowvar=False, bias=True)
    sway = np.linalg.eigh(covariance)[1][:, -1]
    sway *= np.sign(sway[np.abs(sway).argmax()])  # an eigenvector's sign is arbitrary

    walks: list[float] = []
    trips: list[float] = []
    for index, (given, style) in enumerate(styles.items()):
        yield Progress("Finding the strides", index / len(styles))
        clip = as_cycle(body, given)
        even = even_rows(clip, min(clip.fps, FOOTFALL_RATE), clip.seconds)
        falls = footfalls(_leads(body, clip, even, foot, sway)[:, 0])
        for strides, flags in ((walks, style.gait == Gait.WALK), (trips, travel_of(clip, body.size).moving)):
            strides.extend(strides_between(falls, at_rows(clip, flags, even.rows)) / even.sample_rate)
    stride = float(np.median(walks or trips or [1.0]))
    # Rounded to two digits, so that the unit scale cannot change a clip's number of samples.
    return StrideStats(foot, sway, float(f"{stride:.2g}") * NUDGE, heights)


def _leads(body: Body, clip: Clip, even: EvenRows, foot: int, sway: Floats) -> Floats:
    """(samples, feet) in body sizes: `foot_leads`, with `foot` first. With no feet, the sway alone."""
    if not clip.feet.shape[1]:
        points = clip.sample(body.points(clip), even.rows).reshape(len(even.rows), -1)
        return (points @ sway / body.size)[:, None]
    track = clip.track_at(even.rows)
    feet = np.roll(track.to_world(clip.sample(clip.feet, even.rows)), -foot, axis=1)
    return foot_leads(feet, track.position, even.sample_rate) / body.size


def _plants(clip: Clip, even: EvenRows, foot: int) -> Floats:
    """(plants, 2): the fractional samples at which each of the foot's plants begins and ends.

    One that the first row cuts off is left out, and one that the last cuts off never ends.
    """
    rows = np.arange(np.floor(even.rows[0]), even.rows[-1] + 1)
    plants = runs(at_rows(clip, clip.contacts[:, foot : foot + 1].sum(axis=1) > 0, rows))
    edges = np.append(rows, np.inf)[plants[plants[:, 0] > 0]] - 0.5
    return (edges - even.rows[0]) * even.sample_rate / clip.fps


def _plant_seconds(plants: Floats, even: EvenRows) -> Floats:
    """(samples,): how long the nearest of the whole `plants` lasts; infinite with none."""
    whole = plants[np.isfinite(plants[:, 1])]
    between = (whole[1:, 0] + whole[:-1, 1]) / 2
    seconds = np.append(np.diff(whole)[:, 0], np.inf) / even.sample_rate
    return seconds[np.searchsorted(between, np.arange(len(even.rows)))]


def read_phase_track(body: Body, stats: StrideStats, clip: Clip, style: ClipStyle) -> PhaseTrack:
    """The clip's traits, with the phase of its footfalls or, where it has none, of its beats."""
    clip = as_cycle(body, clip)
    even = even_rows(clip, SAMPLES_PER_STRIDE / stats.stride, MARGIN * stats.stride + clip.seconds)
    rows, sample_rate, sigma = even.rows, even.sample_rate, SMOOTHING * stats.stride * even.sample_rate
    track, points = clip.track_at(rows), clip.sample(body.points(clip), rows) / body.size
    velocity = turned(rate_of(smooth(track.position[:, :2], sigma), sample_rate), -track.yaw) / body.size
    speed, turn = norm(velocity), rate_of(smooth(track.yaw, sigma), sample_rate)
    turning = np.abs(turn) > SLOWEST_TURN / stats.stride
    for start, stop in runs(turning):
        turning[start:stop] = np.ptp(track.yaw[start:stop]) > SMALLEST_TURN
    rise = points[:, None, :, 2] - stats.heights / body.size  # (samples, walking or standing, points)
    plants = _plants(clip, even, stats.foot)
    traits = Traits(
        going=at_rows(clip, travel_of(clip, body.size).moving, rows) | turning,
        beating=np.zeros(len(rows), bool),
        gait=at_rows(clip, style.gait, rows),
        speed=speed,
        direction=velocity / (speed[:, None] + AIMLESS / stats.stride),
        turn=turn,
        plant=_plant_seconds(plants, even),
        restlessness=smooth(_root_mean_square(norm(rate_of(points, sample_rate))), sigma),
        lowered=smooth(_root_mean_square(np.minimum(rise, 0)).min(axis=1), sigma),
        raised=smooth(_root_mean_square(np.maximum(rise, 0)).min(axis=1), sigma),
        style_distance=at_rows(clip, style.distance, rows),
        posture=at_rows(clip, style.posture, rows),
        air=at_rows(clip, style.air, rows),
        restless=at_rows(clip, style.restless, rows),
        reserved=at_rows(clip, style.reserved, rows),
    )
    leads = _leads(body, clip, even, stats.foot, stats.sway)
    phase = stride_phase(
        leads, traits.going, stats.stride * sample_rate, plants[:, 0], sample_rate / clip.fps
    )
    phase_track = PhaseTrack(clip, phase[even.inside], traits[even.inside])
    for beat in _footless_beats(body, phase_track, style):
        phase_track = with_beat(phase_track, beat)
    # A wing beat is often keyed at standing height, with the wings going through the floor.
    if phase_track.traits.beating.all() and (depth := -body.underside(clip).min()) > FLYING_DEPTH * body.size:
        clip = body.airborne(clip, float(depth))
    return replace(phase_track, clip=clip, phase=closed_phase(phase_track.phase, clip))


def _footless_beats(body: Body, phase_track: PhaseTrack, style: ClipStyle) -> list[Beat]:
    """The beats where there are no footfalls to count: on the spot, or travelling with no foot planted."""
    clip, rows = phase_track.clip, np.arange(phase_track.clip.last + 1.0)
    footless = ~respaced(phase_track.traits.going, len(rows))
    insisted = at_rows(clip, style.called_beat, rows)
    for start, stop in runs(~footless):
        footless[start:stop] = clip.glides or not clip.contacts[start:stop].any()
    footless |= insisted | _treads(clip)
    allowed = footless & at_rows(clip, style.may_beat, rows)
    return read_beats(body, clip, allowed, insisted, is_gesture=style.is_gesture)


def _treads(clip: Clip) -> bool:
    """Whether its feet only seem to walk in place, as when it treads water."""
    return clip.on_treadmill and names_a_beat(clip.first_name or clip.name)


def with_beat(phase_track: PhaseTrack, beat: Beat) -> PhaseTrack:
    """With the beat's phase in its place, and whole cycles added so that the phase keeps rising."""
    clip, rows, traits = phase_track.clip, phase_track.rows, phase_track.traits
    inside = (rows > beat.rows[0] - 1) & (rows < beat.rows[-1] + 1)
    if not inside.any():
        return phase_track
    [(start, stop)], own = runs(inside), np.interp(rows[inside], beat.rows, beat.phase)
    phase, going = phase_track.phase.copy(), traits.going & ~(inside & _treads(clip))
    # On the move, the swing of a foot or the sway still says where a cycle begins, as in the other clips.
    own += np.angle(np.exp(2j * np.pi * (phase[inside] - own))[going[inside]].sum()) / (2 * np.pi)
    phase[inside] = own + np.ceil(phase[max(start - 1, 0)] - own[0])
    phase[stop:] += np.ceil(phase[stop - 1] - phase[stop : stop + 1])
    beating = inside & ~going
    # However flat a swimmer lies, it does not rest there.
    is_afloat = (~at_rows(clip, clip.contacts, rows[inside]).any(axis=1)).mean() > AFLOAT_SHARE
    posture = np.where(beating & is_afloat, PostureKind.STAND, traits.posture)
    traits = replace(traits, going=going, beating=traits.beating | beating, posture=posture)
    return PhaseTrack(clip, rising(phase), traits)


def _root_mean_square(values: Floats) -> Floats:
    return np.sqrt((values**2).mean(axis=-1))
