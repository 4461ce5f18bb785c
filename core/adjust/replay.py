"""A quick stand-in for a performance: each frame shows the most similar frame of an earlier one."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Floats, Ints
from ..identity import ClipId
from ..motion.body import Performance
from ..motion.clip import Clip
from ..motion.plan import Plan

FURTHEST = 0.15  # seconds of its clip that a frame may be from the one which it shows
MID_BLEND = 0.08  # seconds: the middle of a blend counts as this far from either side alone
DRIFT = 0.02  # seconds that each second of distance along the timeline counts, so that a near stride is shown
OTHER_CLIP = 1e4  # seconds between two clips


@dataclass(frozen=True)
class Replay(Performance):
    shown: Ints  # (frames,): of the earlier performance

    def __getitem__(self, frames: slice) -> Self:
        return replace(super().__getitem__(frames), shown=self.shown[frames])


class Performed:
    """What a replay needs of a performance. It holds no clip and no pose, since those may be very large."""

    def __init__(self, performance: Performance) -> None:
        plan, self._size = performance.plan, performance.size
        self._ids, self._seconds = [clip.id for clip in plan.clips], len(plan) / plan.fps
        self._moments = _moments(plan, self._ids)
        self._feet, self._soles = (
            plan.track.to_local(points).astype(np.float32) for points in (performance.feet, performance.soles)
        )
        self._contacts = performance.contacts
        self._bearing, self._miss = performance.bearing, performance.miss

    def replayed(self, plan: Plan) -> Replay | None:
        """Its poses on the plan's track. None if the plan needs a pose that is unlike them all."""
        known, wanted = self._moments, _moments(plan, self._ids + [clip.id for clip in plan.clips])
        if KDTree(known).query(wanted)[0].max() > FURTHEST:
            return None
        known, wanted = (
            np.column_stack([each, np.linspace(0, DRIFT * self._seconds, len(each))])
            for each in (known, wanted)
        )
        shown = KDTree(known).query(wanted)[1]
        feet, soles = (plan.track.to_world(points[shown]) for points in (self._feet, self._soles))
        contacts, bearing, miss = self._contacts[shown], self._bearing[shown], self._miss[shown]
        return Replay(plan, self._size, feet, contacts, soles, bearing, miss, shown)


def _moments(plan: Plan, ids: list[ClipId]) -> Floats:
    """(frames, 2) in seconds: where the side that weighs more is in its clip, and how far it is blended."""

    def seconds(clip: Clip, rows: Floats) -> Floats:
        return clip.frame_at(rows) / (clip.frame_step * clip.fps) + OTHER_CLIP * ids.index(clip.id)

    main = np.where(plan.weight > 0.5, plan.side(1, seconds), plan.side(0, seconds))
    return np.column_stack([main, 2 * MID_BLEND * np.minimum(plan.weight, 1 - plan.weight)])
