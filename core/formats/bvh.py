"""BVH files, read into joint matrices.

Blender's importer makes one armature per file, keeps no frame rate and reads a cut-off file without a word.
"""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..bodies.skeleton.body import check_size
from ..errors import RestrideError
from ..maths.rotations import about_axis, norm
from ..maths.signals import standard_rate

LARGEST_FILE = 2**30  # bytes
NAME_BYTES = 63  # what a Blender bone's name can hold
END_SITE = -2  # in place of a joint's number, while the hierarchy is read
KINDS = ("position", "rotation", "scale")
USUAL_FPS = 30.0  # for a file that states no rate
SHORTEST_FRAME, LONGEST_FRAME = 1e-4, 10  # seconds
LEAST_ROUNDING, MOST_ROUNDING = 1e-4, 0.021  # of a frame time: how far it may be from a standard rate's
MOTION = re.compile(
    r"^\s*MOTION\s+Frames\s*:\s*(\d+)(?:\s+Frame\s+Time\s*:[ \t]*(\S*))?", re.IGNORECASE | re.MULTILINE
)
WORDS = re.compile(r"\b(?:ROOT|JOINT)\b[^\n{]*|End\s+Site|[{}]|[^\s{}]+", re.IGNORECASE)


class BvhChannel(NamedTuple):
    joint: int
    kind: str  # one of KINDS
    axis: int


@dataclass(frozen=True)
class Bvh:
    """In the file's own axes and units."""

    name: str
    joints: tuple[str, ...]
    parents: Ints
    offsets: Floats  # (joints, 3)
    end_sites: dict[int, Floats]
    channels: tuple[BvhChannel, ...]  # one for each column of `rows`
    rows: Floats  # (frames, channels)
    fps: float = USUAL_FPS
    notes: tuple[str, ...] = ()

    def rest(self) -> tuple[Floats, Floats]:
        """(joints, 3) heads and tails, as Blender's importer places them, so that its actions fit."""
        heads = self.offsets.copy()
        for joint, parent in enumerate(self.parents):
            if parent >= 0:
                heads[joint] += heads[parent]
        tails = heads.copy()
        for joint in range(len(heads)):
            children = heads[self.parents == joint]
            if joint in self.end_sites:
                tails[joint] += self.end_sites[joint]
            elif len(children):
                tails[joint] = children.mean(axis=0)
        lengths = norm(tails - heads)
        # Blender drops a bone with no length.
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
                rotation = about_axis(np.eye(3)[axis], np.radians(values))
                matrices[:, joint, :3, :3] = matrices[:, joint, :3, :3] @ rotation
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
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        if isinstance(error, UnicodeError):
            reason = "it is not UTF-8 text. Save it as UTF-8"
        raise RestrideError(f"Cannot read '{path}' as BVH: {reason}.") from error


def _parse(name: str, text: str, assumed_fps: float) -> Bvh:
    motion = MOTION.search(text)
    if motion is None:
        raise ValueError("it has no MOTION section with 'Frames:'. It may be cut off")
    skeleton = _hierarchy(name, text[: motion.start()])
    stated, fps = int(motion[1]), _stated_fps(motion[2] or "0")
    first_line = text.count("\n", 0, motion.end()) + 1
    numbered = enumerate(text[motion.end() :].split("\n"), first_line)
    lines = {number: line for number, line in numbered if line.strip()}
    check_size(f"'{name}'", len(lines), len(skeleton.joints))
    rows, long_lines = _rows(lines, len(skeleton.channels))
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
    if scaled := _scaled_joints(rows, skeleton):
        notes.append(f"'{name}' scales {len(scaled)} of its joints, first '{scaled[0]}'. Scale is left out.")
    return replace(skeleton, fps=fps or assumed_fps, rows=rows, notes=tuple(notes))


def _stated_fps(written: str) -> float | None:
    """The rate for a frame time, or None for 0. A time within rounding of a standard rate is that rate."""
    frame_time = float(written)
    if frame_time == 0:
        return None
    if not SHORTEST_FRAME <= frame_time <= LONGEST_FRAME:
        raise ValueError(f"its frame time is {written} seconds")
    rounding = 10.0 ** int(Decimal(written).as_tuple().exponent) / frame_time
    return standard_rate(1 / frame_time, float(np.clip(rounding, LEAST_ROUNDING, MOST_ROUNDING)))


def _scaled_joints(rows: Floats, skeleton: Bvh) -> list[str]:
    """The joints with a scale channel that is not 1 throughout."""
    columns = zip(rows.T, skeleton.channels, strict=True)
    scaled = {each.joint for values, each in columns if each.kind == "scale" and abs(values - 1).max() > 1e-3}
    return [skeleton.joints[joint] for joint in sorted(scaled)]


def _rows(lines: dict[int, str], width: int) -> tuple[Floats, list[int]]:
    """(lines, width): the first values of these numbered lines. And the numbers of those that have more."""
    if not lines:
        raise ValueError("it holds no frames. It may be cut off")
    rows, long_lines = np.empty((len(lines), width)), []
    for row, (number, line) in zip(rows, lines.items(), strict=True):
        values = line.split()
        if len(values) < width:
            cut = ". It is cut off" if number == max(lines) else ""
            raise ValueError(f"line {number} has {len(values)} values for {width} channels{cut}")
        if len(values) > width:
            long_lines.append(number)
        try:
            row[:] = values[:width]
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from error
    if not (finite := np.isfinite(rows).all(axis=1)).all():
        raise ValueError(f"line {list(lines)[finite.argmin()]} holds a value that is not a number")
    return rows, long_lines


def _hierarchy(name: str, text: str) -> Bvh:
    """The skeleton, with no frames yet."""
    joints: list[str] = []
    parents: list[int] = []
    offsets: list[Floats] = []
    end_sites, channels = {}, []
    words, inside = iter(WORDS.findall(text)), [-1]  # the joints whose braces are open
    for word in words:
        keyword, *rest = word.split(maxsplit=1)
        match keyword.upper():
            case "ROOT" | "JOINT":
                joints.append(unique_bone_name("".join(rest).strip() or "Joint", joints))
                parents.append(inside[-1])
                offsets.append(np.zeros(3))
                inside.append(len(joints) - 1)
            case "END":
                inside.append(END_SITE)
            case "}" if len(inside) > 1:
                inside.pop()
            case "OFFSET" if inside[-1] == END_SITE:
                end_sites[inside[-2]] = np.array([next(words, "") for _ in range(3)], float)
            case "OFFSET" if inside[-1] >= 0:
                offsets[inside[-1]] = np.array([next(words, "") for _ in range(3)], float)
            case "CHANNELS" if inside[-1] >= 0:
                channels += [_channel(inside[-1], next(words, "")) for _ in range(int(next(words, "")))]
    finite = np.isfinite([*offsets, *end_sites.values()]).all()
    if not channels or len(inside) > 1 or END_SITE in parents or not finite:
        raise ValueError("its HIERARCHY is missing or broken")
    no_rows = np.zeros((0, len(channels)))
    return Bvh(name, tuple(joints), np.array(parents), np.array(offsets), end_sites, tuple(channels), no_rows)


def _channel(joint: int, word: str) -> BvhChannel:
    axis, kind = word[:1].upper(), word[1:].lower()
    if kind not in KINDS or axis not in "XYZ":
        raise ValueError(f"'{word}' is not a position, rotation or scale channel")
    return BvhChannel(joint, kind, "XYZ".index(axis))


def unique_bone_name(name: str, taken: list[str]) -> str:
    """The name as Blender would give it to a bone: cut to length, and numbered if it is taken."""
    suffixes = ("", *(f".{number:03}" for number in range(1, len(taken) + 1)))
    names = (name.encode()[: NAME_BYTES - len(end)].decode(errors="ignore") + end for end in suffixes)
    return next(each for each in names if each not in taken)
