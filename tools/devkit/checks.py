"""Lint and types."""

import subprocess
from pathlib import Path
from typing import IO

from .cache import cached, digest
from .launch import environment
from .packages import venv
from .project import MANIFEST, ROOT, product_files, requirements
from .system import link_folder


def lint(output: IO[bytes] | None) -> int:
    commands = (["check", "--output-format=concise"], ["format", "--check", "--output-format=concise"])
    return max(
        subprocess.call([_python(), "-P", "-m", "ruff", *command], cwd=ROOT, stdout=output, stderr=output)
        for command in commands
    )


def types(output: IO[bytes] | None) -> int:
    # mypy names a package after its folder, and a clone can have any name: so it looks through a link.
    name = MANIFEST["id"]
    folder = cached(f"mypy/{digest(str(ROOT))}", lambda folder: link_folder(folder / name, ROOT))
    sources = [file for file in (*product_files(), *(ROOT / "tools").rglob("*.py")) if file.suffix == ".py"]
    command = [str(_python()), "-P", "-m", "mypy", f"--config-file={ROOT / 'pyproject.toml'}"]
    return subprocess.call(
        [*command, *(str(name / file.relative_to(ROOT)) for file in sources)],
        cwd=folder,
        env=environment() | {"MYPYPATH": f"{name}/tools"},
        stdout=output,
        stderr=output,
    )


def _python() -> Path:
    return venv("check", requirements("check"))
