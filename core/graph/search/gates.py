"""The ways into and out of a pinned pose, which may lie between nodes, or where no transition leads."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats
from ...errors import RestrideError
from ...maths.signals import column
from ...motion.clip import Clip, Track
from ...motion.route import Piece, Play, Transition
from ...motion.transitions import distances, unwarped_cost
from ..build.blends import MOST_COST, ROUGH
from ..build.search_graph import SearchGraph
from .costs import care_cost
from .request import Pin

DIRECT_BLEND = 0.5  # seconds of a blend straight into or out of a pose
COASTING, EXTRAPOLATED = 0.1, 0.75  # seconds beyond a clip's end: its motion dies away, and is made up


@dataclass(frozen=True)
class Gate:
    """A way between a pose and the graph's nodes."""

    costs: Floats  # (nodes,): infinite for those that it does not join to the pose
    seconds: float
    pieces: Callable[[int], list[Piece]]  # what plays, given the node that is used


def locate(graph: SearchGraph, pin: Pin) -> tuple[Clip, float]:
    """The pin's clip, and its row."""
    clip = next((each for each in graph.nodes.clips if each.id == pin.clip), None)
    if clip is None:
        raise RestrideError(
            f"The pin on frame {pin.frame} needs clip '{pin.clip_name}', which the graph does not have."
        )
    row = clip.row_at(pin.clip_frame)
    if not -1e-3 <= row <= clip.last + 1e-3:
        raise RestrideError(
            f"The pin on frame {pin.frame} needs frame {pin.clip_frame:g} of clip '{pin.clip_name}', "
            f"which has frames {clip.first_frame:g} to {clip.last_frame:g}."
        )
    return clip, float(np.clip(row, 0, clip.last))


def gates(graph: SearchGraph, pin: Pin | None, *, leaving: bool) -> Iterator[Gate]:
    """The ways into a pin's pose or, if `leaving`, out of it, the best first.

    One is along the pin's own clip, if the graph goes there. The other is a blend made for this pin.
    """
    nodes = graph.nodes
    if pin is None:  # the start or the end of a result, where any pose will do
        yield Gate(np.zeros(len(nodes)), 0.0, lambda _: [])
        return
    clip, row = locate(graph, pin)
    index = nodes.clips.index(clip)
    ticks = row / nodes.spacing[index]
    tick = int(np.ceil(ticks - 1e-6) if leaving else np.floor(ticks + 1e-6))
    node = int(nodes.later(nodes.first[index], tick))
    connected = node >= 0 and graph.connected(inward=leaving)[node]
    if connected:
        play = Play(clip, *sorted([row, float(tick * nodes.spacing[index])]))
        pieces: list[Piece] = [play] if play.seconds > 1e-9 else []
        yield Gate(np.where(np.arange(len(nodes)) == node, 0, np.inf), play.seconds, lambda _: pieces)
    yield _direct_blend(graph, index, row, leaving, most_cost=ROUGH if connected else MOST_COST)


def _direct_blend(graph: SearchGraph, index: int, row: float, leaving: bool, most_cost: float) -> Gate:
    """An unwarped blend that starts or ends on a row of clip `index`, into or from any node."""
    nodes, length = graph.nodes, max(1, round(DIRECT_BLEND * graph.nodes.rate))
    clip, spacing, seconds = nodes.clips[index], nodes.spacing[index], length / nodes.rate
    after, before = np.arange(length + 1), np.arange(-length, 1)
    ours, theirs = (after, before) if leaving else (before, after)  # ticks from the pose, and from the node
    ticks = np.rint(row / spacing + ours).astype(int)
    if not clip.cyclic:
        ticks = ticks.clip(0, nodes.counts[index] - 1)
    own = nodes.later(nodes.first[index], ticks)
    others = nodes.later(np.arange(len(nodes)), theirs[:, None])
    apart = np.take_along_axis(distances(nodes.features[own], nodes.features), others, axis=1)
    costs = unwarped_cost(np.where(others < 0, np.inf, apart).mean(axis=0), seconds)

    def pieces(node: int) -> list[Piece]:
        pinned, pinned_row = (clip, row) if clip.cyclic else extrapolated(clip, row)
        other, other_spacing = nodes.clips[nodes.clip[node]], nodes.spacing[nodes.clip[node]]
        warp = np.column_stack([pinned_row + ours * spacing, nodes.row[node] + theirs * other_spacing])
        if leaving:
            return [Transition(pinned, other, warp, float(costs[node]))]
        return [Transition(other, pinned, warp[:, ::-1], float(costs[node]))]

    return Gate(np.where(costs < most_cost, costs + care_cost(costs), np.inf), seconds, pieces)


def extrapolated(clip: Clip, row: float) -> tuple[Clip, float]:
    """A clip's part around `row`, which coasts to rest beyond the clip's ends; and that row in it."""
    reach = int(EXTRAPOLATED * clip.fps) + 3  # cubic interpolation reads a few rows further
    rows = np.arange(-reach, reach + 1) + int(row)
    nearest, fading = np.clip(rows, 0, clip.last), COASTING * clip.fps
    # Beyond an end the last step repeats, and shrinks exponentially.
    steps_beyond = fading * -np.expm1(-np.abs(rows - nearest) / fading)
    inner = np.clip(nearest - np.sign(rows - nearest), 0, clip.last)

    def carried(values: Floats) -> Floats:
        last_step = values[nearest] - values[inner]
        return values[nearest] + column(steps_beyond, values).astype(values.dtype) * last_step

    part = replace(
        clip,
        track=Track(carried(clip.track.position), carried(clip.track.yaw)),
        poses=carried(clip.poses),
        feet=carried(clip.feet),
        contacts=clip.contacts[nearest],
        first_frame=clip.first_frame + rows[0] * clip.frame_step,
        cyclic=False,
    )
    return part, row - rows[0]
