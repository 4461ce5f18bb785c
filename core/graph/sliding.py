"""A composition for cues that have slid along the path, with no new search. It is what a drag shows."""

from dataclasses import replace

import numpy as np

from .search.laying import Composition
from .search.request import SearchRequest


def _shares(request: SearchRequest) -> list[float]:
    return [each.share for cues in (request.stretches, request.markers, request.speeds) for each in cues]


def unplaced(request: SearchRequest) -> SearchRequest:
    """With the order of the cues in place of their shares. Equal ones can have the same composition."""
    order = sorted({0.0, 1.0, *_shares(request)})
    return replace(
        request,
        stretches=tuple(replace(each, share=order.index(each.share)) for each in request.stretches),
        markers=tuple(replace(each, share=order.index(each.share)) for each in request.markers),
        speeds=tuple(replace(each, share=order.index(each.share)) for each in request.speeds),
    )


def slid(composition: Composition, before: SearchRequest, now: SearchRequest) -> Composition:
    """What was composed for `before`, with each cue where `now` has it. They differ only in their shares."""
    if before == now:
        return composition
    old, new = (sorted({0.0, 1.0, *_shares(each)}) for each in (before, now))

    def moved(share: float) -> float:
        return float(np.interp(share, old, new))

    return replace(
        composition,
        shares=tuple(map(moved, composition.shares)),
        stops=tuple((frame, moved(share)) for frame, share in composition.stops),
        marks=tuple(map(moved, composition.marks)),
        tempos=tuple(replace(tempo, share=moved(tempo.share)) for tempo in composition.tempos),
    )
