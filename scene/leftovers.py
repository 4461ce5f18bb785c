"""Blender 5 moves an older file's extension settings, and leaves copies behind as custom properties.

Those would go on using actions and objects, so that a result would seem to be in use and never be replaced.
"""

from typing import Any

import bpy
from bpy.app.handlers import persistent


@persistent
def remove_leftovers(*_: Any) -> None:
    if not tuple(bpy.data.version) < (5,) <= bpy.app.version:
        return
    for owner in (*bpy.data.objects, *bpy.data.actions, *bpy.data.curves):
        if not owner.library and not owner.override_library:
            for name in list(owner.keys()):
                if name.startswith("restride") and hasattr(owner, name) and owner.is_property_set(name):
                    del owner[name]


def register() -> None:
    bpy.app.handlers.load_post.append(remove_leftovers)


def unregister() -> None:
    bpy.app.handlers.load_post.remove(remove_leftovers)
