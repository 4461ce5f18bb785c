"""The cues on the path: gaits in their colours, a flag for each cue, arrows, and in red what is not met."""

import bpy
import numpy as np

from ..operators.handles import cue_handles, is_faced, shown_character, shown_shot
from ..operators.live import unmet_cues
from ..operators.pointer import project
from .colours import RED, behaviour_colour, cue_colour
from .shapes import draw_arrow, draw_caption, draw_dot, draw_line, draw_rings, flat, overlays_are_on

STOP_RING = 0.35  # body sizes
UNMET_CAPTIONS = {
    "STEP": "step not met",
    "NO_STEP": "steps here",
    "LOCK": "lock not met",
    "OBSTACLE": "hits an obstacle",
    "CHARACTER": "hits someone",
}


def draw_on_floor() -> None:
    if not (shot := overlays_are_on() and shown_shot(bpy.context)):
        return
    line, cues, size = shot
    gaits = [cue for cue in cues if cue.kind == "GAIT"]
    for cue, end in zip(gaits, [*(each.share for each in gaits[1:]), 1.0], strict=False):
        draw_line(line.at(np.linspace(cue.share, end, 150)), behaviour_colour(cue.row.behaviour), 6)
    for cue in (each for each in cues if each.stands):
        draw_rings(line.at([cue.share]), STOP_RING * size, cue_colour(cue), 4)


def draw_flags() -> None:
    context = bpy.context
    if not (obj := overlays_are_on() and shown_character(context)):
        return
    for handle in cue_handles(context, context.region):
        cue, colour = handle.cue, cue_colour(handle.cue)
        if handle.does == "MOVE":
            draw_line(flat([handle.base, handle.pixel]), colour, 2)
            draw_dot(handle.pixel, 7, colour)
            draw_caption(handle.pixel, cue.caption, colour)
        else:
            is_set = handle.does == "SPEED" or is_faced(cue)
            draw_arrow(handle.base, handle.pixel, (*colour[:3], 1.0 if is_set else 0.55))
    for unmet in (each for each in unmet_cues(obj) if each.share < 0):
        if np.isfinite(pixel := project(context.region, np.array([unmet.place]))[0]).all():
            draw_dot(pixel, 5, RED)
            draw_caption(pixel, UNMET_CAPTIONS.get(unmet.kind, "not met"), RED)


DRAWINGS = (
    (bpy.types.SpaceView3D, draw_on_floor, "POST_VIEW"),
    (bpy.types.SpaceView3D, draw_flags, "POST_PIXEL"),
)
