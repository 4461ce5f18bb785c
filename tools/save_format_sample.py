"""Save a small file with one of everything that Restride stores, to the path given.

Run it once for each new format, in the oldest Blender at hand. The files of earlier formats stay as they are.
"""

import sys
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from bl_ext.user_default.restride import api


def keep_only(obj: Any, *names: str) -> None:
    clips = obj.restride.clips
    for name in set(clips.keys()) - set(names):
        source = clips[name].action or clips[name].object
        clips.remove(clips.find(name))
        bpy.data.batch_remove([source])
    obj.restride.clip_index = clips.find("Walk")


def line(name: str, y: float, length: float) -> Any:
    data: Any = bpy.data.curves.new(name, "CURVE")
    spline = data.splines.new("POLY")
    spline.points.add(1)
    spline.points.foreach_set("co", (0, y, 0, 1, length, y, 0, 1))
    obj = bpy.data.objects.new(name, data)
    scene.collection.objects.link(obj)
    return obj


def add_face(rig: Any) -> None:
    """A triangle with a shape key that plays along with the walk, in place of the skin."""
    face: Any = rig.children[0]
    face.data = bpy.data.meshes.new("Face")
    face.data.from_pydata([(0, 0, 1.6), (0.1, 0, 1.6), (0, 0, 1.7)], [], [(0, 1, 2)])
    face.shape_key_add(name="Basis")
    key = face.shape_key_add(name="Breath")
    for frame in range(1, 130, 16):
        key.value = frame // 16 % 2
        key.keyframe_insert("value", frame=frame)
    walk = rig.restride.clips["Walk"].action
    rig.restride.clips.remove(rig.restride.clips.find("Walk"))
    api.add_clip(rig, walk, name="Walk")


def coarse_capture(capture: Any) -> Any:
    """The same walk on a few hundred vertices."""
    capture.modifiers.new("Coarse", "DECIMATE").ratio = 0.08
    scene.frame_set(1)
    mesh: Any = bpy.data.meshes.new_from_object(capture.evaluated_get(bpy.context.evaluated_depsgraph_get()))
    capture.modifiers.clear()
    points = np.array([point.co[:] for point in capture.data.shape_keys.key_blocks[0].points])
    nearest = [int(np.linalg.norm(points - each.co[:], axis=1).argmin()) for each in mesh.vertices]
    frames = [
        [key.points[index].co[:] for index in nearest]
        for key in list(capture.data.shape_keys.key_blocks)[:66:2]
    ]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, "Walk")
        folder.mkdir()
        faces = "".join(
            f"f {' '.join(str(index + 1) for index in face.vertices)}\n" for face in mesh.polygons
        )
        for number, frame in enumerate(frames):
            (folder / f"{number}.obj").write_text("".join(f"v {x} {y} {z}\n" for x, y, z in frame) + faces)
        obj = api.import_clips(folder, up="Z", fps=15)
    obj.name, obj.restride.clips[0].folder = "Mesh", ""
    return obj


bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
scene: Any = bpy.context.scene
scene.render.fps = 30
person, dog, capture = api.add_sample_scene()
mesh = coarse_capture(capture)
keep_only(capture)
bpy.data.batch_remove([capture.restride.curve, capture, *dog.children])
keep_only(person, "Idle", "Walk")
keep_only(dog, "Walk")
add_face(person)
bpy.data.orphans_purge(do_recursive=True)
scene.frame_start = 11

api.learn_manifold([person, dog], steps=30)
api.transfer(person, dog, "Walk", travel="BESIDE", side="RIGHT", distance=1, pairs={"idle": "Walk"})
dog.restride.bake_copy = True
api.follow_path(dog, line("Dog's Line", 2, 1))
dog.restride_notes.no_step = bpy.data.collections.new("Puddles")
plants = np.reshape(dog.restride.results[-1].object.restride_result["plants"], (-1, 6))
foot, frame = plants[plants[:, 1].argmax(), :2].astype(int).tolist()
api.move_step(dog, frame, foot, (0, 0.02))
api.lock_range(dog, 15)
mesh.restride_surface.tolerance = 2
api.follow_path(mesh, line("Mesh's Line", 4, 1.5))

api.make_loop(person, in_place=True)
edited: Any = person.animation_data.action
edited.fcurves[0].keyframe_points[0].co.y += 0.1
target = bpy.data.objects.new("Rail", None)
scene.collection.objects.link(target)
target.location = (1, 0.3, 1.1)
api.add_hold(person, "hand.L", target, 38, 42)
api.add_look(person, target, 15, 35)
api.add_upper_body(person, "Idle", 45, 65)
person.restride.clips["Walk"].use_plants = True
api.label_clip(person, "Idle", "wait", (1, 60))
curve = line("Person's Line", 0, 2)
api.follow_path(person, curve)
cues: Any = {
    "behaviours": [(0, "walk"), (1, "wait", 0.5)],
    "speeds": [(0.2, 1.2)],
    "facings": [(1, (9, 1, 0))],
}
result = api.synthesize(person, curve, poses=[(11, "Walk", 5)], **cues)
api.ban_transition(person, next(span.frame_start for span in result.sources if span.into))
api.add_tweak_layer(person)
person.pose.bones["head"].keyframe_insert("rotation_quaternion", frame=30)
extra: Any = bpy.data.objects.new("Extra", person.data.copy())
scene.collection.objects.link(extra)
scene.view_layers[0].objects.active = extra
bpy.ops.object.mode_set(mode="EDIT")
extra.data.edit_bones["hand.L"].head.z -= 0.03  # so that it is of another build
bpy.ops.object.mode_set(mode="OBJECT")
api.retarget(person, extra, ["Walk"])
api.map_chain(extra, "Left Arm", source=("", ""))
bpy.ops.mesh.primitive_plane_add(size=8, location=(0, 20, 0))
square: Any = bpy.context.object
extra.restride_crowd.cast.add().character = dog
api.scatter_crowd(extra, square, 2, frames=20, obstacles=bpy.data.collections["Puddles"], size=(0.9, 1.1))
# One of the other workspaces has a file browser, which holds the home folder.
others = [each for each in bpy.data.workspaces if each.name != "Layout"]
bpy.data.batch_remove([*others, *(screen for each in others for screen in each.screens)])
bpy.ops.wm.save_as_mainfile(filepath=sys.argv[-1], compress=True, copy=True)
