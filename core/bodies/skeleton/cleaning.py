"""A recording without its flaws. Each step gives the recording, and a note if it changed anything."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...analysis.glitches import find_cuts, glitch_note, hold_length, jitters, opening_glitch
from ...arrays import Floats
from ...maths.rotations import norm
from ...maths.signals import smooth
from ...motion.clip import Track
from .anatomy.detection import Anatomy
from .poses import pack, unpack
from .rig import BoneRecording, Rig

STRANGE_POSE = 0.4  # body sizes between a T-pose and a stand, by the furthest joints
JITTER_EASING = 0.06  # seconds

Cleaned = tuple[BoneRecording, str]


def cleaned(take: BoneRecording, rig: Rig, anatomy: Anatomy) -> tuple[BoneRecording, tuple[str, ...]]:
    take, held = _without_holds(take, anatomy)
    take, cut = _one_take(take, anatomy)
    take, opening = _without_opening(take, rig, anatomy)
    take, jitter = _without_jitter(take, anatomy)
    return take, tuple(filter(None, (held, cut, opening, jitter)))


def _joints(take: BoneRecording) -> Floats:
    return take.matrices[..., :3, 3]


def _without_holds(take: BoneRecording, anatomy: Anatomy) -> Cleaned:
    """Animation on twos, or a capture with doubled frames, as the lower frame rate that it really has."""
    start, length = hold_length(_joints(take)[:, anatomy.body], take.fps, anatomy.size)
    note = f"'{take.name}' holds each pose for {length} frames. The result moves on every frame."
    return take[start::length], note if length > 1 else ""


def _one_take(take: BoneRecording, anatomy: Anatomy) -> Cleaned:
    """The one that goes furthest. A clip is split at its cuts when it is added, so this is the exception."""
    joints = _joints(take)[:, anatomy.body]
    bounds = [0, *find_cuts(joints, take.fps, anatomy.size).tolist(), len(joints)]
    if len(bounds) == 2:
        return take, ""
    parts = [slice(*each) for each in pairwise(bounds)]
    kept = take[max(parts, key=lambda part: norm(np.diff(joints[part], axis=0)).sum())]
    last = kept.first_frame + kept.frame_step * (len(kept.matrices) - 1)
    return kept, (
        f"'{take.name}' holds {len(parts)} takes, and only frames {kept.first_frame:g} to {last:g} are used. "
        "Press Split Takes to make a clip of each."
    )


def _without_opening(take: BoneRecording, rig: Rig, anatomy: Anatomy) -> Cleaned:
    joints, fps, size = _joints(take), take.fps, anatomy.size
    jumped = opening_glitch(joints[:, anatomy.body], fps, size)
    smeared = opening_glitch(joints[:, anatomy.markers], fps, size, _calibration(rig, anatomy, joints[0]))
    kept = take[max(jumped, smeared) :]
    note = glitch_note(take.name, take.first_frame, kept.first_frame - take.frame_step)
    return kept, note if jumped or smeared else ""


def _calibration(rig: Rig, anatomy: Anatomy, joints: Floats) -> Floats | None:
    """The markers in the rest pose, as large as these (bones, 3) joints. None if the body stands so."""
    if rig.rest is None:
        return None
    rest, inner = rig.rest[:, :3, 3], np.flatnonzero(anatomy.body & (anatomy.parents >= 0))
    own, theirs = (norm(each[inner] - each[anatomy.parents[inner]]).sum() for each in (joints, rest))
    rest, stand = rest[anatomy.markers] * own / (theirs + 1e-30), anatomy.stand[anatomy.markers, :3, 3]
    gap = np.abs(norm(rest[:, None] - rest) - norm(stand[:, None] - stand)).max()
    return rest if gap > STRANGE_POSE * anatomy.size else None


def _without_jitter(take: BoneRecording, anatomy: Anatomy) -> Cleaned:
    """Each joint is smoothed in its parent's space. Smoothing the loss and adding it back keeps the peaks."""
    if not jitters(_joints(take)[:, anatomy.markers], anatomy.size):
        return take, ""
    origin = Track(np.zeros((len(take.matrices), 3)), np.zeros(len(take.matrices)))
    poses, sigma = pack(take.matrices, anatomy.parents, origin), JITTER_EASING * take.fps
    eased = smooth(poses, sigma)
    eased += smooth(poses - eased, sigma)
    note = f"'{take.name}' shakes from frame to frame, so the result is smoothed."
    return replace(take, matrices=unpack(eased, anatomy.parents).matrices()), note
