"""The last search's motion, for cues that are being dragged. It needs no new search."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..maths.signals import running_sum
from ..motion.plan import Plan
from ..motion.route import check_length
from .search.laying import Composition
from .search.request import SearchRequest


def outline(request: SearchRequest) -> SearchRequest:
    """The request without what a drag changes: its cues keep their order, and no frames, seconds or speeds.

    Requests with equal outlines can show the same composition.
    """
    rank = request.shares.index
    return replace(
        request,
        stretches=tuple(replace(each, share=rank(each.share), seconds=None) for each in request.stretches),
        markers=tuple(replace(each, share=rank(each.share), frame=0) for each in request.markers),
        speeds=tuple(replace(each, share=rank(each.share), speed=each.speed > 0) for each in request.speeds),
    )


def slid(composition: Composition, before: SearchRequest, now: SearchRequest) -> Composition:
    """What was composed for `before`, with each cue where `now` has it. They have the same outline."""
    if before == now:
        return composition
    old, new = before.shares, now.shares

    def moved(share: float) -> float:
        return float(np.interp(share, old, new))

    return replace(
        composition,
        shares=tuple(map(moved, composition.shares)),
        stops=tuple((frame, moved(share)) for frame, share in composition.stops),
        marks=tuple(map(moved, composition.marks)),
        tempos=tuple(replace(tempo, share=moved(tempo.share)) for tempo in composition.tempos),
    )


def played_as(plan: Plan, composition: Composition, before: SearchRequest, now: SearchRequest) -> Plan:
    """The laid composition, played faster or slower to suit the speeds, stops and markers of `now`."""
    if plan.bending is None or len(plan) < 2:
        return plan
    lengths = np.ones(len(plan) - 1)  # of each frame, in new frames
    shares, moving = plan.bending.distance[1:] / plan.bending.path.length, plan.bending.moving[1:]
    for old, new in zip(before.speeds, now.speeds, strict=True):
        lengths[moving & (shares >= new.share)] = old.speed / new.speed if new.speed else 1
    pauses = np.cumsum(moving)  # the same number throughout each pause
    for had, wanted in zip(before.stretches, now.stretches, strict=True):
        frames = [frame for frame, share in composition.stops if np.isclose(share, wanted.share)]
        if frames and wanted.seconds and wanted.seconds != had.seconds:
            still = ~moving & (pauses == pauses[min(frames[0], len(moving) - 1)])
            had_frames = had.seconds * now.fps if had.seconds else still.sum()
            more = wanted.seconds * now.fps - had_frames
            lengths[still] = max(still.sum() + more, 1) / max(still.sum(), 1)
    times = _through_markers(running_sum(lengths), before, now)
    if np.allclose(times, np.arange(len(plan))):
        return plan
    check_length(times[-1])
    new_frames = np.linspace(0, times[-1], round(times[-1]) + 1)
    return plan.retimed(np.interp(new_frames, times, np.arange(len(plan))))


def _through_markers(times: Floats, before: SearchRequest, now: SearchRequest) -> Floats:
    """(frames,): new times for the frames, scaled between the markers so that each is on its frame."""
    old, new = ([0, *(each.frame - now.first_frame for each in cues.markers)] for cues in (before, now))
    reached = np.interp(old, np.arange(len(times)), times)
    return np.interp(times, reached, new) + np.maximum(times - reached[-1], 0)
