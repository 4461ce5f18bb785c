"""Retargeting a library of captures, against Copy Rotation constraints and a bake on the same rigs."""

import time

import bpy

import harness
from bl_ext.user_default.restride import api
from support import rigs, session
from support.retargets import stripped

# From ACCAD's bones to those of the Universal Animation Library's mannequin.
TRUNK = {
    "Hips": "hips",
    "ToSpine": "spine.001",
    "Spine": "spine.002",
    "Spine1": "spine.003",
    "Neck": "neck",
    "Head": "head",
}
LIMBS = {"Shoulder": "shoulder", "Arm": "upper_arm", "ForeArm": "forearm", "Hand": "hand"}
LIMBS |= {"UpLeg": "thigh", "Leg": "shin", "Foot": "foot", "ToeBase": "toe"}
BONES = TRUNK | {
    f"{side}{theirs}": f"{own}.{side[0]}" for theirs, own in LIMBS.items() for side in ("Left", "Right")
}


def cast(data, files):
    session.reset()
    target = stripped(rigs.download(data / "rigs/AnimationLibrary_Godot_Standard.gltf"))
    source = api.import_clips(files, scale=0.01)
    return source, target, sum(int(clip.action.frame_range[1]) for clip in source.restride.clips)


def timed(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def bake(source, target):
    for theirs, own in BONES.items():
        kinds = ["COPY_ROTATION", "COPY_LOCATION"] if theirs == "Hips" else ["COPY_ROTATION"]
        for constraint in map(target.pose.bones[f"DEF-{own}"].constraints.new, kinds):
            constraint.target, constraint.subtarget = source, theirs
    bpy.ops.object.select_all(action="DESELECT")
    target.select_set(True)
    bpy.context.view_layer.objects.active = target
    for clip in source.restride.clips:
        api.play_clip(source, clip.name)
        last = int(clip.action.frame_range[1])
        bpy.ops.nla.bake(frame_end=last, only_selected=False, visual_keying=True, bake_types={"POSE"})


def main(data):
    files = sorted((data / "accad-male1").glob("*.bvh"))
    source, target, few = cast(data, files[::4])
    api.retarget(source, target, [files[0].stem])  # which loads SciPy
    part = timed(lambda: api.retarget(source, stripped(target)))
    source, target, frames = cast(data, files)
    ours = timed(lambda: api.retarget(source, target))
    from_files = timed(lambda: api.add_clips(stripped(target), files))
    theirs = timed(lambda: bake(source, stripped(target)))
    size, baseline = f"{len(files)} clips, {frames} frames", ("Copy Rotation and nla.bake", theirs)
    harness.report("Retarget", size, ours, baseline=baseline, target="5 x", met=theirs > 5 * ours)
    harness.report("Retarget from BVH files", size, from_files, baseline=baseline)
    linear = part * frames / few
    harness.report(
        "Retarget",
        size,
        ours,
        baseline=(f"{few} frames, scaled", linear),
        target="linear",
        met=ours < 1.2 * linear,
    )


if folder := harness.data():
    main(folder)
