"""Keeping time with no manifold: beats that have no footfalls, and a change of style.

It needs RESTRIDE_DATA.
"""

import sys

import bpy
import numpy as np

import harness
from bl_ext.user_default.restride import api
from support import cast, measures, session
from support.phase_scores import Recorded, add_retimed, keep_clips, wing_phase

TIME = np.arange(360) / 30
TEMPOS = (1 + 0.3 * np.sin(2 * np.pi * TIME / 4), np.where(TIME % 3 < 1.5, 0.7, 1.3))


def beats(data):
    session.reset()
    person = api.import_clips(data / "rigs" / "AnimationLibrary_Godot_Standard.gltf")
    bpy.data.batch_remove(person.children_recursive)
    keep_clips(person, "Walk_Loop", "Idle_Loop", "Swim_Fwd_Loop", "Dance_Loop")
    flyers = {name: api.import_clips(data / "zoo" / f"m2m_{name}.glb") for name in ("bird", "dragon")}
    for cycle in ("Swim_Fwd_Loop", "Dance_Loop"):
        names = [f"Take {len(person.restride.clips)}-{index}" for index in range(len(TEMPOS))]
        takes = {
            name: add_retimed(person, cycle, tempo, name) for name, tempo in zip(names, TEMPOS, strict=True)
        }
        for label, flyer in flyers.items():
            wings = {name: wing_phase(api.transfer(person, flyer, name)) for name in takes}
            lock = min(measures.stride_lock(takes[name], wings[name]) for name in takes)
            # The best that any steady wing beat could do.
            beats = np.outer(np.linspace(0.3, 2, 500), TIME)
            steady = min(max(measures.stride_lock(laps, each) for each in beats) for laps in takes.values())
            harness.report(
                "Phase lock, the worse tempo",
                f"{cycle} to the {label}",
                lock,
                unit="",
                baseline=("best steady beat", steady),
                target=">= 0.8",
                met=lock >= 0.8,
            )


def style(data):
    session.reset()
    normal, elderly = (
        api.import_clips(sorted((data / "bandai").glob(f"*_walk*_{name}_*.bvh")))
        for name in ("normal", "elderly")
    )
    source, parts = Recorded(normal), []
    for clip in [name for name in normal.restride.clips.keys() if name.endswith(("1", "2", "3"))]:  # noqa: SIM118
        motion = cast.motion(api.transfer(normal, elderly, clip, travel="SAME"))
        gaps = np.linalg.norm((motion.hips - source.clip(clip)[2])[:, :2], axis=1) / motion.size
        ours = measures.stride_phase(motion.planted[:, 0], motion.fps)
        parts.append((source.strides(clip), ours, gaps, [motion.slide()]))
    theirs, ours, gaps, slides = map(np.concatenate, zip(*parts, strict=True))
    label, lag = f"{len(parts)} normal walks to elderly", np.nanmean(np.exp(2j * np.pi * (theirs - ours)))
    harness.report("Stride lock", label, measures.stride_lock(theirs, ours), unit="")
    harness.report(
        "Mean lag of the left footfall", label, 100 * np.angle(lag) / (2 * np.pi), unit="% of a stride"
    )
    harness.report("Mean gap between the hips", label, 100 * gaps.mean(), unit="% of their height")
    harness.report("Slide", label, slides.mean(), unit="% of the hip height a second")


if harness.data():
    beats(harness.data())
    style(harness.data())
else:
    print("bench_timing needs RESTRIDE_DATA.", file=sys.stderr)
