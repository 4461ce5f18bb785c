"""Keeping tails, wings, arms and what they hold out of the floor. Each swings up as a whole."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from ...arrays import Floats, Ints
from ...maths.rotations import about_axis, apply, dot, norm, transposed, unit
from ...maths.signals import fade
from ...motion.plan import Plan
from .anatomy.detection import Anatomy
from .anatomy.parts import Parts
from .poses import Frames, move_chain
from .rig import subtrees

# Lengths are in body sizes.
TOUCHING = 0.02  # a limb that is no deeper only rests on the floor
DEEPEST = 0.5  # a limb that is further under the floor is swimming or climbing
MOST_SWING, SWING_STEP = 0.6, 0.05  # radians
EASING = 0.06  # seconds


class Trailing(NamedTuple):
    """A limb that is to keep above the floor."""

    top: int
    way: Floats = np.zeros(3)  # in the track's space: where it goes out to if it hangs straight down
    height: float = -TOUCHING  # of its lowest skin
    deepest: float = DEEPEST
    most_swing: float = MOST_SWING


def trailing_limbs(parts: Parts) -> list[Trailing]:
    return [Trailing(top) for top in (*parts.tail[:1], *(arm.upper[0] for arm in parts.arms))]


def lift_off_the_floor(
    frames: Frames, anatomy: Anatomy, limbs: list[Trailing], plan: Plan, outline: tuple[Ints, Floats]
) -> None:
    """Changes `frames`. `outline` is the skin: bones, and (points, 3) in their spaces."""
    size, below, sigma = anatomy.size, subtrees(anatomy.parents), EASING * plan.fps
    up = unit(apply(transposed(plan.track.axes), np.column_stack([-plan.slope, np.ones(len(plan))])))
    for limb in limbs:
        bones, points = (each[below[limb.top, outline[0]]] for each in outline)
        reach = norm(points).max(initial=0) * frames.stretch[0, bones, :3].max(initial=0)
        joints = dot(frames.heads[:, np.unique(bones)], up[:, None]).min(axis=1, initial=np.inf)
        low = np.flatnonzero(joints < reach + limb.height * size)
        if not len(low):
            continue
        swings, skin = np.zeros((len(plan), 3)), frames[low].carried(bones, points)
        swings[low] = _swings(limb, skin / size, frames.heads[low, limb.top] / size, up[low])
        if not swings.any():
            continue
        angles = gaussian_filter1d(maximum_filter1d(norm(swings), 2 * round(2 * sigma) + 1), sigma)
        angles -= fade(angles[:, None], plan.pinned, sigma)[:, 0]
        turns = about_axis(unit(gaussian_filter1d(swings, 2 * sigma, axis=0)), angles)
        move_chain(frames, anatomy.parents, [limb.top], [turns], frames.heads[:, [limb.top]])


def _swings(limb: Trailing, skin: Floats, pivot: Floats, up: Floats) -> Floats:
    """(frames, 3) axes times angles: the least that lift the (frames, points, 3) `skin`, in body sizes."""
    heights, swings = dot(skin, up[:, None]), np.zeros((len(skin), 3))
    under = np.flatnonzero((heights.min(axis=1) < limb.height) & (heights.min(axis=1) > -limb.deepest))
    offsets, up, heights = skin[under] - pivot[under, None], up[under], heights[under]
    axes = unit(np.cross(unit(offsets[np.arange(len(under)), heights.argmin(axis=1)]) + limb.way, up))
    hanging, out = dot(offsets, up[:, None]), dot(offsets, np.cross(up, axes)[:, None])
    angles = np.arange(0, limb.most_swing + SWING_STEP / 2, SWING_STEP)
    lows = np.array(
        [(heights + (np.cos(each) - 1) * hanging + np.sin(each) * out).min(axis=1) for each in angles]
    )
    # One that cannot get clear comes nearly as high as it can.
    enough = np.minimum(lows.max(axis=0) - TOUCHING / 2, limb.height)
    step, each = np.maximum((lows >= enough).argmax(axis=0), 1), np.arange(len(under))
    before, after = lows[step - 1, each], lows[step, each]
    share = np.clip((enough - before) / np.maximum(after - before, 1e-9), 0, 1)
    swings[under] = axes * (angles[step - 1] + share * SWING_STEP)[:, None]
    return swings
