"""The first code to run inside Blender: it carries out the order that `launch.py` puts last in argv."""

import json
import os
import runpy
import sys
import traceback
from typing import Any, NoReturn

import bpy

MODULE = "bl_ext.user_default.restride"


def install(archive: str) -> None:
    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
    if MODULE not in bpy.context.preferences.addons:
        raise RuntimeError(f"{archive} did not install and enable.")
    bpy.ops.wm.save_userpref()


def enable() -> None:
    """A working tree that does not load is reported, and the script still runs: it may show why."""
    import addon_utils

    addon_utils.enable(MODULE, default_set=True, persistent=True)
    if MODULE not in bpy.context.preferences.addons:
        print(f"[dev] {MODULE} could not be enabled", file=sys.stderr)


def run(order: dict[str, Any]) -> int:
    sys.argv = [order["script"], *order["arguments"]]
    run_script = runpy.run_path if order["is_file"] else runpy.run_module
    try:
        run_script(order["script"], run_name="__main__")
    except SystemExit as stop:
        if isinstance(stop.code, int | None):
            return int(stop.code or 0)
        print(stop.code, file=sys.stderr)
        return 1
    except BaseException:  # noqa: BLE001 - Blender would print it and exit with 0
        traceback.print_exc()
        return 1
    return 0


def run_in_window(order: dict[str, Any]) -> None:
    """Run the script on a stack of its own, from which `support.window` can return to the event loop."""
    from greenlet import greenlet

    view, system = bpy.context.preferences.view, bpy.context.preferences.system
    view.show_splash, view.smooth_view = False, 0
    # Software OpenGL pays dearly for smoothing, and a sidebar that overlaps slides in over several redraws.
    system.viewport_aa, system.use_overlay_smooth_wire, system.use_region_overlap = "OFF", False, False
    script = greenlet(lambda: leave(run(order)))
    bpy.app.timers.register(lambda: script.switch(), first_interval=0.2, persistent=True)  # noqa: PLW0108


def leave(status: int) -> NoReturn:
    """Exit at once: a window ignores `sys.exit` in a timer, and the bpy module can hang in its clean-up."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def main(order: dict[str, Any]) -> None:
    sys.stdout.reconfigure(line_buffering=True)
    if "install" in order:
        install(order["install"])
        leave(0)
    # Blender's own temporary folder goes with the profile, since `leave` skips its removal.
    bpy.context.preferences.filepaths.temporary_directory = os.environ["BLENDER_USER_RESOURCES"]
    sys.path[:0] = order["paths"]
    if order["enable"] or MODULE not in sys.modules:  # the bpy module starts from factory settings
        enable()
    if bpy.app.background:
        leave(run(order))
    run_in_window(order)


if __name__ == "__main__":
    main(json.loads(sys.argv[-1]))
