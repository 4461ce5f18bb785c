"""A private Python environment with a CPU build of torch."""

import shutil
import sys
import sysconfig
import zipfile
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from ...core.errors import RestrideError
from ...core.manifold.processes import last_line, watch
from ...core.steps import Progress, Steps

TORCH = "torch>=2.2,<3"
# On Linux the usual build brings gigabytes of CUDA with it, and Windows on Arm has no usual build.
CPU_BUILDS = "https://download.pytorch.org/whl/cpu"
PROGRAM = "Scripts/python.exe" if sys.platform == "win32" else "bin/python"
READY = "ready"
LONGEST_WINDOWS_PATH = 259  # characters, unless long paths are turned on
TRY_FILE = "import os, sys; open(sys.argv[1], 'x').close(); os.remove(sys.argv[1])"
PIP_OPTIONS = ("--disable-pip-version-check", "--no-input", "--no-cache-dir", "--only-binary=:all:")


def python_in(home: Path) -> Path | None:
    """The Python of the newest finished environment in `home`."""
    marks = sorted(home.glob(f"*/{READY}"), key=lambda mark: -mark.stat().st_mtime)
    return next((mark.parent / PROGRAM for mark in marks if (mark.parent / PROGRAM).exists()), None)


def make_environment(home: Path, bases: Sequence[Path], wheels: Path | None) -> Steps[Path]:
    """The Python of a new environment, made by the first of the Pythons `bases` that can.

    With a folder of `wheels` nothing is downloaded. An earlier one in `home` stays until the new one works.
    """
    if wheels is not None and not any(wheels.glob("torch-*.whl")):
        raise RestrideError(
            f"The folder '{wheels}' holds no torch wheel. Choose another, or clear the field."
        )
    faults = []
    for base in bases:
        folder = _new_folder(home)
        try:
            fault = yield from _install(folder, base, _pip_source(wheels))
        finally:
            if not (folder / READY).exists():
                shutil.rmtree(folder, ignore_errors=True)
        if not fault and (python := python_in(home)):
            for old in {mark.parent for mark in home.glob("*/pyvenv.cfg")} - {folder}:
                shutil.rmtree(old, ignore_errors=True)
            return python
        faults.append(f"With '{base}': {fault.rstrip('.')}.")
    raise RestrideError(
        f"Could not install torch. {' '.join(faults)} Or choose a Python that has it already."
    )


def _pip_source(wheels: Path | None) -> list[str | Path]:
    if wheels is not None:
        return ["--no-index", "--find-links", wheels]
    if sys.platform == "linux" or sysconfig.get_platform() == "win-arm64":
        return ["--index-url", CPU_BUILDS]
    return []


def _new_folder(home: Path) -> Path:
    """Named by the lowest free number, since torch's files need nearly all of Windows' limit on a path."""
    folder = next(home / str(number) for number in count(1) if not (home / str(number)).exists())
    folder.mkdir()
    return folder


def _install(folder: Path, base: Path, source: list[str | Path]) -> Steps[str]:
    """What went wrong, or "" once the environment is marked as ready."""
    python, log, fetched = folder / PROGRAM, folder / "log", folder / "wheels"

    def run(label: str, share: float, *command: str | Path) -> Steps[str]:
        return watch(command, log, lambda: Progress(last_line(log)[:60] or label, share), folder)

    download: list[str | Path] = ["download", *PIP_OPTIONS, "--dest", fetched, *source, TORCH]
    install: list[str | Path] = ["install", *PIP_OPTIONS, *_pip_source(fetched), TORCH]
    fault = (
        (yield from run("Looking for pip", 0, base, "-c", "import ensurepip, venv"))
        or (yield from run("Making the environment", 0.1, base, "-m", "venv", folder))
        or (yield from run("Fetching torch", 0.2, python, "-m", "pip", *download))
    )
    if fault:
        return fault
    # How long torch's paths are varies by release. The environment's own Python tries a name that long.
    longest = _longest_path(folder, fetched)
    trial = folder / ("x" * (longest - len(str(folder)) - 1))
    fault = yield from run("Checking the paths", 0.4, python, "-c", TRY_FILE, trial)
    if fault and longest > LONGEST_WINDOWS_PATH:
        raise RestrideError(
            f"torch does not fit in '{folder.parent}': its longest path would have {longest} characters, and "
            f"Windows allows {LONGEST_WINDOWS_PATH}. Turn on Windows' long paths (LongPathsEnabled) and try "
            "again, or install torch in a Python of your own and choose that in Restride's preferences."
        )
    fault = (
        fault
        or (yield from run("Installing torch", 0.5, python, "-m", "pip", *install))
        or (yield from run("Trying torch", 0.9, python, "-c", "import torch"))
    )
    if not fault:
        shutil.rmtree(fetched, ignore_errors=True)
        (folder / READY).touch()
    return fault


def _longest_path(environment: Path, wheels: Path) -> int:
    """The characters in the longest path that installing these wheels will make."""
    packages = next(environment.rglob("site-packages"))
    names = []
    for wheel in wheels.glob("*.whl"):
        with zipfile.ZipFile(wheel) as archive:
            names += archive.namelist()
    return len(str(packages / max(names, key=len)))
