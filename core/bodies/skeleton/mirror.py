"""Clips with left and right swapped."""

from dataclasses import replace

import numpy as np

from ...motion.clip import Clip, Track
from .anatomy.detection import Anatomy
from .anatomy.symmetry import FLIP, Symmetry
from .poses import ORIGIN, STRETCH, Frames, pack, unpack

CHUNK = 1000  # rows at a time
NO_SLIDE = 1e-4  # body sizes: a joint that moves less against its parent is fixed to it


def mirror_clip(anatomy: Anatomy, symmetry: Symmetry, clip: Clip, name: str) -> Clip | None:
    """The clip with left and right swapped; None unless each leg has a twin."""
    parents, partners, twists = anatomy.parents, symmetry.partners, symmetry.twists
    tops = [leg.chain[0] for leg in anatomy.legs]
    if not set(partners[tops]) <= set(tops):
        return None
    # Twins differ a little in length, and a bone that never slides must keep its own.
    rigid = (np.ptp(clip.poses[..., ORIGIN], axis=0).max(axis=1) < NO_SLIDE * anatomy.size) & (parents >= 0)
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
