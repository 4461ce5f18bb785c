"""Along the bottom of the timeline: a row of plants for each foot, the cues, and what is locked."""

import bpy
import numpy as np

from ..core.arrays import Floats
from ..operators.handles import frame_pixels, plants_of, shown_character, shown_record, timeline_handles
from ..scene.blocks.playing import active_action
from ..scene.kinds import has_vertices
from ..scene.properties.character import selected_clip, settings_of
from ..scene.properties.notes import locked_frame
from ..scene.properties.rows import values_of
from .colours import LOCKED, cue_colour, foot_colour
from .shapes import draw_caption, draw_dot, draw_fan, draw_line, flat

ROW, BOTTOM = 6, 14  # pixels
OVERHANG = 0.4  # frames at each end, so that a plant of one frame shows


def shown_plants() -> Floats:
    """(plants, 3): foot, first and last frame, of the playing result or else of the playing clip."""
    if record := shown_record(bpy.context):
        feet, firsts, lasts, _ = plants_of(record)
        return np.column_stack([feet, firsts, lasts])
    obj = shown_character(bpy.context)
    entry = obj and selected_clip(obj)
    playing = entry and (has_vertices(obj) or (obj.animation_data and active_action(obj) == entry.action))
    return np.array(values_of(entry.plants, "foot", "start", "end") if playing else []).reshape(-1, 3)


def draw_plants() -> None:
    feet, firsts, lasts = shown_plants().T
    ends = frame_pixels(bpy.context.region, np.column_stack([firsts - OVERHANG, lasts + OVERHANG]))
    for foot in np.unique(feet):
        x = ends[feet == foot].ravel()
        y = (BOTTOM + ROW * (feet.max() - foot)) * bpy.context.preferences.system.ui_scale
        draw_line(np.column_stack(np.broadcast_arrays(x, y, 0)), foot_colour(foot, 0.9), ROW - 2, "LINES")


def draw_cues() -> None:
    context, region = bpy.context, bpy.context.region
    if not (obj := shown_character(context)):
        return
    if (locked := locked_frame(obj)) is not None:
        left, right = frame_pixels(region, np.array([settings_of(obj).start_frame, locked]))
        corners = [(left, 0), (right, 0), (right, region.height), (left, region.height)]
        draw_fan(np.array(corners), (*LOCKED, 0.18))
    for handle in timeline_handles(context, region):
        colour = cue_colour(handle.cue)
        draw_line(flat([handle.base, handle.pixel]), colour, 7)
        draw_dot(handle.pixel, 6 if handle.does else 3, colour)
        draw_caption(handle.pixel, handle.cue.caption, colour, 10)


DRAWINGS = (
    (bpy.types.SpaceDopeSheetEditor, draw_plants, "POST_PIXEL"),
    (bpy.types.SpaceDopeSheetEditor, draw_cues, "POST_PIXEL"),
)
