"""Finding a Blender: the user's own, else an installed one, else the `bpy` module, else Debian's."""

import json
import os
import re
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from . import debian
from .cache import cached, digest
from .packages import venv
from .project import MANIFEST
from .system import SetupError, capture, note
from .wheels import scipy_for, this_platform

_OLDEST = tuple(map(int, MANIFEST["blender_version_min"].split(".")))
_ADVICE = (
    f"Install Blender {MANIFEST['blender_version_min']} or later, and put it on PATH or set RESTRIDE_BLENDER "
    "to its program."
)
# By version of Python. Not every bpy for 3.11 says that it needs NumPy 1.
_BPY = {(3, 11): ("bpy>=4.2.13,<5.1", "numpy<2"), (3, 13): ("bpy>=5.1",)}
_QUESTION = "import bpy, sys; print('versions', [*bpy.app.version, *sys.version_info[:2]])"


@dataclass(frozen=True)
class Blender:
    program: Path  # for the bpy module, the Python that has it
    release: tuple[int, int, int]  # (4, 3, 2)
    python_version: str  # "3.13"
    root: Path | None = None  # the Debian root that `program` is in
    is_module: bool = False

    @property
    def version(self) -> str:
        """Such as "4.3"."""
        return f"{self.release[0]}.{self.release[1]}"


def find_blenders(versions: Sequence[str] = ()) -> list[Blender]:
    """The Blenders of these versions, or with none given, those at hand. Never an empty list."""
    own = _own()
    if versions:
        return [own if own and own.version == name else _of_version(name) for name in dict.fromkeys(versions)]
    if found := own or next(iter(_installed()), None) or _module():
        return [found]
    if sys.platform != "linux":
        raise SetupError(f"Found no Blender. {_ADVICE}")
    newest = list(debian.SUITES)[-1]
    return [_debian(version) for version in debian.versions_at_hand() or [newest]]


def usual_programs(system: str, variables: Mapping[str, str], root: Path = Path("/")) -> list[Path]:
    """The programs where Blender's installer and Steam put them on this `system`, a `sys.platform`."""
    places: list[tuple[str | Path | None, str]] = []
    if system == "win32":
        places = [
            (variables.get("PROGRAMFILES"), "Blender Foundation/*/blender.exe"),
            (variables.get("PROGRAMFILES(X86)"), "Steam/steamapps/common/Blender/blender.exe"),
        ]
    elif system == "darwin":
        app, home = "Blender*.app/Contents/MacOS/Blender", variables.get("HOME")
        places = [
            (top, f"Applications/{folder}{app}") for top in (root, home) for folder in ("", "Blender*/")
        ]
        places.append((home, f"Library/Application Support/Steam/steamapps/common/Blender/{app}"))
    return [program for top, pattern in places if top for program in sorted(Path(top).glob(pattern))]


def suitable_blenders(programs: Iterable[Path]) -> list[Blender]:
    """Those of `programs` that can run Restride, newest first. The others are passed over with a note."""
    found = []
    for program in programs:
        try:
            blender = _examine(program)
            scipy_for(this_platform(), blender.python_version)
        except SetupError as error:
            note(f"passing over {program}: {error}")
        else:
            found.append(blender)
    return sorted(found, key=lambda blender: blender.release, reverse=True)


def _installed() -> list[Blender]:
    return suitable_blenders(usual_programs(sys.platform, os.environ))


def _of_version(version: str) -> Blender:
    if sys.platform == "linux" and version in debian.SUITES:  # before the module, which has no window
        return _debian(version)
    if found := next((each for each in _installed() if each.version == version), None) or _module(version):
        return found
    offer = f"; Debian has {' and '.join(debian.SUITES)}" if sys.platform == "linux" else ""
    raise SetupError(f"Found no Blender {version}{offer}. {_ADVICE}")


def _own() -> Blender | None:
    chosen = os.environ.get("RESTRIDE_BLENDER")
    program = shutil.which(chosen or "blender")
    if program is None:
        if chosen:
            raise SetupError(f"RESTRIDE_BLENDER is {chosen}, which is not a program. {_ADVICE}")
        return None
    return _examine(Path(program).absolute())


def _module(version: str | None = None) -> Blender | None:
    wanted = _BPY.get(sys.version_info[:2])
    if wanted is None or this_platform() == "linux-arm64":
        return None
    pin = [f"bpy=={version}.*"] if version else []
    try:
        return _examine(venv("bpy", [*wanted, *pin]), is_module=True)
    except SetupError as error:
        note(f"the bpy module is of no use here: {error}")
        return None


def _debian(version: str) -> Blender:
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
    return Blender(program, (major, minor, patch), ".".join(map(str, python)), root, is_module)
