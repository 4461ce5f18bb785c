"""A clip: a ground track, and poses relative to it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..identity import ClipId
from ..maths.rotations import about_z, transposed, turned
from ..maths.signals import resample
from .plant import Plant

T = TypeVar("T")
FrameIndex = slice | Ints | Flags | list[int]


@dataclass(frozen=True)
class Track:
    """Where a body stands on each frame. In a track's own space +X is the way the body faces."""

    position: Floats  # (frames, 3): under the hips, at the height of the floor
    yaw: Floats  # (frames,): the facing, which need not be the way of travel; unwrapped
    pitch: Floats | None = None  # (frames,), nose up. Only the adjustments set it
    roll: Floats | None = None  # (frames,), to the right. Set only together with `pitch`

    def __len__(self) -> int:
        return len(self.yaw)

    def __getitem__(self, frames: FrameIndex) -> "Track":
        pitch, roll = (None if each is None else each[frames] for each in (self.pitch, self.roll))
        return Track(self.position[frames], self.yaw[frames], pitch, roll)

    @cached_property
    def axes(self) -> Floats:
        """(frames, 3, 3): the rotation from the track's space to the world."""
        axes = about_z(self.yaw)
        for (a, b), angles in (((0, 2), self.pitch), ((1, 2), self.roll)):
            if angles is not None:  # axis a turns towards axis b
                cos, sin = np.cos(angles)[:, None], np.sin(angles)[:, None]
                first, second = axes[..., a], axes[..., b]
                axes[..., a], axes[..., b] = cos * first + sin * second, cos * second - sin * first
        return axes

    def to_world(self, points: Floats) -> Floats:
        """(frames, ..., 3) points from the track's space to the world."""
        flat = points.reshape(len(self), points[:1].size // 3, 3)
        return (flat @ transposed(self.axes) + self.position[:, None]).reshape(points.shape)

    def to_local(self, points: Floats) -> Floats:
        flat = points.reshape(len(self), points[:1].size // 3, 3)
        return ((flat - self.position[:, None]) @ self.axes).reshape(points.shape)

    def started_at(self, position: Floats, yaw: float) -> "Track":
        """Moved rigidly, so that the first frame stands at `position` and faces `yaw`."""
        turn = yaw - self.yaw[0]
        return Track(turned(self.position - self.position[0], turn) + position, self.yaw + turn)


@dataclass(frozen=True, eq=False)
class Clip:
    """Recorded motion. A *row* is an index into its arrays, and may be fractional."""

    name: str
    fps: float  # rows per second
    track: Track
    poses: Floats  # (rows, ...) in the track's space, in the body's layout. Neighbouring rows mix linearly
    feet: Floats  # (rows, feet, 3) in the track's space
    contacts: Flags  # (rows, feet)
    first_frame: float = 1.0  # the source's own number for row 0
    frame_step: float = 1.0  # source frames per row
    on_treadmill: bool = False  # the source stays on the spot, and the track's travel comes from the feet
    glides: bool = False  # the source stays on the spot, and the travel comes from the user's speed
    flies: bool = False  # it was lifted into the air, so it needs no plants
    cyclic: bool = False  # the last row repeats the first, and rows beyond the ends wrap
    number: int = 0  # see `ClipId`
    mirrored: bool = False
    first_name: str = ""  # if it has been renamed: only this one is evidence, so renaming changes no result
    notes: tuple[str, ...] = ()  # what was left out or assumed while reading
    memo: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)  # derived values, by key

    @property
    def id(self) -> ClipId:
        return ClipId(self.number, self.mirrored)

    @property
    def last(self) -> int:
        return len(self.track) - 1

    @property
    def last_frame(self) -> float:
        return self.first_frame + self.frame_step * self.last

    @property
    def seconds(self) -> float:
        return self.last / self.fps

    def remembered(self, key: Hashable, make: Callable[[], T]) -> T:
        """`make()`, worked out once for this clip."""
        if key not in self.memo:
            self.memo[key] = make()
        value: T = self.memo[key]
        return value

    def with_plants(self, plants: tuple[Plant, ...] | None) -> Self:
        """The clip with the user's plants in place of those detected. The same plants give the same clip."""
        if plants is None:
            return self
        if self.memo.get("own plants", (None,))[0] != plants:
            frames, contacts = self.frame_at(np.arange(self.last + 1.0)), np.zeros_like(self.contacts)
            for foot, first, last in plants:
                if foot < contacts.shape[1]:
                    contacts[:, foot] |= (frames > first - 0.01) & (frames < last + 0.01)
            self.memo["own plants"] = (plants, replace(self, contacts=contacts))
        own: Self = self.memo["own plants"][1]
        return own

    def frame_at(self, rows: Floats) -> Floats:
        """The source's own frame numbers."""
        return self.first_frame + self.frame_step * (rows % self.last if self.cyclic else rows)

    def row_at(self, frame: float) -> float:
        return (frame - self.first_frame) / self.frame_step

    def sample(self, values: Floats, rows: Floats) -> Floats:
        """Any (rows, ...) array of this clip, such as `poses`, at fractional `rows`."""
        return resample(values, rows, self.cyclic)

    def contacts_at(self, rows: Floats) -> Floats:
        """(rows, feet) from 0, free, to 1, planted. Half way to a free row, a foot is already moving."""
        return np.clip(2 * self.sample(self.contacts.astype(float), rows) - 1, 0, 1)

    def track_at(self, rows: Floats) -> Track:
        """The track at fractional `rows`. A cyclic clip carries on from where each lap ends."""
        position, yaw = self.track.position, self.track.yaw
        if not self.cyclic:
            return Track(resample(position, rows), resample(yaw, rows))
        # Lay out the laps from lap 0, the clip itself, to those of the rows, and one more on each side.
        first_lap = int(min(rows.min(), 0) // self.last) - 1
        last_lap = int(max(rows.max(), 0) // self.last) + 1
        turns = (yaw[-1] - yaw[0]) * np.arange(first_lap, last_lap + 1)
        travels = turned(position[-1] - position[0], turns)
        starts = np.cumsum(travels, axis=0) - travels
        starts += position[0] - starts[-first_lap]
        laps = turned(position[:-1] - position[0], turns[:, None]) + starts[:, None]
        within = rows - first_lap * self.last
        return Track(
            resample(laps.reshape(-1, 3), within), resample((yaw[:-1] + turns[:, None]).ravel(), within)
        )
