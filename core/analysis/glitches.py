"""Flaws of a recording: a calibration pose at its start, cuts between takes, held frames and jitter.

`points` is always (rows, points, 3) in the world, and covers the body.
"""

import numpy as np
from scipy.ndimage import maximum_filter1d, median_filter

from ..arrays import Floats, Ints
from ..maths.rotations import dot, norm, unit

# Lengths are in body sizes.
OPENING, COMPARED = 0.5, 2.0  # seconds: in which a calibration pose may be, and after it, to compare with
FIRST_ROWS = 3  # which always belong to that opening, and in which any jump counts
SUDDEN = 4.0  # times the accelerations that come later
SHORTEST_JUMP, ABRUPT = 0.15, 6.0  # and so many times the moves around it
UNDONE = 0.6  # of a move, by the one before it
HELD = 0.002  # a pose that moves less in a frame
ALIKE = 0.85  # the correlation of two departures from one pose
SMEARED = 0.2  # of the way to the calibration pose
SMEARED_JOLT, SETTLED = 2.5, 1.5  # times the accelerations that come later
SMEAR, RINGING = 0.1, 0.035  # seconds
CUT, CUT_CONTRAST = 0.12, 5.0  # the least mean move of the points, and times those around it
SHORTEST_TAKE = 0.25  # seconds
LONGEST_HOLD = 0.2  # seconds
STEPPED, REGULAR = 0.4, 0.9  # shares: of the frames that are held, and of the holds that are as long as usual
USUAL_PERCENTILE = 95  # of the accelerations that come later
JITTERY = 0.004  # the spread of the noise on the usual point
WHITE = -0.4  # the correlation of each acceleration with the next: -2/3 for noise, and above 0 for motion
FEWEST_JITTERING = 20  # rows


def opening_glitch(points: Floats, fps: float, size: float, calibration: Floats | None = None) -> int:
    """How many rows to leave out at the start, up to the last jump that the motion cannot explain.

    `calibration` is the (points, 3) of a T-pose or the like, with which a capture may begin.
    """
    opening = min(max(FIRST_ROWS, round(OPENING * fps)), (len(points) - 1) // 2)
    if opening < 2:
        return 0
    points = points[: opening + round(COMPARED * fps)] / size
    steps = np.diff(points, axis=0)
    jolts, moves = norm(np.diff(steps, axis=0)), norm(steps[: opening + 1])
    usual = np.percentile(jolts[opening:].max(axis=1), USUAL_PERCENTILE) if len(jolts) > opening else np.inf
    # A jump is over at once, and far sharper than anything later.
    sharp = jolts[:opening] > SUDDEN * usual
    move_before = np.vstack([np.zeros_like(moves[:1]), moves[:-2]])
    sudden = sharp & (moves[:-1] > ABRUPT * np.maximum(moves[1:], move_before / 2))
    # Or one bad frame goes out, and straight back. A quick foot may go that way too, but it keeps going.
    going_back = -dot(steps[: opening - 1], steps[1:opening])
    undone = going_back > UNDONE * np.maximum(moves[1:-1], moves[:-2] / 2) ** 2
    sudden[1:] |= sharp[:-1] & undone & (jolts[1:opening] > SUDDEN / 2 * usual)
    sudden &= moves[:-1] > SHORTEST_JUMP
    # Past the first few frames only a held pose counts: a keyed punch is as sharp, but it winds up.
    held = np.append(True, np.maximum.accumulate(moves[:-2].max(axis=1)) < HELD)
    jumps = np.flatnonzero(sudden.any(axis=1) & (held | (np.arange(opening) < FIRST_ROWS)))
    skipped = int(jumps[-1]) + 1 if len(jumps) else 0
    # A filter smears such a jump over several frames, and may ring after it.
    unsettled = maximum_filter1d(jolts[:opening].max(axis=1), 2 * round(RINGING * fps) + 1) > SETTLED * usual
    settled = max(int(np.append(unsettled, False).argmin()) - round(RINGING * fps), 0)
    if calibration is not None and jolts[skipped : settled + 1].max(initial=0) > SMEARED_JOLT * usual:
        poses = (points[0], points[min(round(SMEAR * fps), settled)], calibration / size)
        first, soon, towards = (_spans(pose) - _spans(points[settled]) for pose in poses)
        is_calibration = unit(first) @ unit(towards) > ALIKE and norm(first) > SMEARED * norm(towards)
        if is_calibration and soon @ towards < SMEARED * first @ towards:
            return max(skipped, settled)
    return skipped


def _spans(pose: Floats) -> Floats:
    """The distances between (points, 3), which tell a pose whichever way it faces."""
    return norm(pose[:, None] - pose).ravel()


def find_cuts(points: Floats, fps: float, size: float) -> Ints:
    """The rows on which another take begins: the whole body jumps, and then goes on smoothly."""
    moves = norm(np.diff(points, axis=0)).mean(axis=1) / size
    margin = max(3, round(SHORTEST_TAKE * fps))
    if len(moves) <= 2 * margin:
        return np.zeros(0, int)
    padded = np.pad(moves, 1)
    around = np.max([median_filter(moves, 2 * margin + 1), padded[:-2], padded[2:]], axis=0)
    cuts = 1 + np.flatnonzero((moves > CUT) & (moves > CUT_CONTRAST * around))
    # Poses that are held and then snap to the next are a style.
    if (moves < HELD / 100).mean() > STEPPED and len(cuts) > len(moves) / fps:
        return np.zeros(0, int)
    return cuts[(cuts > margin) & (cuts < len(points) - margin)]


def hold_length(points: Floats, fps: float, size: float) -> tuple[int, int]:
    """For stepped motion: a row on which a pose starts, and for how many each is held. Else 0 and 1."""
    changes = 1 + np.flatnonzero(norm(np.diff(points, axis=0)).max(axis=1, initial=0) > 1e-5 * size)
    gaps = np.diff(changes)
    length = int(np.median(gaps)) if len(gaps) > 3 else 1
    regular = 1 < length <= LONGEST_HOLD * fps and (gaps % length == 0).mean() > REGULAR
    return (int(changes[len(changes) // 2] % length), length) if regular else (0, 1)


def jitters(points: Floats, size: float) -> bool:
    """Whether the points shake from frame to frame, as those of motion capture from video do."""
    if len(points) < FEWEST_JITTERING:
        return False
    jolts = np.diff(points, 2, axis=0) / size
    spread = np.median(norm(jolts)) / 18**0.5  # six times the variance, on each of three axes
    return bool(spread > JITTERY and dot(jolts[1:], jolts[:-1]).sum() < WHITE * dot(jolts, jolts).sum())


def glitch_note(name: str, first: float, last: float) -> str:
    frames = f"frame {first:g}" if first == last else f"frames {first:g} to {last:g}"
    return f"Left out {frames} of '{name}': the pose jumps there, as after a T-pose or a glitch."
