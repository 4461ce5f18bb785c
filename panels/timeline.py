"""Foot plants along the bottom of the timeline, a row for each foot."""

import bpy
import numpy as np

from ..core.arrays import Floats
from ..scene.blocks.playing import active_action
from ..scene.kinds import has_vertices
from ..scene.properties.character import selected_clip, settings_of
from ..scene.properties.rows import values_of
from ..scene.selection import active_character
from ..scene.storage import read_arrays
from .overlay import foot_colour, shown_record
from .shapes import draw_line

ROW, BOTTOM = 6, 14  # pixels
OVERHANG = 0.4  # frames at each end, so that a plant of one frame shows


def shown_plants() -> Floats:
    """(plants, 3): foot, first and last frame, of the playing result or else of the playing clip."""
    if record := shown_record():
        return read_arrays(record).get("plants", np.zeros((0, 6)))[:, :3]
    obj = active_character(bpy.context)
    entry = obj and settings_of(obj).show_overlay and selected_clip(obj)
    playing = entry and (has_vertices(obj) or (obj.animation_data and active_action(obj) == entry.action))
    return np.array(values_of(entry.plants, "foot", "start", "end") if playing else []).reshape(-1, 3)


def draw() -> None:
    region, (feet, firsts, lasts) = bpy.context.region, shown_plants().T
    left, right = np.array([region.view2d.region_to_view(x, 0) for x in (0, region.width)])[:, 0]
    ends = (np.column_stack([firsts - OVERHANG, lasts + OVERHANG]) - left) * region.width / (right - left)
    for foot in np.unique(feet):
        x = ends[feet == foot].ravel()
        y = (BOTTOM + ROW * (feet.max() - foot)) * bpy.context.preferences.system.ui_scale
        draw_line(np.column_stack(np.broadcast_arrays(x, y, 0)), foot_colour(foot, 0.9), ROW - 2, "LINES")


DRAWINGS = ((bpy.types.SpaceDopeSheetEditor, draw, "POST_PIXEL"),)
