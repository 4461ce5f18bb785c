"""Finding a Blender: the user's own, else the `bpy` module, else Debian's."""

import json
import os
import re
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import debian
from .cache import cached, digest
from .packages import venv
from .project import MANIFEST
from .system import SetupError, capture, note
from .wheels import this_platform

_OLDEST = tuple(map(int, MANIFEST["blender_version_min"].split(".")))
_ADVICE = (
    f"Install Blender {MANIFEST['blender_version_min']} or later, and put it on PATH or set RESTRIDE_BLENDER "
    "to its program."
)
_BPY = {(3, 11): "bpy>=4.2.13,<5.1", (3, 13): "bpy>=5.1"}
_QUESTION = "import bpy, sys; print('versions', [*bpy.app.version, *sys.version_info[:2]])"


@dataclass(frozen=True)
class Blender:
    program: Path  # for the bpy module, the Python that has it
    version: str  # "4.3"
    python_version: str  # "3.13"
    root: Path | None = None  # the Debian root that `program` is in
    is_module: bool = False


def find_blenders(versions: Sequence[str] = ()) -> list[Blender]:
    """The Blenders of these versions, or with none given, those at hand. Never an empty list."""
    own = _own()
    if versions:
        return [own if own and own.version == name else _debian(name) for name in dict.fromkeys(versions)]
    if found := own or _module():
        return [found]
    return [_debian(version) for version in debian.versions_at_hand() or list(debian.SUITES)[-1:]]


def _own() -> Blender | None:
    chosen = os.environ.get("RESTRIDE_BLENDER")
    program = shutil.which(chosen or "blender")
    if program is None:
        if chosen:
            raise SetupError(f"RESTRIDE_BLENDER is {chosen}, which is not a program. {_ADVICE}")
        return None
    return _examine(Path(program).absolute())


def _module() -> Blender | None:
    wanted = _BPY.get(sys.version_info[:2])
    if wanted is None or this_platform() == "linux-arm64":
        return None
    try:
        return _examine(venv("bpy", [wanted]), is_module=True)
    except SetupError as error:
        note(f"the bpy module is of no use here: {error}")
        return None


def _debian(version: str) -> Blender:
    if sys.platform != "linux":
        raise SetupError(f"Found no Blender {version}. {_ADVICE}")
    if version not in debian.SUITES:
        raise SetupError(f"Found no Blender {version}; Debian has {' and '.join(debian.SUITES)}. {_ADVICE}")
    try:
        root = debian.debian_root(version)
    except SetupError as error:
        raise SetupError(f"{error}\nOr do without Debian's Blender: {_ADVICE}") from error
    blender = _examine(Path("/usr/bin/blender"), root=root)
    if blender.version != version:
        note(f"Debian {debian.SUITES[version]} has moved from Blender {version} to {blender.version}")
    return blender


def _examine(program: Path, *, root: Path | None = None, is_module: bool = False) -> Blender:
    """Ask a Blender for its versions, once for each build of it."""

    def ask(folder: Path) -> None:
        start = debian.enter(root, ()) if root else []
        options = ["-c"] if is_module else ["--background", "--factory-startup", "--python-expr"]
        try:
            printed = capture([*start, program, *options, _QUESTION])
        except SetupError as error:
            raise SetupError(f"{error}\n{_ADVICE}") from error
        answer = re.search(r"(?m)^versions (\[.*\])", printed)
        if answer is None:
            raise SetupError(f"{program} does not answer as a Blender does. {_ADVICE}")
        (folder / "versions.json").write_text(answer[1])

    file = root / program.relative_to("/") if root else program
    answers = cached(f"versions/{digest(str(file), file.stat().st_mtime_ns)}", ask)
    major, minor, patch, *python = json.loads((answers / "versions.json").read_text())
    if (major, minor, patch) < _OLDEST:
        raise SetupError(f"{program} is Blender {major}.{minor}.{patch}, which is too old. {_ADVICE}")
    return Blender(program, f"{major}.{minor}", ".".join(map(str, python)), root, is_module)
