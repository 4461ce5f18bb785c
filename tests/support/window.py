"""Driving a real Blender window with simulated mouse and keys.

A scenario is a generator: each `yield` lets Blender handle its events and redraw, and `yield 0.5` waits half
a second. So the methods here that act are generators too, called as `yield from window.click(...)`.
Positions are window pixels from the bottom left.
"""

import faulthandler
import os
import tempfile
import time
import zlib
from pathlib import Path

import bpy
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d
from greenlet import getcurrent
from mathutils import Euler

from bl_ext.user_default.restride import registration

from .images import read_framebuffer, read_image, write_png

TICK = 0.002  # seconds; however short, Blender goes once round its event loop between ticks
_ROW = 17  # pixels; less than a button's height, so that a scan meets every button
_PANELS = {}  # Restride's, each with its usual options and parent
_ON_KEY = []  # what `TEST_OT_on_key` calls


class TEST_OT_on_key(bpy.types.Operator):
    """Calls a function in the midst of Blender's events: at each F18, until F19."""

    bl_idname = "test.on_key"
    bl_label = "On Key"

    def invoke(self, context, event):
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context, event):
        if event.type == "F19":
            _ON_KEY.clear()
            return {"FINISHED"}
        if event.type == "F18":
            _ON_KEY[0]()
            return {"RUNNING_MODAL"}
        return {"PASS_THROUGH"}


def run(scenario, timeout=180):
    """Play a generator to its end. Only under `tools/dev.py`, which gives the script its own stack."""
    deadline = time.monotonic() + timeout
    faulthandler.dump_traceback_later(timeout + 30, exit=True, file=2)  # for a hang within one step
    try:
        for seconds in scenario:
            getcurrent().parent.switch(seconds or TICK)
            if time.monotonic() > deadline:
                scenario.throw(TimeoutError(f"The scenario took more than {timeout} s."))
    finally:
        faulthandler.cancel_dump_traceback_later()


def show_panels(names=None):
    """Open these panels and close the others. None goes back to how they come.

    Blender has no call for it, and remembers each panel by its name. So they are registered under new ones.
    """
    if not _PANELS:
        listed = (each for module in registration._modules() for each in registration._classes(module))
        panels = (each for each in listed if issubclass(each, bpy.types.Panel))
        _PANELS.update(
            {each: (getattr(each, "bl_options", set()), getattr(each, "bl_parent_id", "")) for each in panels}
        )
    suffix = "" if names is None else f"_{zlib.crc32(repr(names).encode())}"
    if any(getattr(panel, "bl_idname", panel.__name__) != panel.__name__ + suffix for panel in _PANELS):
        for panel in reversed(_PANELS):
            bpy.utils.unregister_class(panel)
        for panel, (usual, parent) in _PANELS.items():
            options = usual
            if names is not None:
                is_open = panel.__name__.removeprefix("RESTRIDE_PT_") in ("animate", *names)
                options = options - {"DEFAULT_CLOSED"} if is_open else options | {"DEFAULT_CLOSED"}
            panel.bl_idname, panel.bl_options = panel.__name__ + suffix, options
            panel.bl_parent_id = parent and parent + suffix
            bpy.utils.register_class(panel)


class Window:
    """Blender's window and its 3D viewport. It holds no Blender data, so it outlives undo and file loads."""

    def __init__(self):
        self.mouse = (0, 0)

    @property
    def window(self):
        return bpy.context.window_manager.windows[0]

    @property
    def area(self):
        return next(area for area in self.window.screen.areas if area.type == "VIEW_3D")

    def region(self, kind="WINDOW"):
        return next(region for region in self.area.regions if region.type == kind)

    def override(self, kind="WINDOW"):
        """The viewport as context, for calling an operator directly. Do not yield within it."""
        return bpy.context.temp_override(window=self.window, area=self.area, region=self.region(kind))

    def settle(self, ticks=3):
        for _ in range(ticks):
            yield

    def wait_until(self, condition, timeout=20):
        deadline = time.monotonic() + timeout
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError(f"The condition was still false after {timeout} s.")
            yield

    def wait_for_jobs(self):
        """Until Live has had its turn, every job has ended, and the window shows what they left."""
        yield from self.settle(6)
        yield from self.wait_until(lambda: not self.window.modal_operators, timeout=120)
        yield from self.settle(5)

    def move(self, position):
        self.mouse = tuple(round(value) for value in position)
        self._send("MOUSEMOVE", "NOTHING")
        yield

    def key(self, name, **modifiers):
        """Press and release, where the mouse is: `key("G")`, `key("Z", ctrl=True)`, `key("LEFTMOUSE")`."""
        self._send(name, "PRESS", **modifiers)
        yield
        self._send(name, "RELEASE", **modifiers)
        yield from self.settle()

    def type(self, text):
        """Type into the field being edited."""
        for character in text:
            self._send("A", "PRESS", unicode=character)
            self._send("A", "RELEASE")
        yield from self.settle()

    def click(self, position, **modifiers):
        yield from self.move(position)
        yield from self.key("LEFTMOUSE", **modifiers)

    def stroke(self, positions):
        """Draw freehand: the left button is down from the first position to the last."""
        yield from self.hold(positions)
        yield from self.release()

    def hold(self, positions):
        """Press the left button at the first position, move through the others, and keep it down."""
        first, *rest = positions
        yield from self.move(first)
        self._send("LEFTMOUSE", "PRESS")
        yield
        for position in rest:
            yield from self.move(position)

    def release(self):
        self._send("LEFTMOUSE", "RELEASE")
        yield from self.settle()

    def drag(self, start, end, steps=6):
        yield from self.stroke(np.linspace(start, end, steps + 1))

    def grab(self, start, end, steps=6, *, finish="LEFTMOUSE"):
        """Move the selection with G. `finish` is "ESC" to cancel, or None to stay in mid-move."""
        yield from self.move(start)
        yield from self.key("G")
        for position in np.linspace(start, end, steps + 1)[1:]:
            yield from self.move(position)
        if finish:
            yield from self.key(finish)

    def undo(self):
        yield from self.move(self.centre())
        yield from self.key("Z", ctrl=True)

    def redo(self):
        yield from self.move(self.centre())
        yield from self.key("Z", ctrl=True, shift=True)

    def centre(self):
        region = self.region()
        return region.x + region.width / 2, region.y + region.height / 2

    def look_at(self, target, distance, *, tilt=0.0):
        """Look down on a point in perspective, with +X to the right; `tilt` is in degrees from overhead."""
        view = self.area.spaces.active.region_3d
        view.view_perspective, view.view_location, view.view_distance = "PERSP", target, distance
        view.view_rotation = Euler((np.radians(tilt), 0, 0)).to_quaternion()
        self.area.spaces.active.clip_end = max(1000, 10 * distance)
        yield from self.settle()

    def to_screen(self, point):
        """Where a world-space point is drawn."""
        region = self.region()
        place = location_3d_to_region_2d(region, self.area.spaces.active.region_3d, point)
        if place is None or not (0 <= place.x < region.width and 0 <= place.y < region.height):
            raise ValueError(f"{tuple(point)} is outside the viewport; use look_at first.")
        return region.x + place.x, region.y + place.y

    def open_tab(self, name="Restride", only=None):
        """`only` names the panels that are open, such as "advanced". By default the usual ones are."""
        show_panels(only)
        self.area.spaces.active.show_region_ui = True
        yield from self.settle()  # the tabs exist only once the sidebar has been drawn
        yield from self.wait_until(lambda: self.region("UI").active_panel_category != "UNSUPPORTED")
        self.region("UI").active_panel_category = name
        self.area.tag_redraw()
        yield from self.settle()

    def find_button(self, name):
        """Hover over the sidebar until the mouse is on a button, and return that position.

        `name` is an operator, "restride.fit_path", perhaps with the start of its arguments,
        "restride.make_loop(in_place=True", or else the name of a property, "lock_feet".
        """

        def is_it(found):
            return found == name or found.startswith(name if "(" in name else f"{name}(")

        met = {}
        for _ in self._pages():
            yield from self.settle()
            for column in self._scan():
                for position, found in (yield from self._sweep(column)).items():
                    if is_it(found):
                        yield from self._sweep([position])
                        return position
                    met[found] = None
        raise LookupError(f"The sidebar has no button {name}, only: {', '.join(filter(None, met))}")

    def press(self, name):
        """Find a sidebar button and click it. Blender ignores the click if the button is greyed out."""
        yield from self.click((yield from self.find_button(name)))

    def screenshot(self, path=None):
        """Return the screen's pixels, and write them to a PNG if given a path."""
        for area in self.window.screen.areas:
            area.tag_redraw()
        yield from self.settle(5)
        if framebuffer := os.environ.get("RESTRIDE_FRAMEBUFFER"):  # under Xvfb, Blender's own is blank
            pixels = read_framebuffer(framebuffer)
        else:
            with tempfile.TemporaryDirectory() as folder, self.override():
                bpy.ops.screen.screenshot(filepath=str(Path(folder, "screen.png")))
                pixels = read_image(Path(folder, "screen.png"))
        if path:
            write_png(path, pixels)
        return pixels

    def _send(self, kind, value, **details):
        self.window.event_simulate(kind, value, x=self.mouse[0], y=self.mouse[1], **details)

    def _pages(self):
        """Scroll the sidebar from its top to its bottom, yielding at each screenful."""
        with self.override("UI"):
            for _ in range(5):
                bpy.ops.view2d.scroll_up(page=True)
        top = None
        while True:
            self.area.tag_redraw()
            yield
            previous, top = top, self.region("UI").view2d.region_to_view(0, 0)[1]
            with self.override("UI"):
                bpy.ops.view2d.scroll_down(page=True)
            if self.region("UI").view2d.region_to_view(0, 0)[1] in (top, previous):
                return

    def _scan(self):
        """Down the sidebar in several columns, for buttons that share a row."""
        region = self.region("UI")
        heights = range(region.y + region.height - _ROW, region.y, -_ROW)
        shares = (0.55, 0.2, 0.82, 0.37, 0.7, 0.76)
        return [[(round(region.x + share * region.width), y) for y in heights] for share in shares]

    def _sweep(self, positions):
        """The button at each position. All the moves are handled at once, with no redraw between them."""
        found, readings = {}, iter(positions)
        _ON_KEY[:] = [lambda: found.update({next(readings): self._hovered()})]
        if not hasattr(bpy.types, "TEST_OT_on_key"):
            bpy.utils.register_class(TEST_OT_on_key)
        with self.override():
            bpy.ops.test.on_key("INVOKE_DEFAULT")
        for x, y in positions:
            for self.mouse in ((x + 1, y), (x, y)):  # one move leaves a button, and the next enters another
                self._send("MOUSEMOVE", "NOTHING")
            self._send("F18", "RELEASE")
        self._send("F19", "RELEASE")
        yield from self.wait_until(lambda: not _ON_KEY)
        return found

    def _hovered(self):
        """The operator call or the property name of the button under the mouse, or ""."""
        with self.override("UI"):
            if bpy.ops.ui.copy_python_command_button.poll():
                bpy.ops.ui.copy_python_command_button()
                return bpy.context.window_manager.clipboard.removeprefix("bpy.ops.")
            hovered = bpy.context.property
        return hovered[1].rpartition(".")[2] if hovered else ""
