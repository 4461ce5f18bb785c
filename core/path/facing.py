"""Stops that face something: the last steps before one are taken on the spot, and turn the body to it."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..maths.rotations import norm, wrapped
from ..motion.course import Course
from ..motion.cues import UnmetCue
from .pivots import STEPPING, Way, step_round

SAME_PLACE = 0.5  # body sizes along the path, between a facing and its stop
NEAREST_TARGET = 0.1  # body sizes: anything nearer lies in no direction
OFF_BEARING = np.radians(15)  # a greater miss is named


@dataclass(frozen=True)
class Halts:
    """The stops of some motion, and the turns on the spot that lead into and out of them."""

    stops: tuple[tuple[int, float], ...]  # for each: a frame within it, and its share
    way: Way
    speeds: Floats  # (frames,): the clips', in body sizes a second
    fps: float
    rate: float  # the quickest turn, in radians a second

    def bearings(self, course: Course) -> tuple[dict[int, float], list[UnmetCue]]:
        """The yaw of each stop that has one, by its index, and the facings that cannot be met."""
        bearings, unmet = dict[int, float](), []
        places = self.way.distance(np.array([share for _, share in self.stops]))
        if course.onset and self.stops and self.speeds[: self.stops[0][0] + 1].max() <= STEPPING:
            bearings[0] = float(course.onset.track.yaw[-1])
        locked = dict(bearings)  # a body that sets off from a locked stop keeps that stop's facing
        near = SAME_PLACE * course.size
        for share, target in course.facings:
            place = self.way.distance(np.array([share]))
            apart = np.abs(places - place)
            has_stop = apart.min(initial=np.inf) < near
            ahead = self.way.drawn_distance(np.array(share))
            if course.onset and ahead < (-near if has_stop else near):
                continue  # its stop is over
            offset = (target - self.way.path.at(place)[0])[:2]
            bearing = float(np.arctan2(offset[1], offset[0]))
            problem = ""
            if not has_stop:
                problem = "has no stop. Add one there."
            elif norm(offset) < NEAREST_TARGET * course.size:
                problem = "has its target where the character stands. Move the target."
            elif (stop := int(apart.argmin())) not in locked:
                bearings[stop] = bearing
            elif abs(wrapped(np.array(bearing - locked[stop]))) > OFF_BEARING:
                problem = "begins within the locked frames. Unlock them to turn it."
            if problem:
                unmet.append(UnmetCue("FACING", f"The facing at {share:.0%} of the curve {problem}", share))
        return bearings, unmet

    def turns(self, bearings: dict[int, float], yaw: Floats) -> tuple[Floats, Floats]:
        """For each frame: the yaw to add to `yaw`, and the share of the clips' travel that is kept."""
        frames, pivots = [frame for frame, _ in self.stops], np.array(self.way.pivots)
        arriving, leaving = np.zeros(len(pivots)), pivots.copy()
        plain = yaw + step_round(pivots.tolist(), frames, self.speeds, self.fps, self.rate)[0]
        for stop, bearing in bearings.items():
            arriving[stop] = wrapped(bearing - plain[frames[stop]])
            leaving[stop] = wrapped(pivots[stop] - arriving[stop])
        out, out_travel = step_round(leaving.tolist(), frames, self.speeds, self.fps, self.rate)
        # Arriving is leaving, played backwards.
        from_end = [len(yaw) - 1 - frame for frame in frames]
        back, in_travel = step_round(arriving.tolist(), from_end, self.speeds[::-1], self.fps, self.rate)
        return out + arriving.sum() - back[::-1], np.minimum(out_travel, in_travel[::-1])
