"""The manifold in the viewport: ellipses, average poses, who uses which code, and phase over time."""

import colorsys
from dataclasses import dataclass
from typing import Any

import blf
import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader
from numpy.typing import ArrayLike

from ..core.arrays import Flags, Floats
from ..core.manifold.codebook_stats import LEAST_USAGE, CodebookStats
from ..scene.manifold.selection import codebook_stats_of, manifold_members, shown_chart
from ..scene.properties.transfer import phase_of
from ..scene.selection import active_character
from .shapes import Colour, draw_line

WIDTH, MARGIN = 460, 8  # pixels before the interface's scale
POSES, ROW, CHART = 150, 20, 44  # the heights of the poses, of a character's usage and of the chart
BACKGROUND, WHITE, FAINT = (0.06, 0.06, 0.06, 0.85), (1.0, 1.0, 1.0, 1.0), (1.0, 1.0, 1.0, 0.25)


@dataclass(frozen=True)
class Box:
    """A rectangle to draw in, with its own coordinates from 0 to 1."""

    x: float
    y: float
    width: float
    height: float

    def placed(self, points: ArrayLike) -> Floats:
        """(points, 3) in pixels."""
        flat = np.reshape(points, (-1, 2)) * [self.width, self.height] + [self.x, self.y]
        return np.column_stack([flat * bpy.context.preferences.system.ui_scale, np.zeros(len(flat))])

    def line(self, points: ArrayLike, colour: Colour, width: float = 1.0, kind: str = "LINE_STRIP") -> None:
        draw_line(self.placed(points), colour, width, kind)

    def fill(self, rectangles: ArrayLike, colour: Colour) -> None:
        """`rectangles` is (rectangles, 4): left, bottom, right, top."""
        left, bottom, right, top = np.reshape(rectangles, (-1, 4)).T
        lower_half = [left, bottom, right, bottom, right, top]
        upper_half = [left, bottom, right, top, left, top]
        corners = np.column_stack([*lower_half, *upper_half])
        shader: Any = gpu.shader.from_builtin("UNIFORM_COLOR")
        shader.uniform_float("color", colour)
        gpu.state.blend_set("ALPHA")
        places: Any = self.placed(corners).astype(np.float32)
        batch_for_shader(shader, "TRIS", {"pos": places}).draw(shader)
        gpu.state.blend_set("NONE")

    def text(self, x: float, y: float, text: str) -> None:
        blf.size(0, 11 * bpy.context.preferences.system.ui_scale)
        blf.color(0, *WHITE)
        blf.position(0, *self.placed([x, y])[0])
        blf.draw(0, text)


def code_colour(code: int, alpha: float = 1.0) -> Colour:
    """Steps of the golden angle keep any number of hues apart."""
    return *colorsys.hsv_to_rgb((0.58 + 0.618 * code) % 1, 0.75 - 0.2 * (code % 2), 1.0), alpha


def draw_ellipses(box: Box, stats: CodebookStats, code: int, phase: float) -> None:
    around = np.linspace(0, 1, 49)
    for each in np.flatnonzero(stats.usage).tolist():
        box.line(0.5 + 0.48 * stats.ellipse_points(each, around), code_colour(each, 0.45))
    box.line(0.5 + 0.48 * stats.ellipse_points(code, around), code_colour(code), 3)
    mark = 0.5 + 0.48 * stats.ellipse_points(code, np.array([phase]))[0]
    box.fill([*mark - 0.025, *mark + 0.025], WHITE)
    box.text(0, 0, f"Code {code}, phase {phase % 1:.2f}")


def draw_pose(box: Box, name: str, stats: CodebookStats, code: int, phase: float) -> None:
    box.text(0.05, 0, name[:14])
    if not stats.usage[code]:
        box.text(0.05, 0.5, "No motion here")
        return
    # One scale and centre for all of a character's codes, so that the figure does not jump between them.
    usual = stats.poses[stats.usage > 0, 0]
    low, high = np.percentile(usual.min(axis=1), 20, axis=0), np.percentile(usual.max(axis=1), 80, axis=0)
    scale = min(0.8 * box.height / max(high[2], 1e-6), 0.8 * box.width / max(high[0] - low[0], 1.0))
    side = (stats.average_pose(code, phase)[:, [0, 2]] - [(low[0] + high[0]) / 2, 0]) * scale
    points = side / [box.width, box.height] + [0.5, 0.13]
    box.line([[0.05, 0.13], [0.95, 0.13]], FAINT)
    box.line(points[stats.sticks.astype(int)], code_colour(code), 2, "LINES")


def draw_usage(box: Box, name: str, usage: Floats, shared: Flags) -> None:
    """A bar for each code. Those that some character lacks are pale."""
    box.text(0, 0.15, name[:12])
    edges = np.linspace(0.2, 1, len(usage) + 1)
    for code in np.flatnonzero(usage).tolist():
        bar = [edges[code], 0, edges[code + 1] - 0.004, 0.08 + 0.8 * (usage[code] / usage.max()) ** 0.5]
        box.fill(bar, code_colour(code, 1.0 if shared[code] else 0.3))


def draw_chart(box: Box, name: str, chart: dict[str, Floats], now: float) -> None:
    frames = chart["frame"]
    x = (frames - frames[0]) / max(frames[-1] - frames[0], 1e-6)
    bands = np.column_stack([x, np.zeros_like(x), np.append(x[1:], 1), np.full_like(x, 0.15)])
    for code in np.unique(chart.get("code", ())).astype(int).tolist():
        box.fill(bands[chart["code"] == code], code_colour(code))
    points = np.column_stack([x, 0.2 + 0.45 * (chart["phase"] % 1)])
    steps, rising = np.stack([points[:-1], points[1:]], axis=1), np.diff(points[:, 1]) >= 0
    for going, colour in ((0, FAINT), (1, WHITE)):
        box.line(steps[rising & (chart["going"][1:] == going)], colour, 1, "LINES")
    playing = float(np.interp(now, frames, x))
    box.line([[playing, 0], [playing, 0.7]], (0.3, 0.55, 1.0, 1.0), 2)
    kind = "code and phase" if "code" in chart else "phase of the footfalls"
    box.text(0, 0.78, f"{name[:36]}: {kind}, frames {frames[0]:.0f} to {frames[-1]:.0f}")


def draw() -> None:
    context: Any = bpy.context
    obj = context.space_data.overlay.show_overlays and active_character(context)
    if not obj or not obj.is_property_set("restride_phase") or not phase_of(obj).show:
        return
    stored, now = phase_of(obj), context.scene.frame_current
    name, chart = shown_chart(obj)
    members = {
        each.name: stats for each in manifold_members(context, obj) if (stats := codebook_stats_of(each))
    }
    height = (CHART if chart else 0) + (POSES + MARGIN + ROW * len(members) if members else 0)
    if not height:
        return
    tools = sum(region.width for region in context.area.regions if region.type == "TOOLS")
    x, y = tools / context.preferences.system.ui_scale + 2 * MARGIN, 5.0 * MARGIN
    Box(x - MARGIN, y - MARGIN, WIDTH + 2 * MARGIN, height + 2 * MARGIN).fill([0, 0, 1, 1], BACKGROUND)
    if chart:
        draw_chart(Box(x, y, WIDTH, CHART), name, chart, now)
        y += CHART + MARGIN / 2
    if not members:
        return
    own = next(iter(members.values()))
    code, phase = min(stored.code, len(own.usage) - 1), stored.phase
    if stored.follow and "code" in chart:
        code = int(chart["code"][np.abs(chart["frame"] - now).argmin()])
        phase = float(np.interp(now, chart["frame"], chart["phase"]))
    shared = np.min([stats.usage for stats in members.values()], axis=0) > LEAST_USAGE
    for name, stats in reversed(members.items()):
        draw_usage(Box(x, y, WIDTH, ROW), name, stats.usage, shared)
        y += ROW
    y += MARGIN / 2
    draw_ellipses(Box(x, y, POSES, POSES), own, code, phase)
    width = (WIDTH - POSES) / len(members)
    for index, (name, stats) in enumerate(members.items()):
        draw_pose(Box(x + POSES + index * width, y, width, POSES), name, stats, code, phase)


DRAWINGS = ((bpy.types.SpaceView3D, draw, "POST_PIXEL"),)
