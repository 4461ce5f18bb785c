"""All of a character's rhythms end to end, so that the matcher can try every stretch at once.

A *place* is a fractional index into the library's arrays.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..maths.signals import runs
from ..motion.body import Body
from ..motion.clip import Track
from ..motion.transitions import motion_features
from ..steps import Progress, Steps
from .gaits import IDLE
from .phase import LOWERED, RAISED, SAMPLES_PER_STRIDE, PhaseTrack, StrideStats
from .sampling import nearest

ROOM = 4.0  # strides that a cyclic clip is repeated for, before and after its own lap


@dataclass(frozen=True, eq=False)
class MotionDatabase:
    stride: float  # the usual one, in seconds
    rhythms: tuple[PhaseTrack, ...]
    held: int  # the rhythm that holds one pose, for want of a standing clip; else -1
    # One entry for each rhythm:
    rate: Floats  # samples per second
    origin: Ints  # the place of row 0
    lap: Ints  # the samples in one lap of a cyclic clip; else 0
    first: Ints
    last: Ints
    # One entry for each place:
    owner: Ints  # the rhythm
    own_lap: Flags  # False for the repeats of a cyclic clip
    phase: Floats  # rising throughout
    code: Ints
    going: Flags
    gait: Ints
    traits: Floats
    features: Floats

    def phase_at(self, places: Floats) -> Floats:
        whole, share = self._split(places)
        return self.phase[whole] + share * (self.phase[whole + 1] - self.phase[whole])

    def features_at(self, places: Floats) -> Floats:
        whole, share = self._split(places)
        return self.features[whole] + share[:, None] * (self.features[whole + 1] - self.features[whole])

    def _split(self, places: Floats) -> tuple[Ints, Floats]:
        whole = np.clip(places.astype(int), 0, len(self.phase) - 2)
        return whole, places - whole

    def place_of(self, phase: Floats) -> Floats:
        after = np.clip(np.searchsorted(self.phase, phase), 1, len(self.phase) - 1)
        return after - (self.phase[after] - phase) / (self.phase[after] - self.phase[after - 1])

    def owner_at(self, places: Floats) -> Ints:
        return self.owner[nearest(places, len(self.owner))]

    def wrapped(self, places: Floats) -> Floats:
        """The same moments, within each cyclic clip's own lap."""
        owner = self.owner_at(places)
        origin, lap = self.origin[owner], self.lap[owner]
        return np.where(lap > 0, origin + (places - origin) % np.maximum(lap, 1), places)

    def row(self, owner: int, place: float) -> float:
        rhythm = self.rhythms[owner]
        return float((place - self.origin[owner]) * rhythm.clip.fps / rhythm.rate)

    def beats(self, phase: float) -> Floats:
        """Every place where the body is going and at this phase, once for a cyclic clip."""
        places = self.place_of(np.arange(math.floor(self.phase[0]), self.phase[-1]) + phase % 1)
        at = nearest(places, len(self.owner))
        inside = (places >= self.first[self.owner[at]]) & (places <= self.last[self.owner[at]])
        return places[inside & self.going[at] & self.own_lap[at]]

    def longest_walk(self) -> float:
        """The most cycles that the body goes without a stop or a clip's end."""
        inner = self.going & (np.arange(len(self.going)) < self.last[self.owner])
        return max((self.phase[stop] - self.phase[start] for start, stop in runs(inner)), default=0.0)


def make_database(body: Body, habits: StrideStats, rhythms: Sequence[PhaseTrack]) -> Steps[MotionDatabase]:
    stands = any((rhythm.gait == IDLE).sum() / rhythm.rate > habits.stride for rhythm in rhythms) or any(
        rhythm.clip.cyclic and (rhythm.gait == IDLE).all() for rhythm in rhythms
    )
    rhythms = (*rhythms, *([] if stands else [_held_pose(rhythms, habits.stride)]))
    parts: dict[str, list[Floats]] = {}
    laps, origins, count, reached = [], [], 0, 0.0
    for number, rhythm in enumerate(rhythms):
        yield Progress("Indexing the clips", number / len(rhythms))
        steps, cycles = len(rhythm.phase) - 1, rhythm.phase[-1] - rhythm.phase[0]
        lap = steps * rhythm.clip.cyclic
        extra = math.ceil(ROOM * max(habits.stride * rhythm.rate, steps / max(cycles, 1))) if lap else 0
        places = np.arange(-extra, steps + extra + 1)
        turns, at = np.divmod(places, lap) if lap else (0 * places, places)
        phase = rhythm.phase[at] + turns * round(cycles)
        phase += math.ceil(reached - phase[0]) + 2
        values = {
            "owner": np.full(len(at), number),
            "own_lap": turns == 0,
            "phase": phase,
            "features": rhythm.clip.sample(motion_features(body, rhythm.clip), rhythm.rows)[at],
            **{name: getattr(rhythm, name)[at] for name in ("code", "going", "gait", "traits")},
        }
        for name, value in values.items():
            parts.setdefault(name, []).append(value)
        laps.append(lap)
        origins.append(count + extra)
        count, reached = count + len(at), phase[-1]
    ends = np.cumsum([len(each) for each in parts["owner"]])
    return MotionDatabase(
        stride=habits.stride,
        rhythms=rhythms,
        held=-1 if stands else len(rhythms) - 1,
        rate=np.array([rhythm.rate for rhythm in rhythms]),
        origin=np.array(origins),
        lap=np.array(laps),
        first=np.append(0, ends[:-1]),
        last=ends - 1,
        **{name: np.concatenate(value) for name, value in parts.items()},
    )


def _held_pose(rhythms: Sequence[PhaseTrack], stride: float) -> PhaseTrack:
    """The pose that is most like standing, with the feet down and under the body, as a still cycle."""

    def unrest(rhythm: PhaseTrack) -> Floats:
        clip = rhythm.clip
        posture = np.interp(np.arange(clip.last + 1), rhythm.rows, rhythm.traits[:, [LOWERED, RAISED]].sum(1))
        if not clip.feet.shape[1]:
            return posture
        astray = np.abs(clip.feet - clip.feet.mean(axis=0) * [1, 1, 0]) @ [1, 1, 1]
        return (
            posture + astray.mean(axis=1) / max(np.abs(clip.feet).max(), 1e-30) - clip.contacts.mean(axis=1)
        )

    rhythm = min(rhythms, key=lambda each: unrest(each).min())
    clip, row = rhythm.clip, int(unrest(rhythm).argmin())
    rows, samples = np.full(max(4, round(stride * clip.fps)), row), SAMPLES_PER_STRIDE + 1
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
    code = np.full(samples, rhythm.code[np.abs(rhythm.rows - row).argmin()])
    traits = np.zeros((samples, rhythm.traits.shape[1]), np.float32)
    return PhaseTrack(still, np.linspace(0, 1, samples), code, code < 0, np.full(samples, IDLE), traits)
