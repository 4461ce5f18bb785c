"""What an action's keys suggest about its motion, at a small part of the cost of playing it on the rig."""

from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ...core.analysis.glitches import CUT, CUT_CONTRAST, SHORTEST_TAKE
from ...core.arrays import Flags, Floats, Ints
from ...core.bodies.skeleton.rig import subtrees
from ...core.maths.rotations import norm
from ...core.steps import Steps
from .. import session
from ..blocks import compat
from ..blocks.keys import KEYFRAME, keyframes
from ..clips import ClipSource
from . import reading
from .channels import standing_of
from .structure import parents_of, rest_matrices

# Lengths are in rough body sizes: half the extent of the rest pose.
SUSPECT_JUMP = CUT / 2  # beyond the steps next to it
SUSPECT_CONTRAST = 1.5  # times those steps
TRIP = 1.0  # how far the keys of a clip that travels carry the body
SHORTEST_WITH_TAKES = 2.0  # seconds: a shorter action is not searched, as most of a game's are
MOST_FRAMES = 10**6  # nor is a longer one, which has a stray key far from the others
NEXT_FRAME = 1.5  # frames: a key that is nearer than this to the one before it is reached at once
TICKS = 8  # to a frame: keys within one tick count as being at the same time
CONSTANT = 0  # Keyframe.interpolation


class _Keys(NamedTuple):
    """All those that move the bones or the object, curve after curve."""

    curves: Ints  # (keys,): which curve each is on
    frames: Floats
    values: Floats  # times their curve's gain
    is_held: Flags  # whether it keeps its value until the next
    is_location: Flags  # (curves,)


def may_hold_takes(obj: Object, source: ClipSource, body: Flags, size: float) -> Steps[bool]:
    """Whether the `body`'s bones jump as at a cut. They are looked at only where the keys do."""
    suspects = _jumps(obj, source)
    if not len(suspects):
        return False
    with reading.player(obj) as stage:
        reading.cue(stage, obj, source.action, reading.slot_of(obj, source), standing_of(obj))
        poses = yield from reading.evaluate(stage, obj, suspects.ravel(), source.name)
    joints = poses[..., :3, 3][:, body].reshape(*suspects.shape, -1, 3)
    before, jump, after = norm(np.diff(joints, axis=1)).mean(axis=2).T / size
    return bool(((jump > CUT) & (jump > CUT_CONTRAST * np.maximum(before, after))).any())


def may_travel(obj: Object, source: ClipSource) -> bool:
    """Whether the keys carry the body some way. Those of a clip that runs in place do not."""
    keys = _moving_keys(obj, source)
    starts = keys.values[np.searchsorted(keys.curves, keys.curves)]
    return bool((keys.is_location[keys.curves] & (np.abs(keys.values - starts) > TRIP)).any())


def _jumps(obj: Object, source: ClipSource) -> Floats:
    """(jumps, 4): the two frames before each jump of the keys, and the two after it."""
    first, last = source.action.frame_range[:]
    if not SHORTEST_WITH_TAKES * source.fps < last - first < MOST_FRAMES:
        return np.zeros((0, 4))
    keys, margin = _moving_keys(obj, source), SHORTEST_TAKE * source.fps
    frames, gaps = keys.frames[1:], np.diff(keys.frames)
    is_sudden = (np.diff(keys.curves) == 0) & ((gaps < NEXT_FRAME) | keys.is_held[:-1])
    is_sudden &= (frames >= first) & (frames <= last)
    # Add up, tick by tick, how far all the curves move at once.
    ticks = ((frames[is_sudden] - first) * TICKS + 0.5).astype(int)
    totals = np.bincount(ticks, np.abs(np.diff(keys.values))[is_sudden], minlength=1)
    ends = np.empty(len(totals))  # each tick's own frame, and the time from the key before it
    steps = np.ones(len(totals))
    ends[ticks], steps[ticks] = frames[is_sudden], np.where(gaps < NEXT_FRAME, gaps, 1)[is_sudden]
    ends, steps, jumps = ends[totals != 0], steps[totals != 0], totals[totals != 0]
    # A cut stands out from the larger of the jumps just before it and just after it.
    is_next = np.diff(ends) < NEXT_FRAME
    around = np.zeros(len(jumps))
    around[1:] = jumps[:-1] * is_next
    around[:-1] = np.maximum(around[:-1], jumps[1:] * is_next)
    is_suspect = (jumps > around + SUSPECT_JUMP) & (jumps > SUSPECT_CONTRAST * around)
    is_suspect &= (ends > first + margin) & (ends < last - margin + NEXT_FRAME)
    return ends[is_suspect, None] + steps[is_suspect, None] * np.array([-2, -1, 0, 1])


def _moving_keys(obj: Object, source: ClipSource) -> _Keys:
    gains = session.reading(("gains", obj.session_uid), lambda: _gains(obj))
    slot = source.slot if source.slot in compat.slots(source.action) else None
    paths, views = [], []
    for curve in compat.fcurves(source.action, slot):
        if gains.get(path := curve.data_path) and len(curve.keyframe_points) > 1:
            paths.append(path)
            views.append(keyframes(curve))
    curves = np.repeat(np.arange(len(views)), [len(each) for each in views] or 0)
    views = views or [np.zeros(0, KEYFRAME)]
    frames, values = np.concatenate([each["points"][:, 1, :2] for each in views]).T
    return _Keys(
        curves,
        frames,
        values * np.array([gains[path] for path in paths])[curves],
        np.concatenate([each["interpolation"] for each in views]) == CONSTANT,
        np.array([path.endswith("location") for path in paths], bool),
    )


def _gains(obj: Object) -> dict[str, float]:
    """By data path: about how far the bones move on average, when that channel changes by one."""
    session.uses(obj)
    heads = rest_matrices(obj)[:, :3, 3]
    size = float(np.ptp(heads, axis=0).max()) / 2 or 1.0
    below = subtrees(parents_of(obj))
    shares, levers = below.mean(axis=1), (below * norm(heads[:, None] - heads)).mean(axis=1) / size
    owners = [f"{bone.path_from_id()}." for bone in obj.pose.bones]
    own_scale = float(np.abs(obj.scale[:]).max()) or 1.0
    gains = {}
    for owner, share, lever in [*zip(owners, shares, levers, strict=True), ("", 1 / own_scale, 1.0)]:
        gains[f"{owner}location"] = share / size
        gains[f"{owner}rotation_quaternion"] = 2 * lever
        gains[f"{owner}rotation_euler"] = gains[f"{owner}rotation_axis_angle"] = lever
    return gains
