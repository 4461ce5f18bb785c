"""A request for what is left after locked frames: it starts in their pose, without the cues that are past."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..maths.polyline import Path
from ..maths.rotations import norm
from ..maths.signals import rate_of, smooth
from ..motion.course import Course
from ..motion.cues import UnmetCue
from ..path.facing import SAME_PLACE
from ..path.limits import STEADYING
from .build.search_graph import SearchGraph
from .search.request import Pin, SearchRequest
from .search.stops import make_stop

STANDING = 0.25  # body sizes a second: a slower locked frame may be part of a stop


def resumed(
    graph: SearchGraph, request: SearchRequest, course: Course
) -> tuple[SearchRequest, list[UnmetCue]]:
    """The request from the course's onset on, and the cues that the locked frames keep from being met."""
    if (onset := course.onset) is None:
        return request, []
    first, clip = request.first_frame + onset.frames, onset.clip
    start = Pin(first, clip.id, float(clip.frame_at(np.array(onset.row))), clip.name, is_held=False)
    pins = (start, *(pin for pin in request.pins if pin.frame > first))
    rest = replace(request, first_frame=first, pins=pins)
    if request.frames:
        rest = replace(rest, frames=max(request.frames - onset.frames, 2))
    if onset.whole is None:  # then shares are those of the time
        gone, left = onset.frames, max(request.last_wanted_frame - first, 1)
        shares = [max((each.share * (gone + left) - gone) / left, 0) for each in request.stretches]
        stretches = [
            replace(each, share=share) for each, share in zip(request.stretches, shares, strict=True)
        ]
        return replace(rest, stretches=tuple(stretches)), []

    whole, near, places = onset.whole, SAME_PLACE * course.size, onset.track.position[:, :2]
    stands = norm(rate_of(smooth(places, STEADYING * course.fps), course.fps)) < STANDING * course.size
    stretches, markers, unmet = [], [], []
    used = 0.0  # the seconds of the stops before this one, where the locked frames end
    for each in request.stretches:
        ahead = (each.share - onset.share) * whole.length
        if not each.label or graph.behaviours[each.label].pace or ahead > near:
            stretches.append(each)
            continue
        is_near = norm(places - _point_at(whole, each.share)) < near  # (locked frames,)
        there = is_near & (stands | onset.staying)
        if there[-1] and ahead > -near:
            # Of several things that are done in one place, the first ones have had their time.
            stretches.append(replace(each, elapsed=max((there & onset.staying).sum() / course.fps - used, 0)))
            used += make_stop(graph, 0, graph.behaviours[each.label], each.seconds).seconds
        elif ahead > 0 and not there.any():
            stretches.append(each)
        elif not there.any():
            message = f"The stop at {each.share:.0%} of the curve is within the locked frames, which pass it."
            unmet.append(UnmetCue("GAIT", f"{message} Unlock them, or move it.", each.share))
    for marker in request.markers:
        place = _point_at(whole, marker.share)
        if marker.frame > first and (marker.share - onset.share) * whole.length > -near:
            markers.append(marker)
        elif marker.frame > first or norm(places[marker.frame - request.first_frame] - place) > near:
            message = f"The marker at {marker.share:.0%} of the curve is missed by the locked frames."
            unmet.append(UnmetCue("MARKER", f"{message} Unlock them, or move it.", marker.share))
    return replace(rest, stretches=tuple(stretches), markers=tuple(markers)), unmet


def _point_at(path: Path, share: float) -> Floats:
    """(2,): the point on the floor at a share of the path."""
    return path.at(np.array([share * path.length]))[0, :2]
