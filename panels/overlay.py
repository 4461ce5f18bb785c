"""The playing result in the viewport: its path, its plants, and where it had to compromise."""

import bpy
import numpy as np

from ..operators.handles import plants_of, shown_record, trail_of
from ..scene.properties.character import settings_of
from ..scene.properties.notes import locked_frame
from ..scene.selection import active_character
from .colours import LOCKED, RED, foot_colour
from .shapes import draw_line, draw_rings, overlays_are_on

TRAIL_COLOUR = (1.0, 1.0, 1.0, 0.55)
LOCK_STEP = 10  # points of the trail to each side of the locked band: a wide line frays at short ones
RING = 0.07  # body sizes: the radius of a plant's mark


def draw() -> None:
    record = overlays_are_on() and shown_record(bpy.context)
    if not record:
        return
    obj = active_character(bpy.context)
    frames, points = trail_of(record)
    draw_line(points, TRAIL_COLOUR, 2)
    if (locked := locked_frame(obj)) is not None:
        draw_line(points[frames <= locked][::-LOCK_STEP], (*LOCKED, 0.35), 14)
    for trouble in record.troubles:
        draw_line(points[(frames >= trouble.first - 1) & (frames <= trouble.last + 1)], RED, 6)
    feet, firsts, lasts, places = plants_of(record)
    now, radius = bpy.context.scene.frame_current, RING * settings_of(obj).size
    is_down = (firsts <= now) & (now <= lasts)
    for foot in np.unique(feet):
        draw_rings(places[feet == foot], radius, foot_colour(foot, 0.7), 1.5)
        draw_rings(places[(feet == foot) & is_down], radius, foot_colour(foot, 1.0), 4)


DRAWINGS = ((bpy.types.SpaceView3D, draw, "POST_VIEW"),)
