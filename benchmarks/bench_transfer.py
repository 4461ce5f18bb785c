"""What a transfer carries over: postures, leaps, the timing of a run, and keeping beside a shot.

The rows on real motion need RESTRIDE_DATA, and take about three minutes.
"""

import numpy as np

import harness
from bl_ext.user_default.restride import api
from support import cast, curves, evaluated, measures, session
from support.phase_scores import Recorded, named, score_transfers

WALKS = "B1 B2 B3 B9 B10 B11 B12 B13 B14 B15 B16 B20"
RUNS = "C01 C02 C03 C04 C05 C11 C12 C13 C14 C15 C16"
NEAR_THE_TOP = 6  # frames


def hips(obj, frames):
    return evaluated.heads(obj, frames, [obj.restride.hips])[:, 0]


def beside():
    session.reset()
    person, dog = cast.person(), cast.dog()
    cues = [(0, "walk"), (0.35, "idle", 2), (0.35, "walk"), (0.55, "run")]
    api.synthesize(person, curves.s_curve(20), behaviours=cues)
    frames = evaluated.frames_of(api.transfer(person, dog, travel="BESIDE"))
    apart = np.linalg.norm((hips(dog, frames) - hips(person, frames))[:, :2], axis=1)
    size = "walk, stop and run"
    harness.report("Beside, nearest", size, apart.min(), unit="m", target=">= 0.4", met=apart.min() >= 0.4)
    harness.report("Beside, furthest", size, apart.max(), unit="m", target="<= 1.6", met=apart.max() <= 1.6)


def postures(human, dog):
    frames = evaluated.frames_of(api.transfer(human.obj, dog.obj, "Male1_A9_LieDown"))
    low = 100 * (hips(dog.obj, frames)[:, 2] < 25).mean()
    harness.report("Lying, hips under 25 cm", "A9_LieDown", low, unit="%", target=">= 80", met=low >= 80)

    frames = evaluated.frames_of(api.transfer(human.obj, dog.obj, "Male1_A7_Crouch"))
    ours, theirs = hips(dog.obj, frames)[:, 2], human.clip("Male1_A7_Crouch")[2][:, 2]
    lowest = ours.min()
    harness.report("Crouching, lowest hips", "A7_Crouch", lowest, unit="cm", target="<= 28", met=lowest <= 28)
    down, asked = (np.flatnonzero(each < (each.min() + each.max()) / 2)[[0, -1]] for each in (ours, theirs))
    harness.report("Crouching, half way down and up, off by", "A7_Crouch", np.abs(down - asked).max() / 30)


def leaps(human, dog):
    for clip in ("Male1_B18_Walk2Leap2Walk", "Male1_C20_Run2Jump2Walk"):
        paws = cast.motion(api.transfer(human.obj, dog.obj, clip), tips=True).toes[..., 2].min(axis=1)
        top = human.clip(clip)[2][:, 2].argmax()
        up = paws[top - NEAR_THE_TOP : top + NEAR_THE_TOP + 1].max() - np.median(paws)
        harness.report("Leap, all paws up near the top", clip, up, unit="cm", target=">= 12", met=up >= 12)


def running(source, dog, clips, label):
    """The yardstick misses a plant of the source's own that slips or is brief, and counts two strides as one.

    So the lock is also given against the plants that Restride finds in the source, and so is the source's own
    lock against those, which is the most that a target could have by the yardstick.
    """
    scores = score_transfers(source, dog, clips)
    parts = []
    for clip in clips:
        planted = cast.motion(api.transfer(source.obj, dog.obj, clip), tips=True).planted[:, 0]
        frames, found = source.clip(clip)[0][:-1], np.zeros(len(planted), bool)
        for plant in source.obj.restride.clips[clip].plants:
            found |= (plant.foot == 0) & (frames >= plant.start) & (frames <= plant.end)
        phases = source.strides(clip), measures.stride_phase(found, 30), measures.stride_phase(planted, 30)
        parts.append(np.array(phases)[:, source.clip(clip)[-1][:-1] == 2])
    measured, detected, ours = np.hstack(parts)
    lock, most = scores["run lock"], ("the source against itself", measures.stride_lock(measured, detected))
    harness.report(
        "Stride lock, running", label, lock, unit="", baseline=most, target=">= 0.85", met=lock >= 0.85
    )
    harness.report("The same, against detected plants", label, measures.stride_lock(detected, ours), unit="")
    harness.report("Stride lock, walking", label, scores["walk lock"], unit="")
    harness.report("Paw slide", label, scores["slide"], unit="cm/s")


def main(data):
    session.reset()
    files = sorted((data / "accad-male1").glob("*.bvh"))
    human = Recorded(api.import_clips(files))
    dog = Recorded(api.import_clips(sorted((data / "dog-mann").glob("*.bvh"))), tips=True)
    postures(human, dog)
    leaps(human, dog)
    running(human, dog, [path.stem for path in named(files, f"{WALKS} {RUNS}")], "ACCAD")
    files = sorted([*(data / "bandai").glob("*_run_*"), *(data / "bandai").glob("*_walk_normal_00[12]*")])
    running(Recorded(api.import_clips(files)), dog, [path.stem for path in files], "Bandai")


beside()
if harness.data():
    main(harness.data())
