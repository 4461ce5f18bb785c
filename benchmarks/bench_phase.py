"""A human drives a dog: with no manifold and with each preset, the training time, and the speed.

It needs RESTRIDE_DATA, and takes about five minutes.
"""

import os
import sys
import time

import numpy as np

import harness
from bl_ext.user_default.restride import api
from support import curves, session
from support.phase_scores import (
    Recorded,
    meaning_histograms,
    named,
    purity,
    score_phase,
    score_transfers,
)

SAME_LOCK = 0.01  # less than one footfall makes
# The forward and standing clips.
HELD_OUT = (
    "A1 A2 A3 A4 B1 B2 B3 B9 B10 B11 B12 B13 B14 B15 B16 B20 C01 C02 C03 C04 C05 C11 C12 C13 C14 C15 C16"
)


def quality(label, scores, least_run_lock):
    def row(name, key, unit="", least=None, most=None, factor=1):
        value = factor * scores[key]
        target, met = "", None
        if least is not None:
            target, met = f">= {least:.3g}", value >= least
        elif most is not None:
            target, met = f"<= {most:.3g}", value <= most
        harness.report(name, label, value, unit=unit, target=target, met=met)

    row("Stride lock, walking", "walk lock", least=0.8)
    row("Stride lock, running", "run lock", least=least_run_lock)
    row("Paw slide", "slide", "cm/s", most=3)
    row("Paws planted while walking", "planted", "%", least=35, factor=100)
    row("Gait agrees, all frames", "agreement", "%", least=95, factor=100)
    row("Gait agrees, mean of the three", "agreement by class", "%", factor=100)
    if "forward" in scores:
        row("Phase moves forward", "forward", "%", least=98, factor=100)
        row("Frequency error", "frequency", "%", most=15, factor=100)


def purities(label, human, dog, codes):
    """Of the codes, beside as many bands of speed alone."""
    person, animal = (meaning_histograms(each, codes) for each in (human, dog))
    cases = {
        "person": [(person, person)],
        "dog": [(animal, animal)],
        "between them": [(person, animal), (animal, person)],
    }
    for name, pairs in cases.items():
        ours, speed_alone = (np.mean([purity(a[kind], b[kind]) for a, b in pairs]) for kind in (0, 1))
        harness.report(f"Code purity, {name}", label, ours, unit="", baseline=("speed alone", speed_alone))
    overlap = np.minimum(person[0].mean(axis=0), animal[0].mean(axis=0)).sum()
    harness.report(
        "Overlap of the code histograms", label, overlap, unit="", target=">= 0.55", met=overlap >= 0.55
    )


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
    untrained = score_transfers(human, dog, names)
    quality("untrained", untrained, 0.85)
    walk = api.follow_path(human.obj, curves.s_curve(8000), "Male1_B3_Walk")
    long_walk = walk.object.animation_data.action.copy()
    timed = ["Male1_B3_Walk", api.add_clip(human.obj, long_walk, name="Long walk").clip]
    speed(human.obj, dog.obj, "untrained", timed)
    memory = harness.peak_megabytes(lambda: api.transfer(human.obj, dog.obj, timed[1]))
    harness.report("Transfer, memory", "the longer clip", memory, unit="MB")

    for preset in ("QUICK", "PAPER"):
        hold_out()
        start, before = time.perf_counter(), sum(os.times()[:4])
        report = api.learn_manifold([human.obj, dog.obj], preset=preset)
        took, worked = time.perf_counter() - start, sum(os.times()[:4]) - before
        harness.report("Learning, the whole call", preset, took, target="120 s", met=took <= 120)
        harness.report("Learning, processor time", f"{preset}, {report.codes} codes", worked)
        api.add_clips(human.obj, held)
        scores = score_transfers(human, dog, names, phase="LEARNED")
        scores["forward"], scores["frequency"] = score_phase(human, names)
        quality(preset, scores, untrained["run lock"] - SAME_LOCK)
        purities(preset, human, dog, report.codes)
    api.add_clip(human.obj, long_walk, name="Long walk")
    speed(human.obj, dog.obj, "learned", timed[1:])


if harness.data():
    main(harness.data())
else:
    print("bench_phase needs RESTRIDE_DATA.", file=sys.stderr)
