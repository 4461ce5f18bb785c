"""All of a character's phase tracks end to end, so that the matcher can try every start at once.

A *place* is an index into the database's arrays, and may be fractional.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..analysis.acts.postures import PostureKind
from ..analysis.gaits import Gait
from ..arrays import Flags, Floats, Ints
from ..maths.signals import column, runs
from ..motion.body import Body
from ..motion.clip import Track
from ..motion.transitions import motion_features
from ..steps import Progress, Steps
from .phase import SAMPLES_PER_STRIDE, PhaseTrack, Traits
from .sampling import nearest

REPEATS = 4.0  # strides that a cyclic clip is repeated for, before and after its own lap
STAYING = 0.2  # body sizes per stride: the most restlessness of a body that stays in a posture


@dataclass(frozen=True, eq=False)
class MotionDatabase:
    stride: float  # the usual one, in seconds
    phase_tracks: tuple[PhaseTrack, ...]
    frozen: int  # the phase track of one still pose, which stands in if no clip stands; else -1
    # One entry for each phase track:
    sample_rate: Floats
    lap: Ints  # the samples in one lap of a cyclic clip; else 0
    origin: Ints  # the place of the clip's first row, after the repeats before it
    first: Ints  # its first place, repeats included
    last: Ints
    # One entry for each place:
    owner: Ints  # the phase track
    sample: Ints  # counted through all the phase tracks, end to end
    own_lap: Flags  # False for the repeats of a cyclic clip
    phase: Floats  # rising throughout
    traits: Traits
    features: Floats  # (places, values): `motion_features`

    def nearest(self, places: Floats) -> Ints:
        return nearest(places, len(self.phase))

    def owner_at(self, places: Floats) -> Ints:
        return self.owner[self.nearest(places)]

    def phase_at(self, places: Floats) -> Floats:
        return _interpolated(self.phase, places)

    def features_at(self, places: Floats) -> Floats:
        return _interpolated(self.features, places)

    def frequencies(self) -> Floats:
        """(places,): cycles per second."""
        return np.gradient(self.phase) * self.sample_rate[self.owner]

    def usual_sample_rate(self) -> float:
        return float(np.median(self.sample_rate))

    def place_of(self, phase: Floats) -> Floats:
        """The inverse of `phase_at`."""
        after = np.clip(np.searchsorted(self.phase, phase), 1, len(self.phase) - 1)
        return after - (self.phase[after] - phase) / (self.phase[after] - self.phase[after - 1])

    def wrapped(self, places: Floats) -> Floats:
        """The same moments, within each cyclic clip's own lap."""
        owner = self.owner_at(places)
        origin, lap = self.origin[owner], self.lap[owner]
        return np.where(lap > 0, origin + (places - origin) % np.maximum(lap, 1), places)

    def keeping_time(self, *, beat: bool) -> Flags:
        """(places,): where the phase counts strides or, with `beat`, beats."""
        return self.traits.beating if beat else self.traits.going

    def places_at_phase(self, phase: float, *, beat: bool = False) -> Floats:
        """Every place that is `keeping_time` and at this point of its cycle, once for a cyclic clip."""
        places = self.place_of(np.arange(math.floor(self.phase[0]), self.phase[-1]) + phase % 1)
        at = self.nearest(places)
        inside = (places >= self.first[self.owner[at]]) & (places <= self.last[self.owner[at]])
        return places[inside & self.keeping_time(beat=beat)[at] & self.own_lap[at]]

    def longest_trip(self) -> float:
        """The most cycles that the body goes without a stop or a clip's end."""
        inner = self.traits.going & (np.arange(len(self.phase)) < self.last[self.owner])
        return max((self.phase[stop] - self.phase[start] for start, stop in runs(inner)), default=0.0)


def _interpolated(values: Floats, places: Floats) -> Floats:
    before = np.clip(places.astype(int), 0, len(values) - 2)
    start = values[before]
    return start + column(places - before, start) * (values[before + 1] - start)


def make_database(body: Body, stride: float, phase_tracks: Sequence[PhaseTrack]) -> Steps[MotionDatabase]:
    """These phase tracks, and after them a still pose for each posture that none of them stays in."""
    phase_tracks = [*phase_tracks, *_still_postures(phase_tracks, stride)]
    frozen = -1
    if not any(_lasts(each, each.traits.gait == Gait.IDLE, stride) for each in phase_tracks):
        frozen = len(phase_tracks)
        phase_tracks = [*phase_tracks, _frozen_pose(phase_tracks, stride)]
    features = []
    for index, each in enumerate(phase_tracks):
        yield Progress("Indexing the clips", index / len(phase_tracks))
        features.append(each.clip.sample(motion_features(body, each.clip), each.rows))

    counts = np.array([len(each.phase) for each in phase_tracks])
    sample_rate = np.array([each.sample_rate for each in phase_tracks])
    cycles = np.array([each.phase[-1] - each.phase[0] for each in phase_tracks])
    lap = np.where([each.clip.cyclic for each in phase_tracks], counts - 1, 0)
    # In samples: the usual stride, or the clip's own if that is longer.
    longer_stride = np.maximum(stride * sample_rate, lap / np.maximum(cycles, 1))
    margin = np.where(lap > 0, np.ceil(REPEATS * longer_stride), 0).astype(int)
    lengths = counts + 2 * margin
    first, last = np.cumsum(lengths) - lengths, np.cumsum(lengths) - 1
    origin, owner = first + margin, np.repeat(np.arange(len(counts)), lengths)
    laps, sample = np.divmod(np.arange(len(owner)) - origin[owner], np.where(lap > 0, lap, counts)[owner])
    sample += (np.cumsum(counts) - counts)[owner]
    phase = np.concatenate([each.phase for each in phase_tracks])[sample] + laps * np.rint(cycles)[owner]
    # Whole cycles are added to each phase track, so that it starts well above the end of the one before.
    phase += np.cumsum(np.ceil(np.append(0, phase[last[:-1]]) - phase[first]) + 2)[owner]
    columns = zip(*(vars(each.traits).values() for each in phase_tracks), strict=True)
    return MotionDatabase(
        stride=stride,
        phase_tracks=tuple(phase_tracks),
        frozen=frozen,
        sample_rate=sample_rate,
        lap=lap,
        origin=origin,
        first=first,
        last=last,
        owner=owner,
        sample=sample,
        own_lap=laps == 0,
        phase=phase,
        traits=Traits(*map(np.concatenate, columns))[sample],
        features=np.concatenate(features)[sample],
    )


def _lasts(phase_track: PhaseTrack, flags: Flags, stride: float) -> bool:
    """Whether the flagged samples add up to more than a `stride` of so many seconds, or fill a cycle."""
    return bool(flags.sum() / phase_track.sample_rate > stride or (phase_track.clip.cyclic and flags.all()))


def _unlike_standing(phase_track: PhaseTrack) -> Floats:
    """(rows,): lowest where the body is at its usual height, with its feet planted and under it."""
    clip, traits = phase_track.clip, phase_track.traits
    posture = np.interp(np.arange(clip.last + 1), phase_track.rows, traits.lowered + traits.raised)
    if not clip.feet.shape[1]:
        return posture
    astray = np.abs(clip.feet - clip.feet.mean(axis=0) * [1, 1, 0]).sum(axis=2).mean(axis=1)
    return posture + astray / max(np.abs(clip.feet).max(), 1e-30) - clip.contacts.mean(axis=1)


def _frozen_pose(phase_tracks: Sequence[PhaseTrack], stride: float) -> PhaseTrack:
    """The pose that is most like standing."""
    best = min(phase_tracks, key=lambda each: _unlike_standing(each).min())
    return _still(best, int(_unlike_standing(best).argmin()), stride, gait=Gait.IDLE)


def _still_postures(phase_tracks: Sequence[PhaseTrack], stride: float) -> list[PhaseTrack]:
    """A still cycle for each posture that the clips reach and never stay in, as at the end of a fall."""
    stills = []
    for posture in (PostureKind.SIT, PostureKind.LIE):
        unrest = [
            np.where((own.posture == posture) & ~own.reserved, own.restlessness * stride, np.inf)
            for own in (each.traits for each in phase_tracks)
        ]
        stays = (_lasts(each, own < STAYING, stride) for own, each in zip(unrest, phase_tracks, strict=True))
        index = int(np.argmin([own.min() for own in unrest]))
        if np.isfinite(unrest[index].min()) and not any(stays):
            best, sample = phase_tracks[index], unrest[index].argmin()
            traits = {"gait": Gait.OTHER, "posture": posture, "lowered": best.traits.lowered[sample]}
            stills.append(_still(best, round(best.rows[sample]), stride, **traits))
    return stills


def _still(phase_track: PhaseTrack, row: int, stride: float, **traits: float) -> PhaseTrack:
    """One row as a cycle of one stride. Its other `traits` are zero."""
    clip = phase_track.clip
    rows = np.full(max(4, round(stride * clip.fps)), row)
    still = replace(
        clip,
        track=Track(clip.track.position[rows], clip.track.yaw[rows]),
        poses=np.broadcast_to(clip.poses[row], (len(rows), *clip.poses.shape[1:])),
        feet=clip.feet[rows],
        contacts=clip.contacts[rows],
        first_frame=float(clip.frame_at(np.array(row))),
        frame_step=0.0,
        cyclic=True,
    )
    phase = np.linspace(0, 1, SAMPLES_PER_STRIDE + 1)
    filled = {
        name: np.full_like(values, traits.get(name, 0), shape=(len(phase), *values.shape[1:]))
        for name, values in vars(phase_track.traits).items()
    }
    return PhaseTrack(still, phase, Traits(**filled))
