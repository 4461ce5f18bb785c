"""Speeds, and markers on time: by slowing, waiting, gait and choice of steps, and last by retiming."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...analysis.behaviours import Behaviour
from ...analysis.gaits import IDLE, RUN
from ...motion.cues import UnmetCue, UnmetCueError
from ...path import tempo
from ...path.tempo import Cruise
from ...steps import Steps
from ..build.search_graph import SearchGraph
from .along_path import NEAR
from .journey import Journey, make_journey, read_itinerary
from .request import Itinerary, Layout, Marker, SearchRequest, Stop, Stretch, Zone

ROUNDS = 5  # searches, at most
ON_TIME, NOTICEABLE = 0.04, 0.15  # shares of retiming: worth another search, and worth a warning
SLOWEST, FASTEST = 0.4, 1.4  # playback rates, beyond which a marker is refused
WAIT_BELOW, RUN_ABOVE = 0.78, 1.2  # the speed that a marker needs, over the gait's pace
SHORTEST_WAIT, RESTARTING = 0.1, 1.0  # seconds; stopping and starting again take the latter by themselves
# Speeds over the gait's pace.
SLOW_BELOW = 0.9  # a marker that needs less gets shorter strides
SLOWEST_WALK, SLOWEST_RUN = 0.45, 0.7  # one that needs less still gets a wait
AFTER_WAITING = 1.3  # times those two: a character that has waited need not crawl as well
# A clip has a pace of its own if it keeps it up for so many seconds, within this share, with at most this
# oddness, and it differs from its gait's by this share.
KEPT_UP, STEADY, PLAIN, OTHER_PACE = 1.5, 0.2, 1.5, 0.1


def with_gaits_for_speeds(graph: SearchGraph, request: SearchRequest, layout: Layout) -> SearchRequest:
    """The request with a run wherever the user has named no gait, and the speed is nearer to a run's."""
    run = graph.behaviours.named.get(RUN)
    if not (request.speeds and run and run.pace):
        return request
    itinerary = read_itinerary(graph, request, layout, 0)
    zone_starts = {zone.share for zone in itinerary.zones}
    added, ran = [], False
    for share in request.shares:
        zone = itinerary.zones[int(itinerary.zone_at(layout.place(share)))]
        speed = _speed_at(request, share) / graph.size
        runs = zone.free and speed**2 > zone.behaviour.pace * run.pace  # above the paces' geometric mean
        if zone.free and (runs != ran or (runs and share in zone_starts)):
            added.append(Stretch(share, RUN if runs else ""))
        ran = runs
    stretches = sorted([*request.stretches, *added], key=lambda stretch: stretch.share)
    return replace(request, stretches=tuple(stretches))


def _speed_at(request: SearchRequest, share: float) -> float:
    """The speed that the user has asked for at a share, or zero."""
    return next((each.speed for each in reversed(request.speeds) if each.share <= share), 0.0)


def read_tempos(graph: SearchGraph, request: SearchRequest, layout: Layout) -> tuple[Cruise, ...]:
    """The tempos that meet the user's speeds, and the markers that leave time to spare; or none.

    There is one from each of the request's shares to the next. `layout` has whole strides.
    """
    itinerary, shares = read_itinerary(graph, request, layout, 0), request.shares
    places = np.array([layout.place(share) for share in shares])
    zones = [itinerary.zones[index] for index in itinerary.zone_at(places[:-1])]
    paces = np.array([zone.behaviour.pace for zone in zones])
    speeds = np.array([_speed_at(request, share) for share in shares[:-1]]) / graph.size
    ratios = np.where(speeds > 0, speeds / paces, 1.0)
    for share, zone, ratio in zip(shares, zones, ratios, strict=False):
        if not tempo.SLOWEST < ratio < tempo.QUICKEST:
            message = (
                f"The speed at {share:.0%} of the curve is {ratio:.2g} times that of "
                f"'{zone.behaviour.name}', and the limits are {tempo.SLOWEST:g} and {tempo.QUICKEST:g} "
                "times. Check the units."
            )
            raise UnmetCueError("SPEED", message, share)
    seconds = np.diff(places) / (paces * ratios)
    slowest = np.array([SLOWEST_RUN if zone.behaviour.name == RUN else SLOWEST_WALK for zone in zones])
    # Up to the last pin, the search goes by time and not by place.
    pinned = max([request.first_frame, *(pin.frame for pin in request.pins)])
    ends = list(request.markers)
    if request.frames:
        ends.append(Marker(1.0, request.last_frame))
    for before, marker in pairwise([Marker(0.0, request.first_frame), *ends]):
        inside = (np.array(shares[:-1]) >= before.share) & (np.array(shares[1:]) <= marker.share)
        free = inside & (speeds == 0)
        start, end = layout.place(before.share), layout.place(marker.share)
        if before.frame < pinned or end - start < NEAR or not seconds[free].any():
            continue
        last = np.inf if request.frames and marker is ends[-1] else end - NEAR
        stops = [stop for stop in itinerary.stops if start - NEAR < stop.place < last]
        left = (marker.frame - before.frame) / request.fps - seconds[inside & ~free].sum()
        left -= sum(stop.seconds + RESTARTING for stop in stops)
        ratio = seconds[free].sum() / left if left > 0 else np.inf
        if ratio < SLOW_BELOW:
            waits = ratio < slowest[free].max() and IDLE in graph.behaviours.named
            ratios[free] = AFTER_WAITING * slowest[free] if waits else np.maximum(ratio, slowest[free])
    if (ratios == 1).all() and not speeds.any():
        return ()
    recorded = np.array(
        [_recorded_pace(graph, zone.behaviour, ratio) for zone, ratio in zip(zones, ratios, strict=True)]
    )
    over_recorded = ratios * paces / recorded
    other_paces = np.where(recorded == paces, 0, recorded)
    return tuple(map(Cruise.of, shares[:-1], over_recorded.tolist(), speeds.tolist(), other_paces.tolist()))


def _recorded_pace(graph: SearchGraph, gait: Behaviour, ratio: float) -> float:
    """Of the paces that plain clips keep up, the nearest to so many times the gait's usual one."""

    def find() -> list[float]:
        nodes, paces = graph.nodes, [gait.pace]
        for clip in np.unique(nodes.clip[gait.members]):
            own = gait.members & (nodes.clip == clip)
            low, middle, high = np.percentile(graph.kinematics.speed[own], [10, 50, 90])
            lasts = nodes.cyclic[own].all() or own.sum() > KEPT_UP * nodes.rate
            is_plain = high - low < STEADY * middle and np.median(gait.oddness[own]) < PLAIN
            if lasts and is_plain and abs(np.log(middle / gait.pace)) > OTHER_PACE:
                paces.append(float(middle))
        return paces

    paces = graph.remembered(("recorded paces", gait.name), find)
    return min(paces, key=lambda pace: abs(np.log(pace / (ratio * gait.pace))))


def on_schedule(
    graph: SearchGraph,
    itinerary: Itinerary,
    request: SearchRequest,
    markers: Sequence[Marker],
    place: float = 0.0,
    node: int | None = None,
) -> Steps[Journey]:
    """The journey from `place`, and perhaps from `node`, that needs the least retiming to meet `markers`.

    Each round aims for the time that the markers allow, corrected by what the earlier rounds missed it by.
    """
    spans = list(pairwise([place, *(max(itinerary.layout.place(marker.share), place) for marker in markers)]))
    allowed = np.diff([0.0, *(request.seconds_to(marker.frame) for marker in markers)])
    corrections, journeys, errors = np.zeros(len(markers)), [], []
    for _ in range(ROUNDS):
        paced = itinerary
        for (start, end), seconds, correction in zip(spans, allowed, corrections, strict=True):
            paced = _paced(graph, paced, start, end, seconds, correction)
        journey = yield from make_journey(graph, paced, place, node)
        times = [0.0]
        for (start, end), seconds in zip(spans, allowed, strict=True):
            standing = end - start < NEAR  # then any moment of the stop there will do
            times.append(min(journey.leaves(end), times[-1] + seconds) if standing else journey.reaches(end))
        taken = np.maximum(np.diff(times), 1e-3)
        misses = np.abs(np.log(taken / allowed))
        journeys.append(replace(journey, markers=dict(zip(markers, times[1:], strict=True))))
        errors.append(misses @ misses)
        if (misses < ON_TIME).all():
            break
        corrections += allowed - taken
    return journeys[int(np.argmin(errors))]


def _paced(
    graph: SearchGraph, itinerary: Itinerary, start: float, end: float, seconds: float, correction: float
) -> Itinerary:
    """The itinerary, changed between two places so that it should take `seconds` plus `correction` there.

    The correction has no say in whether to wait, or the rounds would swing between waiting and not.
    """
    idle, run = graph.behaviours.named.get(IDLE), graph.behaviours.named.get(RUN)
    itinerary = itinerary.split(start).split(end)
    first, last = start - NEAR, max(end - NEAR, start + NEAR)
    seconds -= sum(stop.seconds for stop in itinerary.stops if first < stop.place < last)

    def needed() -> float:
        """The seconds of travel between the two places, in the itinerary as it is by now."""
        own = [(zone, until) for zone, until in itinerary.zone_ends() if start <= zone.start < end]
        return sum((until - zone.start) / zone.played_pace for zone, until in own)

    if idle and (needed() < min(WAIT_BELOW * seconds, seconds - RESTARTING) or end - start < NEAR):
        wait = Stop(start, idle, max(seconds + correction - needed(), SHORTEST_WAIT))
        stops = sorted([*itinerary.stops, wait], key=lambda stop: stop.place)
        itinerary, seconds = replace(itinerary, stops=tuple(stops)), seconds - wait.seconds
    seconds += correction
    if run and run.pace and needed() > RUN_ABOVE * seconds:
        for zone, until in reversed(itinerary.zone_ends()):
            saving = 1 / zone.behaviour.pace - 1 / run.pace  # seconds for each body size that is run
            may_run = start <= zone.start < end and zone.free and zone.tempo.is_own
            if may_run and saving > 0 and needed() > seconds:
                runs_from = max(zone.start, until - (needed() - seconds) / saving)
                zones = itinerary.split(runs_from).zones
                zones = tuple(replace(z, behaviour=run) if z.start == runs_from else z for z in zones)
                itinerary = replace(itinerary, zones=zones)
    haste, zones = needed() / max(seconds, 1e-3), itinerary.zones
    zones = tuple(_hastened(z, haste) if start <= z.start < end else z for z in zones)
    return replace(itinerary, zones=zones)


def _hastened(zone: Zone, haste: float) -> Zone:
    """The zone, `haste` times as quick: by the choice of clips or, if it is slowed anyway, by the cadence.

    A speed that the user has asked for stays.
    """
    if zone.tempo.is_own:
        return replace(zone, pace=haste * zone.behaviour.pace)
    cadence = float(np.clip(haste * zone.tempo.cadence, SLOWEST, FASTEST))
    return zone if zone.tempo.speed else replace(zone, tempo=replace(zone.tempo, cadence=cadence))


def judge_retiming(
    request: SearchRequest, times: Mapping[Marker, float], began: float = 0.0
) -> list[UnmetCue]:
    """The markers whose retiming shows, and a refusal for more. `began` is the time on the first frame."""
    strained, frame, before = [], request.first_frame, began
    for marker, time in times.items():
        frames = (time - before) * request.fps
        rate, name = frames / (marker.frame - frame), f"The marker at {marker.share:.0%} of the curve"
        if rate > FASTEST:
            message = (
                f"{name} cannot be reached by frame {marker.frame}: the way there takes until about frame "
                f"{frame + round(frames)}. Move the marker, shorten a stop, or ask for a faster behaviour."
            )
            raise UnmetCueError("MARKER", message, marker.share)
        if rate < SLOWEST:
            message = (
                f"{name} is reached on about frame {frame + round(frames)}, long before frame "
                f"{marker.frame}, and no clip is idle to wait with. Add one, or move the marker."
            )
            raise UnmetCueError("MARKER", message, marker.share)
        if abs(rate - 1) > NOTICEABLE:
            message = f"{name} needs frames {frame} to {marker.frame} played at {rate:.0%} of their speed."
            strained.append(UnmetCue("MARKER", message, marker.share))
        frame, before = marker.frame, time
    return strained
