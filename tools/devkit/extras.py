"""Large packages, installed only for a run whose files mention them."""

import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from .packages import host_python_with_torch
from .system import SetupError, note

_TRAINING = re.compile(r"(?im)training_python|learn_manifold|^ *(import|from) torch\b")
_BASELINE = re.compile(r"(?m)^ *(import|from) igl\b")


def training_python(files: Iterable[Path]) -> Path | None:
    """A Python with torch: the one the user names, else the host's if these files train."""
    if chosen := os.environ.get("RESTRIDE_TRAINING_PYTHON"):
        if program := shutil.which(chosen):
            return Path(program).absolute()
        raise SetupError(f"RESTRIDE_TRAINING_PYTHON is {chosen}, which is not a program.")
    try:
        return host_python_with_torch() if _mention(files, _TRAINING) else None
    except SetupError as error:  # torch is optional in the product too
        note(f"going on without training: {error}")
        return None


def use_libigl(files: Iterable[Path]) -> bool:
    return _mention(files, _BASELINE)


def _mention(files: Iterable[Path], pattern: re.Pattern[str]) -> bool:
    return any(pattern.search(file.read_text(encoding="utf-8")) for file in files)
