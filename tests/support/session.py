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
    return bpy.context.scene


def enable():
    addon_utils.enable(MODULE, default_set=True, handle_error=_raise)


def disable():
    addon_utils.disable(MODULE, default_set=True, handle_error=_raise)


def _raise(error):
    raise error
