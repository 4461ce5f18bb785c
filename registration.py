"""Everything that Restride adds to Blender. None of it imports SciPy.

A module's classes named RESTRIDE_... are registered in the order in which it defines them. It may also list
the property groups that are `ATTACHED` to Blender's types, its `HANDLERS` and its `DRAWINGS`.
"""

from importlib import import_module
from types import ModuleType
from typing import Any

import bpy

from .scene.properties import overrides

# Handlers run in this order too: an opened file is forgotten, tidied, migrated and only then watched.
MODULES = {
    "scene.properties": "rows character notes layers result retarget surface graph crowd transfer following "
    "overrides",
    "scene": "manifold.preferences session staging storage.migrations",
    "operators": "importing clips samples retargeting anatomy plants paths drawing loops meshes graph cues "
    "synthesis crowd transfer manifold results live animating adding_cues dragging notes layers",
    "panels": "animating clips anatomy retargeting paths shot layers holds crowd results exporting loops "
    "advanced synthesis graph meshes transfer manifold "
    "anatomy_overlay cue_overlay overlay manifold_overlay timeline",
}

_drawings: list[tuple[Any, Any]] = []  # each with its type of editor


def _modules() -> list[ModuleType]:
    return [
        import_module(f".{folder}.{name}", __package__)
        for folder, names in MODULES.items()
        for name in names.split()
    ]


def _classes(module: ModuleType) -> list[type]:
    named = (value for name, value in vars(module).items() if name.startswith("RESTRIDE_"))
    return [each for each in named if each.__module__ == module.__name__]


def _handlers(module: ModuleType) -> list[tuple[Any, Any]]:
    """Each of the module's handlers, with Blender's list for it. Blender 4.2 lacks `blend_import_post`."""
    listed = getattr(module, "HANDLERS", ())
    return [
        (getattr(bpy.app.handlers, name), each) for name, each in listed if hasattr(bpy.app.handlers, name)
    ]


def register() -> None:
    for module in _modules():
        for each in _classes(module):
            overrides.allow(each)
            bpy.utils.register_class(each)
        for owner, name, group in getattr(module, "ATTACHED", ()):
            setattr(owner, name, bpy.props.PointerProperty(type=group, override={"LIBRARY_OVERRIDABLE"}))
        for handlers, handler in _handlers(module):
            handlers.append(handler)
        for editor, draw, stage in getattr(module, "DRAWINGS", ()):
            _drawings.append((editor, editor.draw_handler_add(draw, (), "WINDOW", stage)))
        if hasattr(module, "register"):
            module.register()


def unregister() -> None:
    while _drawings:
        editor, handle = _drawings.pop()
        editor.draw_handler_remove(handle, "WINDOW")
    for module in reversed(_modules()):
        if hasattr(module, "unregister"):
            module.unregister()
        for handlers, handler in _handlers(module):
            handlers.remove(handler)
        for owner, name, _ in getattr(module, "ATTACHED", ()):
            delattr(owner, name)
        for each in reversed(_classes(module)):
            bpy.utils.unregister_class(each)
