"""Which files of a folder are a clip's frames, and in what order."""

import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from ..bodies.surface.faces import check_size
from ..errors import RestrideError

SUFFIXES = (".obj", ".ply")
LARGEST_FILE = 250_000_000  # bytes


@dataclass(frozen=True)
class Listing:
    files: list[Path]
    notes: tuple[str, ...]


def list_frames(folder: Path) -> Listing:
    """The folder's frames, in number order. Hidden files and other kinds of file are passed over."""
    try:
        files = [each for each in folder.iterdir() if each.suffix.lower() in SUFFIXES and each.name[0] != "."]
    except OSError as error:
        raise RestrideError(f"Cannot read the folder '{folder}': {error.strerror}.") from error
    if not files:
        raise RestrideError(
            f"The folder '{folder}' holds no OBJ or PLY files. Choose the one with the frames."
        )
    if len({file.suffix.lower() for file in files}) > 1:
        raise RestrideError(f"The folder '{folder}' holds both OBJ and PLY files. Keep one kind in it.")
    files.sort(key=lambda file: (_parts(file), file.name))
    series = _series(folder, files)
    notes = _gap_notes(folder, series)
    if strays := [file.name for file in sorted(set(files) - set(series))]:
        notes.insert(0, f"Left out {_some(strays)} of '{folder.name}': not numbered like the frames.")
    return Listing(series, tuple(notes))


def check_file(file: Path) -> None:
    """Refuse a frame that is too large, or a PLY header that says so, before anything makes room for it."""
    try:
        size = file.stat().st_size
        with file.open("rb") as stream:
            header = stream.read(8192).partition(b"end_header")[0] if file.suffix.lower() == ".ply" else b""
    except OSError as error:
        raise RestrideError(f"Cannot read '{file}': {error.strerror}.") from error
    if size > LARGEST_FILE:
        raise RestrideError(
            f"'{file}' is over the limit of {LARGEST_FILE / 1e6:.0f} MB a frame. Use a coarser mesh."
        )
    for kind, count in re.findall(rb"^element\s+(\w+)\s+(\d+)", header, re.MULTILINE):
        if kind == b"vertex":
            check_size(str(file), 1, int(count))
        if int(count) > size:
            raise RestrideError(f"'{file}' is shorter than its header says. Export that frame again.")


def _parts(file: Path) -> list[str | int]:
    """The name's runs of text and its numbers, in turn."""
    parts = re.split(r"([0-9]+)", file.stem.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def _series(folder: Path, files: list[Path]) -> list[Path]:
    """The files whose names differ only in their numbers. A reference pose often lies beside them."""
    groups: dict[tuple[str | int, ...], list[Path]] = {}
    for file in files:
        groups.setdefault(tuple(_parts(file)[::2]), []).append(file)
    series = [group for group in groups.values() if len(group) > 1]
    if len(series) > 1:
        raise RestrideError(
            f"The folder '{folder}' holds more than one sequence, such as {series[0][0].name} and "
            f"{series[1][0].name}. Give each a folder of its own."
        )
    return series[0] if series else files


def _gap_notes(folder: Path, files: list[Path]) -> list[str]:
    """A note if frames are missing. The one number in their names that changes may go up in any even step."""
    numbers = zip(*(_parts(file)[1::2] for file in files), strict=False)
    changing = [column for column in numbers if len(set(column)) > 1]
    if len(changing) != 1:
        return []
    steps = [int(after) - int(before) for before, after in pairwise(changing[0])]
    usual = max(1, min(steps))
    gaps = [f"{files[at].name} and {files[at + 1].name}" for at, step in enumerate(steps) if step > usual]
    missing = f"Frames are missing from '{folder.name}' between {_some(gaps)}. The rest play without a pause."
    return [missing] if gaps else []


def _some(items: list[str]) -> str:
    return "; ".join(items[:3]) + (f" (and {len(items) - 3} more)" if len(items) > 3 else "")
