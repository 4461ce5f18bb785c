"""A human drives a dog: quality over three seeds, training time, and the speed of a transfer.

It needs RESTRIDE_DATA, and takes about ten minutes.
"""

import sys
import time

import numpy as np

import harness
from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.core.manifold.worker.recipes import fit_recipe
from support import curves, session
from support.phase_scores import (
    Recorded,
    code_histogram,
    named,
    score_phase,
    score_transfers,
)

SEEDS, PAPER_STEPS = (0, 1, 2), 24
# The forward and standing clips.
HELD_OUT = (
    "A1 A2 A3 A4 B1 B2 B3 B9 B10 B11 B12 B13 B14 B15 B16 B20 C01 C02 C03 C04 C05 C11 C12 C13 C14 C15 C16"
)


def quality(label, scores, least_lock):
    """`scores` has one entry for each seed."""

    def row(name, key, unit, target="", met=None, factor=1):
        values = factor * np.array([each[key] for each in scores])
        spread = f", {values.min():.3g} to {values.max():.3g}" if len(values) > 1 else ""
        harness.report(name, label + spread, values.mean(), unit=unit, target=target, met=met and met(values))

    row(
        "Stride lock, walking",
        "walk lock",
        "",
        f">= {least_lock}",
        lambda v: v.mean() >= least_lock and v.min() >= 0.7,
    )
    row("Stride lock, running", "run lock", "")
    row("Paw slide", "slide", "cm/s", "<= 3", lambda v: v.max() <= 3)
    row("Paws planted while walking", "planted", "%", ">= 35", lambda v: v.min() >= 35, 100)
    row("Gait agrees, all frames", "agreement", "%", ">= 95", lambda v: v.min() >= 95, 100)
    row("Gait agrees, mean of the three", "agreement by class", "%", factor=100)
    if "forward" in scores[0]:
        row("Phase moves forward", "forward", "%", ">= 98", lambda v: v.min() >= 98, 100)
        row("Frequency error", "frequency", "%", "<= 15", lambda v: v.max() <= 15, 100)
        row("Overlap of the code histograms", "overlap", "", ">= 0.55", lambda v: v.min() >= 0.55)


def speed(human, dog, label, clips):
    for clip in clips:
        result = api.transfer(human, dog, clip)
        plays = (result.frame_end - result.frame_start) / 30
        took = harness.seconds(lambda clip=clip: api.transfer(human, dog, clip), warm_up=False)
        harness.report(
            f"Transfer, {label}",
            f"{plays:.0f} s",
            took,
            baseline=("plays", plays),
            target="30 x",
            met=plays > 30 * took,
        )


def main(data):
    session.reset()
    files = sorted((data / "accad-male1").glob("*.bvh"))
    held = named(files, HELD_OUT)
    names = [path.stem for path in held]
    human = Recorded(api.import_clips([path for path in files if path not in held]))
    dog = Recorded(api.import_clips(sorted((data / "dog-mann").glob("*.bvh"))), tips=True)
    start = time.perf_counter()
    api.read_phase(dog.obj)
    harness.report("Reading the dog's library, once a session", "27 min", time.perf_counter() - start)
    clips = human.obj.restride.clips
    trained_on = len(clips)

    def hold_out():
        while len(clips) > trained_on:
            clips.remove(trained_on)

    api.add_clips(human.obj, held)
    quality("untrained", [score_transfers(human, dog, names)], 0.7)
    walk = api.follow_path(human.obj, curves.s_curve(8000), "Male1_B3_Walk")
    long_walk = walk.object.animation_data.action.copy()
    timed = ["Male1_B3_Walk", api.add_clip(human.obj, long_walk, name="Long walk").clip]
    speed(human.obj, dog.obj, "untrained", timed)
    memory = harness.peak_megabytes(lambda: api.transfer(human.obj, dog.obj, timed[1]))
    harness.report("Transfer, memory", "the longer clip", memory, unit="MB")

    learned, phase_alone, seconds = [], [], []
    for seed in SEEDS:
        hold_out()
        start = time.perf_counter()
        report = api.learn_manifold([human.obj, dog.obj], seed=seed)
        seconds.append(time.perf_counter() - start)
        api.add_clips(human.obj, held)
        scores = score_transfers(human, dog, names, phase="LEARNED")
        scores["forward"], scores["frequency"] = score_phase(human, names)
        scores["overlap"] = np.minimum(*(code_histogram(each, report.codes) for each in (human, dog))).sum()
        learned.append(scores)
        phase_alone.append(score_transfers(human, dog, names, phase="LEARNED", code_weight=0))
    quality("learned", learned, 0.8)
    quality("learned, no codes", phase_alone, 0.8)
    api.add_clip(human.obj, long_walk, name="Long walk")
    speed(human.obj, dog.obj, "learned", timed[1:])

    hold_out()
    windows = sum(round(60 * np.ptp(clip.action.frame_range) / clip.fps) + 1 for clip in clips)
    schedule = fit_recipe("PAPER", [windows], None, None).steps
    paper = api.learn_manifold([human.obj, dog.obj], preset="PAPER", steps=PAPER_STEPS)
    whole, ours = paper.seconds / PAPER_STEPS * schedule, float(np.median(seconds))
    harness.report(
        "Learning, the whole call",
        f"{report.steps} steps",
        ours,
        baseline=(f"paper preset, {schedule} steps extrapolated from {PAPER_STEPS}", whole),
        target="10 x",
        met=whole > 10 * ours,
    )


if harness.data():
    main(harness.data())
else:
    print("bench_phase needs RESTRIDE_DATA.", file=sys.stderr)
