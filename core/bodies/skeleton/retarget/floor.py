"""Keeping a body out of the floor where it is bulkier or longer than its source. The floor is at zero."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ....arrays import Floats
from ....maths.rotations import about_axis, apply, between, dot, norm, transposed, unit
from ..poses import Frames
from ..rig import hanging_from, subtrees
from .clearing import EASING, eased, swing
from .figure import NECK, SPINE, TAIL, Figure
from .reference import UP

LIFTS = np.radians(np.arange(0, 151, 5))  # that are tried for what hangs through the floor
OFF_THE_FLOOR = 0.1  # of its height at rest, which a limb keeps, so that it does not drag
FLESH, SOLE = 0.02, 0.1  # body sizes: how far soft skin bulges, and the height up to which it is a foot's
STEEPEST = 0.99  # the sine of the slope of a back


def clear_floor(figure: Figure, frames: Frames, fps: float) -> None:
    """A wing, a tail or a sword may be longer than the source's. Changes `frames`."""
    (bones, points), reference = figure.skeleton.outline, figure.reference
    below = subtrees(figure.skeleton.anatomy.parents)
    resting = apply(reference.axes[bones] @ reference.stretch[bones], points) + reference.heads[bones]
    tops, props = [figure.chains[name][0] for name in (NECK, TAIL) if name in figure.chains], []
    for arm in (limb for name, limb in figure.hinged.items() if name in figure.arms):
        shoulder, _, wrist = figure.joints(arm)
        tops.append(arm.upper[0])
        if (
            arm.end is not None
            and (norm(resting[below[arm.end, bones]] - wrist) > norm(wrist - shoulder)).any()
        ):
            props.append(arm.end)
    toes = [leg.toe for leg in figure.legs.values()]
    for top in (top for top in (*props, *tops) if below[top, bones].any() and not below[top, toes].any()):
        own = below[top, bones]
        skin, tip = (
            frames.carried(bones[own], points[own]),
            norm(resting[own] - reference.heads[top]).argmax(),
        )
        # A limb goes out the way that it points at rest, even from under the body. A prop keeps its way.
        usual = unit((resting[own][tip] - reference.heads[top]) * [1, 1, 0]) * (top not in props)
        lowest = resting[own, 2].min()
        floor = min(lowest, OFF_THE_FLOOR * min(lowest, figure.skeleton.size))
        _lift(figure, frames, top, skin, unit(skin[:, tip] - frames.heads[:, top]) + usual, floor, fps)


def settle_trunk(figure: Figure, frames: Frames, misses: Floats, fps: float) -> bool:
    """Raise each end of a body that is in the floor, and lower one whose feet hang in the air.

    `misses` is (frames, legs): how far each foot is above its place. Gives whether anything had to move.
    """
    anatomy, reference = figure.skeleton.anatomy, figure.reference
    (bones, points), legs = figure.skeleton.outline, list(figure.legs.values())
    upper = [bone for leg in legs if leg.foot is not None for bone in leg.chain]
    own = np.isin(bones, [*figure.chains[SPINE], *upper])
    bones, points = bones[own], points[own]
    resting = apply(reference.axes[bones] @ reference.stretch[bones], points) + reference.heads[bones]
    # What is on the floor at rest is a part of the foot, such as a boot's shaft.
    depths = (resting[:, 2] > SOLE * anatomy.size) * (
        FLESH * anatomy.size - frames.carried(bones, points)[..., 2]
    )
    if figure.chains.get(TAIL):  # which can be swung clear only if it starts above the floor
        root = figure.chains[TAIL][0]
        depths = np.column_stack([depths, SOLE * anatomy.size - frames.heads[:, root, 2]])
        resting = np.vstack([resting, reference.heads[root]])
    tops = [[leg.chain[0] for leg in pair] for pair in (legs[:2], legs[-2:])]
    is_front = (resting[:, 0] > reference.heads[tops[0] + tops[1], 0].mean()) & (len(legs) > 2)

    def move(skin: Floats, feet: Floats) -> Floats:
        sunk = np.column_stack([skin, -feet]).max(axis=1, initial=0)
        return eased(sunk, fps) - eased(np.maximum(feet.min(axis=1), 0) * (sunk == 0), fps)

    hind, front = move(depths[:, ~is_front], misses[:, :2]), move(depths[:, is_front], misses[:, -2:])
    if np.abs([hind, front]).max() < FLESH * anatomy.size:
        return False
    pivot, shoulders = (frames.heads[:, each].mean(axis=1) for each in tops)
    back = shoulders - pivot
    rise = np.clip(back[:, 2] + front - hind, -STEEPEST * norm(back), STEEPEST * norm(back))
    wanted = unit(back * [1, 1, 0]) * np.sqrt(dot(back, back) - rise**2)[:, None] + rise[:, None] * UP
    turn, body = between(back, wanted), hanging_from(anatomy.parents, anatomy.body)
    frames.axes[:, body] = turn[:, None] @ frames.axes[:, body]
    frames.heads[:, body] = (frames.heads[:, body] - pivot[:, None]) @ transposed(turn) + (
        pivot + hind[:, None] * UP
    )[:, None]
    return True


def _lift(
    figure: Figure, frames: Frames, top: int, skin: Floats, way: Floats, floor: float, fps: float
) -> None:
    """Towards the (frames, 3) `way`, by the least that brings its (frames, points, 3) `skin` to `floor`."""
    under = np.flatnonzero(skin[..., 2].min(axis=1) < floor)
    if not len(under):
        return
    axis, needed = unit(gaussian_filter1d(unit(np.cross(way, UP)), EASING * fps, axis=0)), np.zeros(len(skin))
    offsets = skin[under] - frames.heads[under, top, None]
    ups = (about_axis(axis[under], np.full(len(under), angle))[:, None, 2] for angle in LIFTS)
    lows = np.array([dot(offsets, up).min(axis=1) for up in ups]) + frames.heads[under, top, 2]
    # One that cannot get clear comes nearly as high as it can.
    enough = np.minimum(lows.max(axis=0) - FLESH * figure.skeleton.size, floor)
    needed[under] = LIFTS[(lows >= enough).argmax(axis=0)]
    swing(figure, frames, top, about_axis(axis, eased(needed, fps)))
