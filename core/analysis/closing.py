"""How nearly a clip's end meets its start, and making it meet."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..maths.rotations import norm, turned
from ..motion.body import Body
from ..motion.clip import Clip, Track
from .plants import bridged

USUAL_RATE = 30.0  # frames a second: a step of a quicker clip counts as a step at this rate
USUAL_JOLT = 1.5  # steps by which the pose's velocity may change across the seam


class Closure(NamedTuple):
    """Distances are between poses, in body sizes."""

    repeats: bool  # whether the last row is the first again, rather than the one before it
    gap: float  # what is left to make up
    step: float  # an ordinary one, from row to row


def closure_of(body: Body, clip: Clip) -> Closure:
    points = body.points(clip)
    poses = points.reshape(len(points), -1) / (body.size * points.shape[1] ** 0.5)
    first_step, last_step = poses[1] - poses[0], poses[-1] - poses[-2]
    rows_a_step = max(1, clip.fps / USUAL_RATE)
    step = float(norm(np.diff(poses, axis=0)).mean()) * rows_a_step
    if_repeated = float(norm(poses[0] - poses[-1]))
    if_one_short = float(norm(poses[0] - poses[-1] - (first_step + last_step) / 2))
    # The same pose on the way back is no closure.
    jolt = max(0.0, float(norm(first_step - last_step)) * rows_a_step - USUAL_JOLT * step)
    return Closure(if_repeated <= if_one_short, min(if_repeated, if_one_short) + jolt, step)


def close(clip: Clip, repeats: bool) -> Clip:
    """The clip as a cyclic one. What gap there is gets spread over the whole cycle."""

    def spread(values: Floats) -> Floats:
        after = values[-1:] + (values[1] - values[0] + values[-1] - values[-2]) / 2
        values = values.copy() if repeats else np.concatenate([values, after])
        gap = values[0] - values[-1]
        for row in range(len(values)):  # a row at a time: a long capture has room for one copy, not three
            values[row] += row / (len(values) - 1) * gap
        return values

    position, yaw, contacts = clip.track.position, clip.track.yaw, clip.contacts.copy()
    if repeats:
        contacts[[0, -1]] = contacts[0] | contacts[-1]
    else:
        step = (position[-1] - position[-2] + turned(position[1] - position[0], yaw[-1] - yaw[0])) / 2
        position = np.vstack([position, position[-1] + step])
        yaw = np.append(yaw, yaw[-1] + (yaw[1] - yaw[0] + yaw[-1] - yaw[-2]) / 2)
        contacts = np.vstack([contacts, contacts[:1]])
    for planted in contacts.T:  # a plant that spans the seam is one plant
        planted[:] = bridged(np.tile(planted[:-1], 3), clip.fps)[len(planted) - 1 : 2 * len(planted) - 1]
    track = Track(position, yaw)
    return replace(
        clip, track=track, poses=spread(clip.poses), feet=spread(clip.feet), contacts=contacts, cyclic=True
    )
