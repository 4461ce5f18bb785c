"""Hips, legs, facing, size and floor, from structure and motion. No bone's name is read."""

from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np

from ...arrays import Flags, Floats, Ints
from ...errors import RestrideError
from ...maths.rotations import dot, from_axes, norm, transposed, turned, unit
from ...maths.signals import smoothstep
from .hierarchy import body_hierarchy
from .legs import Leg, describe_leg, find_limbs, named_limb
from .rig import Rig, carried, common_ancestor, lineage, subtrees

MOST_MARKERS = 28


@dataclass(frozen=True)
class Overrides:
    """What the user knows better."""

    hips: str | None = None
    legs: tuple[tuple[str, str], ...] | None = None  # top bone and toe bone
    size: float | None = None
    facing: float = 0.0  # radians added to the detected facing
    ignored: tuple[str, ...] = ()  # bones that, with those below them, do not count in the pose distance


@dataclass(frozen=True, eq=False)
class Survey:
    """Poses from across a character's clips: (frames, bones, 4, 4) world matrices."""

    poses: Floats
    later: Floats  # the same a moment later
    stage: float  # the height of the object's origin, which most files take for the floor


@dataclass(frozen=True, eq=False)
class Anatomy:
    parents: Ints  # (bones,): how the bones hang together in motion
    body: Flags  # (bones,): False for roots, props and helpers
    hips: int
    centre: tuple[int, ...]  # the bones whose heads the track follows: the hips, unless they are on the floor
    legs: tuple[Leg, ...]  # hind legs first, left before right
    trunk: tuple[int, ...]
    ahead: Floats  # (trunk bones, 3, 3): their rotations while the body faces +X
    markers: Ints  # bones whose heads cover the body evenly
    size: float
    floor: float  # the usual height of the lowest point of the soles
    clearance: float  # how far that is above the ground: bare bones run inside the feet


def facing(poses: Floats, trunk: tuple[int, ...], ahead: Floats) -> Floats:
    """(frames,): the yaw that best takes the trunk from `ahead` to its place in `poses`; unwrapped."""
    own = poses[:, list(trunk)]
    fit = (from_axes(own[..., :3, 0], own[..., :3, 1]) @ transposed(ahead)).sum(axis=1)
    return np.unwrap(np.arctan2(fit[:, 1, 0] - fit[:, 0, 1], fit[:, 0, 0] + fit[:, 1, 1]))


def detect(rig: Rig, survey: Survey, overrides: Overrides) -> Anatomy:
    anatomy = _detect(rig, survey, overrides)
    if anatomy.legs or not any(len(points) for points in rig.skin):
        return anatomy
    # The only mesh may be a hat on bare bones.
    bare = replace(rig, deforms=np.ones_like(rig.deforms), skin=(np.zeros((0, 3)),) * len(rig.names))
    second = _detect(bare, survey, overrides)
    return second if second.legs else anatomy


def _bone(rig: Rig, name: str) -> int:
    if name not in rig.names:
        raise RestrideError(f"The armature has no bone '{name}'. Correct it in the Character panel.")
    return rig.names.index(name)


def _detect(rig: Rig, survey: Survey, overrides: Overrides) -> Anatomy:
    parents, body = body_hierarchy(rig, survey.poses)
    lows = np.column_stack(
        [carried(survey.poses[:, b], rig.reach_points(b))[..., 2].min(axis=1) for b in range(len(parents))]
    )
    grounded = body.copy()
    for attempt in range(3):
        floors = lows[:, grounded].min(axis=1)
        # Sitting, lying and rearing say little about legs.
        stature = survey.poses[:, body, 2, 3].mean(axis=1) - floors
        usual = np.percentile(stature, 75, method="nearest")
        upright = np.abs(stature - usual) <= 0.15 * abs(usual)
        poses, later = survey.poses[upright].astype(float), survey.later[upright]
        poses[..., 2, 3] -= floors[upright, None]
        heads = poses[..., :3, 3]
        if overrides.legs is not None:
            limbs = [
                named_limb(rig, parents, _bone(rig, top), _bone(rig, toe)) for top, toe in overrides.legs
            ]
            break
        limbs = find_limbs(parents, grounded, heads, lows[upright] - floors[upright, None])
        # A tail or a trunk that hangs through the floor makes the feet look lifted, so try without it.
        lowest = lineage(parents, int(np.where(grounded, np.median(lows, axis=0), np.inf).argmin()))
        branch = list(takewhile(lambda bone: (body & (parents == bone)).sum() < 2, lowest))
        if limbs or attempt == 2 or not 0 < len(branch) < grounded.sum() / 3:
            break
        grounded[branch] = False
    legs = [
        describe_leg(rig, parents, body | np.isin(np.arange(len(body)), limb), limb, poses) for limb in limbs
    ]
    tops = [leg.chain[0] for leg in legs]
    hips = _bone(rig, overrides.hips) if overrides.hips else _hips(parents, body, tops, heads)
    low_hips = (
        tops and not overrides.hips and np.median(heads[:, hips, 2]) < 0.5 * np.median(heads[:, tops, 2])
    )
    centre = tuple(tops) if low_hips else (hips,)
    above = {bone for top in tops for bone in lineage(parents, top)[1:]} - set(lineage(parents, hips))
    trunk = (hips, *sorted(above))

    soles = [leg.sole(survey.poses[upright])[..., 2].min(axis=1) for leg in legs]
    floor = float(np.median(np.min(soles, axis=0) if legs else floors))
    height = float(np.median(survey.poses[upright][:, list(centre), 2, 3].mean(axis=1))) - floor
    span = float(norm(np.ptp(heads[0, body], axis=0))) or float(
        rig.lengths.max() * norm(poses[0, hips, :3, 1])
    )
    height = height if legs else max(height, span / 2)
    bare = legs and not any(len(rig.skin[bone]) for leg in legs for bone in leg.sole_bones)
    clearance = floor - survey.stage if bare and 0 < floor - survey.stage < 0.07 * height else 0.0

    first = from_axes(poses[0, list(trunk), :3, 0], poses[0, list(trunk), :3, 1])
    yaw = facing(poses, trunk, first)
    forward = _forward(legs, hips, poses, later, yaw, height) + overrides.facing
    shape = turned(heads - heads[:, hips, None], -(yaw + forward)[:, None]).mean(axis=0)
    legs.sort(key=lambda leg: shape[leg.chain[0], 0])
    pairs = [
        sorted(legs[i : i + 2], key=lambda leg: -shape[leg.chain[-1], 1]) for i in range(0, len(legs), 2)
    ]
    ignored = subtrees(parents)[[rig.names.index(name) for name in overrides.ignored if name in rig.names]]
    return Anatomy(
        parents=parents,
        body=body,
        hips=hips,
        centre=centre,
        legs=tuple(leg for pair in pairs for leg in pair),
        trunk=trunk,
        ahead=transposed(turned(transposed(first), -forward)),
        markers=_markers(shape, body & ~ignored.any(axis=0), hips, height),
        size=overrides.size or height + clearance,
        floor=floor,
        clearance=clearance,
    )


def _hips(parents: Ints, body: Flags, tops: list[int], heads: Floats) -> int:
    if tops and (fork := common_ancestor(parents, [int(parents[top]) for top in tops])) >= 0:
        return fork
    # With no legs to go by: the top of the body, past any root that stays on the floor.
    bone = common_ancestor(parents, np.flatnonzero(body).tolist())
    children = np.flatnonzero(body & (parents == bone))
    grounded = len(children) == 1 and np.median(heads[:, bone, 2]) < 0.05 * np.median(
        heads[:, children[0], 2]
    )
    return int(children[0]) if grounded else bone


def _above_own_lowest(heights: Floats) -> Floats:
    return heights - np.percentile(heights, 20, axis=0)


def _forward(legs: list[Leg], hips: int, poses: Floats, later: Floats, yaw: Floats, size: float) -> float:
    """The angle at which the body faces when `yaw` is zero."""

    def steady(vectors: Floats) -> Floats:
        return turned(vectors[..., :2], -yaw.reshape(-1, *[1] * (vectors.ndim - 2))).mean(axis=0)

    moved = later[:, hips, :3, 3] - poses[:, hips, :3, 3]  # only X and Y are compared
    if not legs:
        travel = steady(moved)
        return float(np.arctan2(*travel[::-1])) if norm(travel) > 1e-3 * size else -np.pi / 2
    # Against the lowest foot the hips move forward, whether or not the clip runs in place.
    soles, next_soles = (np.stack([leg.sole(each) for leg in legs], axis=1) for each in (poses, later))
    stance = (np.arange(len(poses)), _above_own_lowest(soles[..., 2].max(axis=2)).argmin(axis=1), 0)
    pushes = moved - (next_soles[stance] - soles[stance])
    travel = steady(pushes) / (norm(pushes[:, :2]).mean() + 2e-3 * size)
    ankles = poses[..., :3, 3][:, [leg.chain[-1] if leg.foot is None else leg.foot for leg in legs]]
    pointing = soles[:, :, 1] - ankles
    shins = ankles - poses[..., :3, 3][:, [leg.chain[-1] for leg in legs]]
    bent = norm(np.cross(unit(shins), unit(pointing))).mean()  # a peg leg has no foot to point with
    toes = smoothstep(bent / 0.6) * np.tanh(steady(pointing).mean(axis=0) / (0.08 * size))
    tops = steady(poses[..., :3, 3][:, [leg.chain[0] for leg in legs]] - poses[:, hips, None, :3, 3])
    _, spread, axes = np.linalg.svd(tops - tops.mean(axis=0))
    if len(legs) == 2:
        axis, votes = axes[1], 2 * toes + travel
    else:
        votes = toes + 2 * travel + 0.5 * np.tanh(tops.mean(axis=0) / (0.2 * size)) + [0, -0.01]
        axis = axes[0] if len(legs) > 2 and spread[0] > 1.4 * spread[1] else unit(votes)
    return float(np.arctan2(*(axis if dot(axis, votes) >= 0 else -axis)[::-1]))


def _markers(shape: Floats, body: Flags, hips: int, size: float) -> Ints:
    """Each next marker is the joint furthest from those before, so thirty finger bones count as one hand."""
    chosen, gaps = [hips], np.where(body, norm(shape - shape[hips]), 0)
    while len(chosen) < MOST_MARKERS and gaps.max() > 0.1 * size:
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, norm(shape - shape[chosen[-1]]))
    return np.array(sorted(chosen))
