"""What was detected, drawn on the character in its present pose, with a legend."""

from dataclasses import dataclass

import blf
import bpy
import numpy as np
from bpy.types import Object
from bpy_extras.view3d_utils import location_3d_to_region_2d

from ..core.arrays import Floats
from ..core.diagram import Stroke
from ..scene.diagram import bone_lines, is_out_of_date, places_of, stored_diagram
from ..scene.kinds import has_bones, has_vertices
from ..scene.properties.character import settings_of
from ..scene.selection import active_character, playing_result
from .shapes import Colour, draw_line, draw_rings, overlays_are_on

# Each part's name in the legend, its colour, and its width in pixels.
STYLES: dict[str, tuple[str, Colour, float]] = {
    "hips": ("Hips", (1.0, 0.9, 0.1, 1.0), 4),
    "leg": ("Legs", (0.2, 0.45, 1.0, 1.0), 4),
    "sole": ("Soles, with each foot's number", (0.1, 1.0, 1.0, 1.0), 3),
    "spine": ("Spine", (0.2, 0.9, 0.25, 1.0), 4),
    "neck": ("Neck", (1.0, 0.55, 0.1, 1.0), 4),
    "head": ("Head", (1.0, 0.15, 0.15, 1.0), 4),
    "arm": ("Arms", (0.65, 0.35, 1.0, 1.0), 4),
    "hand": ("Hands", (1.0, 0.5, 0.85, 1.0), 4),
    "tail": ("Tail", (1.0, 0.85, 0.65, 1.0), 4),
    "facing": ("Facing", (1.0, 1.0, 1.0, 1.0), 2),
    "symmetry": ("Plane of symmetry", (0.65, 0.7, 0.75, 1.0), 1),
}
OUTLINE, OTHER_BONES, UNDER_MOUSE = (0.0, 0.0, 0.0, 0.7), (0.8, 0.8, 0.8, 1.0), (1.0, 1.0, 1.0, 1.0)
HIPS_RING = 0.12  # body sizes
BARB = 0.2  # of the arrow's length
TEXT_SIZE, LINE_HEIGHT, LEGEND_CORNER = 13, 18, (70, 50)  # pixels


@dataclass
class Choosing:
    """The state of the tool that corrects the body."""

    is_on: bool = False
    bone: str | None = None  # under the mouse


choosing = Choosing()


def _shown_character() -> Object | None:
    obj = active_character(bpy.context)
    if obj is None or not obj.is_property_set("restride"):
        return None
    return obj if choosing.is_on or (overlays_are_on() and settings_of(obj).show_anatomy) else None


def _placed_strokes(obj: Object) -> list[tuple[Stroke, Floats]]:
    """Each with its (points, 3) in the world. A mesh's result is another object, and has the same feet."""
    bodies = [obj]
    if has_vertices(obj):
        result = playing_result(obj)
        bodies = [each for each in (obj, result) if isinstance(each, Object) and each.visible_get()]
    placed = ((each, places_of(body, each.points)) for body in bodies for each in stored_diagram(obj).strokes)
    return [(stroke, places) for stroke, places in placed if len(places)]


def _outlined(points: Floats, colour: Colour, width: float, kind: str = "LINE_STRIP") -> None:
    """So that it shows on a skin of any colour."""
    draw_line(points, OUTLINE, width + 2, kind)
    draw_line(points, colour, width, kind)


def _level_arrow(start: Floats, end: Floats) -> Floats:
    """(5, 3): a line strip with two barbs at its end."""
    ahead = (end - start) * [1, 1, 0]
    tip, across = start + ahead, np.cross(ahead, [0, 0, BARB / 2])
    return np.array([start, tip, tip - BARB * ahead + across, tip - BARB * ahead - across, tip])


def draw_body() -> None:
    if not (obj := _shown_character()):
        return
    lines = bone_lines(obj) if choosing.is_on and has_bones(obj) else {}
    _outlined(np.reshape(list(lines.values()), (-1, 3)), OTHER_BONES, 1.5, "LINES")
    for stroke, places in _placed_strokes(obj):
        _, colour, width = STYLES[stroke.part]
        if stroke.part == "hips":
            draw_rings(places, HIPS_RING * settings_of(obj).size, colour, width)
        else:
            _outlined(_level_arrow(*places) if stroke.part == "facing" else places, colour, width)
    if choosing.bone in lines:
        _outlined(lines[choosing.bone], UNDER_MOUSE, 8)


def _write(text: str, x: float, y: float, colour: Colour) -> None:
    blf.color(0, *colour)
    blf.position(0, x, y, 0)
    blf.draw(0, text)


def draw_labels() -> None:
    if not (obj := _shown_character()):
        return
    context, scale, strokes = bpy.context, bpy.context.preferences.system.ui_scale, _placed_strokes(obj)
    soles = [(stroke.foot, places) for stroke, places in strokes if stroke.foot is not None]
    labels = [(str(foot), places, STYLES["sole"][1]) for foot, places in soles]
    if choosing.bone and has_bones(obj) and (line := bone_lines(obj).get(choosing.bone)) is not None:
        labels.append((choosing.bone, line, UNDER_MOUSE))
    parts = {stroke.part for stroke, _ in strokes}
    legend = [(name, colour) for part, (name, colour, _) in STYLES.items() if part in parts]
    if not settings_of(obj).diagram or is_out_of_date(obj):
        legend.append(("Press Detect to bring this up to date", UNDER_MOUSE))
    elif not choosing.is_on:
        legend.append(("The eye beside Detected Body hides this", OTHER_BONES))

    blf.size(0, TEXT_SIZE * scale)
    blf.enable(0, blf.SHADOW)
    blf.shadow(0, 6, 0, 0, 0, 1)  # 6 is an outline
    blf.shadow_offset(0, 0, 0)
    for text, places, colour in labels:
        if at := location_3d_to_region_2d(context.region, context.region_data, places.mean(axis=0).tolist()):
            _write(text, at.x + TEXT_SIZE * scale, at.y - TEXT_SIZE * scale, colour)
    left, bottom = LEGEND_CORNER
    for row, (text, colour) in enumerate(reversed(legend)):
        _write(text, left * scale, (bottom + row * LINE_HEIGHT) * scale, colour)
    blf.disable(0, blf.SHADOW)


DRAWINGS = (
    (bpy.types.SpaceView3D, draw_body, "POST_VIEW"),
    (bpy.types.SpaceView3D, draw_labels, "POST_PIXEL"),
)
