"""The plan that every method gives: what plays on each output frame, and where it stands."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..layers.layer import LookAt, UpperBody
from ..maths.polyline import Path
from ..maths.signals import column, resample, runs
from .clip import Clip, FrameIndex, Track
from .cues import UnmetCue
from .holds import Hold
from .terrain import Terrain

T = TypeVar("T")
HOLD_MARGIN = 0.15  # seconds that a held foot needs to get to its target, and back


@dataclass(frozen=True)
class Bending:
    """How a plan's frames are carried from the path that they take to the one that they should."""

    old_path: Path
    old_distance: Floats  # (frames,) along it
    path: Path
    distance: Floats  # (frames,) along it
    turn: Floats  # (frames,): the yaw to add
    moving: Flags  # (frames,)
    stride: Floats  # (frames,): the length of the strides that the course asks for, against the clips'
    usual_stretch: float  # strides may be this many times longer or shorter with no warning

    def __getitem__(self, frames: FrameIndex) -> "Bending":
        return _sliced(self, frames)


@dataclass(frozen=True)
class Posture:
    """Turns that the course adds to the pose, in radians on each frame. Yaws are to the left."""

    gaze: Floats  # the head's yaw
    level: Floats  # 0 to 1: how firmly the head is held level
    bend: Floats  # the yaw of the shoulders against the hips
    tail: Floats  # the yaw of its tip
    tip: Floats  # the chest's tilt forwards
    roll: Floats  # and to the left

    def __getitem__(self, frames: FrameIndex) -> "Posture":
        return _sliced(self, frames)


def _sliced(record: T, frames: FrameIndex) -> T:
    """A dataclass with only these frames of each field that has frames."""
    values = vars(record).items()
    parts = {
        name: value[frames]
        for name, value in values
        if isinstance(value, np.ndarray | Track | Bending | Posture)
    }
    return replace(record, **parts)  # type: ignore[type-var]


@dataclass(frozen=True)
class Plan:
    """One entry per output frame. A frame mixes two sides; outside transitions both are the same."""

    fps: float
    clips: tuple[Clip, ...]
    clip: Ints  # (frames, 2): index into `clips` for each side
    row: Floats  # (frames, 2)
    weight: Floats  # (frames,): the share of the second side
    piece: Ints  # (frames,): index of the route's piece
    cost: Floats  # (frames,): that of the transition under way, else 0
    track: Track
    turn: Floats  # (frames,): the yaw that path editing added, which planted feet must not follow
    lift: Floats  # (frames,): likewise, the height
    slope: Floats  # (frames, 2): how `lift` changes per unit of X and Y around the body
    pinned: Flags  # (frames,): poses that foot locking must leave alone
    stride: Floats  # (frames,): the length of the strides, against the clips'
    stairs: Floats  # (frames,): from 1 on steps that go up to -1 on steps that go down
    gravity: float | None = None  # if the chooser knows it better than the clips that play can tell
    posture: Posture | None = None
    holds: tuple[Hold, ...] = ()
    looks: tuple[LookAt, ...] = ()
    upper_bodies: tuple[UpperBody, ...] = ()
    terrain: Terrain | None = None  # what the feet land on, if not the plane of `slope`
    bending: Bending | None = None  # set by whoever chose the frames, and applied by the adjustments
    staying: Flags | None = None  # (frames,): within a stop, and not on the way into or out of it
    stepping: Floats | None = None  # (frames,): the way that the clips step, from the facing. Set by bending
    # (frames, feet, 3): where the middle of a sole must be over the floor, and how far its plant is raised.
    # One frame places a whole plant, and NaN leaves the foot free.
    landings: Floats | None = None
    warnings: tuple[str, ...] = ()
    unmet: tuple[UnmetCue, ...] = ()

    def __len__(self) -> int:
        return len(self.weight)

    def __getitem__(self, frames: FrameIndex) -> "Plan":
        return _sliced(self, frames)

    def retimed(self, frames: Floats) -> "Plan":
        """The plan sampled at these rising, fractional frames. It must not have been adjusted yet."""
        assert self.bending
        nearest = np.rint(frames).astype(int)
        # A row runs on from the nearest frame, at the mean of the steps into and out of that frame.
        # A step into another piece does not count.
        within = np.diff(self.piece) == 0
        steps = np.diff(self.row, axis=0) * within[:, None]
        leaving, arriving = np.pad(steps, ((0, 1), (0, 0))), np.pad(steps, ((1, 0), (0, 0)))
        counts = np.sum([np.append(within, False), np.append(False, within)], axis=0)
        rates = (leaving + arriving) / np.maximum(counts, 1)[:, None]
        weight = np.interp(frames, np.arange(len(self)), self.weight)
        joined = self.piece[np.floor(frames).astype(int)] == self.piece[np.ceil(frames).astype(int)]
        plan, bending = self[nearest], self.bending
        eased = replace(
            bending[nearest],
            old_distance=resample(bending.old_distance, frames),
            distance=resample(bending.distance, frames),
            turn=resample(bending.turn, frames),
        )
        return replace(
            plan,
            row=plan.row + (frames - nearest)[:, None] * rates[nearest],
            weight=np.where(joined, weight, plan.weight),
            track=Track(resample(self.track.position, frames), resample(self.track.yaw, frames)),
            bending=eased,
        )

    def compacted(self) -> "Plan":
        """The same plan, listing each clip once, and only those that play."""
        clips = tuple(dict.fromkeys(self.clips[index] for index in np.unique(self.clip)))
        moved = np.array([clips.index(clip) if clip in clips else 0 for clip in self.clips])
        return replace(self, clips=clips, clip=moved[self.clip])

    def warned(self, *warnings: str) -> "Plan":
        return replace(self, warnings=self.warnings + warnings)

    def missing(self, *cues: UnmetCue) -> "Plan":
        """With these cues named as not met, and a warning for each."""
        return replace(self, unmet=self.unmet + cues).warned(*(cue.message for cue in cues))

    def raised(self, heights: Floats) -> "Plan":
        """With each frame this much higher."""
        position = self.track.position + heights[:, None] * [0, 0, 1]
        return replace(self, track=replace(self.track, position=position), lift=self.lift + heights)

    def side(self, side: int, read: Callable[[Clip, Floats], Floats]) -> Floats:
        """`read(clip, rows)` for one side of every frame."""
        used = np.unique(self.clip[:, side])
        frames = [np.flatnonzero(self.clip[:, side] == index) for index in used]
        parts = [read(self.clips[index], self.row[at, side]) for index, at in zip(used, frames, strict=True)]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)[np.argsort(np.concatenate(frames))]

    def mixed(
        self,
        read: Callable[[Clip, Floats], Floats],
        blend: Callable[[Floats, Floats, Floats], Floats] | None = None,
    ) -> Floats:
        """`read(clip, rows)` on every frame. Transitions use `blend(a, b, weight)`, or mix linearly."""
        values = self.side(0, read)
        blending = self.weight > 0
        if blending.any():
            a, b, weight = values[blending], self[blending].side(1, read), self.weight[blending]
            values[blending] = blend(a, b, weight) if blend else a + column(weight, a) * (b - a)
        return values

    def contacts(self) -> Flags:
        """(frames, feet): the plants, carried through the transitions. A hold replaces those near it."""
        contacts, margin = self.mixed(Clip.contacts_at) >= 0.5, round(HOLD_MARGIN * self.fps)
        for hold in (each for each in self.holds if each.foot is not None):
            for start, stop in runs(contacts[:, hold.foot]):
                if stop > hold.start - margin and start <= hold.frames.stop + margin:
                    contacts[start:stop, hold.foot] = False
        return contacts

    def feet(self) -> Floats:
        """(frames, feet, 3) in the world, before any locking."""
        return self.track.to_world(self.mixed(lambda clip, rows: clip.sample(clip.feet, rows)))
