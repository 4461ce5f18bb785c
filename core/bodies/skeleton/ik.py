"""Leg IK for a chain of any length.

The leg opens or folds in its own plane, each joint in proportion to how bent it already is, until it is as
long as it must be. Then it swings to the target as a whole. So knees keep their direction, and a zigzag
leg keeps its zigzag.
"""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...maths.rotations import about_axis, apply, between, dot, norm, unit

EASY = 0.45  # soft IK: the share of a leg's slack that it gives freely
UTMOST = 0.9  # the share that it approaches and never reaches, so that the knee cannot snap straight
USUAL_PLANE = 0.15  # radians: a leg that is bent less than this keeps mostly to its usual plane
USUAL_FOLD = 0.2  # radians: and folds mostly its usual way
FOLDED = 2.95  # radians: the most that IK bends a joint
NO_BEND = 1e-3  # radians: a leg that usually bends less is folded at its middle joint
MOST_FOLD, LEAST_FOLDING = 20, 0.05  # limits on the search for a `fold`, and on `Limb.folding` in radians
HALVINGS = 9  # of that search, which then interpolates


@dataclass(frozen=True)
class Limb:
    """A chain on every frame, flattened into its plane."""

    joints: Floats  # (frames, joints, 3), from the top to the end effector
    normal: Floats  # (frames, 3)
    flat: Floats  # (frames, segments), complex
    depth: Floats  # (frames,): the part of the reach that is out of the plane
    angles: Floats  # (frames, inner joints)
    folding: Floats  # (frames, inner joints): how each angle grows as the leg folds

    def turns(self, fold: Floats) -> Floats:
        """(frames, segments) about the normal. A `fold` of -1 is straight, and 0 is as it was."""
        change = fold[:, None] * np.where(fold[:, None] < 0, self.angles, self.folding)
        return np.cumsum(np.column_stack([np.zeros(len(fold)), change]), axis=1)

    def reach(self, fold: Floats) -> Floats:
        # The first segment never turns.
        rest = (self.flat[:, 1:] * np.exp(1j * self.turns(fold)[:, 1:])).sum(axis=1)
        return np.sqrt(np.abs(self.flat[:, 0] + rest) ** 2 + self.depth**2)

    def slack(self) -> tuple[Floats, Floats]:
        """The reach now, and how much more a straight leg would have."""
        now = norm(self.joints[:, -1] - self.joints[:, 0])
        return now, np.maximum(np.hypot(np.abs(self.flat).sum(axis=1), self.depth) - now, 0)


def flatten(joints: Floats, hinge: Floats, bends: Floats) -> Limb:
    """The (frames, joints, 3) chain in its plane.

    `hinge` (frames, 3) and the usual `bends` about it say how to fold a leg that is straight just now.
    """
    segments = np.diff(joints, axis=1)
    directions = unit(segments)
    largest = np.abs(bends).max(initial=0)
    is_middle = np.arange(len(bends)) == len(bends) // 2
    usual = bends / largest if largest > NO_BEND else is_middle.astype(float)
    bent = np.einsum("j,fji->fi", usual, np.cross(directions[:, :-1], directions[:, 1:]))
    # A knee that is pressed backwards must not turn the plane over.
    bent -= 2 * np.minimum(dot(bent, hinge), 0)[:, None] * hinge
    normal = unit(bent + USUAL_PLANE * hinge)
    whole = joints[:, -1] - joints[:, 0]
    depth = dot(whole, normal)
    along = unit(whole - depth[:, None] * normal)
    flat = dot(segments, along[:, None]) + 1j * dot(segments, np.cross(normal, along)[:, None])
    angles = np.angle(flat[:, 1:] * flat[:, :-1].conj())
    return Limb(joints, normal, flat, depth, angles, angles + USUAL_FOLD * usual)


def reach_for(limb: Limb, target: Floats) -> tuple[Floats, Floats]:
    """Each segment's turn (frames, segments, 3, 3) and the new joints.

    The end stops short of a far target.
    """
    top = limb.joints[:, 0]
    now, slack = limb.slack()
    wanted = norm(target - top)
    easy, rest = now + EASY * slack, np.maximum((UTMOST - EASY) * slack, 1e-12)
    wanted = np.minimum(wanted, easy) + rest * np.tanh(np.maximum(wanted - easy, 0) / rest)

    room = (FOLDED - np.abs(limb.angles)) / np.maximum(np.abs(limb.folding), LEAST_FOLDING)
    low = np.where(wanted > now, -1.0, 0.0)
    high = np.where(wanted > now, 0.0, np.clip(room.min(axis=1, initial=MOST_FOLD), 0, MOST_FOLD))
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        too_long = limb.reach(middle) > wanted
        low, high = np.where(too_long, middle, low), np.where(too_long, high, middle)
    longer, shorter = limb.reach(low), limb.reach(high)
    share = np.clip((longer - wanted) / np.maximum(longer - shorter, 1e-9 * now + 1e-30), 0, 1)
    angles = limb.turns(low + share * (high - low))

    turns = about_axis(limb.normal[:, None], angles)
    segments = np.diff(limb.joints, axis=1)
    turns = between(apply(turns, segments).sum(axis=1), target - top)[:, None] @ turns
    return turns, np.cumsum(np.concatenate([top[:, None], apply(turns, segments)], axis=1), axis=1)
