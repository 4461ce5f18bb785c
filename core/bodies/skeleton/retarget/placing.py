"""Where each plant goes, and how high the foot swings between them."""

import numpy as np
from scipy.ndimage import distance_transform_edt

from ....arrays import Flags, Floats
from ....maths.rotations import apply, norm, transposed, unit
from ....maths.signals import fade, runs, smoothstep
from ....motion.plan import Plan
from ..ik import EASY
from ..locking import DROP_MARGIN, Goal
from ..poses import UP

SHIFTS = np.linspace(-0.08, 0.08, 33)  # body sizes ahead, that are tried for a plant
SHIFT_COST = 0.2  # against lowering the hips by as much
EASING = 0.1  # seconds
SWING_HEIGHT, SWING_RISE = 0.08, 0.06  # body sizes, and the seconds in which a swinging paw gets so high


def within_reach(goal: Goal, plan: Plan, size: float) -> Goal:
    """Each plant moves forwards or back as a whole, to where it needs the hips lowered least.

    A foot of another length rolls off elsewhere, which may be out of its leg's reach.
    """
    (now, slack), offset = goal.limb.slack(), goal.limb.joints[:, 0] - goal.target
    easy, axes, margin = now + EASY * (slack + goal.give), plan.track.axes, round(DROP_MARGIN * plan.fps)
    shifts = np.zeros_like(offset)
    for start, stop in runs(goal.planted).tolist():
        near = slice(max(start - margin, 0), stop + margin)
        tried = size * SHIFTS[:, None] * unit(axes[start:stop, :, 0].mean(axis=0))
        aside = norm((offset[near] - (tried @ axes[near]).swapaxes(0, 1))[..., :2])
        short = offset[near, 2] - np.sqrt(np.maximum(easy[near] ** 2 - aside**2, 0))
        shifts[start:stop] = tried[(short.max(axis=1, initial=0) + SHIFT_COST * norm(tried)).argmin()]
    if not shifts.any():
        return goal
    eased = fade(shifts, goal.planted, EASING * plan.fps)
    return goal._replace(target=goal.target + apply(transposed(axes), eased))


def stepping(heights: Floats, planted: Flags, size: float, fps: float) -> Floats:
    """(frames,): a sole's `heights`, on the floor in its plants and well clear of it between them.

    A captured paw may step on air. Or it skims the floor as it swings, which on a hoof reads as a slide.
    """
    if not len(plants := runs(planted)):
        return heights
    hover = np.interp(np.arange(len(heights)), plants.mean(axis=1), [heights[a:b].min() for a, b in plants])
    heights = np.maximum(heights - np.maximum(hover, 0), 0)
    for swing in (heights[start:stop] for start, stop in runs(~planted)):  # a shuffle stays as low as it is
        np.maximum(swing, min(swing.max(), SWING_HEIGHT * size), out=swing)
    return _swinging(planted, fps) * heights


def kept_up(goal: Goal, plan: Plan, _size: float) -> Goal:
    """The goal with its swings at their old height, where setting the plants down has lowered them too."""
    lowered = np.maximum(goal.limb.joints[:, -1, 2] - goal.target[:, 2], 0)
    return goal._replace(target=goal.target + (lowered * _swinging(goal.planted, plan.fps))[:, None] * UP)


def _swinging(planted: Flags, fps: float) -> Floats:
    """From 0 in a plant to 1 well away from any."""
    return smoothstep(distance_transform_edt(~planted) / (SWING_RISE * fps))
