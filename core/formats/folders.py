"""Which files of a folder are a clip's frames, and in what order."""

import re
from dataclasses import dataclass
from pathlib import Path

from ..bodies.surface.faces import check_size
from ..errors import RestrideError
from .numbering import Series, find_series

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
            f"The folder '{folder}' holds no OBJ or PLY files. Choose the one with the frames, "
            "or select the BVH, FBX or glTF files themselves."
        )
    if len({file.suffix.lower() for file in files}) > 1:
        raise RestrideError(f"The folder '{folder}' holds both OBJ and PLY files. Keep one kind in it.")
    by_name = {file.name: file for file in sorted(files)}
    series = _only_series(folder, list(by_name))
    notes = _order_notes(folder, series)
    if strays := sorted(by_name.keys() - series.names):
        notes.insert(0, f"Left out {_some(strays)} of '{folder.name}': not numbered like the frames.")
    return Listing([by_name[name] for name in series.names], tuple(notes))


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


def _only_series(folder: Path, names: list[str]) -> Series:
    """The names that differ only in their numbers. A reference pose often lies beside them."""
    series = find_series(names)
    if len(series) > 1:
        raise RestrideError(
            f"The folder '{folder}' holds more than one sequence, such as {series[0].names[0]} and "
            f"{series[1].names[0]}. Give each a folder of its own."
        )
    return series[0] if series else Series(sorted(names, key=str.casefold), [])


def _order_notes(folder: Path, series: Series) -> list[str]:
    names, notes = series.names, []
    if gaps := [f"{names[index]} and {names[index + 1]}" for index in series.gaps]:
        notes.append(
            f"Frames are missing from '{folder.name}' between {_some(gaps)}. The rest play without a pause."
        )
    if series.numbers and series.numbers[-1].is_signed():  # then nothing shows that the hyphens are signs
        notes.append(
            f"The frames of '{folder.name}' have negative numbers, so {names[0]} comes first. "
            "If the hyphens are not minus signs, rename the files without them."
        )
    return notes


def _some(items: list[str]) -> str:
    return "; ".join(items[:3]) + (f" (and {len(items) - 3} more)" if len(items) > 3 else "")
