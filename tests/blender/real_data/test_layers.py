"""Layers and game loops on captures and downloaded rigs. Run with -s to see the figures."""

import os
from pathlib import Path

import bpy
import numpy as np
import pytest
from mathutils import Vector

from bl_ext.user_default.restride import api
from support import cast, curves, evaluated, rigs, session, sheets
from support.games import play, read_back


def accad(data, *names):
    obj = api.import_clips([data / "accad-male1" / f"Male1_{name}.bvh" for name in names], scale=0.01)
    return obj, obj.restride.clips.keys()


def test_captured_loops_face_one_way_and_close(data, tmp_path):
    obj, clips = accad(data, "B3_Walk", "C03_Run", "A1_Stand", "B6_WalkBackwards")
    loops = api.export_loops(obj, tmp_path / "set.glb", clips)
    rig, _ = read_back(tmp_path / "set.glb")
    for loop, way in zip(loops, (-1, -1, 0, 1), strict=True):
        frames = play(rig, loop.name)
        joints = evaluated.tails(rig, [frames[0], frames[-1]])
        stride = evaluated.heads(rig, frames[-1:], ["root"])[0, 0]
        gap = np.linalg.norm(joints[1] - joints[0] - stride, axis=1).max()
        assert stride[1] == pytest.approx(way * loop.speed * loop.seconds, rel=0.1, abs=1e-4)
        assert way > 0 or abs(stride[0]) < 1e-4, "only the backward walk was recorded far askew"
        hips, left, right = evaluated.heads(rig, frames, ["Hips", "LeftUpLeg", "RightUpLeg"]).swapaxes(0, 1)
        x, y, _ = (left - right).mean(axis=0)
        facing, start = np.degrees(np.arctan2(y, x)), np.linalg.norm(hips[0, :2])
        print(f"{loop.name}: gap {1000 * gap:.3f} mm, facing {facing:.1f}°, hips {100 * start:.1f} cm off")
        assert gap < 0.002
        assert abs(facing) < 10
        assert start < 0.06


@pytest.mark.parametrize(("name", "clip", "legs", "pace"), [rigs.DOWNLOADED[0], rigs.DOWNLOADED[-1]])
def test_a_downloaded_rigs_loop_closes(data, tmp_path, name, clip, legs, pace):
    obj = api.import_clips(data / "rigs" / name)
    walk = rigs.clip_like(obj, clip)
    made = api.make_loop(obj, walk, at_origin=True)
    wanted, size = rigs.skin(obj, [made.frame_start + 5])[0], obj.restride.size
    [loop] = api.export_loops(obj, tmp_path / "set.glb", {"walk": walk})
    rig, _ = read_back(tmp_path / "set.glb")
    frames = play(rig, "walk")
    first, fifth, last = rigs.skin(rig, [0, 5, frames[-1]])
    gap = np.linalg.norm(last - first + [0, loop.speed * loop.seconds, 0], axis=1).max() / size
    print(f"{name}: gap {gap:.5f} hip heights")
    assert gap < 0.002
    for extreme in (np.min, np.max):
        assert extreme(fifth, axis=0) == pytest.approx(extreme(wanted, axis=0), abs=0.005 * size)


def degrees_off(obj, frame, place):
    """How far from `place` the head faces. Its front is the side that leads in the first second's walk."""
    axes = []
    for each in (15, frame):
        bpy.context.scene.frame_set(each)
        axes.append((obj.matrix_world @ obj.pose.bones["Head"].matrix).to_3x3())
    start, later, head = evaluated.heads(obj, [1, 30, frame], ["Head"])[:, 0]
    front = axes[1] @ axes[0].inverted() @ Vector(later - start)
    return np.degrees(front.xy.angle(Vector(place - head).xy))


def test_a_captured_carry_plays_through_a_stop_while_the_head_looks(data, tmp_path):
    obj, _ = accad(data, "B3_Walk", "A1_Stand", "B1_StandToWalk", "B2_WalkToStand")
    curve, stop = curves.s_curve(8), [(0, "walk"), (0.5, "idle", 2), (0.5, "walk")]
    result = api.synthesize(obj, curve, behaviours=stop)
    frames, free = evaluated.frames_of(result), cast.motion(result)
    box = api.add_clip(obj, data / "accad-male1/Male1_B20_WalkWithBox.bvh", behaviour="box").clip
    api.add_upper_body(obj, box, 20, result.frame_end - 20)
    door = np.array([4.5, -3, 1.6])
    unasked = degrees_off(obj, 140, door)
    api.add_look(obj, session.empty("Door", door), 90, 190)
    result = api.synthesize(obj, curve, behaviours=stop)
    carrying = cast.motion(result)
    hands = evaluated.heads(obj, frames[35:-35], ["LeftHand", "RightHand"])
    apart = np.linalg.norm(hands[:, 0] - hands[:, 1], axis=1)
    print(f"hands {apart.min():.3f} to {apart.max():.3f} m apart, pop {carrying.pop:.2f} from {free.pop:.2f}")
    assert result.warnings == ()
    assert np.ptp(apart) < 0.06
    assert carrying.pop < 1.2 * free.pop
    print("LOOK", degrees_off(obj, 140, door), unasked)
    assert degrees_off(obj, 140, door) < 15 < unasked
    if folder := os.environ.get("RESTRIDE_SCREENSHOTS"):
        sheets.contact_sheet(Path(folder, "carry.png"), [obj, curve], frames)
