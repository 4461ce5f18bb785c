"""Dragging a mesh's path: the preview against an armature's, and the release against version 0.1.0.

It runs on both versions, so it uses only the public calls.
"""

import itertools

import bpy

import harness
from bl_ext.user_default.restride import api
from support import curves, session

AGAINST = "05f7240"


def follower(obj, length):
    """The length of its result on an S-curve, and a call that pulls that curve and updates the scene."""
    curve, pulls = curves.s_curve(length, kind=curves.nurbs, count=12), itertools.cycle([0.3, -0.2, -0.1])
    result = api.follow_path(obj, curve)

    def drag(**options):
        api.drag_path(curve, 0.5, (0, next(pulls)))
        assert api.update_live(obj, **options)
        bpy.context.view_layer.update()

    return result.frame_end - result.frame_start + 1, drag


def dragging(name, mesh, person, length):
    frames, drag = follower(mesh, length)
    size = f"{name}, {len(mesh.data.vertices):,} vertices, {length} m"
    harness.compare("A mesh's full result", size, harness.seconds(drag, repeats=3), times=2)
    if harness.is_earlier():
        return
    preview = harness.seconds(lambda: drag(dragging=True), repeats=9)
    per_metre = follower(person, length)[0] / length
    _, drag = follower(person, frames / per_metre)  # a result of as many frames
    armature = harness.seconds(lambda: drag(dragging=True), repeats=9)
    harness.report(
        "A mesh's preview",
        f"{size}, {frames} frames",
        preview,
        baseline=("an armature's", armature),
        target="3 x its time",
        met=preview <= 3 * armature,
    )


session.reset()
person, _, capture = api.add_sample_scene()
dragging("the sample", capture, person, 24)
if data := harness.data():
    dragging("the crane", api.import_clips(data / "crane", fps=25), person, 12)
