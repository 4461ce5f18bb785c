"""From a request to a plan: pick the search, retime to the wanted frames, and tie the motion to the path."""

from dataclasses import replace

import numpy as np
from scipy.interpolate import PchipInterpolator

from ...arrays import Floats
from ...errors import RestrideError
from ...maths.signals import running_sum
from ...motion.course import Course
from ...motion.cues import UnmetCueError
from ...motion.route import check_length, plan_at
from ...path.editing import Fitting, split
from ...path.pivots import find_way
from ...path.tempo import strides_along
from ...steps import Progress, Steps
from ..build.blends import ROUGH
from ..build.search_graph import SearchGraph
from .along_path import NEAR
from .corners import library_gravity
from .free import free_motion
from .journey import add_journey, read_itinerary
from .laying import Composition, ahead_of_path, laid_out
from .pinned_paths import from_first_pin, pins_on_path
from .pins import through_pins, timeline
from .request import Itinerary, Layout, Marker, Pin, RouteDraft, SearchRequest
from .schedule import judge_retiming, on_schedule, read_tempos, with_gaits_for_speeds

FITTING = Fitting(smoothness=0.7)  # seconds: close enough for the clips' own corners to count as path
OFF_MARK = 0.3  # body sizes: further than this from its place, a marker is missed
ANCHOR_GAP = 0.1  # body sizes between anchors, at least
ROUNDS = 3  # searches of a path, at most
CLOSE_ENOUGH, SHORT_WAY = 0.05, 4.0  # the share by which strides may be stretched, over so many body sizes


def compose(graph: SearchGraph, request: SearchRequest, course: Course) -> Steps[Composition]:
    """The motion for a request, ready to be laid along the course.

    Shorter strides take more of them, so a path is searched again if its course slows the body much.
    """
    if course.path is None:
        return (yield from _composed(graph, request, course, None))
    way = find_way(course, _stops(graph, request), [marker.share for marker in request.markers])
    ends = np.array([0, way.path.length])
    layout = Layout(way, graph.size, ends / graph.size, ends)
    request = with_gaits_for_speeds(graph, request, layout)
    if tempos := read_tempos(graph, request, layout):
        steps = way.path.spacing / graph.size / strides_along(tempos, way, graph.size)[1:]
        layout = Layout(way, graph.size, running_sum(steps), way.path.along, tempos)
    misfits, found = list[float](), list[Composition]()
    for _ in range(ROUNDS):
        try:
            composition = yield from _composed(graph, request, course, layout)
        except RestrideError:
            if not found:
                raise
            break  # a marker leaves no time to slow down, and it comes first
        needed = laid_out(composition, course)[1] if composition.source else None
        if needed is None:
            return composition
        found.append(composition)
        misfits.append(_misfit(layout, needed, composition.shares))
        if misfits[-1] < CLOSE_ENOUGH:
            break
        layout = replace(needed, tempos=tempos)
    return found[misfits.index(min(misfits))]


def _stops(graph: SearchGraph, request: SearchRequest) -> list[float]:
    """The shares of the stretches that do not travel."""
    return [each.share for each in request.stretches if each.label and not graph.behaviours[each.label].pace]


def _misfit(layout: Layout, needed: Layout, anchors: tuple[float, ...]) -> float:
    """The largest share by which the way between two anchors is too long or too short."""
    had, wanted = (np.diff([each.place(share) for share in anchors]) for each in (layout, needed))
    return float((np.abs(wanted - had) / np.maximum(had, SHORT_WAY)).max())


def _composed(
    graph: SearchGraph, request: SearchRequest, course: Course, layout: Layout | None
) -> Steps[Composition]:
    """The motion from one search, along `layout` if there is a path."""
    path, size = course.path, graph.size
    if layout:
        itinerary = read_itinerary(graph, request, layout, course.weight.slow_for_turns)
        draft = yield from _on_path(graph, request, itinerary)
    else:
        draft = yield from _without_path(graph, request)
    yield Progress("Joining the clips", 0)
    times = _frame_times(draft, request)
    plan = plan_at(draft.route, request.fps, draft.own_seconds(times))
    plan.pinned[[pin.frame - request.first_frame for pin in request.pins if pin.is_held]] = True
    staying = np.zeros(len(times), bool)
    for begins, ends in draft.stays:
        staying |= (times >= begins) & (times < ends)
    plan = replace(plan, gravity=library_gravity(graph), staying=staying).missing(*draft.unmet)
    if plan.cost.max() > ROUGH:
        frame = int(plan.cost.argmax())
        first, second = (plan.clips[index].name for index in plan.clip[frame])
        draft.warnings.append(
            f"The blend from '{first}' into '{second}' at frame {request.first_frame + frame} is rough: it "
            f"costs {plan.cost[frame]:.2f}. A clip that leads from one to the other would help."
        )
    source = split(plan, size, FITTING) if path and len(plan) > 1 else None
    if path is None or source is None:
        return Composition(plan.warned(*draft.warnings))
    travelled = source.distance + ahead_of_path(source)
    assert layout
    has_pins = bool(plan.pinned.any())
    distances, shares = _anchors(draft, times, travelled, layout, may_overrun=has_pins)
    if (beyond := travelled[-1] - distances[-1]) > OFF_MARK * size:
        draft.warnings.append(f"To meet a pin, the character goes {beyond:.3g} units past the curve's end.")
    if has_pins:
        length = path.length / size / (1 - layout.way.begins)
        _check_markers(request, np.interp(travelled, distances, shares), length)
    stops = tuple(
        (min(int(np.searchsorted(times, each.seconds)), len(plan) - 1), each.share)
        for each in sorted(draft.waypoints)
        if each.is_stop
    )
    marks = tuple(marker.share for marker in request.markers)
    return Composition(plan.warned(*draft.warnings), source, distances, shares, stops, marks, layout.tempos)


def _without_path(graph: SearchGraph, request: SearchRequest) -> Steps[RouteDraft]:
    last = request.last_wanted_frame
    if not request.pins and (not request.stretches or last == request.first_frame):
        return (yield from free_motion(graph, request))
    # With no curve, a stretch's share is one of the time.
    starts = [each.share * request.seconds_to(last) for each in request.stretches]
    wanted = [graph.behaviours[each.label] if each.label else None for each in request.stretches]
    weights = timeline(graph, request.seed, [0, *starts], [None, *wanted])
    if wanted and wanted[-1] and wanted[-1].falls and all(pin.frame < last for pin in request.pins):
        # A fall is too short to be worth its blend, so the motion is made to end in it.
        node = np.flatnonzero(wanted[-1].members)[-1]
        clip = graph.nodes.clips[graph.nodes.clip[node]]
        ending = Pin(last, clip.id, float(clip.frame_at(graph.nodes.row[node])), clip.name)
        request = replace(request, pins=(*request.pins, ending))
    return (yield from through_pins(graph, request, weights, last))


def _on_path(graph: SearchGraph, request: SearchRequest, itinerary: Itinerary) -> Steps[RouteDraft]:
    markers = list(request.markers)
    if request.frames:
        # The frames are those of the whole result, so a stop at the end comes out of them.
        closing = sum(stop.seconds for stop in itinerary.stops if itinerary.length - stop.place < NEAR)
        if closing:
            markers.append(Marker(1.0, request.last_frame - round(closing * request.fps)))
        markers.append(Marker(1.0, request.last_frame))
    if (np.diff([request.first_frame, *(marker.frame for marker in markers)]) < 1).any():
        raise RestrideError(
            f"{request.frames} frames end before the last marker or stop. Ask for more, or for none."
        )
    if len(request.pins) == 1 and not request.pins[0].is_held:
        draft = yield from from_first_pin(graph, request, itinerary, markers)
    else:
        journey = yield from on_schedule(graph, itinerary, request, markers)
        if request.pins:
            return (yield from pins_on_path(graph, request, itinerary, journey))
        draft = RouteDraft(unmet=judge_retiming(request, journey.markers))
        add_journey(graph, draft, itinerary, journey)
    if request.frames:
        draft.end = draft.times[request.last_frame]
    return draft


def _frame_times(draft: RouteDraft, request: SearchRequest) -> Floats:
    """(frames,): the route's seconds on each frame. The pace changes smoothly between the draft's times."""
    known = {request.first_frame: 0.0} | draft.times
    frame, seconds = max(known.items())
    left = (draft.seconds if draft.end is None else draft.end) - seconds
    if (more := round(left * request.fps)) > 0:
        # On a path the last strides take up the rounding, which would otherwise shift every frame a little.
        known[frame + more] = seconds + (left if draft.end is None else more / request.fps)
    frames, times = np.array(sorted(known.items())).T
    check_length(frames[-1] - frames[0] + 1)
    if len(frames) == 1:
        return times
    return PchipInterpolator(frames, times)(np.arange(frames[0], frames[-1] + 1))


def _anchors(
    draft: RouteDraft, times: Floats, travelled: Floats, layout: Layout, *, may_overrun: bool
) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """A `Composition`'s distances and shares: those of the two ends, and of the waypoints that are in order.

    With `may_overrun`, the motion may reach the path's end early, and go on past it.
    """
    size = layout.size
    distances, shares = [travelled[0]], [layout.way.begins]
    end, gap = travelled[-1], ANCHOR_GAP * size
    for seconds, share, _ in sorted(draft.waypoints):
        distance = float(np.interp(seconds, times, travelled))
        if distances[-1] + gap < distance < end - gap and shares[-1] < share:
            if share < 1:
                distances.append(distance)
                shares.append(share)
            elif may_overrun and distance < end - OFF_MARK * size:
                end = distance
    return (*distances, max(end, distances[-1] + 1e-6 * size)), (*shares, 1.0)


def _check_markers(request: SearchRequest, shares: Floats, length: float) -> None:
    """Refuse a marker that the pins keep from being met. `shares` are those of the path on each frame."""
    for marker in request.markers:
        share = shares[min(marker.frame - request.first_frame, len(shares) - 1)]
        if abs(share - marker.share) * length > OFF_MARK:
            message = (
                f"The marker at {marker.share:.0%} of the curve cannot be met with these pins: on frame "
                f"{marker.frame} they put the character at {share:.0%}. Move the marker or a pin."
            )
            raise UnmetCueError("MARKER", message, marker.share)
