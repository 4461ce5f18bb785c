"""A script for a fresh Blender: enable and disable the extension twice, and note what each step left."""

import json
import os
import sys
from pathlib import Path

import bpy

MODULE = "bl_ext.user_default.restride"


def subclasses(base):
    return [found for child in type.__subclasses__(base) for found in (child, *subclasses(child))]


def is_ours(thing):
    return str(getattr(thing, "__module__", "")).startswith(MODULE)


def traces():
    """What the extension has put into Blender, and every property that any add-on has."""
    types = [getattr(bpy.types, name) for name in dir(bpy.types)]
    types = [kind for kind in types if hasattr(kind, "bl_rna")]
    found = {f"class {kind.__name__}" for kind in subclasses(bpy.types.bpy_struct) if _is_registered(kind)}
    for kind in types:
        found |= {f"property {kind.__name__}.{p.identifier}" for p in kind.bl_rna.properties if p.is_runtime}
        entries = getattr(getattr(kind, "draw", None), "_draw_funcs", ())
        found |= {f"menu entry {entry.__name__}" for entry in entries if is_ours(entry)}
    for name in dir(bpy.app.handlers):
        if isinstance(handlers := getattr(bpy.app.handlers, name), list):
            found |= {f"handler {name} {handler.__name__}" for handler in handlers if is_ours(handler)}
    # Blender cannot list its timers, so it is asked about each of the extension's functions.
    modules = [module for name, module in sys.modules.items() if name.startswith(MODULE)]
    functions = [value for module in modules for value in vars(module).values() if is_ours(value)]
    return found | {
        f"timer {function.__name__}" for function in functions if bpy.app.timers.is_registered(function)
    }


def _is_registered(kind):
    return is_ours(kind) and "bl_rna" in vars(kind)


def main(report):
    import addon_utils  # the bpy module puts it on the path

    before, rounds, errors = traces(), [], []
    for _ in range(2):
        addon_utils.enable(MODULE, default_set=True, handle_error=errors.append)
        enabled = sorted(traces() - before)
        addon_utils.disable(MODULE, default_set=True, handle_error=errors.append)
        rounds.append({"enabled": enabled, "disabled": sorted(traces() - before)})
    imported = sorted({name.split(".")[0] for name in sys.modules})
    report.write_text(json.dumps({"rounds": rounds, "imported": imported, "errors": list(map(repr, errors))}))


if __name__ == "__main__":
    sys.path.append(os.environ["SCIPY_FOLDER"])
    main(Path(os.environ["REPORT"]))
    os._exit(0)
