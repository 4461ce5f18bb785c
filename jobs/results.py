"""Directing a result, and getting it ready to be edited by hand."""

import os

import numpy as np
from bpy.types import Action, NlaStrip, Object

from ..core.errors import RestrideError
from ..core.steps import Steps, finish
from ..scene.blocks import compat
from ..scene.blocks.playing import active_action
from ..scene.kinds import character_of
from ..scene.models import export_model, export_path
from ..scene.properties.result import record_of
from ..scene.rig.structure import moved_meshes
from ..scene.selection import playing_result
from .job import Job, as_numbers, check_positive, in_one_step


def _result_of(obj: Object) -> Action | Object:
    result = playing_result(character_of(obj).obj)
    if result is None:
        raise RestrideError(f"'{obj.name}' is not playing a result.")
    return result


@in_one_step
def add_hold(obj: Object, part: str | int, target: Object, frame_start: int, frame_end: int) -> None:
    """From the next job on, hold `part` on `target` over these frames: a bone, or a mesh's foot number."""
    character = character_of(obj)
    first, last = np.rint(as_numbers("the frames", (frame_start, frame_end), (2,))).astype(int).tolist()
    if not isinstance(target, Object) or last < first:
        raise RestrideError("A hold needs a target object, and a last frame that is not before its first.")
    bone, foot = (part, 0) if isinstance(part, str) else ("", part)
    finish(character.load())
    character.held_part(bone, foot)
    hold = character.settings.holds.add()
    hold.bone, hold.foot, hold.target, hold.start, hold.end = bone, foot, target, first, last


def keep_as_strip(obj: Object) -> NlaStrip:
    """Push the playing result onto an NLA track of its own, where no job replaces it."""
    result = _result_of(obj)
    playing = [each for each in character_of(obj).animated_by(result) if each and active_action(each)]
    if not playing:
        raise RestrideError(f"'{result.name}' has no action that is not in the NLA already.")
    record_of(result).kept = True
    strips = [compat.push_down(each.animation_data) for each in playing]
    return strips[0]


@Job
def reduce_keys(obj: Object, *, tolerance: float | None = None) -> Steps[Action]:
    """A kept copy of the playing result with few Bezier keys, which then plays.

    No bone strays further than `tolerance`, in world units, and no planted foot further than a quarter of
    it. The default is 1% of the hip height.
    """
    check_positive("tolerance", tolerance)
    character, result = character_of(obj), _result_of(obj)
    action = yield from character.reduced(result, tolerance)
    action.name, action.use_fake_user = f"{result.name} Reduced", True
    record_of(action).kept = True
    character.play(action)
    return action


def export_result(obj: Object, path: str | os.PathLike[str]) -> None:
    """Write the result that `obj` plays or made last, with its meshes, to a .glb, .gltf or .fbx file."""
    target, result = export_path(path), _result_of(obj)
    shown, record = result if isinstance(result, Object) else obj, record_of(result)
    if not shown.visible_get():
        raise RestrideError(
            f"'{shown.name}' is hidden, and Blender exports only what it can select. Show it."
        )
    meshes = [each for each in moved_meshes(shown) if each.visible_get()]
    export_model([shown, *meshes], target, result.name, record.frame_start, record.frame_end)
