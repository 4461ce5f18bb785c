"""The shot of docs/tutorial.md and the director's notes on it, made with the mouse.

With RESTRIDE_SCREENSHOTS set to a folder, it also takes that page's pictures.
"""

import os
from pathlib import Path

import bpy
import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.operators.handles import cue_frames
from bl_ext.user_default.restride.operators.live import unmet_cues, why_out_of_date
from support import cast, evaluated, grounds, rigs
from support.directing import Director
from support.images import write_png
from support.retargets import stripped

CLIPS = ("A1", "B1", "B2", "B20", "B3", "B9", "B10", "B12", "B13", "C03", "C05")
START, BY_TABLE, PAST_TABLE, AT_DOOR = (-7, -3, 0), (-5.2, -2.8, 0), (-3.9, -0.5, 0), (-3.3, 2, 0)
DOOR, STAIRS, LANDING, END = (-3.6, 3.6, 0), (-0.5, 0, 0), (2.6, 0, 0.9), (7, 0, 0.9)
STROKE = [
    START,
    BY_TABLE,
    (-4.1, -1.8, 0),
    PAST_TABLE,
    (-3.8, 1, 0),
    AT_DOOR,
    (-2.3, 1.6, 0),
    (-1.6, 0.5, 0),
    STAIRS,
]


def prop(name, low, high, colour):
    """A box with its origin in its middle."""
    middle = np.add(low, high) / 2
    obj = grounds.box(low - middle, high - middle)
    obj.name, obj.location, obj.active_material = name, middle, bpy.data.materials.new(name)
    obj.active_material.diffuse_color = (*colour, 1)
    return obj


def build_set(data):
    """What the animator is handed: a skinned character with captured clips, on a set."""
    rig = stripped(rigs.download(data / "rigs/AnimationLibrary_Godot_Standard.gltf"))
    rig.name = "Hero"
    api.add_clips(rig, [next(data.glob(f"accad-male1/Male1_{name}_*.bvh")) for name in CLIPS])
    rig.restride.ground_collection, rig.restride.use_ground_collection = (
        grounds.stairs(6, 0.15, 0.32)[0],
        True,
    )
    bpy.data.objects["Floor"].active_material = bpy.data.materials.new("Floor")
    bpy.data.materials["Floor"].diffuse_color = (0.12, 0.12, 0.13, 1)
    prop("Table", (-6.4, -1.9, 0), (-4.9, -0.6, 0.75), (0.5, 0.3, 0.15))
    prop("Door", np.add(DOOR, (-0.5, 0, 0)), np.add(DOOR, (0.5, 0.1, 2.1)), (0.2, 0.35, 0.5))
    for obj in bpy.context.scene.objects:
        obj.select_set(obj == rig)
    rig.show_in_front = False
    bpy.context.scene.frame_end = 900


class Shot(Director):
    """The steps of the tutorial, each with what it must give on the evaluated scene."""

    def hips(self, frames):
        return evaluated.heads(self.character, frames, [self.character.restride.hips])[:, 0]

    def frames(self, kind, number=0):
        """The first and the last on which the character is at a cue."""
        return [(round(a), round(b)) for cue, a, b in cue_frames(bpy.context) if cue.kind == kind][number]

    def speed(self, first, last):
        steps = np.diff(self.hips(np.linspace(first, last, 6))[:, :2], axis=0)
        return np.linalg.norm(steps, axis=1).sum() / (last - first) * 30

    def overview(self):
        yield from self.window.look_at((1.4, 0, 0), 17.5, tilt=45)

    def picture(self, name, frame):
        if folder := os.environ.get("RESTRIDE_SCREENSHOTS"):
            bpy.context.scene.frame_set(frame)
            pixels = yield from self.window.screenshot()
            write_png(Path(folder, f"tutorial-{name}.png"), pixels[50:975, : self.window.area.width])

    def drag_number(self, owner, name, wanted):
        field = yield from self.window.find_button(name)
        yield from self.window.hold([field, np.add(field, (10, 0))])
        while left := wanted - getattr(owner, name):
            yield from self.window.move(np.add(self.window.mouse, (left, 0)))
            yield from self.rest()
        yield from self.window.release()
        yield from self.rest()

    def draw(self):
        floor = CubicSpline(np.arange(len(STROKE)), STROKE)(np.linspace(0, len(STROKE) - 1, 17))
        yield from self.window.press("restride.draw_path")
        yield from self.window.stroke(map(self.window.to_screen, [*floor, (0.8, 0, 0.45), LANDING, END]))
        yield from self.rest()
        assert self.hips([self.record.frame_end])[0] == pytest.approx(np.add(END, (0, 0, 0.9)), abs=0.2)
        yield from self.picture("path", 120)

    def add_cues(self):
        yield from self.scrub(60)
        yield from self.add("MARKER", START)
        yield from self.add("STOP", AT_DOOR)
        yield from self.drag(self.handle("FACE", "STOP"), self.window.to_screen(np.add(DOOR, (0, 0, 1))))
        yield from self.add("GAIT", LANDING)

    def carry(self):
        rows = yield from self.window.find_button("clip_index")
        for row in range(4):
            if "Box" not in self.character.restride.clips[self.character.restride.clip_index].name:
                yield from self.window.click(np.add(rows, (0, -21 * row)))
        yield from self.scrub(self.frames("GAIT")[0] - 95)
        yield from self.window.press("restride.add_upper_body")
        yield from self.rest()

    def carry_on_the_stairs_again(self):
        layer, run = self.character.restride_layers.upper_bodies[0], self.frames("GAIT")[0]
        yield from self.drag_number(layer, "end", run - 5)
        yield from self.drag_number(layer, "start", run - 95)
        yield from self.window.find_button("restride.animate")  # which scrolls back up

    def check_story(self):
        obj, start = self.character, self.character.restride.start_frame
        assert (unmet_cues(obj), why_out_of_date(obj)) == ([], None)
        waiting = self.hips([start, start + 50, start + 100])[:, :2]
        assert waiting[1] == pytest.approx(START[:2], abs=0.2)
        assert np.linalg.norm(waiting[2] - waiting[1]) > 0.6
        first, last = self.frames("STOP")
        left, right = evaluated.heads(obj, [last - 15], ["DEF-thigh.L", "DEF-thigh.R"])[0] @ [1, 1j, 0]
        to_door = np.dot(DOOR, [1, 1j, 0]) - (left + right) / 2
        assert abs(np.angle((right - left) * 1j / to_door, deg=True)) < 15
        assert self.hips([(first + last) // 2])[0, :2] == pytest.approx(AT_DOOR[:2], abs=0.3)
        carrying = obj.restride_layers.upper_bodies[0]
        hips, *hands = evaluated.heads(obj, [carrying.start + 45], ["DEF-hips", "DEF-hand.L", "DEF-hand.R"])[
            0
        ]
        assert 0 < hips[0] < 1.9  # on the stairs
        assert min(hand[0] for hand in hands) > hips[0] + 0.05  # both are held out in front
        assert self.speed(self.record.frame_end - 25, self.record.frame_end) > 2

    def start_later(self):
        before = self.hips([1, 150, 300])
        yield from self.drag_number(self.character.restride, "start_frame", 61)
        assert self.hips([61, 210, 360]) == pytest.approx(before, abs=1e-3)

    def slow_by_the_table(self):
        yield from self.add("SPEED", BY_TABLE)
        yield from self.add("SPEED", PAST_TABLE)
        tip = self.window.to_screen(np.add(BY_TABLE, (0.65, 0.3, 0)))
        yield from self.drag(self.handle("SPEED", "SPEED"), tip)
        asked, first, last = self.cue("SPEED").row.speed, self.frames("SPEED")[0], self.frames("SPEED", 1)[0]
        assert 0.6 < asked < 0.85
        assert self.speed(first + 20, last - 20) == pytest.approx(asked, rel=0.08)

    def step_out_of_the_puddle(self):
        foot, first, last, *wet = self.plants[
            np.linalg.norm(self.plants[:, 3:] - (-3.85, 0.5, 0), axis=1).argmin()
        ]
        prop("Puddle", np.add(wet, (-0.09, -0.2, 0)), np.add(wet, (0.09, 0.2, 0.004)), (0.1, 0.3, 0.8))
        toe, frames = [self.character.restride.legs[int(foot)].toe], [(first + last) // 2]
        before = evaluated.heads(self.character, frames, toe)[0, 0]
        aside = np.array([0.18 if toe[0].endswith(".R") else -0.18, 0, 0])  # outwards, as it walks along +Y
        yield from self.window.look_at(np.add(wet, (0.3, 0, 0.4)), 4.5, tilt=50)
        yield from self.drag(self.window.to_screen(wet), self.window.to_screen(wet + aside))
        assert evaluated.heads(self.character, frames, toe)[0, 0] == pytest.approx(before + aside, abs=0.015)
        yield from self.picture("step", int(last) + 30)
        yield from self.overview()

    def pull_path(self, point, offset):
        yield from self.window.press("restride.drag_path")
        yield from self.drag(self.window.to_screen(point), self.window.to_screen(np.add(point, offset)))

    def lock_and_move_the_end(self):
        yield from self.scrub(self.frames("STOP")[0] + 20)
        yield from self.window.press("restride.lock_range")
        yield from self.rest()
        locked, run = range(61, bpy.context.scene.frame_current + 1, 12), self.place("GAIT")
        before = evaluated.heads(self.character, locked)
        yield from self.pull_path(END, (0.8, -0.6, 0))
        assert np.array_equal(evaluated.heads(self.character, locked), before)
        assert self.hips([self.record.frame_end])[0, :2] == pytest.approx((7.8, -0.6), abs=0.2)
        assert self.place("GAIT") == pytest.approx(run, abs=0.05)

    def key_the_head(self):
        yield from self.window.press("restride.add_tweak_layer")
        yield from self.scrub(self.frames("GAIT")[0] + 10)
        obj, name = self.character, self.character.restride.head
        bpy.ops.object.mode_set(mode="POSE")
        for bone in obj.pose.bones:
            (bone if hasattr(bone, "select") else bone.bone).select = bone.name == name
        pivot = self.window.to_screen(obj.matrix_world @ obj.pose.bones[name].head)
        yield from self.window.move(np.add(pivot, (-60, 0)))
        yield from self.window.key("R")
        yield from self.window.move(np.add(pivot, (-45, -40)))
        yield from self.window.key("LEFTMOUSE")
        yield from self.window.key("I")
        bpy.ops.object.mode_set(mode="OBJECT")
        yield from self.rest()
        keys, end = cast.key_values(obj.animation_data.action), self.record.frame_end
        assert any(name in path for path, _ in keys)
        yield from self.pull_path((-1.6, 0.5, 0), (-0.5, -0.9, 0))
        later = cast.key_values(self.character.animation_data.action)
        assert self.record.frame_end > end + 5
        for address, points in keys.items():
            assert np.array(later[address])[:, 1] == pytest.approx(np.array(points)[:, 1])
            assert later[address][-1][0] > points[-1][0] + 5  # with its footstep


def test_a_shot_is_directed_and_takes_its_notes(window, data):
    build_set(data)
    shot = Shot(window)
    window.area.spaces.active.overlay.show_bones = False
    yield from window.open_tab(only=["character", "path", "shot", "layers"])
    yield from shot.overview()
    yield from shot.show_frames()
    yield from shot.draw()
    yield from shot.add_cues()
    yield from shot.picture("cues", shot.frames("STOP")[1] - 15)
    yield from shot.carry()
    shot.check_story()

    yield from shot.start_later()
    yield from shot.slow_by_the_table()
    yield from shot.step_out_of_the_puddle()
    yield from shot.lock_and_move_the_end()
    window.area.spaces.active.overlay.show_bones = True
    yield from shot.key_the_head()
    window.area.spaces.active.overlay.show_bones = False
    yield from shot.carry_on_the_stairs_again()
    yield from shot.picture("notes", shot.frames("GAIT")[0] - 40)
    shot.check_story()
