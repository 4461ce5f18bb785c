"""Everything that Restride adds to Blender. None of it imports SciPy."""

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
from .scene import cache, leftovers, overrides, records, settings
from .scene.graph import settings as graph_settings
from .scene.phase import preferences
from .scene.phase import settings as phase_settings
from .scene.surface import settings as surface_settings

MODULES = (
    settings,
    records,
    surface_settings,
    graph_settings,
    phase_settings,
    preferences,
    cache,
    leftovers,
    overrides,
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


def register() -> None:
    for module in MODULES:
        for each in getattr(module, "CLASSES", ()):
            overrides.allow(each)
            bpy.utils.register_class(each)
        for owner, name, group in getattr(module, "ATTACHED", ()):
            setattr(owner, name, bpy.props.PointerProperty(type=group, override={"LIBRARY_OVERRIDABLE"}))
        if hasattr(module, "register"):
            module.register()


def unregister() -> None:
    for module in reversed(MODULES):
        if hasattr(module, "unregister"):
            module.unregister()
        for owner, name, _ in getattr(module, "ATTACHED", ()):
            delattr(owner, name)
        for each in reversed(getattr(module, "CLASSES", ())):
            bpy.utils.unregister_class(each)
