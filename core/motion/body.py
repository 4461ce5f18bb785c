"""What path, graph and transfer code may ask of a character, be it a skeleton or a surface."""

from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..steps import Steps
from .clip import Clip, Track
from .plan import Plan


@dataclass(frozen=True)
class Performance:
    """A plan turned into motion. Each body extends this with the poses that its writer needs."""

    plan: Plan
    size: float  # the body's
    feet: Floats  # (frames, feet, 3) in the world: the point of each foot that bears the weight
    contacts: Flags  # (frames, feet)
    soles: Floats  # (frames, feet, points, 3) in the world
    bearing: Floats  # (frames, feet, points), summing to one: the share of a foot's weight on each point
    miss: Floats  # (frames, feet): how far each planted foot is from where it should be

    def __getitem__(self, frames: slice) -> Self:
        """Only these frames."""
        arrays = {
            name: getattr(self, name)[frames] for name in ("feet", "contacts", "soles", "bearing", "miss")
        }
        return replace(self, plan=self.plan[frames], **arrays)

    def stood_on(self, track: Track) -> Self:
        """The same poses on another track."""
        own = self.plan.track
        if track is own:
            return self
        feet, soles = (track.to_world(own.to_local(points)) for points in (self.feet, self.soles))
        return replace(self, plan=replace(self.plan, track=track), feet=feet, soles=soles)

    def scaled(self, factor: float) -> Self:
        """A body of so many times the size, in a world that is as much larger."""
        track, bending = self.plan.track, self.plan.bending
        if bending:
            bending = replace(bending, path=bending.path.scaled(factor), distance=factor * bending.distance)
        plan = replace(self.plan, track=replace(track, position=factor * track.position), bending=bending)
        lengths = {name: factor * getattr(self, name) for name in ("size", "feet", "soles", "miss")}
        return replace(self, plan=plan, **lengths)

    @property
    def notes(self) -> tuple[str, ...]:
        """Compromises that only this kind of body makes."""
        return ()


def bearing_steps(sole: Floats, bearing: Floats) -> Floats:
    """(frames - 1, ..., 2): how the weight-bearing part of a sole moves over the floor.

    `sole` is (frames, ..., points, 3). Rolling from heel to toe is not moving.
    """
    return np.einsum("...p,...pi->...i", (bearing[1:] + bearing[:-1]) / 2, np.diff(sole[..., :2], axis=0))


class Body(Protocol):
    @property
    def size(self) -> float:
        """Standing hip height in world units. Every threshold is a multiple of it."""

    @property
    def build(self) -> Floats:
        """Numbers that change with the bones or the faces, and not with the clips or the unit scale."""

    @property
    def markers(self) -> Ints:
        """The bones or vertices that cover the body. The choice may change when clips are added."""

    def trace(self, clip: Clip, markers: Ints) -> Floats:
        """(rows, markers, 3) in the track's space, for the `markers` of any body of this build."""

    def points(self, clip: Clip) -> Floats:
        """(rows, points, 3): a few dozen points that cover the body, in the track's space."""

    def posed_points(self, performance: Performance) -> Floats:
        """(frames, points, 3): those of `points`, as they were solved."""

    @property
    def has_skin(self) -> bool:
        """Whether `skin` lies on the body's surface. If not, it gives joints, which lie inside the body."""

    def skin(self, performance: Performance, frames: Ints) -> Floats:
        """(frames, points, 3) in the track's space: some hundreds on the skin, including the outermost."""

    def underside(self, clip: Clip) -> Floats:
        """(rows,): the height of the skin's lowest point above the track."""

    def features(self, clip: Clip) -> Floats:
        """(rows, values): vectors whose distance is the pose distance, blind to position and heading.

        Scaled like a root mean square gap between points in body sizes: neighbouring frames of a walk
        are about 0.02 apart, and opposite halves of its stride about 0.25.
        """

    def airborne(self, clip: Clip, height: float) -> Clip:
        """The clip with the body so much higher above its track, and no foot planted."""

    def mirrored(self, clip: Clip) -> Clip | None:
        """The clip with left and right swapped; None if the body is not symmetric."""

    def perform(self, plan: Plan, *, lock_feet: bool) -> Steps[Performance]:
        """The plan's poses, blended and stood on its track. With `lock_feet`, planted feet stay still."""
