"""Running programs on the host, and saying what to do when one is missing or fails."""

import io
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

Command = Sequence[str | Path]


class SetupError(Exception):
    """Something a command needs cannot be had. The message says the way out."""


def use_utf8() -> None:
    """Print UTF-8, here and in child Pythons. On Windows, a pipe's own encoding lacks most characters."""
    os.environ["PYTHONIOENCODING"] = "utf-8"
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def is_root() -> bool:
    return sys.platform != "win32" and os.geteuid() == 0


def note(message: str) -> None:
    sys.stderr.write(f"[dev] {message}\n")  # in one write, since stages run in threads


def capture(command: Command, env: Mapping[str, str] | None = None) -> str:
    """Run a program quietly and return what it printed. A failure raises with the end of its output."""
    try:
        done = subprocess.run(
            command,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
    except OSError as error:
        raise SetupError(f"Cannot run {command[0]}: {error.strerror}.") from error
    if done.returncode:
        raise SetupError(f"`{' '.join(map(str, command))}` failed:\n{(done.stdout + done.stderr)[-3000:]}")
    return done.stdout


def require_programs(packages: Mapping[str, str], purpose: str) -> None:
    """Make sure of Linux programs, given as {program: Debian package}. Only root installs them unasked."""
    missing = [package for program, package in packages.items() if not shutil.which(program)]
    if not missing:
        return
    if not is_root() or not shutil.which("apt-get"):
        names = " ".join(missing)
        raise SetupError(f"{purpose} needs {names}. On Debian or Ubuntu: sudo apt-get install {names}")
    note(f"installing {', '.join(missing)}")
    env = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    capture(["apt-get", "update"], env)
    capture(["apt-get", "install", "--yes", "--no-install-recommends", *missing], env)


def link_folder(link: Path, target: Path) -> None:
    link.parent.mkdir(parents=True, exist_ok=True)
    if sys.platform == "win32":  # a junction, because a symbolic link needs a privilege there
        capture(["cmd", "/c", "mklink", "/J", link, target])
    else:
        link.symlink_to(target)
