"""Keeping a stout body's arms out of its trunk, and its legs apart. Each limb swings as a whole."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d
from scipy.spatial import ConvexHull

from ....arrays import Floats
from ....maths.rotations import about_axis, apply, norm, transposed, unit
from ....maths.signals import smoothstep
from ..poses import FORWARD, Frames, move_chain
from .figure import SPINE, Figure, Hinged

SWINGS = np.radians(np.arange(0, 71, 5))  # that are tried for an arm
MOST_SPREAD = np.radians(12)  # of a leg
EASING = 0.15  # seconds
SPREAD_EASING = 3  # times that, for legs: a stance that changed with every step would swing the planted foot
HAND_POINT = 0.7  # of the way from the wrist to the hand's tip: the point that is kept clear
# Of the forearm's radius: how far outside its elbow, middle, wrist and hand must be. Flesh and sleeves give.
RADII = np.array([-0.7, 0.0, 0.4, 0.4])
OVERHANG = 0.1  # body sizes below a bone of the spine, to which its skin counts
FEWEST_POINTS = 12  # of a bone's skin, to tell its shape


def clear_limbs(figure: Figure, frames: Frames, fps: float) -> None:
    """Swing the arms out of the trunk in `frames`, and a person's legs out of each other."""
    legs = [limb for name, limb in figure.hinged.items() if name in figure.legs]
    if len(legs) == 2 and figure.skeleton.has_skin:
        _spread_legs(figure, frames, legs, fps)
    spine, heads = figure.chains[SPINE], figure.reference.heads
    tops = [leg.chain[0] for leg in figure.legs.values()][:2]
    skins = {bone: figure.reference.carried(bone, figure.skeleton.rig.skin[bone]) for bone in [*spine, *tops]}
    # A cape hangs from the chest, and is no part of its shape.
    lowest = {bone: heads[bone, 2] - OVERHANG * figure.skeleton.size for bone in spine[1:]}
    skins = {bone: skin[skin[:, 2] > lowest.get(bone, -np.inf)] for bone, skin in skins.items()}
    hulls = {bone: _hull(figure, bone, skin) for bone, skin in skins.items() if len(skin) >= FEWEST_POINTS}
    for limb in (limb for name, limb in figure.hinged.items() if name in figure.arms and hulls):
        _lift_arm(figure, frames, limb, hulls, fps)


def _hull(figure: Figure, bone: int, skin: Floats) -> Floats:
    """(planes, 4): the outward normals and offsets around a bone's skin, along its axes."""
    local = (skin - figure.reference.heads[bone]) @ figure.reference.axes[bone]
    return ConvexHull(local, qhull_options="QJ").equations


def _radius(figure: Figure, bones: tuple[int, ...], start: Floats, end: Floats) -> float:
    """Of the skin around a segment."""
    skin = np.concatenate([figure.reference.carried(bone, figure.skeleton.rig.skin[bone]) for bone in bones])
    return float(np.median(norm(np.cross(skin - start, unit(end - start))))) if len(skin) else 0.0


def eased(angles: Floats, fps: float) -> Floats:
    """Smooth, and nowhere much less than `angles`."""
    return gaussian_filter1d(maximum_filter1d(angles, 2 * round(1.5 * EASING * fps) + 1), EASING * fps)


def _swing(figure: Figure, frames: Frames, top: int, turns: Floats) -> None:
    move_chain(frames, figure.skeleton.anatomy.parents, [top], [turns], frames.heads[:, [top]])


def _lift_arm(figure: Figure, frames: Frames, arm: Hinged, hulls: dict[int, Floats], fps: float) -> None:
    """Away from the spine, by the least that brings the elbow, the forearm and the hand clear."""
    joints, reference, spine = figure.joints(arm), figure.reference, figure.chains[SPINE]
    last = arm.lower[-1] if arm.end is None else arm.end
    way = joints[2] - joints[1]
    hand = joints[2] + unit(way) * min(norm(figure.tip(last) - joints[2]), norm(way)) * HAND_POINT
    marks = [(arm.lower[0], joints[1]), (arm.lower[0], joints[1] + way / 2), (last, joints[2]), (last, hand)]
    shoulder = frames.heads[:, arm.upper[0]]
    points = [
        frames.heads[:, bone] + frames.axes[:, bone] @ ((at - reference.heads[bone]) @ reference.axes[bone])
        for bone, at in marks
    ]
    offsets = np.stack(points, axis=1) - shoulder[:, None]
    radius = _radius(figure, arm.lower, *joints[1:])
    chest = frames.axes[:, spine[-1]] @ reference.axes[spine[-1]].T
    # Seen from the chest: outwards to the arm's own side, and to the front or the back where it is there.
    wrist = apply(transposed(chest), points[2] - frames.heads[:, spine[-1]])
    outwards = np.column_stack([wrist[:, 0], np.full(len(wrist), joints[0, 1]), np.zeros(len(wrist))])
    axis = unit(np.cross(offsets[:, 2], apply(chest, outwards)))
    axis = unit(gaussian_filter1d(axis, 2 * EASING * fps, axis=0))
    needed, inside = np.zeros(len(axis)), np.arange(len(axis))
    for angle in SWINGS:
        turns = about_axis(axis[inside], np.full(len(inside), angle))
        swung = offsets[inside] @ transposed(turns) + shoulder[inside, None]
        depth = np.full(len(inside), -np.inf)
        for bone, planes in hulls.items():
            local = (swung - frames.heads[inside, bone, None]) @ frames.axes[inside, bone]
            outside = (local @ planes[:, :3].T + planes[:, 3]).max(axis=2)
            depth = np.maximum(depth, (radius * RADII - outside).max(axis=1))
        needed[inside] = angle
        inside = inside[depth > 0]
        if not len(inside):
            break
    needed[inside] = 0  # it cannot get clear, and is better left as it was
    if needed.any():
        _swing(figure, frames, arm.upper[0], about_axis(axis, eased(needed, fps)))


def _spread_legs(figure: Figure, frames: Frames, legs: list[Hinged], fps: float) -> None:
    """Sideways, where the knees or the ankles pass each other."""
    hips, joints = figure.skeleton.anatomy.hips, figure.joints(legs[0])
    pelvis = frames.axes[:, hips] @ figure.reference.axes[hips].T
    width = 2 * _radius(figure, legs[0].lower, *joints[1:])
    needed = np.zeros(len(pelvis))
    for place, bones in ((1, [leg.lower[0] for leg in legs]), (2, [leg.end for leg in legs])):
        apart = apply(transposed(pelvis), frames.heads[:, bones[0]] - frames.heads[:, bones[1]])
        passing = smoothstep(2 - norm(apart[:, [0, 2]]) / (width + 1e-30))
        overlap = np.maximum(width - apart[:, 1], 0) * passing * (apart[:, 1] > -width)
        needed = np.maximum(needed, overlap / (2 * norm(joints[place] - joints[0])))
    angles = eased(np.minimum(needed, MOST_SPREAD), SPREAD_EASING * fps)
    for leg, side in zip(legs, (1, -1), strict=True):
        turns, foot = about_axis(pelvis @ FORWARD, side * angles), leg.end
        assert foot is not None
        _swing(figure, frames, leg.upper[0], turns)
        _swing(figure, frames, foot, transposed(turns))
