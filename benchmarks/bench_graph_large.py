"""Building the graphs of a dense mesh and of a very long library, and searching the latter."""

import numpy as np

import harness
from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.core import samples
from bl_ext.user_default.restride.core.graph.search.composing import compose
from bl_ext.user_default.restride.core.graph.search.request import SearchRequest, Stretch
from bl_ext.user_default.restride.core.maths.polyline import make_path
from bl_ext.user_default.restride.core.motion.course import Course
from bl_ext.user_default.restride.core.steps import finish
from support import cast, curves, graphs, meshes, session


def build(obj, size, seconds_target=None, megabytes_target=None):
    def forget():
        cast.forget()
        obj.restride_graph.pop("graph", None)

    seconds = harness.seconds(lambda: api.build_graph(obj), repeats=1, warm_up=False)
    report = api.build_graph(obj)
    plays, name = report.nodes / report.rate, "Graph: read and build"
    met = seconds_target and seconds <= seconds_target * plays
    harness.report(
        name,
        size,
        seconds,
        baseline=("playing it", plays),
        target=f"{seconds_target} x its time" if seconds_target else "",
        met=met,
    )
    forget()
    peak = harness.peak_megabytes(lambda: api.build_graph(obj))
    target = f"{megabytes_target:,} MB" if megabytes_target else ""
    met = megabytes_target and peak <= megabytes_target
    harness.report(f"{name}, added memory", size, peak, unit="MB", target=target, met=met)


def dense_mesh(vertices=10_000, frames=1500):
    """The sample person's clips, with triangles split at their middles until there are enough vertices."""
    made, takes = samples.biped(), {}
    corners, parents = meshes.triangles(made.faces), []
    count = len(made.vertices)
    while count < vertices:
        split, corners = np.split(corners, [min(len(corners), vertices - count)])
        middles = count + np.arange(len(split))
        fans = [np.column_stack([split[:, i], split[:, (i + 1) % 3], middles]) for i in range(3)]
        corners, count = np.vstack([corners, *fans]), count + len(split)
        parents.append(split)
    for name, poses in [*made.clips.items(), ("Walk Again", made.clips["Walk"])]:
        points = made.skin(poses[: frames - sum(map(len, takes.values()))]).astype(np.float32)
        for split in parents:
            points = np.hstack([points, points[:, split].mean(axis=2)])
        takes[name] = points
    size = f"{sum(map(len, takes.values())):,} frames of {count:,} vertices"
    return graphs.mesh_library("Dense", takes, corners), size


def long_library(data):
    obj = api.import_clips(sorted((data / "dog-mann").glob("*.bvh")))
    size = f"the dog, {len(obj.restride.clips)} clips"
    build(obj, size, megabytes_target=4000)
    source = cast.recorded(obj, "D1_009_KAN01_002", tips=True)
    curve = curves.s_curve(50 * obj.restride.size)
    seconds = harness.seconds(lambda: api.synthesize(obj, curve, behaviours=graphs.WALK_RUN_WALK), repeats=3)
    moved = cast.motion(api.synthesize(obj, curve, behaviours=graphs.WALK_RUN_WALK), tips=True)
    plays = len(moved.hips) / 30
    graph = graphs.opened(obj).search_graph
    request = SearchRequest(30, stretches=tuple(Stretch(*each) for each in graphs.WALK_RUN_WALK))
    path = make_path(curves.dense_points(curve), graph.size)
    alone = harness.seconds(
        lambda: finish(compose(graph, request, Course(graph.size, 30, path=path))), repeats=3
    )
    for name, taken in (("Graph: walk, run, walk", seconds), ("Graph: the search alone", alone)):
        met = plays >= 30 * taken
        harness.report(name, size, taken, baseline=("playing it", plays), target="30 x", met=met)
    print(
        graphs.walk_run_walk(moved.joints, moved.hips, moved.toes, moved.size, curve, 2.5),
        f"source pop {source.pop:.0f}",
    )


def main():
    session.reset()
    build(*dense_mesh(), seconds_target=0.5)
    if data := harness.data():
        session.reset()
        long_library(data)


main()
