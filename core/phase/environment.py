"""A private Python environment with a CPU build of torch."""

import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ..errors import RestrideError
from ..steps import Progress, Steps
from .processes import last_line, watch

TORCH = "torch>=2.2,<3"
# On Linux the usual build brings gigabytes of CUDA with it.
CPU_BUILDS = "https://download.pytorch.org/whl/cpu"
PROGRAM = "Scripts/python.exe" if sys.platform == "win32" else "bin/python"
READY = "ready"


def python_in(home: Path) -> Path | None:
    """That of the newest finished environment in `home`."""
    marks = sorted(home.glob(f"*/{READY}"), key=lambda mark: -mark.stat().st_mtime)
    return next((mark.parent / PROGRAM for mark in marks if (mark.parent / PROGRAM).exists()), None)


def make_environment(home: Path, bases: Sequence[Path], wheels: Path | None) -> Steps[Path]:
    """From the first of the Pythons `bases` that can. With a folder of `wheels`, nothing is downloaded.

    An earlier environment in `home` stays until the new one works.
    """
    if wheels is not None and not any(wheels.glob("torch-*.whl")):
        raise RestrideError(
            f"The folder '{wheels}' holds no torch wheel. Choose another, or clear the field."
        )
    source: list[str | Path] = ["--index-url", CPU_BUILDS] if sys.platform == "linux" else []
    source = source if wheels is None else ["--no-index", "--find-links", wheels]
    faults = []
    for base in bases:
        folder = Path(tempfile.mkdtemp(prefix="torch-", dir=home))
        try:
            fault = yield from _fill(folder, base, source)
        finally:
            if not (folder / READY).exists():
                shutil.rmtree(folder, ignore_errors=True)
        if not fault and (python := python_in(home)):
            for old in set(home.glob("torch-*")) - {folder}:
                shutil.rmtree(old, ignore_errors=True)
            return python
        faults.append(f"With '{base}': {fault}")
    raise RestrideError(
        f"Could not install torch. {' '.join(faults)} Or choose a Python that has it already."
    )


def _fill(folder: Path, base: Path, source: list[str | Path]) -> Steps[str]:
    python, log = folder / PROGRAM, folder / "log"
    options = ["--disable-pip-version-check", "--no-input", "--no-cache-dir", "--only-binary=:all:"]
    stages: list[tuple[str, list[str | Path]]] = [
        ("Looking for pip", [base, "-c", "import ensurepip, venv"]),
        ("Making the environment", [base, "-m", "venv", folder]),
        ("Installing torch", [python, "-m", "pip", "install", *options, *source, TORCH]),
        ("Trying torch", [python, "-c", "import torch"]),
    ]
    for number, (label, command) in enumerate(stages):

        def progress(label: str = label, share: float = number / len(stages)) -> Progress:
            return Progress(last_line(log)[:60] or label, share)

        if fault := (yield from watch(command, log, progress, folder)):
            return f"{fault.rstrip('.')}."
    (folder / READY).touch()
    return ""
