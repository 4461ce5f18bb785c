"""Keeping tails, wings, arms and what they hold out of the floor. Each swings up as a whole."""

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
SHORTEST_LEVER = 0.2  # a point that hangs nearer to straight down cannot be swung clear
DEEPEST = 0.5  # a limb that is further under the floor is swimming or climbing
MOST_SWING = 0.6  # radians
EASING = 0.06  # seconds


def lift_off_the_floor(
    frames: Frames, anatomy: Anatomy, parts: Parts, plan: Plan, outline: tuple[Ints, Floats]
) -> None:
    """Changes `frames`. `outline` is the skin: bones, and (points, 3) in their spaces."""
    size, below, sigma = anatomy.size, subtrees(anatomy.parents), EASING * plan.fps
    up = unit(apply(transposed(plan.track.axes), np.column_stack([-plan.slope, np.ones(len(plan))])))
    for top in [*parts.tail[:1], *(arm.upper[0] for arm in parts.arms)]:
        bones, points = (each[below[top, outline[0]]] for each in outline)
        reach = norm(points).max(initial=0) * frames.stretch[0, bones, :3].max(initial=0)
        low = np.flatnonzero(
            dot(frames.heads[:, np.unique(bones)], up[:, None]).min(1, initial=np.inf) < reach
        )
        if not len(low):
            continue
        skin, pivot, normal = frames[low].carried(bones, points), frames.heads[low, top], up[low]
        depths = -dot(skin, normal[:, None]) - TOUCHING * size
        offsets = skin - pivot[:, None]
        axes = unit(np.cross(offsets[np.arange(len(low)), depths.argmax(axis=1)], normal))
        levers = np.maximum(dot(offsets, np.cross(normal, axes)[:, None]), SHORTEST_LEVER * size)
        swings = np.zeros((len(plan), 3))
        needed = np.clip((depths / levers).max(axis=1), 0, MOST_SWING) * (depths.max(axis=1) < DEEPEST * size)
        swings[low] = axes * needed[:, None]
        if not needed.any():
            continue
        angles = gaussian_filter1d(maximum_filter1d(norm(swings), 2 * round(2 * sigma) + 1), sigma)
        angles -= fade(angles[:, None], plan.pinned, sigma)[:, 0]
        turns = about_axis(unit(gaussian_filter1d(swings, 2 * sigma, axis=0)), angles)
        move_chain(frames, anatomy.parents, [top], [turns], frames.heads[:, [top]])
