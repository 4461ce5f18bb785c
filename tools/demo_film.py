"""Direct a short shot in the window, and write its numbered frames to the folder given.

They are the README's moving picture.
"""

import itertools
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from scipy.interpolate import CubicSpline

from bl_ext.user_default.restride import api
from support import session
from support.directing import Director
from support.images import write_png
from support.window import Window, run

SHOWN = np.s_[82:700, 62:1048]  # the rows and columns of the screen that are filmed
POINTER_PIXELS = 22
FRAME_STEP = 3  # scene frames from one picture to the next, which plays 30 fps at ten pictures a second

context: Any = bpy.context
window, folder = Window(), Path(sys.argv[-1])
director, numbers = Director(window), itertools.count()


def draw_pointer(pixels: Any) -> None:
    """Simulated events move no pointer, so paint a white arrowhead where the mouse is."""
    down, right = np.indices((POINTER_PIXELS, POINTER_PIXELS))
    inside = (right <= down) & (down + 0.42 * right < POINTER_PIXELS)
    x, y = window.mouse
    pixels[len(pixels) - y + down[inside], x + right[inside]] = 255


def picture(repeats: int = 1, *, pointer: bool = True) -> Iterator[Any]:
    pixels = yield from window.screenshot()
    if pointer:
        draw_pointer(pixels)
    for _ in range(repeats):
        write_png(folder / f"{next(numbers):03}.png", pixels[SHOWN])


def glide(position: Any, steps: int = 4) -> Iterator[Any]:
    for place in np.linspace(window.mouse, position, steps + 1)[1:]:
        yield from window.move(place)
        yield from picture()


def press(button: str) -> Iterator[Any]:
    start = window.mouse
    position = yield from window.find_button(button)
    yield from window.move(start)
    yield from glide(position)
    yield from picture(2)
    yield from window.click(position)


def drag(points: Any) -> Iterator[Any]:
    """Drag through world-space points, with a picture at each."""
    first, *others = map(window.to_screen, points)
    yield from glide(first)
    yield from window.hold([first])
    for position in others:
        yield from window.move(position)
        yield 0.3  # for Live's draft
        yield from picture()
    yield from window.release()
    yield from director.rest()
    yield from picture(5)


def add_cue(kind: str, point: Any) -> Iterator[Any]:
    yield from press(f"restride.add_cue(kind='{kind}'")
    yield from glide(window.to_screen(point))
    yield from window.click(window.mouse)
    yield from director.rest()
    yield from picture(5)


def scenario() -> Iterator[Any]:
    session.reset()
    yield from window.settle()
    yield from window.open_tab(only=["path", "shot"])
    person = api.add_sample_scene()[0]
    bpy.data.batch_remove([obj for obj in context.scene.objects if person not in (obj, obj.parent)])
    context.view_layer.objects.active = person
    context.scene.frame_end = 500
    view: Any = window.area.spaces.active
    view.overlay.show_bones = view.overlay.show_cursor = view.overlay.show_text = False
    view.show_gizmo_navigate = False
    corners = [(-2.6, -2.4, 0), (-0.6, -2.5, 0), (0.8, -0.8, 0), (-1.2, 1.6, 0), (-1.4, 4.4, 0), (3, 6, 0)]
    stroke = CubicSpline(np.linspace(0, 1, len(corners)), corners)(np.linspace(0, 1, 21))
    person.location = stroke[0]
    yield from window.look_at((0.75, -1.3, 0), 8.6, tilt=58)
    yield from window.move(window.centre())

    yield from press("restride.draw_path")
    yield from drag(stroke)
    yield from add_cue("STOP", stroke[5])
    yield from add_cue("GAIT", stroke[10])
    yield from press("restride.drag_path")
    yield from drag(np.linspace(stroke[15], stroke[15] + (-1.4, 0.3, 0), 7))
    for frame in range(1, director.record.frame_end + 1, FRAME_STEP):
        context.scene.frame_set(frame)
        yield from picture(pointer=False)


run(scenario(), timeout=900)
