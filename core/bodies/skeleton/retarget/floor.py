"""Keeping a body out of the floor where it is bulkier or longer than its source. The floor is at zero."""

import numpy as np

from ....arrays import Floats
from ....maths.rotations import apply, between, dot, norm, transposed, unit
from ..floor import Trailing
from ..poses import UP, Frames
from ..rig import hanging_from, subtrees
from .clearing import eased
from .figure import NECK, SPINE, TAIL, Figure

MOST_LIFT = 2.6  # radians: a sitting body's tail comes out from under it
OFF_THE_FLOOR = 0.1  # of its height at rest, which a limb keeps, so that it does not drag
FLESH, SOLE = 0.02, 0.1  # body sizes: how far soft skin bulges, and the height up to which it is a foot's
STEEPEST = 0.99  # the sine of the slope of a back


def _resting(figure: Figure) -> Floats:
    """(points, 3): the body's outline in its reference pose."""
    (bones, points), reference = figure.skeleton.outline, figure.reference
    return apply(reference.axes[bones] @ reference.stretch[bones], points) + reference.heads[bones]


def long_limbs(figure: Figure) -> list[Trailing]:
    """The neck, tail, arms and props to keep off the floor. They may be far longer than the source's."""
    bones, resting, size = figure.skeleton.outline[0], _resting(figure), figure.skeleton.size
    below, toes = subtrees(figure.skeleton.anatomy.parents), [leg.toe for leg in figure.legs.values()]
    tops, props = [figure.chains[name][0] for name in (NECK, TAIL) if name in figure.chains], []
    for arm in (limb for name, limb in figure.hinged.items() if name in figure.arms):
        shoulder, _, wrist = figure.joints(arm)
        tops.append(arm.upper[0])
        if arm.end is not None:
            holds_a_prop = (norm(resting[below[arm.end, bones]] - wrist) > norm(wrist - shoulder)).any()
            props += [arm.end] if holds_a_prop else []
    # A person who crawls or gets up leans on the floor.
    limbs, leaning = [], [arm.upper[0] for arm in figure.arms.values() if figure.stands_plainly]
    for top in (top for top in (*props, *tops) if below[top, bones].any() and not below[top, toes].any()):
        skin = resting[below[top, bones]]
        offsets, lowest = skin - figure.reference.heads[top], skin[:, 2].min() / size
        # A limb goes out the way that it points at rest, even from under the body. A prop keeps its own way.
        way = np.zeros(3) if top in props else unit(offsets[norm(offsets).argmax()] * [1, 1, 0])
        height = min(lowest, 0 if top in leaning else OFF_THE_FLOOR * min(lowest, 1))
        limbs.append(Trailing(top, way, height, np.inf, MOST_LIFT))
    return limbs


def settle_trunk(figure: Figure, frames: Frames, misses: Floats, fps: float) -> bool:
    """Raise each end of a body that is in the floor, and lower one whose feet hang in the air.

    `misses` is (frames, legs): how far each foot is above its place. Gives whether anything had to move.
    """
    anatomy, reference = figure.skeleton.anatomy, figure.reference
    (bones, points), legs = figure.skeleton.outline, list(figure.legs.values())
    upper = [bone for leg in legs if leg.foot is not None for bone in leg.chain]
    own = np.isin(bones, [*figure.chains[SPINE], *upper])
    bones, points, resting = bones[own], points[own], _resting(figure)[own]
    # What is on the floor at rest is a part of the foot, such as a boot's shaft.
    above_the_sole = resting[:, 2] > SOLE * anatomy.size
    depths = np.where(above_the_sole, FLESH * anatomy.size - frames.carried(bones, points)[..., 2], 0)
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
    raised = pivot + hind[:, None] * UP
    frames.heads[:, body] = (frames.heads[:, body] - pivot[:, None]) @ transposed(turn) + raised[:, None]
    return True
