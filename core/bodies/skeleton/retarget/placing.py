"""Where each plant goes. A foot of another length rolls off elsewhere, maybe out of its leg's reach."""

import numpy as np

from ....maths.rotations import apply, norm, transposed, unit
from ....maths.signals import fade, runs
from ....motion.plan import Plan
from ..ik import EASY
from ..locking import DROP_MARGIN, Goal

SHIFTS = np.linspace(-0.08, 0.08, 33)  # body sizes ahead, that are tried for a plant
SHIFT_COST = 0.2  # against lowering the hips by as much
EASING = 0.1  # seconds


def within_reach(goal: Goal, plan: Plan, size: float) -> Goal:
    """Each plant moves forwards or back as a whole, to where it needs the hips lowered least."""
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
    shifts = fade(shifts, goal.planted, EASING * plan.fps)
    return goal._replace(target=goal.target + apply(transposed(axes), shifts))
