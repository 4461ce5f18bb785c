"""The `test` command: which stages to run, on which files."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from . import checks, extras
from .blenders import Blender, find_blenders
from .build import build_zip
from .display import require_display
from .launch import environment, scratch_profile
from .packages import host_python
from .project import ROOT
from .stages import Stage, run_stages
from .system import SetupError, note
from .wheels import this_platform

FOLDERS = {
    "blender": ("tests/blender",),
    "core": ("tests/core", "tests/project"),
    "window": ("tests/window",),
}
_QUICK_CORE = ("maths", "motion", "analysis", "path", "adjust", "graph", "transfer", "formats")
_QUICK_JOBS = ("paths", "results", "quality", "finishing")
QUICK = (  # whole paths, since others are taken from the current folder
    *(f"{ROOT}/tests/core/{name}" for name in _QUICK_CORE),
    *(f"{ROOT}/tests/blender/jobs/test_{name}.py" for name in _QUICK_JOBS),
    f"{ROOT}/tests/project/test_imports.py",
)
NEWEST_ONLY = tuple(
    f"tests/blender/real_data/test_{name}.py"
    for name in ("graph", "keeping_time", "meshes", "retargeting", "weight")
)
KINDS = ("lint", "types", *FOLDERS)
_NOTHING_SELECTED = 5  # pytest's exit status


@dataclass(frozen=True)
class Selection:
    """What one pytest run gets."""

    targets: list[str]  # paths from the root, perhaps with ::test_name
    options: list[str]

    @property
    def arguments(self) -> list[str]:
        return ["-q", *self.targets, *self.options]

    @property
    def files(self) -> list[Path]:
        paths = [ROOT / target.partition("::")[0] for target in self.targets]
        return [file for path in paths for file in (path.rglob("*.py") if path.is_dir() else [path])]


def select(kinds: Sequence[str], arguments: Sequence[str]) -> dict[str, Selection]:
    """Share pytest's arguments out: each path goes to the stage that it belongs to, the rest to all."""
    named = {argument: target for argument in arguments if (target := _as_target(argument))}
    options = [argument for argument in arguments if argument not in named]
    selections = {}
    for kind, folders in FOLDERS.items():
        targets = [folder for folder in folders if (ROOT / folder).is_dir()]
        if named and "tests" not in named.values():
            targets = [target for target in named.values() if target.startswith(folders)]
        if targets and kind in kinds:
            selections[kind] = Selection(targets, options)
    return selections


def test(
    kinds: Sequence[str], versions: Sequence[str], link: bool, jobs: int, arguments: Sequence[str]
) -> int:
    selections = select(kinds or KINDS, arguments)
    wanted_checks = [kind for kind in ("types", "lint") if kind in kinds or not (kinds or arguments)]
    if not selections and not wanted_checks:
        raise SetupError("No test matches those stages and paths.")
    os.chdir(ROOT)
    with tempfile.TemporaryDirectory(prefix="restride-zip-") as folder:
        in_blender = selections.keys() - {"core"}
        blenders = find_blenders(versions) if in_blender else []
        archive = build_zip(this_platform(), Path(folder)) if in_blender and not link else None
        stages = _test_stages(selections, blenders, archive)
        stages += [Stage(kind, getattr(checks, kind)) for kind in wanted_checks]
        outcomes = run_stages(stages, jobs)
    # A filter such as -k may leave some stages with nothing to run, but not all of them.
    ran = [outcome for outcome in outcomes if not (arguments and outcome.status == _NOTHING_SELECTED)]
    print("\n" + ("\n".join(map(str, ran)) or "No test was selected."))
    if selections and not os.environ.get("RESTRIDE_DATA"):
        print("RESTRIDE_DATA is not set, so no test on real data ran.")
    return int(not ran or any(outcome.status for outcome in ran))


def quick_test(versions: Sequence[str], jobs: int) -> int:
    """Lint, and the `QUICK` tests on the working tree in one Blender."""
    newest = versions[:1] or [find_blenders([])[-1].version]
    return test(("lint", "core", "blender"), newest, True, jobs, QUICK)


def _test_stages(
    selections: dict[str, Selection], blenders: list[Blender], archive: Path | None
) -> list[Stage]:
    """The longest come first, so that the short ones fill the gaps."""
    stages = []
    for kind, selection in selections.items():
        if kind == "core":
            stages.append(Stage(kind, partial(_on_host, selection)))
            continue
        for blender in blenders:
            if kind == "window" and blender.is_module and len(selections) > 1:
                note("the bpy module has no window, so tests/window needs RESTRIDE_BLENDER or --blender")
                continue
            if kind == "window":
                require_display()
            # Long runs on real motion measure the core, which is the same in every Blender.
            skipped = [f"--ignore={path}" for path in NEWEST_ONLY if blender != blenders[-1]]
            own = Selection(selection.targets, [*skipped, *selection.options])
            run = partial(_in_blender, blender, archive, own, kind == "window")
            stages.append(Stage(f"{kind} {blender.version}", run))
    return stages


def _on_host(selection: Selection, output: IO[bytes] | None) -> int:
    env = environment()
    if training := extras.training_python(selection.files):
        env["RESTRIDE_TRAINING_PYTHON"] = str(training)
    command = [str(host_python()), "-P", "-m", "pytest", *selection.arguments]
    return subprocess.call(command, env=env, stdout=output, stderr=output)


def _in_blender(
    blender: Blender, archive: Path | None, selection: Selection, window: bool, output: IO[bytes] | None
) -> int:
    with scratch_profile(blender, archive) as profile:
        return profile.run(
            "pytest", selection.arguments, window=window, sources=selection.files, output=output
        )


def _as_target(argument: str) -> str | None:
    """An argument that names a place under tests/, as a path from the root."""
    name, separator, rest = argument.partition("::")
    path = Path(name).resolve()
    if not path.is_relative_to(ROOT / "tests") or not (path.exists() or len(Path(name).parts) > 1):
        return None
    if not path.exists():
        raise SetupError(f"There is no {name}.")
    return path.relative_to(ROOT).as_posix() + separator + rest
