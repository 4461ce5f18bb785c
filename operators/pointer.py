"""The mouse in a 3D viewport."""

import bpy
import numpy as np
from bpy.types import Context, Event
from bpy_extras.view3d_utils import location_3d_to_region_2d, region_2d_to_origin_3d, region_2d_to_vector_3d
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from ..core.arrays import Floats
from ..scene.blocks.evaluation import Subtyped

PICK_RADIUS = 40  # pixels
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
        view = self.region, self.region.data, self.pixel(event)
        space: Subtyped = self.area.spaces.active
        return region_2d_to_origin_3d(*view, clamp=space.clip_end), region_2d_to_vector_3d(*view)

    def on_ground(self, event: Event, ground: BVHTree) -> Vector | None:
        return ground.ray_cast(*self.ray(event))[0]

    def on_level(self, event: Event, height: float) -> Vector | None:
        """Where the mouse points on a level plane; None for the sky, or a view from the side."""
        origin, direction = self.ray(event)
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


def is_left_mouse(event: Event, value: str) -> bool:
    return event.type == "LEFTMOUSE" and event.value == value


def outside_viewport(context: Context) -> str | None:
    return None if context.area and context.area.type == "VIEW_3D" else "This needs a 3D viewport"
