"""A screen for Blender's window: a virtual one on Linux, the user's own elsewhere."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .system import SetupError, require_programs

WIDTH, HEIGHT = 1280, 1000


def require_display() -> None:
    if sys.platform == "linux":
        require_programs({"Xvfb": "xvfb"}, "Running Blender in a window")


@contextmanager
def display() -> Iterator[dict[str, str]]:
    """Yield the environment variables that put a window on the screen."""
    if sys.platform != "linux":
        yield {}
        return
    require_display()
    with tempfile.TemporaryDirectory(prefix="restride-screen-") as folder:
        screen = ["-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-fbdir", folder]
        command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-nocursor", *screen]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as xvfb:
            try:
                number = xvfb.stdout.readline().strip() if xvfb.stdout else ""
                if not number:
                    raise SetupError(f"`{' '.join(command)}` did not start.")
                pixels = str(Path(folder, "Xvfb_screen0"))
                yield {"DISPLAY": f":{number}", "WAYLAND_DISPLAY": "", "RESTRIDE_FRAMEBUFFER": pixels}
            finally:
                xvfb.terminate()
