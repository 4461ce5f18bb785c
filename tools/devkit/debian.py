"""Debian's Blender in a root of its own, for a Linux machine that has no recent one."""

import re
import shlex
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from .cache import CACHE, cached, is_ready
from .project import ROOT
from .system import capture, is_root, note, require_programs

SUITES = {"4.3": "trixie", "5.2": "sid"}

# Debian's package pulls in neither OpenGL, nor a fast BLAS, nor what the extension manager imports.
_PACKAGES = (
    "blender,python3-numpy,python3-cattr,python3-requests,libopenblas0-pthread,"
    "libgl1,libglx-mesa0,libgl1-mesa-dri,libegl1"
)
_OWN_FOLDERS = {"bin", "dev", "etc", "lib", "lib64", "proc", "sbin", "sys", "usr"}
_HOST = "/run/host"


def versions_at_hand() -> list[str]:
    return [version for version, suite in SUITES.items() if is_ready(f"debian/{suite}")]


def debian_root(version: str) -> Path:
    """The root that holds this Blender, built on first use."""
    programs = {"mmdebstrap": "mmdebstrap", "bwrap": "bubblewrap"}
    require_programs(programs, "With no Blender on PATH or in RESTRIDE_BLENDER, fetching Debian's")
    return cached(f"debian/{SUITES[version]}", _bootstrap)


def enter(root: Path, visible: Iterable[Path]) -> list[str]:
    """The start of a command that runs in `root`, seeing the user's folders and `visible` where they are."""
    usual = [Path("/tmp"), Path(tempfile.gettempdir()), Path.home(), Path.cwd(), ROOT, ROOT.parent, CACHE]
    folders = {form for path in (*usual, *visible) for form in (path.absolute(), path.resolve())}
    shared = sorted(folder for folder in folders if folder.exists() and can_share(folder))
    command = ["bwrap", "--die-with-parent", "--bind", str(root), "/", "--dev-bind", "/dev", "/dev"]
    command += ["--proc", "/proc", "--ro-bind", "/sys", "/sys", "--tmpfs", "/run", "--bind", "/", _HOST]
    for folder in shared:
        if not any(parent in shared for parent in folder.parents):
            command += ["--bind", str(folder), str(folder)]
    return [*command, "--setenv", "PATH", "/usr/bin:/bin"]


def can_share(path: Path) -> bool:
    """Whether the host's `path` can appear in a root without hiding the root's own system."""
    return len(path.parts) > 1 and path.parts[1] not in _OWN_FOLDERS


def write_way_out(program: Path, script: Path) -> Path:
    """Write a script that, called inside a root, runs `program` among the host's own libraries."""
    command = [f"{_HOST}{shutil.which('bwrap')}", "--die-with-parent", "--dev-bind", _HOST, "/"]
    command += ["--dev-bind", "/dev", "/dev", str(program)]
    script.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    script.chmod(0o755)
    return script


def _bootstrap(folder: Path) -> None:
    note(f"building a Debian {folder.name} root in {folder} (about a minute, 1.2 GB)")
    command = ["mmdebstrap", "--variant=apt", f"--include={_PACKAGES}"]
    # mmdebstrap inherits none of the host's apt settings, and a mirror that is a snapshot needs these.
    inherited = r"(?m)^Acquire::(?:Check-Valid-Until|Check-Date|https?::Proxy) .*(?=;$)"
    command += [f"--aptopt={line}" for line in re.findall(inherited, capture(["apt-config", "dump"]))]
    if is_root():
        capture([*command, folder.name, folder])
    else:  # mmdebstrap would write files that belong to sub-ids; through a tar they become the user's
        archive = folder / "root.tar"
        capture([*command, folder.name, archive])
        capture(["tar", "--extract", "--exclude=./dev/*", "--file", archive, "--directory", folder])
        archive.unlink()
    (folder / "etc/mtab").symlink_to("../proc/self/mounts")  # or Blender warns at every start
