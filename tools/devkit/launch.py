"""Running a script in a Blender, with a scratch profile that holds the extension."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from . import debian, extras
from .blenders import Blender
from .display import HEIGHT, WIDTH, display
from .packages import site_for
from .project import MANIFEST, ROOT, requirements
from .system import SetupError, capture, link_folder
from .wheels import scipy_for, this_platform

_INSIDE = Path(__file__).with_name("inside.py")


@dataclass(frozen=True)
class Profile:
    """A Blender and a scratch folder of user settings, in which the extension is linked or installed."""

    blender: Blender
    folder: Path
    is_linked: bool

    def run(
        self,
        script: Path | str,
        arguments: Sequence[str] = (),
        *,
        window: bool = False,
        sources: Sequence[Path] = (),
        env: Mapping[str, str] | None = None,
        output: IO[bytes] | None = None,
    ) -> int:
        """Run a file, or a module by its name, and return the exit status.

        `sources` are the files that it will run in turn; they decide which large packages it gets.
        """
        if window and self.blender.is_module:
            raise SetupError(
                "The bpy module has no window. Set RESTRIDE_BLENDER, or name one with --blender."
            )
        files = [*sources, script] if isinstance(script, Path) else list(sources)
        order = {
            "script": str(script),
            "is_file": isinstance(script, Path),
            "arguments": list(arguments),
            "paths": [str(path) for path in self._import_paths(files, window)],
            "enable": self.is_linked,
        }
        visible = [*(file.parent for file in files), *_folders_among(arguments)]
        settings = dict(env or {})
        if python := extras.training_python(files):
            python, needed = self._reach(python)
            settings["RESTRIDE_TRAINING_PYTHON"] = str(python)
            visible += needed
        with ExitStack() as stack:
            screen = stack.enter_context(display()) if window else {}
            return subprocess.call(
                self._command(order, visible, window=window),
                env=self._environment() | settings | screen,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )

    def install(self, archive: Path) -> None:
        capture(self._command({"install": str(archive)}, [archive.parent]), self._environment())

    def _import_paths(self, files: Sequence[Path], window: bool) -> list[Path]:
        python = self.blender.python_version
        paths = [ROOT / "tests", ROOT / "benchmarks", site_for(python, requirements("test"))]
        if self.is_linked:
            paths.append(site_for(python, [scipy_for(this_platform(), python)], dependencies=False))
        if window:
            paths.append(site_for(python, requirements("window")))
        if extras.use_libigl(files):
            paths.append(site_for(python, requirements("baseline"), dependencies=False))
        return paths

    def _reach(self, python: Path) -> tuple[Path, list[Path]]:
        """What to call a Python of the host from this Blender, and the folders that it needs to see."""
        if self.blender.root is None:
            return python, []
        prefixes = [python.parents[1], python.resolve().parents[1]]
        if all(map(debian.can_share, prefixes)):
            return python, prefixes
        return debian.write_way_out(python, Path(tempfile.mkdtemp(dir=self.folder), "python")), []

    def _command(
        self, order: Mapping[str, object], visible: list[Path], *, window: bool = False
    ) -> list[str]:
        blender, ending = self.blender, [str(_INSIDE), "--", json.dumps(order)]
        if blender.is_module:
            return [str(blender.program), "-P", *ending]
        if data := data_folder():
            visible = [*visible, data]
        start = debian.enter(blender.root, visible) if blender.root else []
        shown = ["--enable-event-simulate", "--window-geometry", "0", "0", str(WIDTH), str(HEIGHT)]
        options = [*(shown if window else ["--background"]), "-noaudio", "--python-exit-code", "1"]
        return [*start, str(blender.program), *options, "--python", *ending]

    def _environment(self) -> dict[str, str]:
        # The user's own settings of these would let their add-ons and packages into the run.
        foreign = ("BLENDER_USER_", "PYTHONPATH", "PYTHONHOME", "VIRTUAL_ENV")
        kept = {name: value for name, value in environment().items() if not name.startswith(foreign)}
        return kept | {"BLENDER_USER_RESOURCES": str(self.folder)}


@contextmanager
def scratch_profile(blender: Blender, archive: Path | None = None, tree: Path = ROOT) -> Iterator[Profile]:
    """A profile with `archive` installed and enabled, or without one, with the source `tree` linked."""
    with tempfile.TemporaryDirectory(prefix="restride-profile-", ignore_cleanup_errors=True) as folder:
        profile = Profile(blender, Path(folder), is_linked=archive is None)
        if archive:
            profile.install(archive)
        else:
            link_folder(profile.folder / "extensions/user_default" / MANIFEST["id"], tree)
        yield profile


def data_folder() -> Path | None:
    chosen = os.environ.get("RESTRIDE_DATA")
    if chosen and not Path(chosen).is_dir():
        raise SetupError(f"RESTRIDE_DATA is {chosen}, which is not a folder. Correct it, or unset it.")
    return Path(chosen).resolve() if chosen else None


def environment() -> dict[str, str]:
    """The environment of a child process, which may start in another folder."""
    data = data_folder()
    return {**os.environ, **({"RESTRIDE_DATA": str(data)} if data else {})}


def _folders_among(arguments: Sequence[str]) -> list[Path]:
    """The folders of the files that arguments name, whether those exist yet or not."""
    paths = [Path(argument) for argument in arguments if os.sep in argument and len(argument) < 256]
    return [path if path.is_dir() else path.parent for path in paths]
