"""Opposing lanes among posts: how well 40 walkers keep clear, and what 50 and 500 cost.

The viewport's frame time needs a window: `dev.py blender --window benchmarks/bench_crowd.py`.
"""

import math
import time
from contextlib import contextmanager

import bpy
import numpy as np

import harness
from bl_ext.user_default.restride import api
from support import cast, crowds, graphs, grounds, session, weight

STREET = 25  # walkers in each of the streets that a large crowd has
LENGTH = 23.0  # metres, which take 20 s


@contextmanager
def empty_scene():
    session.reset()
    bpy.context.preferences.view.smooth_view = 0
    if bpy.app.background:
        yield
        return
    from support.window import Window  # its own packages are installed only for a window

    with Window().override():
        yield


def character():
    obj = api.import_clips(data / "rigs" / graphs.UAL[0]) if (data := harness.data()) else cast.person()
    api.build_graph(obj)
    return obj


def streets(counts):
    made = [crowds.street(count, LENGTH, y=10 * index) for index, count in enumerate(counts)]
    posts = np.concatenate([each for _, each in made])
    return (
        [lane for lanes, _ in made for lane in lanes],
        posts,
        grounds.collection(*(crowds.post(*each) for each in posts)),
    )


@empty_scene()
def quality():
    obj = character()
    lanes, posts, obstacles = streets([40])
    results = api.synthesize_crowd(obj, lanes, obstacles=obstacles)
    seen, alone = crowds.watch(results), crowds.watch([api.synthesize(obj, lanes[0])])
    spread = 100 * seen.speeds.std() / seen.speeds.mean()
    for name, figure, least in (
        ("closest hips", 100 * seen.closest, 45),
        ("closest to a post", 100 * seen.closest_to(posts), 35),
    ):
        harness.report(
            f"Crowd: {name}", 40, figure, unit="cm", target=f"{least} cm or more", met=figure >= least
        )
    harness.report("Crowd: spread of speeds", 40, spread, unit="%", target="6 % or more", met=spread >= 6)
    harness.report("Crowd: furthest from its lane's end", 40, 100 * seen.end_misses(lanes).max(), unit="cm")
    harness.report("Crowd: walkers who stop to wait", 40, (seen.slowest < 0.1).sum(), unit="")
    standing = seen.each(lambda hips: (np.abs(weight.velocity(hips)) < 0.1).sum() / 30)
    harness.report("Crowd: most time that one walker stands", 40, standing.max())
    harness.report("Crowd: worst grip", 40, seen.grips.max(), unit="g", baseline=("alone", alone.grips[0]))
    harness.report(
        "Crowd: worst slide",
        40,
        100 * seen.slides.max(),
        unit="cm/s",
        baseline=("alone", 100 * alone.slides[0]),
    )


def frame_seconds(*, drawn):
    scene, frames = bpy.context.scene, iter(range(200, 300))

    def step():
        scene.frame_set(next(frames))
        if drawn:
            bpy.ops.wm.redraw_timer(type="DRAW_WIN_SWAP", iterations=1)

    return harness.seconds(step, repeats=3 if drawn else 5)


@empty_scene()
def cost(count, smaller=None):
    """The seconds of processor time. `smaller` is the count and the seconds of an earlier crowd."""
    obj = character()
    lanes, _, obstacles = streets([STREET] * (count // STREET))
    began = time.process_time()
    results = api.synthesize_crowd(obj, lanes, obstacles=obstacles)
    seconds = time.process_time() - began
    size = f"{count} x {np.mean([each.frame_end for each in results]) / 30:.0f} s"
    if smaller:
        allowed = smaller[1] * count * math.log(count) / (smaller[0] * math.log(smaller[0]))
        harness.report(
            "Crowd: processor time",
            size,
            seconds,
            baseline=("n log n", allowed),
            target="no more",
            met=seconds <= allowed,
        )
    else:
        harness.report("Crowd: processor time", size, seconds)
    warned = sum(bool(each.unmet) for each in results)
    harness.report("Crowd: walkers that report a collision or a missed cue", size, warned, unit="")
    harness.report("Crowd: a frame's poses and skins", size, frame_seconds(drawn=False))
    peak = harness.process_megabytes()
    name = "Crowd: Blender's peak memory so far"
    harness.report(name, size, peak, unit="MB", target="4,000 MB", met=peak <= 4000)
    if not bpy.app.background:
        bpy.ops.view3d.view_all()
        harness.report("Crowd: a frame in the viewport", size, frame_seconds(drawn=True))
    return seconds


if __name__ == "__main__":
    quality()
    cost(500, (50, cost(50)))
