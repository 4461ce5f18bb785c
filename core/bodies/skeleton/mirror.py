"""Clips with left and right swapped. Bones are paired by structure and place, never by name."""

from dataclasses import replace

import numpy as np

from ...arrays import Floats, Ints
from ...maths.rotations import from_axes, norm, transposed, unit
from ...motion.clip import Clip, Track
from .anatomy import Anatomy
from .poses import ORIGIN, STRETCH, Frames, pack, unpack
from .rig import Rig, subtrees

FLIP = np.array([1.0, -1.0, 1.0])  # in a track's space, and in the world
SYMMETRIC = 0.1  # how far a joint may be from its partner's mirror image, as a share of the body's spread
CHUNK = 1000  # rows at a time


def mirror_clip(rig: Rig, anatomy: Anatomy, clip: Clip, name: str) -> Clip | None:
    """None unless each leg has a twin."""
    parents, found = anatomy.parents, _pairing(rig, anatomy, clip)
    if found is None:
        return None
    partners, twists = found
    tops = [leg.chain[0] for leg in anatomy.legs]
    if not set(partners[tops]) <= set(tops):
        return None
    # Twins differ a little in length, and a bone that never slides must keep its own.
    rigid = (np.ptp(clip.poses[..., ORIGIN], axis=0).max(axis=1) < 1e-4 * anatomy.size) & (parents >= 0)
    poses, feet = np.empty_like(clip.poses), np.empty_like(clip.feet)
    for rows in (slice(start, start + CHUNK) for start in range(0, clip.last + 1, CHUNK)):
        own = unpack(clip.poses[rows], parents)
        swapped = Frames(
            FLIP[:, None] * own.axes[:, partners] @ twists, FLIP * own.heads[:, partners], own.stretch
        )
        origin = Track(np.zeros((len(own.heads), 3)), np.zeros(len(own.heads)))
        poses[rows] = pack(swapped.matrices(), parents, origin)
        poses[rows, :, STRETCH] = own.stretch
        poses[rows, rigid, ORIGIN] = clip.poses[rows, rigid, ORIGIN]
        matrices = unpack(poses[rows], parents).matrices()
        for index, leg in enumerate(anatomy.legs):
            feet[rows, index] = leg.sole(matrices)[:, 0]
    start = clip.track[:1]
    track = Track(clip.track.position * FLIP, -clip.track.yaw).started_at(start.position[0], start.yaw[0])
    contacts = clip.contacts[:, [tops.index(partners[top]) for top in tops]]
    return replace(clip, name=name, track=track, poses=poses, feet=feet, contacts=contacts, notes=())


def _pairing(rig: Rig, anatomy: Anatomy, clip: Clip) -> tuple[Ints, Floats] | None:
    """Each bone's partner, and (bones, 3, 3) from the partner's mirrored axes to its own.

    They come from the rest pose. Some files have none to speak of, with every bone along one axis, and
    then from the clip's mean pose.
    """
    if rig.rest is not None:
        axes, heads = from_axes(rig.rest[:, :3, 0], rig.rest[:, :3, 1]), rig.rest[:, :3, 3]
        tops = [leg.chain[0] for leg in anatomy.legs]
        normals = [*np.eye(3), *([unit(heads[tops[0]] - heads[tops[1]])] if len(tops) > 1 else [])]
        flips = [np.eye(3) - 2 * np.outer(normal, normal) for normal in normals]
        tries = [(*_partners(anatomy, heads, flip), flip) for flip in flips]
        fits = [each for each in tries if each[1] < SYMMETRIC and (each[0][tops] != tops).all()]
        if fits:
            partners, _, flip = min(
                fits, key=lambda each: each[1] + 1e-3 * (each[0] == np.arange(len(heads))).mean()
            )
            return partners, transposed(flip @ axes[partners]) @ axes
    frames = unpack(clip.poses[:: clip.last // 200 + 1], anatomy.parents)
    mean = frames.axes.mean(axis=0)
    axes, flip = from_axes(mean[..., 0], mean[..., 1]), np.diag(FLIP)
    partners, gap = _partners(anatomy, frames.heads.mean(axis=0), flip)
    twists = transposed(flip @ axes[partners]) @ axes
    # A mean pose leans one way or the other, but riggers mirror bones about their own axes.
    exact = np.rint(twists)
    snaps = (np.abs(twists - exact).max(axis=(1, 2)) < 0.45) & (np.abs(np.linalg.det(exact) + 1) < 1e-6)
    return (partners, np.where(snaps[:, None, None], exact, twists)) if gap < 5 * SYMMETRIC else None


def _partners(anatomy: Anatomy, heads: Floats, flip: Floats) -> tuple[Ints, float]:
    """Matched from the roots down, among the children of partners; and the body's mean gap."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and few jobs mirror

    parents, below = anatomy.parents, subtrees(anatomy.parents)
    heads = heads - heads[anatomy.hips]
    middles = (below @ heads / below.sum(axis=1)[:, None] + heads) / 2
    spread = max(float(norm(heads[anatomy.body]).mean()), 1e-12)
    partners, pairs = np.arange(len(parents)), [(-1, -1)]
    while pairs:
        own, theirs = (np.flatnonzero(parents == each) for each in pairs.pop())
        gaps = norm(middles[own, None] - middles[theirs] @ flip) / spread
        sizes = below.sum(axis=1)
        rows, columns = linear_sum_assignment(gaps + np.abs(np.log(sizes[own, None] / sizes[theirs])))
        partners[own[rows]] = theirs[columns]
        pairs += zip(own[rows].tolist(), theirs[columns].tolist(), strict=True)
    partners = np.where(partners[partners] == np.arange(len(parents)), partners, np.arange(len(parents)))
    return partners, float(norm(heads - heads[partners] @ flip)[anatomy.body].mean() / spread)
