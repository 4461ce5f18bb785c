"""Calibration poses and solver glitches at the start of a recording."""

import numpy as np

from .arrays import Floats
from .rotations import norm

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


def glitch_note(name: str, first: float, last: float) -> str:
    frames = f"frame {first:g}" if first == last else f"frames {first:g} to {last:g}"
    return f"Left out {frames} of '{name}': the pose jumps there, as after a T-pose or a glitch."
