"""A child process that is watched a step at a time, and never outlives the watching."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from ..errors import RestrideError
from ..steps import Progress, Steps

PAUSE = 0.01  # seconds between looks
TAIL = 2000  # bytes at the end of a file, in which its last line is looked for
# Blender's own packages are built for another Python.
BLENDER_VARIABLES = ("PYTHONHOME", "PYTHONPATH", "PYTHONSTARTUP")


def watch(
    command: Sequence[str | Path], log: Path, progress: Callable[[], Progress], cwd: Path
) -> Steps[str]:
    """What went wrong with `command`, or "" if nothing did. Its output goes to `log`."""
    variables = {name: value for name, value in os.environ.items() if name not in BLENDER_VARIABLES}
    with log.open("wb") as output:
        try:
            child = subprocess.Popen(
                [os.fspath(part) for part in command],
                cwd=cwd,
                env=variables,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise RestrideError(f"Cannot run '{command[0]}': {error.strerror}.") from error
    with child:
        try:
            while child.poll() is None:
                yield progress()
                time.sleep(PAUSE)
        finally:
            _end(child)
    if child.returncode < 0:
        return f"It was ended by signal {-child.returncode}, perhaps for want of memory."
    if child.returncode > 0:
        return last_line(log) or f"It ended with status {child.returncode}."
    return ""


def _end(child: subprocess.Popen[bytes]) -> None:
    """End the process with its own children, such as the pip that `venv` starts."""
    if child.poll() is not None:
        return
    if sys.platform == "win32":
        child.kill()
    else:
        os.killpg(child.pid, signal.SIGKILL)


def last_line(path: Path) -> str:
    """The last whole line of a file that is being written; "" if there is none yet."""
    try:
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - TAIL))
            lines = file.read().decode(errors="replace").split("\n")[:-1]
    except OSError:
        return ""
    return next((line.strip() for line in reversed(lines) if line.strip()), "")
