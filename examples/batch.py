"""Walk a character along every curve in a collection, without a window.

blender -b shot.blend --python-exit-code 1 -P batch.py -- CHARACTER COLLECTION OUTPUT.blend [GROUND]
"""

import sys

import bpy

from bl_ext.user_default.restride import api

name, collection, output, *ground = sys.argv[sys.argv.index("--") + 1 :]
curves = [obj for obj in bpy.data.collections[collection].all_objects if obj.type == "CURVE"]
results = api.synthesize_crowd(
    bpy.data.objects[name],
    sorted(curves, key=lambda curve: curve.name),
    ground=bpy.data.objects[ground[0]] if ground else None,
)
for result in results:
    frames = f"frames {result.frame_start} to {result.frame_end}"
    print(result.object.name, frames, *result.warnings, sep=": ")
bpy.context.scene.frame_end = max(result.frame_end for result in results)
bpy.ops.wm.save_as_mainfile(filepath=output)
