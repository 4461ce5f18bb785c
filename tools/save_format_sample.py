"""Save a small file with one of everything that Restride stores, to the path given.

Run it once for each new format, in the oldest Blender at hand. The files of earlier formats stay as they are.
"""

import sys
from typing import Any

import bpy

from bl_ext.user_default.restride import api

bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
scene: Any = bpy.context.scene
scene.render.fps = 30
person, dog, capture = api.add_sample_scene()
unwanted: list[Any] = [capture, capture.restride.curve, *(clip.object for clip in capture.restride.clips)]
for obj in (person, dog):
    clips = obj.restride.clips
    for name in set(clips.keys()) - {"Idle", "Walk"}:
        unwanted.append(clips[name].action)
        clips.remove(clips.find(name))
    obj.restride.clip_index = 1
    unwanted += obj.children
bpy.data.batch_remove({each for each in unwanted if each})
bpy.data.orphans_purge(do_recursive=True)

api.learn_manifold([person, dog], steps=30)
api.build_graph(person)
curve = api.fit_path(person)
api.drag_path(curve, 0.5, (0.5, 0))
target = bpy.data.objects.new("Rail", None)
scene.collection.objects.link(target)
target.location = (-0.1, -2.5, 1.1)
api.add_hold(person, "hand.L", target, 58, 62)
person.restride.clips["Walk"].use_plants = True
api.follow_path(person, curve, timing="STRETCH")
bpy.data.libraries.write(sys.argv[-1], {scene, *bpy.data.actions}, compress=True)  # with no windows
