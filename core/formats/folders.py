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
    """In natural number order. Hidden files and other kinds of file are passed over."""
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
    series = _longest_series(folder, files)
    strays = sorted(set(files) - set(series))
    notes = [
        f"Left out {_some([file.name for file in strays])} of '{folder.name}': not numbered like the frames."
    ]
    return Listing(series, (*notes[: len(strays)], *_gaps(folder, series)))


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
    """Text and numbers in turn."""
    parts = re.split(r"([0-9]+)", file.stem.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def _longest_series(folder: Path, files: list[Path]) -> list[Path]:
    """A reference pose often lies beside the frames. Two takes in one folder would be a guess."""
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


def _gaps(folder: Path, files: list[Path]) -> tuple[str, ...]:
    """Numbers may go up in any even step."""
    columns = [
        column
        for column in zip(*(_parts(file)[1::2] for file in files), strict=False)
        if len(set(column)) > 1
    ]
    if len(columns) != 1:
        return ()
    steps = [int(after) - int(before) for before, after in pairwise(columns[0])]
    usual = max(1, min(steps))
    gaps = [
        f"{a.name} and {b.name}" for (a, b), step in zip(pairwise(files), steps, strict=True) if step > usual
    ]
    missing = f"Frames are missing from '{folder.name}' between {_some(gaps)}. The rest play without a pause."
    return (missing,) if gaps else ()


def _some(items: list[str]) -> str:
    return "; ".join(items[:3]) + (f" (and {len(items) - 3} more)" if len(items) > 3 else "")
