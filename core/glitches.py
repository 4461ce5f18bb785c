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
    jumps = norm(np.diff(points[: opening + round(2 * fps)], axis=0)).max(axis=1)
    usual = np.percentile(jumps[opening:], 95)
    # A jump is over at once. A fast move that merely happens early slows down over several frames.
    sudden = jumps[:opening] > 4 * np.maximum(
        usual, np.minimum(jumps[1 : opening + 1], jumps[2 : opening + 2])
    )
    found = np.flatnonzero(sudden & (jumps[:opening] > 0.15 * size))
    return int(found[-1]) + 1 if len(found) else 0


def glitch_note(name: str, first: float, last: float) -> str:
    frames = f"frame {first:g}" if first == last else f"frames {first:g} to {last:g}"
    return f"Left out {frames} of '{name}': the pose jumps there, as after a T-pose or a glitch."
