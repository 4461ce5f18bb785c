"""Flaws of a recording: calibration poses and glitches at its start, and frames that are held."""

import numpy as np

from ..arrays import Floats
from ..maths.rotations import norm

OPENING = 0.5  # seconds


def opening_glitch(points: Floats, fps: float, size: float) -> int:
    """How many rows of (rows, points, 3) to leave out, up to the last jump that the motion cannot explain."""
    opening = min(max(3, round(OPENING * fps)), (len(points) - 1) // 2)
    if opening < 2:
        return 0
    steps = np.diff(points[: opening + round(2 * fps)], axis=0)
    jolts = norm(np.diff(steps, axis=0))
    usual = np.percentile(jolts[opening:].max(axis=1), 95) if len(jolts) > opening else np.inf
    moves = norm(steps[: opening + 1])
    # A jump is over at once, and far sharper than anything later.
    sudden = (jolts[:opening] > 4 * usual) & (moves[:-1] > np.maximum(2 * moves[1:], 0.15 * size))
    # Past the first few frames only a held pose counts: a keyed punch is as sharp, but it winds up.
    held = np.append(True, np.maximum.accumulate(moves[:-2].max(axis=1)) < 0.002 * size)
    found = np.flatnonzero(sudden.any(axis=1) & (held | (np.arange(opening) < 3)))
    return int(found[-1]) + 1 if len(found) else 0


def hold_length(points: Floats, fps: float, size: float) -> tuple[int, int]:
    """For stepped (rows, points, 3): a row on which a pose starts, and for how many each is held.

    Else 0, 1.
    """
    changes = 1 + np.flatnonzero(norm(np.diff(points, axis=0)).max(axis=1, initial=0) > 1e-5 * size)
    gaps = np.diff(changes)
    length = int(np.median(gaps)) if len(gaps) > 3 else 1
    regular = 1 < length <= 0.2 * fps and (gaps % length == 0).mean() > 0.9
    return (int(changes[len(changes) // 2] % length), length) if regular else (0, 1)


def glitch_note(name: str, first: float, last: float) -> str:
    frames = f"frame {first:g}" if first == last else f"frames {first:g} to {last:g}"
    return f"Left out {frames} of '{name}': the pose jumps there, as after a T-pose or a glitch."
