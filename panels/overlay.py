"""The playing result in the viewport: its path, its plants, and where it had to compromise."""

import bpy
import numpy as np

from ..scene.properties.character import settings_of
from ..scene.properties.result import record_of
from ..scene.properties.rows import Group
from ..scene.selection import active_character, playing_result
from ..scene.storage import read_arrays
from .shapes import Colour, draw_line, draw_rings, overlays_are_on

TRAIL_COLOUR, TROUBLE_COLOUR = (1.0, 1.0, 1.0, 0.55), (1.0, 0.15, 0.1, 1.0)
FOOT_COLOURS = ((0.2, 0.65, 1.0), (1.0, 0.5, 0.15), (0.35, 0.9, 0.45), (0.95, 0.4, 0.85))
RING = 0.07  # body sizes: the radius of a plant's mark


def foot_colour(foot: float, alpha: float) -> Colour:
    return (*FOOT_COLOURS[int(foot) % len(FOOT_COLOURS)], alpha)


def shown_record() -> Group:
    """The record of the playing result, if the user wants it drawn."""
    obj = active_character(bpy.context)
    result = obj and settings_of(obj).show_overlay and playing_result(obj)
    return record_of(result) if result else None


def draw() -> None:
    record = overlays_are_on() and shown_record()
    if not record:
        return
    arrays = read_arrays(record)
    trail = arrays.get("trail", np.zeros((0, 4)))
    frames, points = trail[:, 0], trail[:, 1:]
    draw_line(points, TRAIL_COLOUR, 2)
    for trouble in record.troubles:
        draw_line(points[(frames >= trouble.first - 1) & (frames <= trouble.last + 1)], TROUBLE_COLOUR, 6)
    plants = arrays.get("plants", np.zeros((0, 6)))
    (feet, firsts, lasts), places = plants[:, :3].T, plants[:, 3:]
    now, radius = bpy.context.scene.frame_current, RING * settings_of(active_character(bpy.context)).size
    is_down = (firsts <= now) & (now <= lasts)
    for foot in np.unique(feet):
        draw_rings(places[feet == foot], radius, foot_colour(foot, 0.7), 1.5)
        draw_rings(places[(feet == foot) & is_down], radius, foot_colour(foot, 1.0), 4)


DRAWINGS = ((bpy.types.SpaceView3D, draw, "POST_VIEW"),)
