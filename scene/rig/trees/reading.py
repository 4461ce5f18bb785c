"""A tree of objects at rest and in each of its animations, as evaluated world-space matrices."""

import math
from dataclasses import dataclass

import numpy as np

from ....core.arrays import Floats
from ....core.bodies.skeleton.body import check_size
from ....core.errors import RestrideError
from ....core.steps import Progress, Steps
from ...blocks import compat
from ...blocks.evaluation import ScratchScene, scratch_scene
from ...blocks.keys import key_points
from ...blocks.playing import live_strips
from ...properties.rows import store
from .finding import Animation, Tree

SAME_FRAME = 0.01  # frames


@dataclass(frozen=True, eq=False)
class TreeRecording:
    animation: Animation
    frames: Floats  # (rows,)
    matrices: Floats  # (rows, objects, 4, 4)


def read_tree(tree: Tree) -> Steps[tuple[Floats, list[TreeRecording]]]:
    """(objects, 4, 4) with no animation playing, and a recording of each animation."""
    recordings = {}
    with scratch_scene(tree.objects) as stage:
        # What plays now comes first, while the stand-ins still play it.
        for number, animation in sorted(enumerate(tree.animations), key=lambda each: not each[1].is_playing):
            if not animation.is_playing:
                _cue(stage, tree, animation)
            frames = _frames_of(tree, animation)
            matrices = np.empty((len(frames), len(tree.objects), 4, 4))
            for row, frame in enumerate(frames.tolist()):
                yield Progress(f"Reading {animation.name}", row / len(frames))
                matrices[row] = _matrices(stage, tree, frame)
            recordings[number] = TreeRecording(animation, frames, matrices)
        _cue(stage, tree, Animation(""))
        return _matrices(stage, tree, 0), [recordings[number] for number in sorted(recordings)]


def _cue(stage: ScratchScene, tree: Tree, animation: Animation) -> None:
    for obj in tree.objects:
        copy = stage.stand_ins[obj]
        playing = copy.animation_data_create()
        store(playing, use_tweak_mode=False, use_nla=False, action_influence=1, action_blend_type="REPLACE")
        compat.assign(copy, *animation.players.get(obj, (None, None)))
        store(copy, **tree.standing[obj])
        stage.keep_visible(copy)


def _frames_of(tree: Tree, animation: Animation) -> Floats:
    """Each whole frame of it and its two ends; or its keys, if they come evenly and more often than that."""
    ranges = [action.frame_range[:] for action, _ in animation.players.values()]
    if animation.is_playing:
        ranges += [(each.frame_start, each.frame_end) for obj in tree.objects for each in live_strips(obj)]
    first, last = float(np.min(ranges)), float(np.max(ranges))
    check_size(f"'{animation.name}'", round(last - first) + 1, len(tree.objects))
    curves = (curve for player in animation.players.values() for curve in compat.fcurves(*player))
    keyed = np.unique(np.concatenate([[first, last], *(key_points(curve)[:, 0] for curve in curves)]))
    gaps = np.diff(keyed)
    if len(gaps) > 1 and np.ptp(gaps) < SAME_FRAME and gaps[0] < 1 and not animation.is_playing:
        return keyed
    inner = np.arange(math.ceil(first + SAME_FRAME), last - SAME_FRAME)
    return np.unique([first, *inner, last])


def _matrices(stage: ScratchScene, tree: Tree, frame: float) -> Floats:
    stage.go_to(frame)
    matrices = np.array([stage.evaluated(obj).matrix_world for obj in tree.objects], float)
    if not np.isfinite(matrices).all():
        broken = tree.objects[int(np.isfinite(matrices).all(axis=(1, 2)).argmin())]
        raise RestrideError(f"'{broken.name}' has no valid place at frame {frame:g}. Repair its keys.")
    return matrices
