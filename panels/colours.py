"""The colours of feet and cues, the same in the sidebar, the viewport and the timeline."""

import colorsys
import zlib

from ..operators.shown_cues import Cue
from .shapes import Colour

RED, WHITE, YELLOW = (1.0, 0.15, 0.1, 1.0), (1.0, 1.0, 1.0, 1.0), (1.0, 0.9, 0.2, 1.0)
LOCKED = (0.55, 0.75, 1.0)
FEET = ((0.2, 0.65, 1.0), (1.0, 0.5, 0.15), (0.35, 0.9, 0.45), (0.95, 0.4, 0.85))
BEHAVIOURS = {
    "": (0.6, 0.6, 0.6, 1.0),
    "walk": (0.2, 0.8, 0.35, 1.0),
    "run": (1.0, 0.55, 0.05, 1.0),
    "idle": (0.3, 0.6, 1.0, 1.0),
}


def foot_colour(foot: float, alpha: float) -> Colour:
    return (*FEET[int(foot) % len(FEET)], alpha)


def behaviour_colour(label: str) -> Colour:
    label = label.strip().lower()
    # Hues from violet to pink, which no gait has.
    hue = 0.72 + 0.18 * (zlib.crc32(label.encode()) % 97) / 97
    return BEHAVIOURS.get(label) or (*colorsys.hsv_to_rgb(hue, 0.6, 1.0), 1.0)


def cue_colour(cue: Cue) -> Colour:
    if cue.is_unmet:
        return RED
    return {"MARKER": WHITE, "SPEED": YELLOW}.get(cue.kind) or behaviour_colour(cue.row.behaviour)
