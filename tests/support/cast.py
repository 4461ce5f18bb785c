"""Characters for tests, and their motion as the evaluated scene shows it."""

import functools
from dataclasses import dataclass

import bpy
import numpy as np

from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.core import samples
from bl_ext.user_default.restride.core.steps import finish
from bl_ext.user_default.restride.scene import session
from bl_ext.user_default.restride.scene.blocks import compat
from bl_ext.user_default.restride.scene.samples import sample_rig
from bl_ext.user_default.restride.scene.surface.samples import sample_capture

from . import curves, evaluated, measures, weight

_biped, _quadruped = functools.cache(samples.biped), functools.cache(samples.quadruped)


def person(scale=1.0):
    return _with_walk_selected(finish(sample_rig(_biped(), scale)))


def dog(scale=1.0):
    return _with_walk_selected(finish(sample_rig(_quadruped(), scale)))


def animal(made):
    """One of `animals`, with its first clip selected."""
    obj = finish(sample_rig(made, 1.0))
    obj.restride.clip_index = 0
    return obj


def capture():
    """The sample person as a mesh sequence."""
    obj = finish(sample_capture(_biped(), "Capture", 1.0))
    return _with_walk_selected(obj)


def forget():
    """Drop all that was read from the scene, as a new session would start."""
    session.clear()


def _with_walk_selected(obj):
    obj.restride.clip_index = obj.restride.clips.find("Walk")
    bpy.context.view_layer.objects.active = obj
    api.play_clip(obj)
    return obj


def fcurves(action):
    return compat.fcurves(action)


def key_values(action):
    """{(data path, axis): [[frame, value], ...]} for every key of the action."""
    return {
        (curve.data_path, curve.array_index): evaluated.read(curve.keyframe_points, "co", 2).tolist()
        for curve in fcurves(action)
    }


@dataclass
class Motion:
    """World-space points of an armature, (frames, points, 3), and the figures that tests quote."""

    joints: np.ndarray
    hips: np.ndarray
    toes: np.ndarray
    ankles: np.ndarray
    size: float
    fps: float

    @property
    def planted(self):
        """(frames - 1, toes) of bool, by `measures.plants`."""
        return measures.plants(self.toes, self.hips, self.fps, self.size)

    @property
    def speed(self):
        """The hips' mean speed over the floor, in units a second."""
        return measures.ground_speed(self.hips, self.fps).mean()

    @property
    def pop(self):
        """The peak acceleration of a joint about the hips, in units a second squared."""
        return measures.pop(self.joints, self.hips, self.fps)

    def slide(self, planted=None):
        """The planted toes' mean speed, in hundredths of the hip height a second: about cm/s for a person."""
        planted = self.planted if planted is None else planted
        return 100 * measures.slide(self.toes, planted, self.fps) / self.size

    def support(self):
        """The mean speed of the slowest toe or ankle, in hundredths of the hip height a second."""
        return 100 * measures.support_speed(np.hstack([self.toes, self.ankles]), self.fps) / self.size

    def gap(self, curve):
        """The hips' mean distance from the curve, in hundredths of the hip height."""
        return 100 * measures.curve_gap(self.hips, curves.dense_points(curve), self.fps) / self.size

    def end_miss(self, curve):
        """How far from the curve's end the hips finish, in hundredths of the hip height."""
        return 100 * np.linalg.norm((self.hips[-1] - curves.dense_points(curve)[-1])[:2]) / self.size


def motion(result, *, tips=False):
    """A result's `Motion`, at the detected legs. `tips` takes the last bones' tails for the toes."""
    obj, frames = result.object, evaluated.frames_of(result)
    names, found = [bone.name for bone in obj.pose.bones], obj.restride
    joints, hips = evaluated.heads(obj, frames), obj.pose.bones[found.hips]
    toes = [leg.toe for leg in found.legs]
    ankles = toes if tips else [obj.pose.bones[toe].parent.name for toe in toes]
    render = bpy.context.scene.render
    return Motion(
        joints=joints[:, [names.index(bone.name) for bone in (hips, *hips.children_recursive)]],
        hips=joints[:, names.index(hips.name)],
        toes=evaluated.tails(obj, frames, toes) if tips else joints[:, [names.index(toe) for toe in toes]],
        ankles=joints[:, [names.index(ankle) for ankle in ankles]],
        size=found.size,
        fps=render.fps / render.fps_base,
    )


def recorded(obj, clip=None, **options):
    """The `Motion` of the clip itself at the scene's rate: on its own path, with its feet left alone."""
    return motion(api.follow_path(obj, api.fit_path(obj, clip), clip, lock_feet=False), **options)


def heading(obj, frames, left="thigh.L", right="thigh.R"):
    """(frames,): the way that a sample character's pelvis faces, in unwrapped radians from +X."""
    across = np.diff(evaluated.heads(obj, frames, [right, left]), axis=1)[:, 0]
    return np.unwrap(np.arctan2(across[:, 1], across[:, 0])) - np.pi / 2


def write_bvh(path, sample, poses, *, fps=30, scale=100.0, root_offset=(0, 0, 0), stretch=1.0):
    """A sample's (frames, bones, 4, 4) `poses` as a Y-up BVH file. `stretch` lengthens every bone."""
    from scipy.spatial.transform import Rotation

    y_up = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
    turns = y_up @ poses[..., :3, :3] @ sample.rest[:, :3, :3].swapaxes(1, 2) @ y_up.T
    heads, lines, columns = scale * stretch * sample.rest[:, :3, 3] @ y_up.T, ["HIERARCHY"], []

    def numbers(values):
        return " ".join(f"{value:.6f}" for value in values)

    def joint(bone):
        parent = sample.parents[bone]
        offset = root_offset if parent < 0 else heads[bone] - heads[parent]
        places = "6 Xposition Yposition Zposition" if parent < 0 else "3"
        lines.extend(
            [f"{'ROOT' if parent < 0 else 'JOINT'} {sample.bones[bone]}", "{", f"OFFSET {numbers(offset)}"]
        )
        lines.append(f"CHANNELS {places} Zrotation Xrotation Yrotation")
        if parent < 0:
            columns.append(scale * stretch * poses[:, bone, :3, 3] @ y_up.T)
        local = turns[:, bone] if parent < 0 else turns[:, parent].swapaxes(1, 2) @ turns[:, bone]
        columns.append(Rotation.from_matrix(local).as_euler("ZXY", degrees=True))
        children = np.flatnonzero(sample.parents == bone)
        for child in children:
            joint(child)
        if not len(children):
            tip = scale * stretch * sample.lengths[bone] * y_up @ sample.rest[bone, :3, 1]
            lines.extend(["End Site", "{", f"OFFSET {numbers(tip)}", "}"])
        lines.append("}")

    joint(0)
    lines += [
        "MOTION",
        f"Frames: {len(poses)}",
        f"Frame Time: {1 / fps:.7f}",
        *map(numbers, np.hstack(columns)),
    ]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def only(obj, *names):
    """Drop the other clips, and their data: fewer make for quicker jobs and snapshots."""
    clips = obj.restride.clips
    for name in set(clips.keys()) - set(names):
        source = clips[name].action or clips[name].object
        clips.remove(clips.find(name))
        bpy.data.batch_remove([source])
    obj.restride.clip_index = clips.find("Walk")
    return obj


def shown(result, step=5):
    """(frames, points, 3): the joints or the vertices of a result, on every `step`th frame."""
    read = evaluated.heads if result.object.type == "ARMATURE" else evaluated.vertices
    return read(result.object, evaluated.frames_of(result)[::step])


def with_a_face(obj):
    """The shape key through which the sample person is made to breathe. It keeps only its walk."""
    skin, walk = obj.children[0], obj.restride.clips["Walk"].action
    skin.shape_key_add(name="Basis")
    key = skin.shape_key_add(name="Breath")
    for frame in range(1, 130, 8):
        key.value = frame // 8 % 2
        key.keyframe_insert("value", frame=frame)
    obj.restride.clips.clear()
    api.add_clip(obj, walk, name="Walk")
    return key


def turn_of(obj, frames):
    """An ACCAD character's hips (frames, 3) in cm, its `weight.leans` and its `weight.head_lead`."""
    hips, neck, *ankles = evaluated.heads(obj, frames, ["Hips", "Neck", "LeftFoot", "RightFoot"]).swapaxes(
        0, 1
    )
    axes = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        axes.append((obj.matrix_world @ obj.pose.bones["Head"].matrix).to_3x3())
    return (
        hips,
        weight.leans(neck, np.mean(ankles, axis=0), hips, 981),
        weight.head_lead(np.array(axes), hips),
    )
