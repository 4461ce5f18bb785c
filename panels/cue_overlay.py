"""The Graph panel's request on the curve: stretches in their colours, stops and markers."""

import colorsys
import zlib

import blf
import bpy
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d

from ..core.arrays import Floats
from ..core.errors import RestrideError
from ..operators.base import api
from ..scene.properties.character import settings_of
from ..scene.properties.graph import graph_settings, is_stop
from ..scene.properties.rows import rows
from ..scene.selection import active_character, chosen_curve
from ..scene.session import trusting
from .shapes import Colour, draw_line, draw_rings, overlays_are_on

WHITE = (1.0, 1.0, 1.0, 1.0)
COLOURS = {
    "": (0.6, 0.6, 0.6, 1.0),
    "walk": (0.2, 0.8, 0.35, 1.0),
    "run": (1.0, 0.55, 0.05, 1.0),
    "idle": (0.3, 0.6, 1.0, 1.0),
}

_captions: list[tuple[Floats, str, Colour]] = []  # places and texts from the 3D pass, for the 2D pass


def colour_of(label: str) -> Colour:
    label = label.strip().lower()
    # Hues from violet to pink, which no gait has.
    hue = 0.72 + 0.23 * (zlib.crc32(label.encode()) % 97) / 97
    return COLOURS.get(label) or (*colorsys.hsv_to_rgb(hue, 0.6, 1.0), 1.0)


def draw_request() -> None:
    _captions.clear()
    context = bpy.context
    obj = active_character(context) if overlays_are_on() else None
    if obj is None or not obj.is_property_set("restride_graph") or not settings_of(obj).show_overlay:
        return
    settings, curve = graph_settings(obj), chosen_curve(context, obj)
    if not (curve and settings.use_curve and (settings.stretches or settings.markers)):
        return
    try:
        with trusting():
            points = api().path_points(curve, 400)
    except RestrideError:
        return
    along = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(points[:, :2], axis=0).T))])

    def at(*shares: float) -> Floats:
        """(shares, 3): the points at these shares of the curve's length."""
        return np.column_stack([np.interp(np.array(shares) * along[-1], along, axis) for axis in points.T])

    size = settings_of(obj).size or along[-1] / 20
    stretches = sorted(rows(settings.stretches), key=lambda each: each.share)
    moving = [each for each in stretches if not is_stop(obj, each.behaviour)]
    for stretch, stop in zip(moving, [*(each.share for each in moving[1:]), 1.0], strict=False):
        colour = colour_of(stretch.behaviour)
        draw_line(at(*np.linspace(stretch.share, stop, 150)), colour, 6)
        _captions.append((at(0.85 * stretch.share + 0.15 * stop)[0], stretch.behaviour, colour))
    for stretch in (each for each in stretches if is_stop(obj, each.behaviour)):
        draw_rings(at(stretch.share), 0.35 * size, colour_of(stretch.behaviour), 5)
        text = f"{stretch.behaviour} {stretch.seconds:.1f} s" if stretch.seconds else stretch.behaviour
        _captions.append((at(stretch.share)[0] + [0.35 * size, 0, 0], text, colour_of(stretch.behaviour)))
    for marker in rows(settings.markers):
        pole = at(marker.share) + np.outer([0, 0.5 * size], [0, 0, 1])
        draw_line(pole, WHITE, 2)
        _captions.append((pole[1], f"frame {marker.frame}", WHITE))


def draw_captions() -> None:
    context, scale = bpy.context, bpy.context.preferences.system.ui_scale
    blf.size(0, 13 * scale)
    for point, text, colour in _captions:
        if place := location_3d_to_region_2d(context.region, context.region_data, point.tolist()):
            blf.color(0, *colour)
            blf.position(0, place.x + 8 * scale, place.y + 8 * scale, 0)
            blf.draw(0, text)


DRAWINGS = (
    (bpy.types.SpaceView3D, draw_request, "POST_VIEW"),
    (bpy.types.SpaceView3D, draw_captions, "POST_PIXEL"),
)
