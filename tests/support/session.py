"""Putting Blender back to a known start."""

import addon_utils
import bpy

MODULE = "bl_ext.user_default.restride"


def reset():
    """Load an empty 30 fps scene with the extension enabled, and return the scene."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=True)
    if not addon_utils.check(MODULE)[1]:
        enable()
    bpy.context.scene.render.fps = 30
    _ = bpy.context.tool_settings  # for tests that use glTF themselves; see compat.mend_context
    return bpy.context.scene


def enable():
    addon_utils.enable(MODULE, default_set=True, handle_error=_raise)


def disable():
    addon_utils.disable(MODULE, default_set=True, handle_error=_raise)


def _raise(error):
    raise error


def reopen(folder):
    """Save the file and open it again. All references to its data are void afterwards."""
    path = str(folder / "reopened.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    bpy.ops.wm.open_mainfile(filepath=path, load_ui=False)


def empty(name, location=(0, 0, 0)):
    obj = bpy.data.objects.new(name, None)
    obj.location = location
    bpy.context.scene.collection.objects.link(obj)
    return obj


def delete(obj):
    """As the X key does: an object that a setting points to stays in the file, in no collection."""
    with bpy.context.temp_override(selected_objects=[obj]):
        bpy.ops.object.delete()
