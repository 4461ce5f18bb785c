"""Which limbs are legs: those that bear the body while it travels.

A limb is a leg if it comes down to the floor, and there it steps. Where no clip travels, it must have a
twin on the other side instead, which a tail or a staff has not.
"""

from dataclasses import dataclass

import numpy as np

from ....analysis.strokes import swing_signs
from ....arrays import Flags, Floats, Ints, Numbers
from ....maths.rotations import dot, norm, turned, unit
from ..rig import MOMENT, Rig, Survey, common_ancestor, lineage, subtrees

# Lengths are shares of the body's height, which is that of its upper joints.
ON_THE_FLOOR, NEAR_THE_FLOOR = 0.07, 0.2  # a limb that only comes near must plainly step
LOW_PERCENTILE = 20  # of a bone's heights in a clip: how low it comes
HIGH_PERCENTILE = 75  # of the joints' heights, and of the statures
MOSTLY_PERCENTILE = 25  # of the speeds at which the feet pass each other
RESTING_PERCENTILE, RESTING = 40, 0.3  # feet rest if that percentile of speeds is this share of the mean
SHORTEST_LIMB = 0.3  # from where two twins part
TWIN_TOLERANCE = 0.12  # the share by which twins' bones may differ in length
UPRIGHT = 0.15  # the share by which the stature may differ from the standing one
CROUCHED = 0.7  # of the stature in other clips: a lower walk is a crawl
STEPPING = 0.25  # the least correlation of a foot's lift with its going forward
SLOWEST_STEP = 0.1  # heights a second, at which stepping feet pass each other most of the time
IDLE_SHARE = 0.2  # of the usual leg's speed: a slower limb is only carried
PUSH_SHARE = 0.6  # of the usual leg's push: a limb that has this much plainly steps
TOE_FORK, TOE_SHARE = 0.3, 0.4  # toes part below this height, and within this share of the way from the top
FLAT = 0.15  # drop over length: a limb that lies flatter carries nothing
SAME_PLACE = 0.03  # joints that are nearer count as one
DEEPEST_PEG = 3  # bones from the root, itself included, to a leg that is a single bone
FEWEST_POSES = 6  # of a clip, to tell that it steps


@dataclass(frozen=True)
class Stance:
    limbs: list[list[int]]  # the bones of each leg, from the top down
    upright: Flags  # (frames,) of the survey: the body stands or goes on its legs
    stepping: Floats  # (frames,): how plainly each one's clip travels on its legs; 0 if it does not


@dataclass(frozen=True)
class _Observed:
    """What one clip's upright frames show, for each bone."""

    gap: Floats  # how far above the floor its lowest point stays
    speed: Floats  # against the trunk
    push: Floats  # its speed along the clip's way, times the correlation of that with its lift
    stepping: float


def find_stance(rig: Rig, parents: Ints, body: Flags, survey: Survey) -> Stance:
    """The limbs that are legs, and the frames of the survey on which the body is up on them."""
    heads = survey.poses[..., :3, 3].astype(float)
    lows, later_lows = rig.lowest(survey.poses), rig.lowest(survey.later)
    tops = np.percentile(heads[:, body, 2], HIGH_PERCENTILE, axis=1) - lows[:, body].min(axis=1)
    height = max(float(np.median(tops)), 1e-9)
    lengths = np.where(parents >= 0, np.median(norm(heads - heads[:, parents]), axis=0), 0)
    twins = find_twins(parents, body, lengths, height)
    levels = np.percentile(heads[..., 2] - lows[:, body].min(axis=1, keepdims=True), LOW_PERCENTILE, axis=0)
    twins &= np.abs(levels[:, None] - levels) < NEAR_THE_FLOOR * height
    bearers = np.any(twins, axis=1) if twins.any() else body
    floors = lows[:, bearers].min(axis=1)
    stature = heads[:, body, 2].mean(axis=1) - floors
    moves = survey.later[..., :2, 3] - heads[..., :2]
    velocity = _skin_moves(rig, survey) - moves[:, body].mean(axis=1, keepdims=True)
    velocity = turned(velocity, -_rough_yaw(heads[:, body, :2])[:, None]) / (MOMENT * height)

    def observe(frames: Flags) -> _Observed:
        return _observe(lows[frames] / height, (later_lows - lows)[frames], velocity[frames], bearers)

    in_clip = survey.clip == np.arange(survey.clip.max() + 1)[:, None]
    travels = np.array([observe(frames).stepping > 0 for frames in in_clip])
    upright = _upright(stature, travels[survey.clip])
    seen = {clip: observe(frames) for clip, frames in enumerate(in_clip & upright) if frames.any()}
    stepping = np.array([each.stepping for each in seen.values()])
    weights = stepping if stepping.any() else np.bincount(survey.clip[upright])[list(seen)]
    gap = _weighted_median(np.array([each.gap for each in seen.values()]), weights)
    speed, push = np.average([(each.speed, each.push) for each in seen.values()], axis=0, weights=weights)
    down = body & (gap < ON_THE_FLOOR)
    legs = down & (twins @ down)
    if stepping.any():
        usual = legs if legs.any() else down
        steps = body & (push > PUSH_SHARE * max(np.median(push[usual]), SLOWEST_STEP * STEPPING))
        near = (steps & (gap < NEAR_THE_FLOOR)) | (down & (speed > IDLE_SHARE * np.median(speed[usual])))
        legs = (near & (twins @ near)) | (down & steps)

    standing = heads[upright] - floors[upright, None, None] * [0, 0, 1]
    limbs = _limbs(parents, legs, np.any(twins, axis=1), lengths, np.median(standing, axis=0)[:, 2], height)
    limbs = [_without_pelvis(limb, limbs, standing[0], height) for limb in limbs]
    of_frames = np.zeros(survey.clip.max() + 1)
    of_frames[list(seen)] = stepping
    return Stance(limbs, upright, of_frames[survey.clip] * upright)


def _skin_moves(rig: Rig, survey: Survey) -> Floats:
    """(frames, bones, 2): how the middle of what each bone carries moves over the floor in a moment."""
    middles = np.array([[*rig.reach_points(bone).mean(axis=0), 1] for bone in range(len(rig.names))])
    return np.einsum("fbij,bj->fbi", (survey.later - survey.poses)[..., :2, :], middles)


def _rough_yaw(points: Floats) -> Floats:
    """(frames,): the turn that best takes the first of (frames, points, 2) to each of the others."""
    places = (points - points.mean(axis=1, keepdims=True)) @ [1, 1j]
    return np.angle(places @ places[0].conj())


def find_twins(parents: Ints, body: Flags, lengths: Floats, height: float) -> Flags:
    """(bones, bones): whether two bones are on different limbs, and as far along them by as many bones."""
    below = subtrees(parents)
    above = below.T.astype(float)
    depth, reach = above.sum(axis=1), above @ lengths
    apart = reach[:, None] - (above * lengths) @ above.T  # from the fork of each two bones to the first
    alike = np.abs(apart - apart.T) < TWIN_TOLERANCE * apart
    alike &= np.abs(lengths[:, None] - lengths) <= TWIN_TOLERANCE * lengths + SAME_PLACE * height
    twins = alike & (depth[:, None] == depth) & (apart > SHORTEST_LIMB * height)
    # A leg may be one bone, and all of its length in the skin.
    siblings = (parents[:, None] == parents) & ~np.eye(len(parents), dtype=bool) & (below.sum(axis=1) == 1)
    return (twins | (siblings & siblings.T & alike & (depth <= DEEPEST_PEG))) & body[:, None] & body


def _upright(stature: Floats, travelling: Flags) -> Flags:
    """(frames,): those at the body's usual stature. Sitting, lying and rearing say little about legs."""
    usual = float(np.percentile(stature, HIGH_PERCENTILE, method="nearest"))
    if travelling.any():
        walking = float(np.percentile(stature[travelling], HIGH_PERCENTILE, method="nearest"))
        if walking > CROUCHED * usual:
            usual = walking
    return np.abs(stature - usual) <= UPRIGHT * abs(usual)


def _observe(lows: Floats, rises: Floats, velocity: Floats, bearers: Flags) -> _Observed:
    """`lows` and `rises` are (frames, bones), and `velocity` (frames, bones, 2), in the trunk's space."""
    level = np.percentile(lows, LOW_PERCENTILE, axis=0)
    gap, speed = level - level[bearers].min(), norm(velocity).mean(axis=0)
    swings = (swing_signs(lows, rises, 1.0)[..., None] * velocity).mean(axis=0)
    feet = bearers & (gap < ON_THE_FLOOR)
    way = swings[feet].mean(axis=0) / (speed[feet].mean() + 1e-9)
    # In a jump or a lunge the feet move together, or most of them rest.
    apart = norm(velocity[:, feet] - velocity[:, feet].mean(axis=1, keepdims=True)).mean(axis=1)
    steps = (
        norm(way) > STEPPING
        and np.percentile(apart, MOSTLY_PERCENTILE) > SLOWEST_STEP
        and len(lows) >= FEWEST_POSES
    )
    steps &= np.percentile(norm(velocity[:, feet]), RESTING_PERCENTILE) > RESTING * speed[feet].mean()
    return _Observed(gap, speed, dot(swings, unit(way)), min(float(norm(way)), 1.0) if steps else 0.0)


def _weighted_median(values: Floats, weights: Numbers) -> Floats:
    """Over the first axis of (clips, bones)."""
    order = np.argsort(values, axis=0)
    middle = (np.cumsum(weights[order], axis=0) >= weights.sum() / 2).argmax(axis=0)
    return np.take_along_axis(values, order, axis=0)[middle, np.arange(values.shape[1])]


def _limbs(
    parents: Ints, touches: Flags, paired: Flags, lengths: Floats, heights: Floats, height: float
) -> list[list[int]]:
    """The bones that lead to each foot and to no other. `heights` are those of the bones' heads."""
    below = subtrees(parents)
    feet: list[int] = []
    for tip in np.flatnonzero(touches & ((below & touches).sum(axis=1) == 1)).tolist():
        line = lineage(parents, tip)
        for index, foot in enumerate(feet):
            fork = common_ancestor(parents, [tip, foot])
            is_toe = lengths[line[: line.index(fork)]].sum() < TOE_SHARE * lengths[line].sum()
            if is_toe and (paired[fork] or heights[fork] < TOE_FORK * height):
                feet[index] = fork
                break
        else:
            feet.append(tip)
    shared = below[:, feet].sum(axis=1) > 1
    limbs = [[bone for bone in lineage(parents, foot) if not shared[bone]][::-1] for foot in feet]
    limbs = [
        limb for limb in limbs if limb and heights[limb].max() > FLAT * max(lengths[limb[1:]].sum(), height)
    ]
    return limbs if len(limbs) > 1 else []


def _without_pelvis(limb: list[int], limbs: list[list[int]], heads: Floats, height: float) -> list[int]:
    """The limb without its first bone, if that starts where another leg does: it is half of the pelvis."""
    sharing = (norm(heads[[other[0] for other in limbs]] - heads[limb[0]]) < SAME_PLACE * height).sum()
    return limb[1:] if len(limb) > 2 and sharing > 1 else limb
