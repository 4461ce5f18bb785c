"""BVH files, read into joint matrices.

Blender's importer makes one armature per file, keeps no frame rate and reads a cut-off file without a word.
"""

import re
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import numpy as np

from ..arrays import Floats, Ints
from ..errors import RestrideError
from ..rotations import about_axis, norm
from ..signals import standard_rate
from .body import check_size

LARGEST_FILE = 2**30  # bytes
NAME_BYTES = 63  # what a Blender bone's name can hold
MOTION = re.compile(
    r"^\s*MOTION\s+Frames\s*:\s*(\d+)\s+Frame\s+Time\s*:\s*(\S+)", re.IGNORECASE | re.MULTILINE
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
    channels: tuple[tuple[int, str, int], ...]  # for each column: joint, "position" or "rotation", axis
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
        """(frames, joints, 4, 4). A position channel replaces its joint's offset."""
        rows = self.rows[part]
        matrices = np.tile(np.eye(4), (len(rows), len(self.joints), 1, 1))
        matrices[..., :3, 3] = self.offsets
        for values, (joint, kind, axis) in zip(rows.T, self.channels, strict=True):
            if kind == "position":
                matrices[:, joint, axis, 3] = values
            else:
                matrices[:, joint, :3, :3] = matrices[:, joint, :3, :3] @ about_axis(
                    np.eye(3)[axis], np.radians(values)
                )
        for joint, parent in enumerate(self.parents):
            if parent >= 0:
                matrices[:, joint] = matrices[:, parent] @ matrices[:, joint]
        return matrices


def read_bvh(path: Path) -> Bvh:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise ValueError(f"it is larger than the limit of {LARGEST_FILE >> 30} GB")
        return _parse(path.stem, path.read_text(encoding="utf-8-sig").rstrip("\0\x1a"))
    except UnicodeError as error:
        raise RestrideError(
            f"Cannot read '{path}' as BVH: it is not UTF-8 text. Save it as UTF-8."
        ) from error
    except (OSError, ValueError) as error:
        raise RestrideError(
            f"Cannot read '{path}' as BVH: {getattr(error, 'strerror', None) or error}."
        ) from error


def _parse(name: str, text: str) -> Bvh:
    motion = MOTION.search(text)
    if motion is None:
        raise ValueError("it has no MOTION section with 'Frames:' and 'Frame Time:'. It may be cut off")
    joints, parents, offsets, end_sites, channels = _hierarchy(text[: motion.start()])
    frame_time = float(motion[2])
    if not 1e-4 <= frame_time <= 10:
        raise ValueError(f"its frame time is {motion[2]} seconds")
    rounding = 10.0 ** int(Decimal(motion[2]).as_tuple().exponent) / frame_time
    fps = standard_rate(1 / frame_time, float(np.clip(rounding, 1e-4, 0.021)))
    first_line = text.count("\n", 0, motion.end()) + 1
    lines = [
        (number, line)
        for number, line in enumerate(text[motion.end() :].split("\n"), first_line)
        if line.strip()
    ]
    check_size(f"'{name}'", len(lines), len(joints))
    rows, stated = _rows(lines, len(channels)), int(motion[1])
    if len(rows) < stated and not text[-1].isspace():
        raise ValueError(f"it is cut off after {len(rows)} of its {stated} frames")
    miscount = (
        f"'{name}' says that it has {stated} frames, and holds {len(rows)}. All that it holds are used."
    )
    notes = (miscount,) if len(rows) != stated else ()
    return Bvh(
        name,
        fps,
        tuple(joints),
        np.array(parents),
        np.array(offsets),
        end_sites,
        tuple(channels),
        rows,
        notes,
    )


def _rows(lines: list[tuple[int, str]], width: int) -> Floats:
    if not lines:
        raise ValueError("it holds no frames")
    rows = np.empty((len(lines), width))
    for row, (number, line) in zip(rows, lines, strict=True):
        values = line.split()
        if len(values) != width:
            cut = ". It is cut off" if number == lines[-1][0] and len(values) < width else ""
            raise ValueError(f"line {number} has {len(values)} values for {width} channels{cut}")
        try:
            row[:] = values
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from error
    if not np.isfinite(rows).all():
        raise ValueError(
            f"line {lines[np.isfinite(rows).all(axis=1).argmin()][0]} holds a value that is not a number"
        )
    return rows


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
    if kind not in ("position", "rotation") or axis not in "XYZ":
        raise ValueError(f"'{word}' is not a position or rotation channel")
    return kind, "XYZ".index(axis)


def _unique(name: str, taken: list[str]) -> str:
    suffixes = ("", *(f".{number:03}" for number in range(1, len(taken) + 1)))
    names = (name.encode()[: NAME_BYTES - len(end)].decode(errors="ignore") + end for end in suffixes)
    return next(each for each in names if each not in taken)
