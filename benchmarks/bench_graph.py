"""Building and searching the graph of `accad-male1`, and a live drag."""

import itertools

import bpy

import harness
from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.core.graph.search.composing import compose
from bl_ext.user_default.restride.core.graph.search.request import Pin, SearchRequest
from bl_ext.user_default.restride.core.identity import ClipId
from bl_ext.user_default.restride.core.motion.course import Course
from bl_ext.user_default.restride.core.steps import finish
from support import cast, curves, graphs, session

PINS = [(1, "Male1_A1_Stand", 30), (150, "Male1_C03_Run", 20), (400, "Male1_A7_Crouch", 100)]


def playing(result):
    return (result.frame_end - result.frame_start + 1) / 30


def building(obj):
    def forget():
        cast.forget()
        obj.restride_graph.pop("graph", None)

    seconds = harness.seconds(lambda: api.build_graph(obj), repeats=1, warm_up=False, setup=forget)
    report = api.build_graph(obj)
    size, plays = f"{report.nodes:,} nodes", report.nodes / report.rate
    name = "Graph: read and build"
    met = seconds <= 0.15 * plays
    harness.report(name, size, seconds, baseline=("playing it", plays), target="0.15 x its time", met=met)
    forget()
    peak = harness.peak_megabytes(lambda: api.build_graph(obj))
    harness.report(f"{name}, added memory", size, peak, unit="MB", target="2 GB", met=peak <= 2000)
    again = harness.seconds(lambda: api.build_graph(obj), repeats=1, warm_up=False, setup=cast.forget)
    harness.report("Graph: read, stored graph", size, again, baseline=("building", seconds))


def search(name, size, obj, curve=None, **asked):
    """From the call to the written action."""
    seconds = harness.seconds(lambda: api.synthesize(obj, curve, **asked), repeats=3)
    plays = playing(api.synthesize(obj, curve, **asked))
    harness.report(
        f"Graph: {name}",
        size,
        seconds,
        baseline=("playing it", plays),
        target="30 x",
        met=plays >= 30 * seconds,
    )
    return seconds


def searching(obj, size, pins):
    short, long = (
        search(
            "walk, run, walk",
            f"{length} hip heights",
            obj,
            curves.s_curve(length * size),
            behaviours=graphs.WALK_RUN_WALK,
        )
        for length in (50, 500)
    )
    harness.report(
        "Graph: ten times the curve",
        "500 hip heights",
        long,
        baseline=("50, scaled", 10 * short),
        target="linear",
        met=long <= 12 * short,
    )
    search("three pins", "400 frames", obj, poses=pins)
    graph = graphs.opened(obj).search_graph
    request = SearchRequest(
        30, pins=tuple(Pin(frame, ClipId(obj.restride.clips[name].number), at) for frame, name, at in pins)
    )
    alone = harness.seconds(lambda: finish(compose(graph, request, Course(graph.size, 30))), repeats=3)
    name, plays = "Graph: three pins, the search alone", 400 / 30
    harness.report(
        name, "400 frames", alone, baseline=("playing it", plays), target="30 x", met=plays >= 30 * alone
    )
    search("free", "1,800 frames", obj, frames=1800)


def dragging(obj, size, walk):
    curve, pulls = curves.s_curve(24 * size, kind=curves.nurbs, count=12), itertools.cycle([0.3, -0.3])

    def update(dragging=True):
        api.drag_path(curve, 0.5, (0, next(pulls) * size))
        assert api.update_live(obj, dragging=dragging)
        bpy.context.view_layer.update()

    api.follow_path(obj, curve, walk)
    plain = harness.seconds(update, repeats=9)
    frames = f"{api.synthesize(obj, curve).frame_end} frames"
    ours = harness.seconds(update, repeats=9)
    harness.report(
        "Graph: live drag",
        frames,
        ours,
        baseline=("a path edit", plain),
        target="3 x its time",
        met=ours <= 3 * plain,
    )
    harness.report(
        "Graph: release", frames, harness.seconds(lambda: update(False)), baseline=("a path edit", plain)
    )


def main():
    session.reset()
    if data := harness.data():
        obj = api.import_clips(sorted((data / "accad-male1").glob("*.bvh")))
        walk, pins = "Male1_B3_Walk", PINS
    else:
        obj, walk, pins = cast.person(), "Walk", [(1, "Idle", 30), (150, "Run", 20), (400, "Crouch", 40)]
    building(obj)
    searching(obj, obj.restride.size, pins)
    dragging(obj, obj.restride.size, walk)


main()
