"""Everything that Restride adds to Blender. None of it imports SciPy."""

from typing import Any

import bpy

from .operators import (
    clips,
    files,
    graph_lists,
    importing,
    jobs,
    live,
    phase_learning,
    plants,
    results,
    sketching,
)
from .operators import graph as graph_operators
from .operators import phase as phase_operators
from .operators import surface as surface_operators
from .panels import (
    character,
    graph,
    graph_bans,
    graph_overlay,
    overlay,
    path,
    phase,
    phase_overlay,
    result,
    surface,
    timeline,
)
from .scene import migrations, session, staging
from .scene.phase import preferences
from .scene.properties import character as character_properties
from .scene.properties import graph as graph_properties
from .scene.properties import overrides, rows
from .scene.properties import result as result_properties
from .scene.properties import surface as surface_properties
from .scene.properties import transfer as transfer_properties

# In this order their handlers run too: a file is forgotten, tidied, migrated and only then watched.
MODULES = (
    rows,
    character_properties,
    result_properties,
    surface_properties,
    graph_properties,
    transfer_properties,
    preferences,
    overrides,
    session,
    staging,
    migrations,
    importing,
    clips,
    jobs,
    sketching,
    files,
    plants,
    surface_operators,
    graph_operators,
    graph_lists,
    phase_operators,
    phase_learning,
    results,
    live,
    character,
    path,
    result,
    graph,
    surface,
    phase,
    graph_bans,
    graph_overlay,
    overlay,
    phase_overlay,
    timeline,
)


def _handlers(module: Any) -> list[tuple[Any, Any]]:
    """Blender 4.2 has none for appending."""
    listed = getattr(module, "HANDLERS", ())
    return [
        (getattr(bpy.app.handlers, name), each) for name, each in listed if hasattr(bpy.app.handlers, name)
    ]


def register() -> None:
    for module in MODULES:
        for each in getattr(module, "CLASSES", ()):
            overrides.allow(each)
            bpy.utils.register_class(each)
        for owner, name, group in getattr(module, "ATTACHED", ()):
            setattr(owner, name, bpy.props.PointerProperty(type=group, override={"LIBRARY_OVERRIDABLE"}))
        for handlers, handler in _handlers(module):
            handlers.append(handler)
        if hasattr(module, "register"):
            module.register()


def unregister() -> None:
    for module in reversed(MODULES):
        if hasattr(module, "unregister"):
            module.unregister()
        for handlers, handler in _handlers(module):
            handlers.remove(handler)
        for owner, name, _ in getattr(module, "ATTACHED", ()):
            delattr(owner, name)
        for each in reversed(getattr(module, "CLASSES", ())):
            bpy.utils.unregister_class(each)
