"""An action played on an armature, as evaluated world-space matrices."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import bpy
import numpy as np
from bpy.types import Action, Object
from mathutils import Matrix

from ...core.arrays import Floats, Ints
from ...core.bodies.skeleton.body import check_size
from ...core.bodies.skeleton.rig import MOMENT, SURVEYED_CLIPS, SURVEYED_POSES, BoneRecording, Survey
from ...core.errors import RestrideError
from ...core.maths.sampling import spread
from ...core.steps import Progress, Steps
from .. import session
from ..blocks import compat
from ..blocks.evaluation import ScratchScene, scratch_scene
from ..blocks.keys import Channel, key_points, write_channels
from ..clips import ClipSource
from ..properties.rows import store
from .axis_angles import without_flips
from .channels import (
    ROTATION_MODES,
    Standing,
    bone_paths,
    fitting_slot,
    keyed_paths,
    rotation_channel,
)
from .kinematics import from_keys
from .structure import matrices_of

LONG_LIBRARY = 150.0  # seconds of clips
SURVEY_GROWTH = 1.5  # times as many seconds
MOST_POSES_PER_CLIP = 120  # in a survey
EVEN_GAPS = 0.02  # frames by which the gaps between evenly spaced keys may differ
SHORTEST_STEP, LONGEST_STEP = 0.1, 1.5  # frames: evenly spaced keys with a gap between these are each read


def slot_of(obj: Object, source: ClipSource) -> int:
    if source.action is None:
        raise RestrideError(
            f"The action of clip '{source.name}' was deleted. Choose another, or remove the clip."
        )
    slot = source.slot if source.slot in compat.slots(source.action) else fitting_slot(obj, source.action)
    if slot is None:
        raise RestrideError(f"Action '{source.action.name}' keys none of the bones of '{obj.name}'.")
    return slot


def clip_frames(obj: Object, source: ClipSource) -> Floats:
    """Evenly spaced frames over the clip. Dense keys between whole frames are met exactly."""
    slot = slot_of(obj, source)
    keys = {curve: key_points(curve) for curve in compat.fcurves(source.action, slot)}
    for curve, points in keys.items():
        if not np.isfinite(points).all():
            raise RestrideError(
                f"Clip '{source.name}' has a key that is not a number: {curve.data_path} at frame "
                f"{points[np.isfinite(points).all(axis=1).argmin(), 0]:g}. Delete that key."
            )
    times = [points[:, 0].astype(float) for points in keys.values() if len(points)]
    if not times:
        raise RestrideError(f"Clip '{source.name}' has no keys.")
    first, last = min(each[0] for each in times), max(each[-1] for each in times)
    repeating = [
        curve
        for curve, points in keys.items()
        if len(points) > 1 and any(each.type == "CYCLES" and not each.mute for each in curve.modifiers)
    ]
    if repeating:
        # Limbs are often keyed over shifted ranges, so the clip is one period, unless other curves go on.
        period = max(float(np.ptp(keys[curve][:, 0])) for curve in repeating)
        ends = [points[-1, 0] for curve, points in keys.items() if len(points) and curve not in repeating]
        last = max([first + period, *ends])
    if source.frames and not repeating and (source.frames[0] > last or source.frames[1] < first):
        raise RestrideError(
            f"Clip '{source.name}' is trimmed to frames outside its keys, which are {first:g} to {last:g}."
        )
    if source.frames or source.action.use_frame_range:
        first, last = source.frames or source.action.frame_range
    if last < first:
        raise RestrideError(f"Clip '{source.name}' is trimmed to end at frame {last:g}, before it starts.")
    count = round((last - first) / _frame_step(max(times, key=len))) + 1
    check_size(f"Clip '{source.name}'", count, len(obj.pose.bones))
    return np.linspace(first, last, count)


def _frame_step(key_frames: Floats) -> float:
    """The frames from one row to the next: the gap between the keys if they are dense and even, or else 1."""
    gaps = np.diff(key_frames)
    is_even = len(gaps) > 3 and np.ptp(gaps[1:-1]) < EVEN_GAPS
    if is_even and SHORTEST_STEP < (step := float(np.median(gaps))) < LONGEST_STEP:
        return step
    return 1.0


@contextmanager
def player(obj: Object) -> Iterator[ScratchScene]:
    """A scratch scene, with a stand-in for the armature that plays nothing but its active action."""
    with scratch_scene([obj]) as stage:
        solo(stage, obj)
        yield stage


def solo(stage: ScratchScene, obj: Object) -> None:
    """Let an armature's stand-in show its active action and nothing else, whatever the user's shows."""
    copy = stage.stand_ins[obj]
    animation = copy.animation_data_create()
    animation.use_tweak_mode = animation.use_nla = False
    animation.action_influence, animation.action_blend_type = 1, "REPLACE"
    _pose(stage, obj)


def _pose(stage: ScratchScene, obj: Object) -> None:
    """Let the stand-in move, even if the user's armature is in Rest Position or Edit Mode."""
    copy = stage.stand_ins[obj]
    if obj.data.pose_position == "REST" or obj.data.is_editmode:
        copy.data = stage.own(obj.data.copy())
        copy.data.pose_position = "POSE"


def cue(stage: ScratchScene, obj: Object, action: Action, slot: int | None, standing: Standing) -> None:
    """Let the stand-in play an action, with nothing left over from any other."""
    copy, keyed = stage.stand_ins[obj], keyed_paths(action, slot)
    for (path, bone), own in zip(bone_paths(copy).items(), obj.pose.bones, strict=True):
        # An action made for another rotation mode would otherwise not turn the bone at all.
        modes = [mode for name, mode in ROTATION_MODES.items() if f"{path}.{name}" in keyed]
        foreign = modes and f"{path}.{rotation_channel(own.rotation_mode)}" not in keyed
        store(bone, rotation_mode=modes[0] if foreign else own.rotation_mode)
    standing.restore(copy, standing.values)
    compat.assign(copy, without_flips(stage, action, slot), slot)
    stage.keep_visible(copy)


@contextmanager
def trial(obj: Object, standing: Standing) -> Iterator[Callable[[list[Channel], int, Ints], Steps[Floats]]]:
    """A function `show(channels, first_frame, rows)` that tries keys on a stand-in for the rig.

    It gives the (rows, bones, 4, 4) world matrices that the keys make on those rows.
    """
    with player(obj) as stage:

        def show(channels: list[Channel], first_frame: int, rows: Ints) -> Steps[Floats]:
            action = stage.own(bpy.data.actions.new("Restride scratch"))
            write_channels(action, obj, channels, first_frame)
            cue(stage, obj, action, None, standing)
            return (yield from evaluate(stage, obj, first_frame + rows.astype(float), "the rig"))

        yield show


def read_places(obj: Object, frames: Floats, standing: Standing) -> Steps[Floats]:
    """(frames, 4, 4): where its parents and constraints take the object while no action moves it."""
    places = np.empty((len(frames), 4, 4))
    with player(obj) as stage:
        compat.assign(stage.stand_ins[obj], None)
        standing.restore(stage.stand_ins[obj], standing.values)
        for row, frame in enumerate(frames.tolist()):
            if row % 50 == 0:
                yield Progress(f"Following {obj.name}", row / len(frames))
            stage.go_to(frame)
            places[row] = np.array(stage.evaluated(obj).matrix_world)
    return places


def read_carried(obj: Object, target: Object, bone: str, frames: range, standing: Standing) -> Floats:
    """(frames, 3): where an object that hangs from the rig is while no action moves the rig.

    That is in the space of `bone`, or with none in the world.
    """
    places = []
    with scratch_scene([target], recast=obj) as stage:
        solo(stage, obj)
        compat.assign(stage.stand_ins[obj], None)
        standing.restore(stage.stand_ins[obj], standing.values)
        for frame in frames:
            stage.go_to(frame)
            rig, place = stage.evaluated(obj), stage.evaluated(target).matrix_world.translation
            space = rig.matrix_world @ rig.pose.bones[bone].matrix if bone else Matrix()
            places.append((space.inverted_safe() @ place)[:])
    return np.array(places)


def evaluate(stage: ScratchScene, obj: Object, frames: Floats, name: str) -> Steps[Floats]:
    """(frames, bones, 4, 4) in the world, of the stand-in for `obj`."""
    matrices = np.empty((len(frames), len(obj.pose.bones), 4, 4), np.float32)
    for row, frame in enumerate(frames.tolist()):
        if row % (1 + 2000 // len(matrices[0])) == 0:
            yield Progress(f"Reading {name}", row / len(frames))
        stage.go_to(frame)
        posed = stage.evaluated(obj)
        matrices[row] = np.array(posed.matrix_world, np.float32) @ matrices_of(posed.pose.bones, "matrix")
    if not np.isfinite(matrices).all():
        row, bone = np.argwhere(~np.isfinite(matrices))[0, :2]
        broken = obj.pose.bones[int(bone)].name
        raise RestrideError(f"In clip '{name}' bone '{broken}' has no valid pose at frame {frames[row]:g}.")
    return matrices


def read_take(obj: Object, source: ClipSource, standing: Standing) -> Steps[BoneRecording]:
    frames = clip_frames(obj, source)
    slot = slot_of(obj, source)
    matrices = yield from from_keys(obj, compat.fcurves(source.action, slot), frames, standing, source.name)
    if matrices is None:
        with player(obj) as stage:
            cue(stage, obj, source.action, slot, standing)
            matrices = yield from evaluate(stage, obj, frames, source.name)
    step = float(frames[1] - frames[0]) if len(frames) > 1 else 1.0
    return BoneRecording(source.name, source.fps / step, matrices, float(frames[0]), step, source.first_name)


def read_shown(obj: Object, name: str, frames: tuple[int, int], fps: float) -> Steps[BoneRecording]:
    """From the first to the last of `frames`, with all the layers that the armature plays."""
    first, last = frames[0], max(frames)
    check_size(f"'{name}'", last - first + 1, len(obj.pose.bones))
    with scratch_scene([obj]) as stage:
        _pose(stage, obj)
        matrices = yield from evaluate(stage, obj, np.arange(first, last + 1.0), name)
    return BoneRecording(name, fps, matrices, float(first))


def surveyed(sources: list[ClipSource]) -> list[ClipSource]:
    """The clips that the anatomy is detected from: a few from across the list.

    Another survey gives another body, whose clips must all be read again. So in a long library the last clips
    are passed over, until it has grown by `SURVEY_GROWTH`.
    """
    count = len(sources)
    ends = np.cumsum([_seconds(source) for source in sources]) if count > SURVEYED_CLIPS else [0]
    if ends[-1] >= LONG_LIBRARY:
        settled = LONG_LIBRARY * SURVEY_GROWTH ** math.floor(math.log(ends[-1] / LONG_LIBRARY, SURVEY_GROWTH))
        count = min(max(int(np.searchsorted(ends, settled)) + 1, SURVEYED_CLIPS), count)
    return [sources[index] for index in spread(count, SURVEYED_CLIPS)]


def _seconds(source: ClipSource) -> float:
    if (action := source.action) is None:
        return 0.0

    def read() -> tuple[float, ...]:
        session.watches(action.session_uid)
        return tuple(action.frame_range)

    first, last = source.frames or session.reading(("frame range", action.session_uid), read)
    return max(last - first, 0) / source.fps


def read_survey(obj: Object, sources: list[ClipSource], standing: Standing) -> Steps[Survey]:
    """Poses from all over these clips, each with the pose a moment later.

    A broken clip is passed over here, and refused when it is used; unless there is no other.
    """
    parts, refusals = [], []
    with player(obj) as stage:
        for source in sources:
            try:
                frames = clip_frames(obj, source)
                count = min(len(frames), SURVEYED_POSES // len(sources), MOST_POSES_PER_CLIP)
                # The first frames are often a calibration pose, and the golden ratio avoids beating with
                # the stride.
                first, last = frames[len(frames) // 20], max(frames[0], frames[-1] - MOMENT * source.fps)
                picks = first + (last - first) * np.sort((0.5 + np.arange(count) * 0.618034) % 1)
                cue(stage, obj, source.action, slot_of(obj, source), standing)
                both = np.column_stack([picks, picks + MOMENT * source.fps]).ravel()
                parts.append((yield from evaluate(stage, obj, both, source.name)))
            except RestrideError as error:
                refusals.append(error)
        height = stage.evaluated(obj).matrix_world.translation.z if parts else 0
    if not parts:
        raise refusals[0]
    matrices = np.concatenate(parts)
    clips = np.repeat(np.arange(len(parts)), [len(part) // 2 for part in parts])
    return Survey(matrices[::2], matrices[1::2], height, clips)
