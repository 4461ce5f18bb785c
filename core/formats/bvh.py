"""BVH files, read into joint matrices.

Blender's importer makes one armature per file, keeps no frame rate and reads a cut-off file without a word.
"""

import re
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import numpy as np

from ..arrays import Floats, Ints
from ..bodies.skeleton.body import check_size
from ..errors import RestrideError
from ..maths.rotations import about_axis, norm
from ..maths.signals import standard_rate

LARGEST_FILE = 2**30  # bytes
NAME_BYTES = 63  # what a Blender bone's name can hold
KINDS = ("position", "rotation", "scale")
USUAL_FPS = 30.0  # for a file that states no rate
MOTION = re.compile(
    r"^\s*MOTION\s+Frames\s*:\s*(\d+)(?:\s+Frame\s+Time\s*:[ \t]*(\S*))?", re.IGNORECASE | re.MULTILINE
)
WORDS = re.compile(r"\b(?:ROOT|JOINT)\b[^\n{]*|End\s+Site|[{}]|[^\s{}]+", re.IGNORECASE)


@dataclass(frozen=True)
class Bvh:
    """In the file's own axes and units."""

    name: str
    fps: float
    joints: tuple[str, ...]
    parents: Ints
    offsets: Floats  # (joints, 3)
    end_sites: dict[int, Floats]
    channels: tuple[tuple[int, str, int], ...]  # for each column: joint, one of KINDS, axis
    rows: Floats  # (frames, channels)
    notes: tuple[str, ...]

    def rest(self) -> tuple[Floats, Floats]:
        """Heads and tails, as Blender's importer places them, so that its actions fit."""
        heads = self.offsets.copy()
        for joint, parent in enumerate(self.parents):
            heads[joint] += heads[parent] if parent >= 0 else 0
        tails = heads.copy()
        for joint in range(len(heads)):
            children = heads[self.parents == joint]
            if joint in self.end_sites:
                tails[joint] += self.end_sites[joint]
            elif len(children):
                tails[joint] = children.mean(axis=0)
        lengths = norm(tails - heads)
        tails[lengths <= 1e-5 * lengths.max(), 1] += min(0.1, 0.02 * lengths.max()) or 0.1
        return heads, tails

    def matrices(self, part: slice) -> Floats:
        """(frames, joints, 4, 4). A position channel replaces its joint's offset. Scale is left out."""
        rows = self.rows[part]
        matrices = np.tile(np.eye(4), (len(rows), len(self.joints), 1, 1))
        matrices[..., :3, 3] = self.offsets
        for values, (joint, kind, axis) in zip(rows.T, self.channels, strict=True):
            if kind == "position":
                matrices[:, joint, axis, 3] = values
            elif kind == "rotation":
                matrices[:, joint, :3, :3] = matrices[:, joint, :3, :3] @ about_axis(
                    np.eye(3)[axis], np.radians(values)
                )
        for joint, parent in enumerate(self.parents):
            if parent >= 0:
                matrices[:, joint] = matrices[:, parent] @ matrices[:, joint]
        return matrices


def read_bvh(path: Path, assumed_fps: float = USUAL_FPS) -> Bvh:
    """The file's contents. One whose frame time is 0 or missing gets `assumed_fps`, and a note."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise ValueError(f"it is larger than the limit of {LARGEST_FILE >> 30} GB")
        return _parse(path.stem, path.read_text(encoding="utf-8-sig").rstrip("\0\x1a"), assumed_fps)
    except UnicodeError as error:
        raise RestrideError(
            f"Cannot read '{path}' as BVH: it is not UTF-8 text. Save it as UTF-8."
        ) from error
    except (OSError, ValueError) as error:
        raise RestrideError(
            f"Cannot read '{path}' as BVH: {getattr(error, 'strerror', None) or error}."
        ) from error


def _parse(name: str, text: str, assumed_fps: float) -> Bvh:
    motion = MOTION.search(text)
    if motion is None:
        raise ValueError("it has no MOTION section with 'Frames:'. It may be cut off")
    joints, parents, offsets, end_sites, channels = _hierarchy(text[: motion.start()])
    fps = _stated_fps(motion[2] or "0")
    first_line = text.count("\n", 0, motion.end()) + 1
    lines = [
        (number, line)
        for number, line in enumerate(text[motion.end() :].split("\n"), first_line)
        if line.strip()
    ]
    check_size(f"'{name}'", len(lines), len(joints))
    (rows, long_lines), stated = _rows(lines, len(channels)), int(motion[1])
    if len(rows) < stated and not text[-1].isspace():
        raise ValueError(f"it is cut off after {len(rows)} of its {stated} frames")

    notes = []
    if fps is None:
        notes.append(
            f"'{name}' states no frame rate, so {assumed_fps:g} fps is assumed. "
            "Set the clip's Frame Rate if that is wrong."
        )
    if len(rows) != stated:
        notes.append(
            f"'{name}' says that it has {stated} frames, and holds {len(rows)}. All that it holds are used."
        )
    if long_lines:
        notes.append(
            f"'{name}' has more values than channels in {len(long_lines)} of its rows, first on line "
            f"{long_lines[0]}. Those at the end of a row are left out."
        )
    if scaled := _scaled_joints(rows, channels):
        notes.append(
            f"'{name}' scales {len(scaled)} of its joints, first '{joints[scaled[0]]}'. Scale is left out."
        )
    return Bvh(
        name,
        fps or assumed_fps,
        tuple(joints),
        np.array(parents),
        np.array(offsets),
        end_sites,
        tuple(channels),
        rows,
        tuple(notes),
    )


def _stated_fps(written: str) -> float | None:
    """The rate for a frame time, or None for 0. A time within rounding of a standard rate is that rate."""
    frame_time = float(written)
    if frame_time == 0:
        return None
    if not 1e-4 <= frame_time <= 10:
        raise ValueError(f"its frame time is {written} seconds")
    rounding = 10.0 ** int(Decimal(written).as_tuple().exponent) / frame_time
    return standard_rate(1 / frame_time, float(np.clip(rounding, 1e-4, 0.021)))


def _scaled_joints(rows: Floats, channels: list[tuple[int, str, int]]) -> list[int]:
    """The joints with a scale channel that is not 1 throughout."""
    columns = zip(rows.T, channels, strict=True)
    return sorted(
        {joint for values, (joint, kind, _) in columns if kind == "scale" and abs(values - 1).max() > 1e-3}
    )


def _rows(lines: list[tuple[int, str]], width: int) -> tuple[Floats, list[int]]:
    """The first `width` values of each line, and the numbers of the lines that have more."""
    if not lines:
        raise ValueError("it holds no frames. It may be cut off")
    rows, long_lines = np.empty((len(lines), width)), []
    for row, (number, line) in zip(rows, lines, strict=True):
        values = line.split()
        if len(values) < width:
            cut = ". It is cut off" if number == lines[-1][0] else ""
            raise ValueError(f"line {number} has {len(values)} values for {width} channels{cut}")
        if len(values) > width:
            long_lines.append(number)
        try:
            row[:] = values[:width]
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from error
    if not np.isfinite(rows).all():
        raise ValueError(
            f"line {lines[np.isfinite(rows).all(axis=1).argmin()][0]} holds a value that is not a number"
        )
    return rows, long_lines


def _hierarchy(
    text: str,
) -> tuple[list[str], list[int], list[Floats], dict[int, Floats], list[tuple[int, str, int]]]:
    joints: list[str] = []
    parents: list[int] = []
    offsets: list[Floats] = []
    end_sites, channels = {}, []
    words, inside = iter(WORDS.findall(text)), [-1]  # an End Site is -2
    for word in words:
        keyword, *rest = word.split(maxsplit=1)
        match keyword.upper():
            case "ROOT" | "JOINT":
                joints.append(_unique("".join(rest).strip() or "Joint", joints))
                parents.append(inside[-1])
                offsets.append(np.zeros(3))
                inside.append(len(joints) - 1)
            case "END":
                inside.append(-2)
            case "}" if len(inside) > 1:
                inside.pop()
            case "OFFSET" if inside[-1] == -2:
                end_sites[inside[-2]] = np.array([next(words, "") for _ in range(3)], float)
            case "OFFSET" if inside[-1] >= 0:
                offsets[inside[-1]] = np.array([next(words, "") for _ in range(3)], float)
            case "CHANNELS" if inside[-1] >= 0:
                channels += [(inside[-1], *_channel(next(words, ""))) for _ in range(int(next(words, "")))]
    if (
        not channels
        or len(inside) > 1
        or -2 in parents
        or not np.isfinite([*offsets, *end_sites.values()]).all()
    ):
        raise ValueError("its HIERARCHY is missing or broken")
    return joints, parents, offsets, end_sites, channels


def _channel(word: str) -> tuple[str, int]:
    axis, kind = word[:1].upper(), word[1:].lower()
    if kind not in KINDS or axis not in "XYZ":
        raise ValueError(f"'{word}' is not a position, rotation or scale channel")
    return kind, "XYZ".index(axis)


def _unique(name: str, taken: list[str]) -> str:
    suffixes = ("", *(f".{number:03}" for number in range(1, len(taken) + 1)))
    names = (name.encode()[: NAME_BYTES - len(end)].decode(errors="ignore") + end for end in suffixes)
    return next(each for each in names if each not in taken)
