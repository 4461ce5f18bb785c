"""Varied motion of any length: draw a node, go there by the cheapest walk, play on, and repeat."""

import numpy as np

from ...arrays import Floats
from ...motion.route import Play
from ...steps import Progress, Steps
from ..build.search_graph import SearchGraph
from .costs import edge_weights
from .request import RouteDraft, SearchRequest

PLAY_ON = (1.5, 4.0)  # seconds, from a drawn node
DAWDLING = 0.05  # the cost of each second on the way to it
REMOTE = 0.15  # the extra cost of the way there and back that makes a node eight times less likely
LEAST_ODDS = 0.02  # those of even the remotest node, since in a game's library all are remote
NO_RETURN = 0.3  # playing on ends where the way back to ordinary motion has grown by this cost
PLAYED = 0.3  # multiplies the odds of a clip that has played, and again those of the nodes that did


def free_motion(graph: SearchGraph, request: SearchRequest) -> Steps[RouteDraft]:
    """A route that lasts the request's frames, drawn by its seed."""
    nodes, usable, ordinary = graph.nodes, graph.main_component, graph.behaviours.ordinary
    seconds = request.seconds_to(request.last_frame)
    if not usable.any():
        clip = max(nodes.clips, key=lambda each: each.seconds)
        if clip.seconds < seconds:
            raise graph.refusal(
                f"No transition leads back to an earlier pose, so the motion ends with clip '{clip.name}', "
                f"after {int(clip.seconds * request.fps) + 1} frames."
            )
        return RouteDraft([Play(clip, 0, clip.last)], {request.last_frame: seconds}, end=seconds)
    random = np.random.default_rng(request.seed)
    weights = edge_weights(graph, 0) + DAWDLING * graph.seconds
    # A fall is easy to get into and hard to get out of, so the way back counts as well.
    home = usable & ordinary if (usable & ordinary).any() else usable
    way_back = graph.tree(weights, np.flatnonzero(home), inward=True).cost
    # A long clip is only a little more likely than a short one.
    odds = usable / np.sqrt(nodes.counts[nodes.clip])
    node, walk, elapsed = _draw(random, odds * home), list[int](), 0.0
    while elapsed <= seconds:
        yield Progress("Choosing the motion", elapsed / max(seconds, 1e-9))
        ahead = nodes.later(node, np.arange(round(random.uniform(*PLAY_ON) * nodes.rate) + 1))
        safe = (ahead >= 0) & usable[ahead] & (way_back[ahead] < way_back[node] + NO_RETURN)
        ahead = ahead[np.logical_and.accumulate(safe)]  # up to the first that is not safe
        odds[nodes.clip == nodes.clip[node]] *= PLAYED
        odds[ahead] *= PLAYED
        odds = np.maximum(odds / odds.max(), 1e-9 * usable)
        onwards = graph.tree(weights, int(ahead[-1]))
        cost = np.where(usable & (onwards.edge >= 0), onwards.cost + way_back, np.inf)
        nearness = (1 + (cost - cost.min()) / REMOTE) ** -3 + LEAST_ODDS
        node = _draw(random, odds * np.isfinite(cost) * nearness)
        part = graph.play_on(ahead[0], len(ahead) - 1) + onwards.walk(node)
        walk += part
        elapsed += float(graph.seconds[part].sum())
    return RouteDraft(graph.pieces(walk), {request.last_frame: seconds}, end=seconds)


def _draw(random: np.random.Generator, odds: Floats) -> int:
    """An index with these odds, by the Gumbel-max trick, which rounding in the odds can hardly change."""
    return int((odds / random.exponential(size=len(odds))).argmax())
