"""Lines, dots and captions, with the built-in shaders that every supported Blender draws alike."""

from collections.abc import Sequence
from typing import Any

import blf
import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader
from mathutils import Vector

from ..core.arrays import Floats
from ..scene.blocks.evaluation import Subtyped

Colour = tuple[float, float, float, float]
STROKE_COLOUR, DARK = (1.0, 0.75, 0.2, 1.0), (0.05, 0.05, 0.05, 0.75)


def overlays_are_on() -> bool:
    space: Subtyped = bpy.context.space_data
    return space.overlay.show_overlays


def draw_line(
    points: Floats | Sequence[Vector], colour: Colour, width: float, kind: str = "LINE_STRIP"
) -> None:
    if len(points) < 2:
        return
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
    shader.uniform_float("lineWidth", width * bpy.context.preferences.system.ui_scale)
    shader.uniform_float("color", colour)
    gpu.state.blend_set("ALPHA")
    content: Any = {"pos": np.ascontiguousarray(points, np.float32)}  # the stubs do not know that arrays fit
    batch_for_shader(shader, kind, content).draw(shader)
    gpu.state.blend_set("NONE")


def draw_rings(centres: Floats, radius: float, colour: Colour, width: float) -> None:
    """Level circles around (rings, 3) `centres`."""
    angles = np.repeat(np.linspace(0, 2 * np.pi, 13), 2)[1:-1]  # the two ends of each side
    ring = radius * np.column_stack([np.cos(angles), np.sin(angles), np.zeros_like(angles)])
    draw_line((centres[:, None] + ring).reshape(-1, 3), colour, width, "LINES")


def flat(pixels: Floats | Sequence[Floats]) -> Floats:
    """(points, 3) from (points, 2), for drawing in a region's pixels."""
    return np.pad(np.asarray(pixels, float), ((0, 0), (0, 1)))


def draw_fan(pixels: Floats, colour: Colour) -> None:
    """A filled convex shape, from its (corners, 2)."""
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    shader.uniform_float("color", colour)
    corners = [index for second in range(1, len(pixels) - 1) for index in (0, second, second + 1)]
    gpu.state.blend_set("ALPHA")
    content: Any = {"pos": flat(pixels[corners]).astype(np.float32)}
    batch_for_shader(shader, "TRIS", content).draw(shader)
    gpu.state.blend_set("NONE")


def draw_dot(pixel: Floats, radius: float, colour: Colour) -> None:
    """With a dark rim, so that it shows on any floor."""
    angles = np.linspace(0, 2 * np.pi, 20, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)]) * bpy.context.preferences.system.ui_scale
    draw_fan(pixel + (radius + 1.5) * circle, DARK)
    draw_fan(pixel + radius * circle, colour)


def draw_arrow(start: Floats, tip: Floats, colour: Colour) -> None:
    """Between two pixels. The middle of its head is at `tip`."""
    ahead = (tip - start) / max(np.hypot(*(tip - start)), 1) * bpy.context.preferences.system.ui_scale
    aside = ahead[::-1] * [1, -1]
    draw_line(flat([start, tip]), colour, 3)
    draw_fan(tip + np.array([10 * ahead, 8 * aside - 6 * ahead, -8 * aside - 6 * ahead]), colour)


def draw_caption(pixel: Floats, text: str, colour: Colour, size: float = 12) -> None:
    """To the right of a pixel, on a dark label."""
    scale = bpy.context.preferences.system.ui_scale
    blf.size(0, size * scale)
    left, bottom = pixel + np.array([12, -0.35 * size]) * scale
    start, end = left - 3, left + blf.dimensions(0, text)[0] + 3
    low, high = pixel[1] + np.array([-0.65, 0.65]) * size * scale
    draw_fan(np.array([(start, low), (end, low), (end, high), (start, high)]), DARK)
    blf.color(0, *colour)
    blf.position(0, round(left), round(bottom), 0)
    blf.draw(0, text)
