"""The plan that the steps of a job pass on: what plays on each output frame, and where it stands."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from .arrays import Flags, Floats, Ints
from .clip import Clip, Track
from .holds import Hold
from .signals import column, runs
from .terrain import Terrain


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
    holds: tuple[Hold, ...] = ()
    terrain: Terrain | None = None  # what the feet land on, if not the plane of `slope`

    def __len__(self) -> int:
        return len(self.weight)

    def __getitem__(self, frames: Any) -> "Plan":
        values = ((each.name, getattr(self, each.name)) for each in fields(self))
        parts: dict[str, Any] = {name: v[frames] for name, v in values if isinstance(v, np.ndarray | Track)}
        return replace(self, **parts)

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
        """(frames, feet): the plants, carried through the transitions."""
        contacts, margin = self.mixed(Clip.contacts_at) >= 0.5, round(0.15 * self.fps)
        for hold in (each for each in self.holds if each.foot is not None):
            for start, stop in runs(contacts[:, hold.foot]):  # a held foot needs time to get there and back
                contacts[start:stop, hold.foot] = (
                    not hold.start - margin < stop or start > hold.frames.stop + margin
                )
        return contacts

    def feet(self) -> Floats:
        """(frames, feet, 3) in the world, before any locking."""
        return self.track.to_world(self.mixed(lambda clip, rows: clip.sample(clip.feet, rows)))
