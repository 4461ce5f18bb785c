"""Take the manual's screenshots of the sample scene, into the folder given."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
from mathutils import Euler

from bl_ext.user_default.restride import api
from support import crowds, curves, grounds, retargets, session
from support.images import write_png
from support.window import Window, run

context: Any = bpy.context
operators: Any = bpy.ops
window, folder = Window(), Path(sys.argv[-1])


def start(*panels: str) -> Iterator[Any]:
    session.reset()
    yield from window.settle()
    yield from window.open_tab(only=panels)
    cast = api.add_sample_scene()
    context.view_layer.objects.active = cast[0]
    bpy.data.batch_remove([cast[2], cast[2].restride.curve])


def shoot(name: str, top: int = 50, bottom: int = 905, left: int = 60) -> Iterator[Any]:
    pixels = yield from window.screenshot()
    write_png(folder / f"{name}.png", pixels[top:bottom, left : window.area.x + window.area.width])


def scenario() -> Iterator[Any]:
    yield from start("character", "body", "clip")
    yield from window.look_at((0, -0.5, 0.7), 4.5, tilt=75)
    yield from shoot("character-panel", left=250)

    yield from start("character", "body")
    person = context.scene.objects["Person"]
    api.detect(person, "Walk")
    api.play_clip(person, "Walk")
    context.scene.frame_set(2)
    yield from window.look_at((0, -0.35, 0.85), 3.6)
    view: Any = window.area.spaces.active
    view.region_3d.view_rotation = Euler((1.35, 0, -0.9)).to_quaternion()
    yield from window.settle()
    with window.override():
        operators.restride.pick_parts("INVOKE_DEFAULT")
    yield from window.move(window.to_screen(person.matrix_world @ person.pose.bones["shin.R"].center))
    yield from shoot("anatomy")
    yield from window.key("ESC")

    yield from start("character", "bone_map")
    context.view_layer.objects.active = person = retargets.stripped(context.scene.objects["Person"])
    api.add_basic_clips(person)
    yield from window.look_at((0, -0.5, 0.7), 4.5, tilt=75)
    yield from window.move(window.centre())
    with window.override():
        operators.restride.map_chain("INVOKE_DEFAULT", chain="Left Arm")
    yield from shoot("bone-map", left=60)
    yield from window.key("ESC")

    yield from start("path", "shot", "result")
    person, dog = context.scene.objects["Person"], context.scene.objects["Dog"]
    api.follow_path(person, api.draw_path(person, curves.s_curve_points(8) + [-4, -5, 0]))
    context.scene.frame_set(100)
    yield from window.look_at((0.6, -4.3, 0), 10, tilt=55)
    yield from shoot("path-panel", bottom=760)

    yield from start("result", "export", "keys")
    person, dog = context.scene.objects["Person"], context.scene.objects["Dog"]
    dog.restride.travel, context.view_layer.objects.active = "HIPS", dog
    api.follow_path(dog, curves.poly([(-2, -4), (1, -4), (0.3, -2.5)]))
    context.scene.frame_set(60)
    yield from window.look_at((0.8, -3.6, 0), 5.5, tilt=55)
    yield from shoot("keys-panel", top=505, bottom=735, left=760)
    yield from shoot("finishing", bottom=975, left=0)

    yield from start("shot", "advanced", "graph")
    person = context.scene.objects["Person"]
    api.label_clip(person, "Wave", "wave")
    cues = {"behaviours": [(0, "walk"), (0.35, "wave"), (0.6, "run")], "markers": [(0.2, 70)]}
    api.synthesize(person, api.draw_path(person, curves.s_curve_points(12) + [-5, -5, 0]), **cues)
    context.scene.frame_set(160)
    yield from window.look_at((1.6, -4.3, 0), 13, tilt=55)
    yield from shoot("graph-panel")

    yield from start("advanced", "transfer")
    person, dog = context.scene.objects["Person"], context.scene.objects["Dog"]
    person.restride_phase.target = dog
    api.follow_path(person, api.draw_path(person, curves.s_curve_points(8) + [-4, -5, 0]))
    api.transfer(person, dog, travel="BESIDE", side="RIGHT", pairs={"wave": "idle"})
    context.scene.frame_set(100)
    yield from window.look_at((0.6, -4.3, 0), 8, tilt=55)
    yield from shoot("transfer-beside")

    yield from start("crowd")
    person, dog = context.scene.objects["Person"], context.scene.objects["Dog"]
    posts = grounds.collection(*(crowds.post(x, y) for x, y in ((-1, -5), (1.5, -3.2))))
    lanes = [api.draw_lane(person, [(-4, y), (4, y)][::way]) for y in (-5.5, -4.5, -3.5) for way in (1, -1)]
    person.restride_crowd.obstacle_collection, person.restride_crowd.cast.add().character = posts, dog
    api.synthesize_crowd([person, dog], lanes, weights=(2, 1), obstacles=posts, size=(0.9, 1.1))
    window.area.spaces.active.overlay.show_bones = False
    context.scene.frame_set(85)
    yield from window.look_at((1.2, -4.6, 0), 9, tilt=58)
    yield from shoot("crowd", bottom=760)

    yield from start("path")
    person, dog = context.scene.objects["Person"], context.scene.objects["Dog"]
    api.follow_path(person, curves.poly([(-2, 0), (5, 0)]), ground=grounds.stairs(8, 0.16, 0.34)[0])
    hill = grounds.landscape(lambda x, y: 0.3 * x.clip(-2, 4) + 0.6 - 9 * (1.4 - y).clip(0) - 1e-3)
    api.follow_path(dog, curves.poly([(1, 2.2), (6, 2.2)]), ground=hill)
    context.scene.frame_set(125)
    yield from window.look_at((2.6, 0, 1), 6.5, tilt=70)
    yield from shoot("terrain", bottom=720)


run(scenario(), timeout=300)
