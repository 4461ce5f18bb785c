"""The mouse in a 3D viewport."""

from typing import TYPE_CHECKING

import bpy
import numpy as np
from bpy.types import Context, Event, Region
from bpy_extras.view3d_utils import location_3d_to_region_2d, region_2d_to_origin_3d, region_2d_to_vector_3d
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from ..core.arrays import Floats
from ..scene.blocks.evaluation import Subtyped

if TYPE_CHECKING:  # it brings SciPy with it
    from ..core.maths.anchors import DrawnLine

PICK_RADIUS, END_RADIUS = 40, 8  # pixels; within the second of a path's end, the end is meant
PATH_SAMPLES = 4001
STAY_ON_PASS = 0.1  # what a pixel along the path counts for, against one off it: it decides at a crossing
MIDDLE_WEIGHT = 0.02  # of the distance to a line's middle, against that to the line
LEAST_TILT = 0.02  # the sine of the view's angle to the floor, below which it is a view from the side


class Pointer:
    """The mouse in a 3D viewport, and the hints shown while it is wanted."""

    def __init__(self, context: Context, cursor: str, hint: str) -> None:
        self.area = context.area
        self.window = context.window
        self.region = next(region for region in context.area.regions if region.type == "WINDOW")
        self.window.cursor_modal_set(cursor)
        self.area.header_text_set(hint)

    def close(self) -> None:
        self.window.cursor_modal_restore()
        self.area.header_text_set(None)
        self.area.tag_redraw()

    def pixel(self, event: Event) -> Vector:
        return Vector((event.mouse_x - self.region.x, event.mouse_y - self.region.y))

    def ray(self, event: Event) -> tuple[Vector, Vector]:
        """The origin and the direction of the line of sight under the mouse."""
        return self._ray_at(self.pixel(event))

    def _ray_at(self, pixel: Vector) -> tuple[Vector, Vector]:
        view = self.region, self.region.data, pixel
        space: Subtyped = self.area.spaces.active
        return region_2d_to_origin_3d(*view, clamp=space.clip_end), region_2d_to_vector_3d(*view)

    def on_ground(self, event: Event, ground: BVHTree) -> Vector | None:
        return ground.ray_cast(*self.ray(event))[0]

    def on_level(self, event: Event, height: float) -> Vector | None:
        """Where the mouse points on a level plane; None for the sky, or a view from the side."""
        return self.on_level_at(np.array(self.pixel(event)), height)

    def on_level_at(self, pixel: Floats, height: float) -> Vector | None:
        origin, direction = self._ray_at(Vector(pixel.tolist()))
        if abs(direction.z) < LEAST_TILT:
            return None
        along = (float(height) - origin.z) / direction.z
        return origin + along * direction if along > 0 or not self.region.data.is_perspective else None

    def nearest(self, event: Event, points: Floats) -> int | None:
        """The index of the point of (points, 3) that shows under the mouse, if any does."""
        shown = (location_3d_to_region_2d(self.region, self.region.data, point) for point in points.tolist())
        gaps = [(each - self.pixel(event)).length if each else np.inf for each in shown]
        radius = PICK_RADIUS * bpy.context.preferences.system.ui_scale
        return int(np.argmin(gaps)) if min(gaps) < radius else None

    def share_under(self, event: Event, line: "DrawnLine") -> float | None:
        """The share of a path that shows under the mouse, if any does."""
        shares, pixels = _shown_path(self.region, line)
        gaps = _gaps(pixels, np.array(self.pixel(event)))
        is_near = gaps.min() < PICK_RADIUS * bpy.context.preferences.system.ui_scale
        return _snapped(shares, pixels, int(gaps.argmin())) if is_near else None

    def slide(self, event: Event, line: "DrawnLine", share: float, offset: Floats) -> float:
        """The share that something at `share` is pulled to, if the mouse holds it `offset` pixels away."""
        shares, pixels = _shown_path(self.region, line)
        along = np.concatenate([[0], np.nancumsum(np.hypot(*np.diff(pixels, axis=0).T))])
        costs = _gaps(pixels, np.array(self.pixel(event)) - offset)
        nearest = int(np.argmin(costs + STAY_ON_PASS * np.abs(along - np.interp(share, shares, along))))
        return _snapped(shares, pixels, nearest) if np.isfinite(costs[nearest]) else share

    def nearest_line(self, event: Event, lines: dict[str, Floats]) -> str | None:
        """Which of these (2, 3) lines shows nearest to the mouse, if any is near."""
        view, mouse, gaps = (self.region, self.region.data), self.pixel(event), {}
        for name, ends in lines.items():
            start, end = (location_3d_to_region_2d(*view, point) for point in ends.tolist())
            if start and end:
                along = end - start
                share = (mouse - start).dot(along) / max(along.length_squared, 1)
                nearest = start + along * min(max(share, 0), 1)
                # Where several end in one joint, the one whose middle is nearer wins.
                gaps[name] = (nearest - mouse).length + MIDDLE_WEIGHT * (start + along / 2 - mouse).length
        radius = PICK_RADIUS * bpy.context.preferences.system.ui_scale
        return min((name for name, gap in gaps.items() if gap < radius), key=gaps.__getitem__, default=None)

    def is_over_sidebar(self, event: Event) -> bool:
        return any(_holds(region, event) for region in self.area.regions if region.type == "UI")

    def is_over_view(self, event: Event) -> bool:
        return _holds(self.region, event) and not self.is_over_sidebar(event)


def project(region: Region, points: Floats) -> Floats:
    """(points, 2): the pixels at which (points, 3) show in a 3D viewport. NaN for one behind the eye."""
    matrix = np.array(region.data.perspective_matrix)
    clip = points @ matrix[:, :3].T + matrix[:, 3]
    depth = np.where(clip[:, 3:] > 0, clip[:, 3:], np.nan)
    return (clip[:, :2] / depth + 1) * [region.width / 2, region.height / 2]


def _shown_path(region: Region, line: "DrawnLine") -> tuple[Floats, Floats]:
    shares = np.linspace(0, 1, PATH_SAMPLES)
    return shares, project(region, line.at(shares))


def _gaps(pixels: Floats, mouse: Floats) -> Floats:
    return np.nan_to_num(np.hypot(*(pixels - mouse).T), nan=np.inf, posinf=np.inf)


def _snapped(shares: Floats, pixels: Floats, index: int) -> float:
    """The share at `index`, or that of the path's nearer end if the two show close together."""
    end = 0 if shares[index] < 0.5 else -1
    is_at_end = (
        np.hypot(*(pixels[index] - pixels[end])) < END_RADIUS * bpy.context.preferences.system.ui_scale
    )
    return float(shares[end if is_at_end else index])


def _holds(region: Region, event: Event) -> bool:
    return 0 <= event.mouse_x - region.x < region.width and 0 <= event.mouse_y - region.y < region.height


def is_left_mouse(event: Event, value: str) -> bool:
    return event.type == "LEFTMOUSE" and event.value == value


def outside_viewport(context: Context) -> str | None:
    return None if context.area and context.area.type == "VIEW_3D" else "This needs a 3D viewport"
