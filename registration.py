"""Everything that Restride adds to Blender. None of it imports SciPy."""

import bpy

from .operators import clips, jobs, live, results, sketching
from .operators import surface as surface_operators
from .panels import character, overlay, path, result, surface
from .scene import cache, settings
from .scene.surface import settings as surface_settings

MODULES = (
    settings,
    surface_settings,
    cache,
    clips,
    jobs,
    sketching,
    surface_operators,
    results,
    live,
    character,
    path,
    surface,
    result,
    overlay,
)


def register() -> None:
    for module in MODULES:
        for each in getattr(module, "CLASSES", ()):
            bpy.utils.register_class(each)
        if hasattr(module, "register"):
            module.register()


def unregister() -> None:
    for module in reversed(MODULES):
        if hasattr(module, "unregister"):
            module.unregister()
        for each in reversed(getattr(module, "CLASSES", ())):
            bpy.utils.unregister_class(each)
