"""From a request to a plan: search, retime to the frames that were asked for, and tie to the path."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import PchipInterpolator

from ...arrays import Floats
from ...errors import RestrideError
from ...maths.rotations import dot
from ...motion.course import Course
from ...motion.plan import Plan
from ...motion.route import check_length, plan_at
from ...path.editing import Fitting, Split, along, place, split
from ...steps import Progress, Steps
from ..build.search_graph import ROUGH, SearchGraph
from .drafting import draft_route
from .request import RouteDraft, SearchRequest

FITTING = Fitting(smoothness=0.7)  # close enough for the clips' own corners to count as path
OFF_MARK = 0.3  # body sizes: further than this from its place, a marker is missed


@dataclass(frozen=True)
class Composition:
    """Motion that has been chosen, and can be laid along any path like the one it was chosen for."""

    plan: Plan
    source: Split | None  # None if there is no path, or the motion goes nowhere
    anchors: Floats  # (anchors, 2): distances along the source's own path, and their shares of the new one


def compose(network: SearchGraph, request: SearchRequest, course: Course) -> Steps[Composition]:
    path = course.path
    draft = yield from draft_route(network, request, path)
    yield Progress("Joining the clips", 0)
    times = _times(draft, request)
    plan = plan_at(draft.route, request.fps, times)
    plan.pinned[[pin.frame - request.first_frame for pin in request.pins]] = True
    if plan.cost.max() > ROUGH:
        frame = int(plan.cost.argmax())
        first, second = (plan.clips[index].name for index in plan.clip[frame])
        draft.warnings.append(
            f"The blend from '{first}' into '{second}' at frame {request.first_frame + frame} is rough: it "
            f"costs {plan.cost[frame]:.2f}. A clip that leads from one to the other would help."
        )
    source = split(plan, network.size, FITTING) if path and len(plan) > 1 else None
    if path is None or source is None:
        return Composition(plan.warned(*draft.warnings), None, np.zeros((0, 2)))
    gone = _distances_gone(source)
    anchors = _anchors(gone, times, draft.places, network.size, may_overrun=bool(request.pins))
    if (beyond := gone[-1] - anchors[-1, 0]) > OFF_MARK * network.size:
        draft.warnings.append(f"To meet a pin, the character goes {beyond:.3g} units past the curve's end.")
    _check_markers(request, np.interp(gone, *anchors.T), path.length / network.size)
    return Composition(plan.warned(*draft.warnings), source, anchors)


def _times(draft: RouteDraft, request: SearchRequest) -> Floats:
    """(frames,): the route's seconds on each frame. The pace changes smoothly from beat to beat."""
    beats = {request.first_frame: 0.0} | {frame: seconds for seconds, frame in draft.beats}
    frame, seconds = max(beats.items())
    left = (draft.seconds if draft.end is None else draft.end) - seconds
    if (more := round(left * request.fps)) > 0:
        beats[frame + more] = seconds + left
    frames, times = np.array(sorted(beats.items())).T
    check_length(frames[-1] - frames[0] + 1)
    return (
        PchipInterpolator(frames, times)(np.arange(frames[0], frames[-1] + 1)) if len(frames) > 1 else times
    )


def _distances_gone(source: Split) -> Floats:
    """(frames,): how far along its own path the body is."""
    offset = (source.plan.track.position - source.path.at(source.distance))[:, :2]
    return source.distance + dot(offset, source.path.direction(source.distance))


def _anchors(
    gone: Floats, times: Floats, places: list[tuple[float, float]], size: float, *, may_overrun: bool
) -> Floats:
    """With `may_overrun`, the motion may reach the path's end early, and go on past it."""
    anchors, end = [(gone[0], 0.0)], gone[-1]
    for seconds, share in sorted(places):
        own = float(np.interp(seconds, times, gone))
        if anchors[-1][0] + 0.1 * size < own < end - 0.1 * size and anchors[-1][1] < share:
            if share < 1:
                anchors.append((own, share))
            elif may_overrun and own < end - OFF_MARK * size:
                end = own
    return np.array([*anchors, (max(end, anchors[-1][0] + 1e-6 * size), 1.0)])


def _check_markers(request: SearchRequest, shares: Floats, length: float) -> None:
    """Pins can keep a marker from being met. `shares` are those of the path on each frame."""
    for marker in request.markers if request.pins else ():
        share = shares[min(marker.frame - request.first_frame, len(shares) - 1)]
        if abs(share - marker.share) * length > OFF_MARK:
            raise RestrideError(
                f"The marker at {marker.share:.0%} of the curve cannot be met with these pins: on frame "
                f"{marker.frame} they put the character at {share:.0%}. Move the marker or a pin."
            )


def lay(composition: Composition, course: Course) -> Plan:
    """Quick enough to repeat while the path is dragged."""
    plan, source, path = composition.plan, composition.source, course.path
    if path is None:
        return plan
    if source is None:
        return place(plan, path).warned(
            "The curve is too short for a step, so the character stays at its start."
        )
    own, new = composition.anchors[:, 0], composition.anchors[:, 1] * path.length
    beyond = source.distance - np.clip(source.distance, own[0], own[-1])
    return along(source, path, np.interp(source.distance, own, new) + beyond).warned(*plan.warnings)
