"""One live update, solve and write, against baking a Follow Path constraint on the same motion."""

import itertools

import bpy
import numpy as np

import harness
from bl_ext.user_default.restride import api
from support import cast, curves, grounds, session

PACE = 1.25 / 30  # the sample person's metres per frame


def live_update(frames, ground=None):
    session.reset()
    obj, curve = cast.person(), curves.s_curve(frames * PACE, kind=curves.nurbs, count=12)
    api.follow_path(obj, curve, ground=ground and ground())
    pulls = itertools.cycle([0.3, -0.3])

    def update():
        api.drag_path(curve, 0.5, (0, next(pulls)))
        assert api.update_live(obj, dragging=True)
        bpy.context.view_layer.update()

    return obj, curve, update


def bake(obj, curve, frames):
    """Blender's own way to the same keys. The skin is removed, which makes it quicker."""
    bpy.data.objects.remove(obj.children[0])
    walk, follow = obj.animation_data.action, obj.constraints.new("FOLLOW_PATH")
    follow.target, follow.use_curve_follow = curve, True
    obj.select_set(True)

    def run():
        obj.animation_data.action = walk
        bpy.ops.nla.bake(
            frame_end=frames, only_selected=False, visual_keying=True, bake_types={"POSE", "OBJECT"}
        )

    return harness.seconds(run, repeats=3)


def drag_in_a_set(count, *, dragging):
    """The seconds of one update among unrelated objects, less those of Blender's own updates."""
    obj, curve, _ = live_update(600)
    props, mesh = bpy.data.collections.new("Set"), bpy.data.meshes.new("Prop")
    bpy.context.scene.collection.children.link(props)
    for number in range(count):
        props.objects.link(bpy.data.objects.new(f"Prop {number:05}", mesh))
    pulls = itertools.cycle([0.3, -0.3])

    def pull():
        api.drag_path(curve, 0.5, (0, next(pulls)))
        bpy.context.view_layer.update()

    def blenders_own():
        obj.animation_data.action.update_tag()
        bpy.context.view_layer.update()

    def update():
        assert api.update_live(obj, dragging=dragging)

    ours = harness.seconds(update, repeats=15, setup=pull)
    return ours - harness.seconds(blenders_own, repeats=15)


def main():
    obj, curve, update = live_update(600)
    ours = harness.seconds(update, repeats=15)
    theirs = bake(obj, curve, 600)
    harness.report(
        "Live update", "600 frames", ours, baseline=("nla.bake", theirs), target="5 x", met=theirs > 5 * ours
    )
    # Each length is set against the one before, since scaling the shortest would multiply its fixed costs.
    seconds = ours
    for shorter, frames in itertools.pairwise((600, 6000, 36_000)):
        linear = seconds * frames / shorter
        _, _, update = live_update(frames)
        seconds = harness.seconds(update, repeats=3)
        harness.report(
            "Live update",
            f"{frames} frames",
            seconds,
            baseline=(f"{shorter} frames, scaled", linear),
            target="linear",
            met=seconds < 1.2 * linear,
        )
    harness.report("Live update", "36000 frames", harness.peak_megabytes(update), unit="MB")
    update = live_update(600, lambda: grounds.landscape(lambda x, _: 0.2 * np.sin(x)))[2]
    harness.report(
        "Live update on 33,000 triangles", "600 frames", harness.seconds(update), baseline=("level", ours)
    )
    for name, dragging in (("A drag", True), ("Its release", False)):
        empty, large = (drag_in_a_set(count, dragging=dragging) for count in (0, 20_000))
        met = large < 2 * empty
        harness.report(name, "20,000 objects", large, baseline=("none", empty), target="at most 2 x", met=met)


main()
