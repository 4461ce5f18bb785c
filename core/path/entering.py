"""Where one clip is entered, to carry on from locked frames."""

import numpy as np

from ..analysis.loops import Loop
from ..maths.rotations import norm
from ..motion.body import Body
from ..motion.clip import Clip
from ..motion.course import Onset
from ..motion.transitions import motion_features
from .editing import Split

ENTRY_MISFIT = 0.5  # against the pose distance: times the squared log of the stretch that an entry leaves
ROOM_TO_BLEND = 0.3  # seconds between an entry in another pose and the loop's seam


def entry_row(body: Body, clip: Clip, own: Split, loop: Loop | None, onset: Onset, length: float) -> float:
    """The row that is most like the onset's pose, and from which the clip can go `length` further."""
    rows = np.arange(clip.last + 1.0)
    is_same = onset.clip.id == clip.id
    if is_same:  # the onset's own row is the first candidate
        rows = np.append(clip.row_at(float(onset.clip.frame_at(np.array(onset.row)))), rows)
    pose = onset.clip.sample(motion_features(body, onset.clip), np.array([onset.row]))
    costs = norm(clip.sample(motion_features(body, clip), rows) - pose)
    left = np.maximum(own.path.length - np.interp(rows, own.plan.row[:, 0], own.distance), 1e-3 * length)
    misfit = np.log(left / length)
    if own.moving[-1]:  # with no stop to keep, the clip may be cut off anywhere
        misfit = np.minimum(misfit, 0)
    if loop:
        # From any row before the loop's end, strides can be added, so it is never too short.
        room = np.full(len(rows), ROOM_TO_BLEND * clip.fps if loop.seam else 0.0)
        if is_same:  # the onset's own row needs no blend
            room[0] = 0
        misfit = np.where(rows <= loop.stop - room, np.maximum(misfit, 0), misfit)
    if is_same and abs(misfit[0]) < 1e-6:
        return float(rows[0])
    return float(rows[(costs + ENTRY_MISFIT * misfit**2).argmin()])
