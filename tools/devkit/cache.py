"""The per-user cache of large downloads, safe to fill from several processes at once."""

import hashlib
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def _location() -> Path:
    if chosen := os.environ.get("RESTRIDE_CACHE"):
        return Path(chosen).resolve()
    usual = {"win32": "AppData/Local", "darwin": "Library/Caches"}.get(sys.platform, ".cache")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / usual).resolve() / "restride"


CACHE = _location()


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:10]


def is_ready(name: str) -> bool:
    return (CACHE / f"{name}.ready").exists() and (CACHE / name).exists()


def cached(name: str, fill: Callable[[Path], object]) -> Path:
    """The cache's folder `name`, made by `fill` on first use. One left half made is made again."""
    folder, stamp = CACHE / name, CACHE / f"{name}.ready"
    if not is_ready(name):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with _locked(CACHE / f"{name}.lock"):
            if not is_ready(name):
                stamp.unlink(missing_ok=True)
                _clear(folder)
                fill(folder)
                stamp.touch()
    return folder


def _clear(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir()


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    with path.open("a") as file:  # not "w": Windows may refuse to empty a locked file
        if sys.platform == "win32":
            import msvcrt

            while True:  # each attempt gives up after ten seconds
                with suppress(OSError):
                    msvcrt.locking(file.fileno(), msvcrt.LK_LOCK, 1)
                    break
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX)
        yield
