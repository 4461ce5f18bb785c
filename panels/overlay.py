"""The playing result in the viewport: its path, its plants, and where it had to compromise."""

from typing import Any

import bpy
import numpy as np

from ..scene.properties.character import settings_of
from ..scene.properties.result import record_of
from ..scene.selection import active_character, playing_result
from ..scene.storage import read_arrays
from .shapes import draw_line, draw_rings

TRAIL_COLOUR, TROUBLE_COLOUR = (1.0, 1.0, 1.0, 0.55), (1.0, 0.15, 0.1, 1.0)
FOOT_COLOURS = ((0.2, 0.65, 1.0), (1.0, 0.5, 0.15), (0.35, 0.9, 0.45), (0.95, 0.4, 0.85))


def shown_record() -> Any:
    obj = active_character(bpy.context)
    result = obj and settings_of(obj).show_overlay and playing_result(obj)
    return record_of(result) if result else None


def draw() -> None:
    space: Any = bpy.context.space_data
    record = space.overlay.show_overlays and shown_record()
    if not record:
        return
    now, radius = bpy.context.scene.frame_current, 0.07 * settings_of(active_character(bpy.context)).size
    arrays = read_arrays(record)
    trail = arrays.get("trail", np.zeros((0, 4)))  # frame, x, y, z
    draw_line(trail[:, 1:], TRAIL_COLOUR, 2)
    for trouble in record.troubles:
        draw_line(
            trail[(trail[:, 0] >= trouble.first - 1) & (trail[:, 0] <= trouble.last + 1), 1:],
            TROUBLE_COLOUR,
            6,
        )
    plants = arrays.get("plants", np.zeros((0, 6)))  # foot, first frame, last frame, x, y, z
    for foot in np.unique(plants[:, 0]):
        own, colour = plants[plants[:, 0] == foot], FOOT_COLOURS[int(foot) % len(FOOT_COLOURS)]
        draw_rings(own[:, 3:], radius, (*colour, 0.7), 1.5)
        draw_rings(own[(own[:, 1] <= now) & (now <= own[:, 2]), 3:], radius, (*colour, 1.0), 4)


DRAWINGS = ((bpy.types.SpaceView3D, draw, "POST_VIEW"),)
