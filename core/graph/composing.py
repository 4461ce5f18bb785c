"""From a request to a plan: search, retime to the frames that were asked for, and bend onto the path."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import PchipInterpolator

from ..arrays import Floats
from ..clip import Track
from ..errors import RestrideError
from ..path.editing import Fitting, Split, bend, place, split
from ..path.polyline import Path
from ..plan import Plan
from ..rotations import dot, norm
from ..route import check_length, plan_at
from ..signals import running_sum, runs, smooth
from ..steps import Progress, Steps
from .drafting import draft_route
from .network import ROUGH, Network
from .request import Draft, SearchRequest

FITTING = Fitting(smoothness=0.7)  # close enough for the clips' own corners to count as path
NOTICEABLE_STRETCH = 0.2
DRIFT = 0.08  # a floor less steep than this is a capture's error, and not a climb
OFF_MARK = 0.3  # body sizes: further than this from its place, a marker is missed
JUMP, SPRING = 0.3, 0.15  # seconds with no foot down, and of taking off or landing


@dataclass(frozen=True)
class Composition:
    """Motion that has been chosen, and can be laid along any path like the one it was chosen for."""

    plan: Plan
    source: Split | None  # None if there is no path, or the motion goes nowhere
    anchors: Floats  # (anchors, 2): distances along the source's own path, and their shares of the new one
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class Laid:
    plan: Plan
    distance: Floats | None  # (frames,) along the path
    warnings: tuple[str, ...]


def compose(network: Network, request: SearchRequest, path: Path | None) -> Steps[Composition]:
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
    if path is None:
        return Composition(_levelled(plan), None, np.zeros((0, 2)), tuple(draft.warnings))
    source = split(plan, network.size, FITTING) if len(plan) > 1 else None
    if source is None:
        return Composition(plan, None, np.zeros((0, 2)), tuple(draft.warnings))
    gone = _distances_gone(source)
    anchors = _anchors(gone, times, draft.places, network.size, may_overrun=bool(request.pins))
    if (beyond := gone[-1] - anchors[-1, 0]) > OFF_MARK * network.size:
        draft.warnings.append(f"To meet a pin, the character goes {beyond:.3g} units past the curve's end.")
    _check_markers(request, np.interp(gone, *anchors.T), path.length / network.size)
    return Composition(plan, source, anchors, tuple(draft.warnings))


def _times(draft: Draft, request: SearchRequest) -> Floats:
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


def _levelled(plan: Plan) -> Plan:
    """A floor that is out by a degree would add up, stride after stride, to a hill."""
    steps = np.diff(plan.track.position, axis=0)
    rise, run = (smooth(each, 0.3 * plan.fps) for each in (steps[:, 2], norm(steps[:, :2])))
    lift = -running_sum(steps[:, 2] * (np.abs(rise) <= DRIFT * run))
    position = plan.track.position + lift[:, None] * [0, 0, 1]
    return replace(plan, track=Track(position, plan.track.yaw), lift=lift)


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


def lay(composition: Composition, path: Path | None) -> Laid:
    """Quick enough to repeat while the path is dragged."""
    source, warnings = composition.source, list(composition.warnings)
    if path is None:
        return Laid(composition.plan, None, composition.warnings)
    if source is None:
        warnings.append("The curve is too short for a step, so the character stays at its start.")
        return Laid(place(composition.plan, path), np.zeros(len(composition.plan)), tuple(warnings))
    own, new = composition.anchors[:, 0], composition.anchors[:, 1] * path.length
    distance = (
        np.interp(source.distance, own, new) + source.distance - np.clip(source.distance, own[0], own[-1])
    )
    stretches = np.diff(new) / np.diff(own)
    worst = int(np.abs(stretches - 1).argmax())
    if abs(stretches[worst] - 1) > NOTICEABLE_STRETCH:
        warnings.append(
            f"From {new[worst] / path.length:.0%} of the curve on, strides are {stretches[worst]:.0%} of "
            "their recorded length, to fit it."
        )
    return Laid(_thrown(bend(source, path, distance)), distance, tuple(warnings))


def _thrown(plan: Plan) -> Plan:
    """A jump has its own height, so the path's counts only where it starts and ends."""
    contacts, lift, slope = plan.contacts(), plan.lift.copy(), plan.slope.copy()
    flights = [
        (a, b)
        for a, b in runs(contacts.sum(axis=1) == 0)
        if JUMP <= (b - a) / plan.fps < 2 and a and b < len(plan)
    ]
    margin = round(SPRING * plan.fps)
    for start, stop in flights:
        first, last = max(start - margin, 0), min(stop + margin, len(plan) - 1)
        for values in (lift, slope):
            values[first : last + 1] = np.linspace(values[first], values[last], last - first + 1)
    if not flights:
        return plan
    change = smooth(lift - plan.lift, 0.04 * plan.fps)
    track = Track(plan.track.position + change[:, None] * [0, 0, 1], plan.track.yaw)
    return replace(plan, track=track, lift=plan.lift + change, slope=slope)
