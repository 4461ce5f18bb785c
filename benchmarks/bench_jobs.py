"""Every job from click to result, with nothing read yet, against the time that its result plays for.

The second figure of each is the longest that the job goes without a chance to redraw or cancel.
"""

import tempfile
import time
from pathlib import Path

import numpy as np

import harness
from bl_ext.user_default.restride import api
from support import cast, curves, session


def stepped(steps):
    times = [time.perf_counter()]
    while True:
        try:
            next(steps)
        except StopIteration as done:
            return done.value, np.diff([*times, time.perf_counter()])
        times.append(time.perf_counter())


def measure(name, size, steps, seconds=None):
    cast.forget()
    result, waits = stepped(steps)
    harness.report(name, size, waits.sum(), baseline=("playing it", seconds or result.frame_end / 30))
    harness.report(f"{name}, longest wait", size, waits.max(), target="1 s", met=waits.max() <= 1)
    return result


def rig_jobs(seconds, folder):
    session.reset()
    person, dog, size = cast.person(), cast.dog(), f"{seconds} s"
    curve = curves.s_curve(1.25 * seconds)
    result = measure("Follow a path", size, api.follow_path.steps(person, curve))
    measure("Reduce keys", size, api.reduce_keys.steps(person), seconds)
    long = api.add_clip(person, person.animation_data.action, name="Long").clip
    measure("Make a loop", f"from {size}", api.make_loop.steps(person, long), seconds)
    measure("Join clips", size, api.join_clips.steps(person, long, "Run"))
    measure("Transfer", size, api.transfer.steps(person, dog, long))
    measure("Synthesize, with the build", size, api.synthesize.steps(dog, curves.s_curve(0.75 * seconds)))
    sample = cast.samples.biped()
    poses = np.resize(sample.clips["Walk"][:-1], (result.frame_end, *sample.clips["Walk"].shape[1:]))
    measure(
        "Import BVH",
        size,
        api.import_clips.steps(cast.write_bvh(folder / "walk.bvh", sample, poses)),
        seconds,
    )


def mesh_jobs(seconds):
    session.reset()
    capture, curve, size = cast.capture(), curves.s_curve(1.25 * seconds), f"{seconds} s"
    measure("Mesh: follow a path", size, api.follow_path.steps(capture, curve))
    measure("Mesh: synthesize, with the build", size, api.synthesize.steps(capture, curve))


api.follow_path(cast.person(), curves.s_curve(5))  # imports SciPy
with tempfile.TemporaryDirectory() as scratch:
    for length in (20, 200):
        rig_jobs(length, Path(scratch))
        mesh_jobs(length)
