"""The ways into and out of a pinned pose, which may lie between nodes, or where no transition leads."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Flags, Floats
from ...errors import RestrideError
from ...maths.signals import column
from ...motion.clip import Clip, Track
from ...motion.route import Piece, Play, Transition
from ...motion.transitions import blend_cost, distances
from ..build.blends import MOST_COST
from ..build.search_graph import CARE, ROUGH, SearchGraph
from .request import Pin
from .trees import grow

RAMP = 0.5  # seconds of a blend straight into or out of a pose
COASTING = 0.1  # seconds over which a clip's motion dies away beyond its ends


@dataclass(frozen=True)
class Gate:
    """Between the graph's nodes and a pose."""

    costs: Floats  # (nodes,): infinite where there is no way
    seconds: float
    piece: Callable[[int], Piece] | None = None  # for the node that is used

    def pieces(self, node: int) -> list[Piece]:
        return [self.piece(node)] if self.piece and self.seconds > 1e-9 else []


def locate(network: SearchGraph, pin: Pin) -> tuple[int, float]:
    """The index of the pin's clip, and its row."""
    ids = [clip.id for clip in network.nodes.clips]
    if pin.clip not in ids:
        raise RestrideError(
            f"The pin on frame {pin.frame} needs clip '{pin.clip_name}', which the graph does not have."
        )
    clip = network.nodes.clips[ids.index(pin.clip)]
    row = clip.row_at(pin.clip_frame)
    if not -1e-3 <= row <= clip.last + 1e-3:
        raise RestrideError(
            f"The pin on frame {pin.frame} needs frame {pin.clip_frame:g} of clip '{pin.clip_name}', "
            f"which has frames {clip.first_frame:g} to {clip.last_frame:g}."
        )
    return ids.index(pin.clip), float(np.clip(row, 0, clip.last))


def connected(network: SearchGraph, *, inward: bool) -> Flags:
    """(nodes,): those that the graph's core leads to or, if `inward`, that lead to it."""

    def make() -> Flags:
        roots = np.flatnonzero(network.core)
        return (
            np.isfinite(grow(network, network.seconds, roots, inward=inward).cost)
            if len(roots)
            else network.core
        )

    return network.kept(("connected", inward), make)


def gates(network: SearchGraph, pin: Pin | None, *, leaving: bool) -> Iterator[Gate]:
    """Best first: along the pin's own clip, if the graph goes there, and by a blend made for this pin."""
    if pin is None:  # the start or the end of a result, where any pose will do
        yield Gate(np.zeros(len(network.nodes)), 0.0)
        return
    nodes, (index, row) = network.nodes, locate(network, pin)
    clip, ticks = nodes.clips[index], row / nodes.spacing[index]
    tick = int(np.ceil(ticks - 1e-6) if leaving else np.floor(ticks + 1e-6))
    node = int(nodes.later(nodes.first[index], tick))
    if node < 0 or not connected(network, inward=leaving)[node]:
        yield _ramp(network, index, row, leaving, MOST_COST)
        return
    play = Play(clip, *sorted([row, float(tick * nodes.spacing[index])]))
    yield Gate(np.where(np.arange(len(nodes)) == node, 0, np.inf), play.seconds, lambda _: play)
    yield _ramp(network, index, row, leaving, ROUGH)


def _ramp(network: SearchGraph, index: int, row: float, leaving: bool, most_cost: float) -> Gate:
    """A blend that starts or ends on the very pose, from or into any node."""
    nodes, length = network.nodes, max(1, round(RAMP * network.nodes.rate))
    clip, spacing, every = nodes.clips[index], nodes.spacing[index], np.arange(len(network.nodes))
    ours, theirs = (np.arange(length + 1) - length * before for before in (not leaving, leaving))
    ticks = np.rint(row / spacing + ours).astype(int)
    own = nodes.later(nodes.first[index], ticks if clip.cyclic else ticks.clip(0, nodes.counts[index] - 1))
    apart = np.pad(distances(nodes.features[own], nodes.features), ((0, 0), (0, 1)), constant_values=np.inf)
    summed = (
        np.take_along_axis(apart, nodes.later(every, theirs[:, None]), axis=1).mean(axis=0)
        * length
        / nodes.rate
    )
    costs = blend_cost(summed, length / nodes.rate)

    def piece(node: int) -> Transition:
        stub, middle = (clip, row) if clip.cyclic else coasting(clip, row)
        other = nodes.clips[nodes.clip[node]]
        warp = np.column_stack(
            [middle + ours * spacing, nodes.row[node] + theirs * nodes.spacing[nodes.clip[node]]]
        )
        if leaving:
            return Transition(stub, other, warp, float(costs[node]))
        return Transition(other, stub, warp[:, ::-1], float(costs[node]))

    return Gate(np.where(costs < most_cost, (1 + CARE) * costs, np.inf), length / nodes.rate, piece)


def coasting(clip: Clip, row: float) -> tuple[Clip, float]:
    """A clip's part around `row`, which coasts to rest beyond the clip's ends; and that row in it."""
    reach = int(1.5 * RAMP * clip.fps) + 3
    rows = np.arange(-reach, reach + 1) + int(row)
    inside, fading = np.clip(rows, 0, clip.last), COASTING * clip.fps
    beyond = fading * -np.expm1(-np.abs(rows - inside) / fading)
    inner = np.clip(inside - np.sign(rows - inside), 0, clip.last)

    def carried(values: Floats) -> Floats:
        return values[inside] + column(beyond, values).astype(values.dtype) * (values[inside] - values[inner])

    stub = replace(
        clip,
        track=Track(carried(clip.track.position), carried(clip.track.yaw)),
        poses=carried(clip.poses),
        feet=carried(clip.feet),
        contacts=clip.contacts[inside],
        first_frame=clip.first_frame + rows[0] * clip.frame_step,
        cyclic=False,
    )
    return stub, row - rows[0]
