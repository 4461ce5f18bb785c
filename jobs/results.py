"""Directing a result, and getting it ready to be edited by hand."""

import os

import numpy as np
from bpy.types import Action, NlaStrip, Object

from ..core.errors import RestrideError
from ..core.steps import Steps, finish
from ..scene import session, tweaks
from ..scene.blocks import compat
from ..scene.blocks.playing import active_action, base_strip
from ..scene.kinds import character_of
from ..scene.models import export_model, export_path
from ..scene.properties.result import record_of
from ..scene.rig.structure import moved_meshes
from ..scene.selection import playing_result
from ..scene.staging import scene_rate
from .job import Job, as_numbers, check_positive, in_one_step

LAST_FRAME = 1_048_574  # Blender's


def required_result(obj: Object) -> Action | Object:
    result = playing_result(character_of(obj).obj)
    if result is None:
        raise RestrideError(f"'{obj.name}' is not playing a result.")
    return result


def frame_range(frame_start: int, frame_end: int) -> tuple[int, int]:
    """The first and the last frame of a hold or a layer."""
    first, last = np.rint(as_numbers("the frames", (frame_start, frame_end), (2,))).tolist()
    if not -LAST_FRAME <= first <= last <= LAST_FRAME:
        raise RestrideError(
            f"The frames are {first:.0f} to {last:.0f}. They must be within {LAST_FRAME:,} of zero, with a "
            "last frame that is not before the first."
        )
    return int(first), int(last)


@in_one_step
def add_hold(obj: Object, part: str | int, target: Object, frame_start: int, frame_end: int) -> None:
    """From the next job on, hold `part` on `target` over these frames: a bone, or a mesh's foot number."""
    character = character_of(obj)
    first, last = frame_range(frame_start, frame_end)
    if not isinstance(target, Object) or session.is_deleted(target):
        raise RestrideError("A hold needs a target object.")
    bone, foot = (part, 0) if isinstance(part, str) else ("", part)
    finish(character.load())
    character.held_part(bone, foot)
    hold = character.settings.holds.add()
    hold.bone, hold.foot, hold.target, hold.start, hold.end = bone, foot, target, first, last


def keep_as_strip(obj: Object) -> NlaStrip:
    """Push the playing result onto an NLA track of its own, where no job replaces it.

    A tweak layer goes onto a track above it.
    """
    result = required_result(obj)
    playing = [each for each in character_of(obj).animated_by(result) if each and active_action(each)]
    if not playing:
        raise RestrideError(f"'{result.name}' has no action that is not in the NLA already.")
    record_of(result).kept = True
    layer = tweaks.drop_layer(playing[0]) if base_strip(playing[0]) else None
    strips = [compat.push_down(each.animation_data) for each in playing]
    if layer and compat.fcurves(layer):
        compat.assign(playing[0], layer)
        compat.push_down(playing[0].animation_data).blend_type = "COMBINE"
    return strips[0]


@Job
def reduce_keys(obj: Object, *, tolerance: float | None = None) -> Steps[Action]:
    """A kept copy of the playing result with few Bezier keys, which then plays.

    No bone strays further than `tolerance`, in world units, and no planted foot further than a quarter of
    it. The default is 1% of the hip height.
    """
    check_positive("tolerance", tolerance)
    character, result = character_of(obj), required_result(obj)
    action = yield from character.reduced(result, tolerance)
    action.name, action.use_fake_user = f"{result.name} Reduced", True
    record_of(action).kept = True
    is_layered = base_strip(obj) is not None
    character.play(action)
    if is_layered:
        tweaks.follow_result(obj, action, character.body.size, scene_rate())
    return action


def export_result(obj: Object, path: str | os.PathLike[str]) -> None:
    """Write the result that `obj` plays or made last, with its meshes, to a .glb, .gltf or .fbx file."""
    target, result = export_path(path), required_result(obj)
    shown, record = result if isinstance(result, Object) else obj, record_of(result)
    if not shown.visible_get():
        raise RestrideError(
            f"'{shown.name}' is hidden, and Blender exports only what it can select. Show it."
        )
    meshes = [each for each in moved_meshes(shown) if each.visible_get()]
    export_model([shown, *meshes], target, result.name, record.frame_start, record.frame_end)
