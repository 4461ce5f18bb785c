"""Small graphs, and searches through them on the sample person, without Blender. For `tests/core`."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.sparse.csgraph import dijkstra

from restride.core.adjust.pipeline import adjust
from restride.core.analysis.nodes import Nodes, sample_nodes
from restride.core.bodies.skeleton.poses import ORIGIN
from restride.core.graph.build.edges import joined, recorded_steps
from restride.core.graph.build.graph import build, tick_cost
from restride.core.graph.build.search_graph import SearchGraph
from restride.core.graph.search.composing import compose
from restride.core.graph.search.laying import lay
from restride.core.graph.search.request import SearchRequest
from restride.core.maths.polyline import make_path
from restride.core.maths.rotations import norm
from restride.core.motion.clip import Clip, Track
from restride.core.motion.course import Course, Weight
from restride.core.steps import finish

from . import libraries

RATE = 10.0  # of made-up clips
GAITS = ("Idle", "Walk", "Run")


def blank_clip(name, rows, fps=RATE, cyclic=False):
    track, feet = Track(np.zeros((rows, 3)), np.zeros(rows)), np.zeros((rows, 0, 3))
    return Clip(name, fps, track, np.zeros((rows, 1)), feet, np.zeros((rows, 0), bool), cyclic=cyclic)


def random_nodes(seed, shapes):
    """Clips of (nodes, cyclic) whose poses wander about in three dimensions."""
    random = np.random.default_rng(seed)
    clips = tuple(
        blank_clip(str(i), count + cyclic, cyclic=cyclic) for i, (count, cyclic) in enumerate(shapes)
    )
    features = [
        random.normal(0, 0.25, 3) + random.normal(0, 0.05, (count, 3)).cumsum(axis=0) for count, _ in shapes
    ]
    counts = np.array([count for count, _ in shapes])
    return Nodes(clips, RATE, counts, np.ones(len(shapes)), np.concatenate(features).astype(np.float32))


def all_pairs(nodes, transitions, alpha):
    """(nodes, nodes): the cost of the cheapest walk between each two nodes, or infinity."""
    edges = joined([recorded_steps(nodes), transitions])
    return dijkstra(edges.matrix(edges.weights(tick_cost(nodes, alpha)), len(nodes)))


@cache
def dog_nodes():
    body, clips = libraries.skeleton("quadruped")
    return body, finish(
        sample_nodes(body, [clips[name] for name in ("Walk", "Walk to Run", "Turn Left", "Idle")])
    )


def id_of(graph, name):
    return next(clip.id for clip in graph.nodes.clips if clip.name == name)


def graph_of(clips, tags=(), scale=1.0):
    """The search graph of some of the sample person's clips."""
    body = libraries.skeleton("biped", scale)[0]
    analysis = libraries.analysed(body, clips, tags)
    return SearchGraph(analysis, finish(build(analysis.nodes, 0.1)))


def clip(name):
    return libraries.skeleton("biped")[1][name]


@cache
def library(*names, scale=1.0):
    clips = libraries.skeleton("biped", scale)[1]
    return graph_of([clips[name] for name in names or clips], scale=scale)


def part(whole, rows, **changes):
    """These rows of a clip, with other fields as in `changes`."""
    own = {
        "track": whole.track[rows],
        "poses": whole.poses[rows],
        "feet": whole.feet[rows],
        "contacts": whole.contacts[rows],
    }
    return replace(whole, **own | changes)


def raised(whole, heights, **changes):
    """A clip with its hips higher by `heights`: one for all rows, or one for each."""
    poses = whole.poses.copy()
    poses[:, libraries.skeleton("biped")[0].anatomy.hips, ORIGIN] += np.outer(heights, [0, 0, 1])
    return replace(whole, poses=poses, **changes)


def winding(length, swing=1.0, waves=1.0):
    """(400, 3): a path along +X of so many waves, whose heading swings by `swing` radians either way."""
    heading = swing * np.cos(2 * np.pi * waves * np.linspace(0, 1, 400))
    return np.cumsum(np.column_stack([np.cos(heading), np.sin(heading), 0 * heading]), axis=0) * length / 399


def solve(graph, points=None, *, terrain=None, weight=None, **asked):
    """The plan, how far along the path each frame is as a share, and the warnings."""
    path = None if points is None else make_path(points, graph.size)
    pins = (replace(pin, clip=id_of(graph, pin.clip), clip_name=pin.clip) for pin in asked.get("pins", ()))
    asked["pins"] = tuple(pins)
    course = Course(graph.size, 30, path=path, terrain=terrain, weight=weight or Weight())
    plan = adjust(lay(finish(compose(graph, SearchRequest(30, **asked), course)), course), course)
    return plan, plan.bending and plan.bending.distance / path.length, plan.warnings


def speeds(plan):
    """(frames,): the track's speed over the floor in units a second, averaged over nine frames."""
    return uniform_filter1d(norm(np.gradient(plan.track.position[:, :2], axis=0)), 9) * plan.fps


def playing(plan):
    """(frames,): the name of the clip that counts for more."""
    names = np.array([each.name for each in plan.clips])
    return names[np.where(plan.weight > 0.5, plan.clip[:, 1], plan.clip[:, 0])]
