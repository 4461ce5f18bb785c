"""Python packages: virtual environments on the host, and folders of packages for a Blender's Python."""

import json
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from .cache import cached, digest
from .project import PYPROJECT, requirements
from .system import SetupError, capture, note


def venv(name: str, wanted: Sequence[str]) -> Path:
    """The Python of a cached virtual environment that holds `wanted`."""

    def fill(folder: Path) -> None:
        note(f"making the {name} environment in {folder}")
        capture([sys.executable, "-m", "venv", folder])
        if wanted:
            _pip(_python_of(folder), "install", "--only-binary=:all:", *wanted)

    return _python_of(cached(f"venvs/{name}-{digest(sys.base_prefix, sys.version, *wanted)}", fill))


def host_python() -> Path:
    """The Python that runs the tests that need no Blender."""
    return venv("host", [*PYPROJECT["project"]["dependencies"], *requirements("test", "oldest")])


def host_python_with_torch() -> Path:
    python, wanted = host_python(), requirements("training")

    def fill(_: Path) -> None:
        note(f"installing {', '.join(wanted)}")
        _refuse_cuda(python, wanted)
        _pip(python, "install", "--only-binary=:all:", *wanted)

    cached(f"venvs/{python.parents[1].name}/extras/{digest(*wanted)}", fill)
    return python


def site_for(python_version: str, wanted: Sequence[str], *, dependencies: bool = True) -> Path:
    """A folder to put on `sys.path` of another Python, such as "3.13", to give it `wanted`."""

    def fill(folder: Path) -> None:
        note(f"installing {', '.join(wanted)} for Python {python_version}")
        # Not `pip install --target`, which holds each package to the version of the host's Python.
        options = [f"--python-version={python_version}", *([] if dependencies else ["--no-deps"])]
        pip("download", "--only-binary=:all:", "--dest", folder, *options, *wanted)
        for wheel in list(folder.glob("*.whl")):
            shutil.unpack_archive(wheel, folder, "zip")
            wheel.unlink()

    return cached(f"sites/{python_version}-{digest(*wanted)}", fill)


def pip(*arguments: str | Path) -> str:
    """Run pip from an empty environment, since the Python in use may have none."""
    return _pip(venv("pip", ()), *arguments)


def _pip(python: Path, *arguments: str | Path) -> str:
    return capture([python, "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments])


def _python_of(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def _refuse_cuda(python: Path, wanted: Sequence[str]) -> None:
    """PyTorch's default Linux build brings gigabytes of CUDA libraries, which no test needs."""
    if sys.platform != "linux":
        return
    report = json.loads(_pip(python, "install", "--dry-run", "--no-deps", "--report", "-", *wanted))
    for package in report["install"]:
        needs = package["metadata"].get("requires_dist", [])
        if (
            any(re.match("nvidia|cuda", need) for need in needs)
            and "+cpu" not in package["metadata"]["version"]
        ):
            raise SetupError(
                f"pip would take a CUDA build of {package['metadata']['name']}, several gigabytes. Set "
                "PIP_EXTRA_INDEX_URL to PyTorch's index of CPU builds, or set RESTRIDE_TRAINING_PYTHON to "
                "a Python that has torch already."
            )
