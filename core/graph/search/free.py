"""Varied motion of any length: from one chosen moment to the next by the cheapest way, within the core."""

import numpy as np

from ...arrays import Floats
from ...motion.route import Play
from ...steps import Progress, Steps
from ..build.search_graph import SearchGraph
from .request import RouteDraft, SearchRequest
from .trees import grow

STAY = (1.5, 4.0)  # seconds of playing on from a chosen moment
DAWDLING = 0.05  # per second of the way to it
CURIOSITY = 0.02  # the odds of even the remotest moment, since in a game's library all are remote
PATIENCE = 0.15  # the cost of the way there and back that makes a moment eight times less likely


def wander(network: SearchGraph, request: SearchRequest, frames: int) -> Steps[RouteDraft]:
    nodes, seconds = network.nodes, (frames - 1) / request.fps
    beats = [(seconds, request.first_frame + frames - 1)]
    if not network.core.any():
        clip = max(nodes.clips, key=lambda each: each.seconds)
        if clip.seconds < seconds:
            raise network.stuck(
                f"No transition leads back to an earlier pose, so the motion ends with clip '{clip.name}', "
                f"after {int(clip.seconds * request.fps) + 1} frames."
            )
        return RouteDraft([Play(clip, 0, clip.last)], beats, end=seconds)
    random, core = np.random.default_rng(request.seed), network.core
    weights = network.seams + network.along(network.jolts) + DAWDLING * network.seconds
    # A fall is easy to get into and hard to get out of, so the way back counts as well.
    home = core & network.behaviours.ordinary
    back = grow(network, weights, np.flatnonzero(home if home.any() else core), inward=True).cost
    # Each clip is about as likely as another, whatever its length, and less so once it has played.
    liking = core / np.sqrt(nodes.counts[nodes.clip])
    node, walk, played = (
        _drawn(random, liking * network.behaviours.ordinary + 1e-9 * liking),
        list[int](),
        0.0,
    )
    while played <= seconds:
        yield Progress("Choosing the motion", played / max(seconds, 1e-9))
        ahead = nodes.later(node, np.arange(round(random.uniform(*STAY) * nodes.rate) + 1))
        ahead = ahead[
            np.logical_and.accumulate((ahead >= 0) & core[ahead] & (back[ahead] < back[node] + 2 * PATIENCE))
        ]
        tree = grow(network, weights, int(ahead[-1]))
        liking[nodes.clip == nodes.clip[node]] *= 0.3
        liking[ahead] *= 0.3
        liking = np.maximum(liking / liking.max(), 1e-9 * core)
        cost = np.where(core & (tree.edge >= 0), tree.cost + back, np.inf)
        node = _drawn(
            random, liking * np.isfinite(cost) * ((1 + (cost - cost.min()) / PATIENCE) ** -3 + CURIOSITY)
        )
        part = [*network.steps[ahead[:-1]].tolist(), *tree.walk(node)]
        walk += part
        played += float(network.seconds[part].sum())
    return RouteDraft(network.pieces(walk), beats, end=seconds)


def _drawn(random: np.random.Generator, odds: Floats) -> int:
    """By a race of clocks, which rounding in the odds can hardly change, as it could a cumulative sum."""
    return int((odds / random.exponential(size=len(odds))).argmax())
