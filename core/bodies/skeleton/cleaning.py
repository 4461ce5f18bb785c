"""A recording without its flaws. Each step gives the recording, and a note if it changed anything."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.ndimage import maximum_filter1d

from ...analysis.falls import DOWN, STANDING, fall_start, uprightness
from ...analysis.glitches import find_cuts, glitch_note, hold_length, jitters, opening_glitch
from ...arrays import Floats
from ...maths.rotations import norm
from ...maths.signals import smooth
from ...motion.clip import Track
from .anatomy.detection import Anatomy
from .anatomy.parts import Parts, neck_and_head
from .poses import pack, unpack
from .rig import BoneRecording, Rig, hanging_from

STRANGE_POSE = 0.4  # body sizes between a T-pose and a stand, by the furthest joints
JITTER_EASING, LIFT_EASING = 0.06, 0.04  # seconds
SUNK = 0.05  # body sizes: a body that lies deeper than this in its floor is lifted
LYING_STILL = 0.5  # body sizes: a joint that moves further is swimming or crawling
SAGGING = 1.0  # seconds before a body is down, in which it may already sink
PROPPED = 0.25  # body sizes: the most by which a fallen trunk is lifted for the sake of a limb or a tail

Cleaned = tuple[BoneRecording, str]


def cleaned(
    take: BoneRecording, rig: Rig, anatomy: Anatomy, parts: Parts
) -> tuple[BoneRecording, tuple[str, ...]]:
    take, held = _without_holds(take, anatomy)
    take, cut = _one_take(take, anatomy)
    take, opening = _without_opening(take, rig, anatomy)
    take, jitter = _without_jitter(take, anatomy)
    take, sunk = _without_sinking(take, rig, anatomy, parts)
    return take, tuple(filter(None, (held, cut, opening, jitter, sunk)))


def fall_row(take: BoneRecording, anatomy: Anatomy) -> int | None:
    """The row from which the body falls, if the take ends so."""
    return fall_start(_uprightness(take, anatomy), take.first_name or take.name) if anatomy.legs else None


def _uprightness(take: BoneRecording, anatomy: Anatomy) -> Floats:
    return uprightness(take.matrices[:, anatomy.markers, 2, 3], anatomy.stand[anatomy.markers, 2, 3])


def _joints(take: BoneRecording) -> Floats:
    return take.matrices[..., :3, 3]


def _without_holds(take: BoneRecording, anatomy: Anatomy) -> Cleaned:
    """Animation on twos, or a capture with doubled frames, as the lower frame rate that it really has."""
    start, length = hold_length(_joints(take)[:, anatomy.body], take.fps, anatomy.size)
    note = f"'{take.name}' holds each pose for {length} frames. The result moves on every frame."
    return take[start::length], note if length > 1 else ""


def _one_take(take: BoneRecording, anatomy: Anatomy) -> Cleaned:
    """Of the takes between its cuts, the one that moves most. Most clips are split when they are added."""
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


def _without_sinking(take: BoneRecording, rig: Rig, anatomy: Anatomy, parts: Parts) -> Cleaned:
    """Lifted out of its floor, if it falls, lies or gets up. Such motion is often keyed with no floor."""
    if not anatomy.legs:
        return take, ""
    upright = _uprightness(take, anatomy)
    lies_still = upright.max() < DOWN and np.ptp(_joints(take), axis=0).max() < LYING_STILL * anatomy.size
    name = take.first_name or take.name
    falls_or_rises = any(fall_start(each, name) is not None for each in (upright, upright[::-1]))
    if not (lies_still or falls_or_rises):
        return take, ""
    lows, stands = rig.lowest(take.matrices), upright > STANDING
    lowest, floor = lows[:, anatomy.body].min(axis=1), anatomy.floor
    if stands.any():  # the floor is where it stands, unless it has begun to sink by then
        floor = max(float(np.median(lowest[stands])), min(lowest[upright.argmax()], floor))
    trunk = [*parts.spine, *neck_and_head(parts)]
    most = np.maximum(floor - lows[:, trunk].min(axis=1), 0)
    most += 0 if rig.is_bare else PROPPED * anatomy.size  # a capture's tail strays, and bears nothing
    depth = np.clip(floor - lowest, 0, most) * maximum_filter1d(~stands, 2 * round(SAGGING * take.fps) + 1)
    if depth.max() < SUNK * anatomy.size:
        return take, ""
    sigma, matrices = LIFT_EASING * take.fps, take.matrices.copy()
    lift = smooth(maximum_filter1d(depth, 2 * round(sigma) + 1), sigma)
    matrices[:, hanging_from(anatomy.parents, anatomy.body), 2, 3] += lift[:, None]
    note = f"'{take.name}' sinks through its floor, so the body is lifted by up to {lift.max():.3g} units."
    return replace(take, matrices=matrices), note
