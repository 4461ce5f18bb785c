"""Foot plants along the bottom of the timeline, a row for each foot."""

from typing import Any

import bpy
import numpy as np

from ..core.arrays import Floats
from ..scene.kinds import has_vertices
from ..scene.properties.character import selected_clip, settings_of
from ..scene.properties.rows import values_of
from ..scene.selection import active_character
from ..scene.storage import read_arrays
from .overlay import FOOT_COLOURS, shown_record
from .shapes import draw_line

ROW = 6  # pixels


def shown_plants() -> Floats:
    """(plants, 3): foot, first and last frame, of the playing result or else of the playing clip."""
    if record := shown_record():
        return read_arrays(record).get("plants", np.zeros((0, 6)))[:, :3]
    obj = active_character(bpy.context)
    entry = obj and settings_of(obj).show_overlay and selected_clip(obj)
    playing = entry and (
        has_vertices(obj) or (obj.animation_data and obj.animation_data.action == entry.action)
    )
    return np.array(values_of(entry.plants, "foot", "start", "end") if playing else []).reshape(-1, 3)


def draw() -> None:
    region: Any = bpy.context.region
    plants = shown_plants()
    left, right = (region.view2d.region_to_view(x, 0)[0] for x in (0, region.width))
    for foot in np.unique(plants[:, 0]):
        ends = (plants[plants[:, 0] == foot, 1:] + [-0.4, 0.4] - left).ravel() * region.width / (right - left)
        height = (14 + ROW * (plants[:, 0].max() - foot)) * bpy.context.preferences.system.ui_scale
        colour = (*FOOT_COLOURS[int(foot) % len(FOOT_COLOURS)], 0.9)
        draw_line(np.column_stack([ends, np.full(len(ends), height), 0 * ends]), colour, ROW - 2, "LINES")


DRAWINGS = ((bpy.types.SpaceDopeSheetEditor, draw, "POST_PIXEL"),)
