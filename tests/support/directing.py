"""Directing a shot with the mouse, in a `support.window.Window`. The methods that act are generators."""

import bpy
import numpy as np

from bl_ext.user_default.restride.operators import handles, live
from bl_ext.user_default.restride.operators.shown_cues import cue_line, cues_of
from bl_ext.user_default.restride.scene.selection import active_character
from bl_ext.user_default.restride.scene.storage import read_arrays


class Director:
    def __init__(self, window):
        self.window = window

    @property
    def character(self):
        return active_character(bpy.context)

    @property
    def record(self):
        return handles.shown_record(bpy.context)

    @property
    def plants(self):
        """(plants, 6): foot, first and last frame, and place."""
        return read_arrays(self.record)["plants"].astype(float)

    @property
    def timeline(self):
        area = next(area for area in self.window.window.screen.areas if area.type == "DOPESHEET_EDITOR")
        return next(region for region in area.regions if region.type == "WINDOW")

    def cue(self, kind, number=0):
        return [cue for cue in cues_of(bpy.context, self.character) if cue.kind == kind][number]

    def place(self, kind, number=0):
        return cue_line(bpy.context, self.character).at([self.cue(kind, number).share])[0]

    def rest(self):
        """Until every job has ended, and Live has nothing more to do."""
        for _ in range(2):
            yield from self.window.wait_until(
                lambda: (
                    not (self.window.window.modal_operators or bpy.app.timers.is_registered(live.refresh))
                ),
                timeout=200,
            )
            yield from self.window.settle(2)

    def add(self, kind, point):
        """Press a cue's button, and click on the path."""
        yield from self.window.press(f"restride.add_cue(kind='{kind}'")
        yield from self.window.click(self.window.to_screen(point))
        yield from self.rest()

    def handle(self, does, kind, number=0):
        """Where a cue's handle is in the window."""
        in_view = does in ("MOVE", "FACE", "SPEED")
        region = self.window.region() if in_view else self.timeline
        found = (handles.cue_handles if in_view else handles.timeline_handles)(bpy.context, region)
        pixels = [each.pixel for each in found if (each.does, each.cue.kind) == (does, kind)]
        return pixels[number] + [region.x, region.y]

    def frames_wide(self, frames):
        """(2,): so many frames along the timeline, in pixels."""
        return np.array([np.diff(handles.frame_pixels(self.timeline, np.array([0, frames])))[0], 0])

    def scrub(self, frame):
        """Click on the timeline's frame numbers, below any cue."""
        region = self.timeline
        x = region.x + handles.frame_pixels(region, np.array([frame]))[0]
        yield from self.window.click((x, region.y + region.height - 21))

    def show_frames(self):
        """Fit the timeline to the scene's range."""
        area = next(area for area in self.window.window.screen.areas if area.type == "DOPESHEET_EDITOR")
        with bpy.context.temp_override(window=self.window.window, area=area, region=self.timeline):
            bpy.ops.action.view_all()
        yield 0.4

    def drag(self, start, end):
        yield from self.window.drag(start, end, steps=3)
        yield from self.rest()
