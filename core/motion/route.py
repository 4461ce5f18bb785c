"""A route is a list of pieces: parts of clips played as recorded, and transitions between them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..errors import RestrideError
from ..maths.rotations import turned
from ..maths.signals import resample, running_sum, smoothstep
from .clip import Clip, Track
from .plan import Plan

MOST_FRAMES = 200_000
BLEND_SAMPLES = np.linspace(0, 1, 49)  # the shares of a transition at which its travel is added up


@dataclass(frozen=True, eq=False)
class Play:
    """Rows `start` to `stop` of a clip, at `rate` times its own pace."""

    clip: Clip
    start: float
    stop: float
    rate: float = 1.0

    @property
    def clips(self) -> tuple[Clip, Clip]:
        return self.clip, self.clip

    @property
    def seconds(self) -> float:
        return (self.stop - self.start) / (self.clip.fps * self.rate)

    def rows(self, share: Floats) -> Floats:
        """(shares, 2): the row of each side at these shares of the piece's duration."""
        return np.repeat((self.start + share * (self.stop - self.start))[:, None], 2, axis=1)

    def track(self, share: Floats) -> Track:
        return self.clip.track_at(self.rows(share)[:, 0])


@dataclass(frozen=True, eq=False)
class Transition:
    """A time-warped blend from one clip's segment into another's."""

    source: Clip
    target: Clip
    warp: Floats  # (steps + 1, 2): the rows of source and target that play together
    cost: float = 0.0
    rate: float = 1.0

    @property
    def clips(self) -> tuple[Clip, Clip]:
        return self.source, self.target

    @property
    def leaves(self) -> float:
        """The source's row where the blend begins."""
        return float(self.warp[0, 0])

    @property
    def arrives(self) -> float:
        """The target's row where the blend ends."""
        return float(self.warp[-1, 1])

    @property
    def seconds(self) -> float:
        return float(self._elapsed()[-1].mean()) / self.rate

    def _elapsed(self) -> Floats:
        """(steps + 1, 2): the seconds that each side has played at each step of the warp."""
        return (self.warp - self.warp[0]) / [self.source.fps, self.target.fps]

    def rows(self, share: Floats) -> Floats:
        """(shares, 2): the warp with its corners eased, so both sides start and end at their own pace."""
        elapsed = self._elapsed()
        # The warp as a common clock, and how far the source is ahead of it.
        clock, ahead = elapsed.mean(axis=1), (elapsed[:, 0] - elapsed[:, 1]) / 2
        known = clock / clock[-1]
        # That lead is fitted by a smooth step and a bump, which are both level at the ends.
        bump = (known * (1 - known)) ** 2
        bulge = bump @ (ahead - ahead[-1] * smoothstep(known)) / max(bump @ bump, 1e-12)
        bulge = np.clip(bulge, -clock[-1], clock[-1])
        eased = ahead[-1] * smoothstep(share) + bulge * (share * (1 - share)) ** 2
        times = (share * clock[-1])[:, None] + eased[:, None] * [1, -1]
        return self.warp[0] + times * [self.source.fps, self.target.fps]

    def track(self, share: Floats) -> Track:
        """Travel through the blend: each side's steps, seen from its own body, mixed and added up."""
        weight = smoothstep((BLEND_SAMPLES[1:] + BLEND_SAMPLES[:-1]) / 2)
        steps, turns = np.zeros((len(weight), 3)), np.zeros(len(weight))
        sides = zip(self.clips, self.rows(BLEND_SAMPLES).T, (1 - weight, weight), strict=True)
        for clip, rows, part in sides:
            track = clip.track_at(rows)
            steps += part[:, None] * turned(np.diff(track.position, axis=0), -track.yaw[:-1])
            turns += part * np.diff(track.yaw)
        yaw = running_sum(turns)
        position = running_sum(turned(steps, yaw[:-1]))
        at = share * (len(BLEND_SAMPLES) - 1)
        return Track(resample(position, at), resample(yaw, at))


Piece = Play | Transition


def check_length(frames: float) -> None:
    if frames > MOST_FRAMES:
        raise RestrideError(
            f"The result would be {frames:,.0f} frames long, and the limit is {MOST_FRAMES:,}. "
            "Check that the curve and the character have the same units, or work in shorter parts."
        )


def _start_times(route: Sequence[Piece]) -> Floats:
    """(pieces + 1,): the seconds at which each piece starts, and at which the last one ends."""
    return running_sum(np.array([piece.seconds for piece in route]))


def plan_route(route: Sequence[Piece], fps: float, frames: int | None = None) -> Plan:
    """Sample a route at `fps`, each piece aligned rigidly to the end of the one before.

    The route starts where its first clip was recorded. With `frames` it is retimed evenly, so that the
    last of that many frames falls on its very end.
    """
    seconds = _start_times(route)[-1]
    count = frames or int(seconds * fps + 1e-3) + 1
    check_length(count)
    return plan_at(route, fps, np.linspace(0, seconds, count) if frames else np.arange(count) / fps)


def plan_at(route: Sequence[Piece], fps: float, times: Floats) -> Plan:
    """Like `plan_route`, with one frame at each of these rising `times`, in the route's own seconds."""
    starts, count = _start_times(route), len(times)
    bounds = np.append(np.searchsorted(times, starts[:-1] - 1e-9), count)
    clips = tuple(dict.fromkeys(clip for piece in route for clip in piece.clips))
    index, row = np.zeros((count, 2), int), np.zeros((count, 2))
    weight, cost, yaw, position = np.zeros(count), np.zeros(count), np.zeros(count), np.zeros((count, 3))
    # The track of the piece last placed, with its two ends added. At first, just where the route starts.
    placed = route[0].clips[0].track_at(route[0].rows(np.zeros(1))[:, 0])
    for number, piece in enumerate(route):
        at = slice(bounds[number], bounds[number + 1])
        share = np.clip((times[at] - starts[number]) / max(starts[number + 1] - starts[number], 1e-12), 0, 1)
        index[at], row[at] = [clips.index(clip) for clip in piece.clips], piece.rows(share)
        if isinstance(piece, Transition):
            weight[at], cost[at] = smoothstep(share), piece.cost
        placed = piece.track(np.concatenate([[0], share, [1]])).started_at(
            placed.position[-1], placed.yaw[-1]
        )
        position[at], yaw[at] = placed.position[1:-1], placed.yaw[1:-1]
    return Plan(
        fps=fps,
        clips=clips,
        clip=index,
        row=row,
        weight=weight,
        piece=np.repeat(np.arange(len(route)), np.diff(bounds)),
        cost=cost,
        track=Track(position, yaw),
        turn=np.zeros(count),
        lift=np.zeros(count),
        slope=np.zeros((count, 2)),
        stride=np.ones(count),
        stairs=np.zeros(count),
        pinned=np.zeros(count, bool),
    )


def as_recorded(clip: Clip, fps: float) -> Plan:
    return plan_route([Play(clip, 0, clip.last)], fps)
