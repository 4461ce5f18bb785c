"""What a script or the sidebar asks of the graph, checked, and kept in the character's lists."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from numbers import Integral, Real
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..core.errors import RestrideError
from ..core.graph.behaviours import plain_label
from ..core.graph.request import Marker, Pin, Request, Stretch
from ..core.route import check_length
from ..scene.graph.settings import FORMAT, graph_settings, rows_of, set_rows
from ..scene.kinds import character_of
from ..scene.selection import chosen_curve
from ..scene.settings import store
from ..scene.staging import scene_rate
from .job import check_whole

STRETCH, MARKER, PIN = ("share", "behaviour", "seconds"), ("share", "frame"), ("frame", "clip", "clip_frame")
LARGEST = 2**31 - 1
Rows = Iterable[Sequence[Any]]


def is_number(value: Any) -> bool:
    """Finite, also as a .blend stores it."""
    return (
        isinstance(value, Real) and abs(int(value) if isinstance(value, Integral) else float(value)) < LARGEST
    )


def _single(value: float) -> float:
    """As a .blend stores it, so that the sidebar repeats a script's result."""
    return float(np.float32(value))


def _rows(name: str, rows: Rows, shape: str, *kinds: str) -> list[Sequence[Any]]:
    """`kinds` spell the allowed rows: s for a share, w for a whole number, n for a number and t for text."""
    tests = {
        "s": lambda value: is_number(value) and 0 <= value <= 1,
        "w": lambda value: is_number(value) and value == int(value),
        "n": is_number,
        "t": lambda value: isinstance(value, str),
    }
    listed: list[Any] = list(rows) if isinstance(rows, Iterable) and not isinstance(rows, str) else [rows]
    for row in listed:
        fits = isinstance(row, tuple | list) and any(
            len(row) == len(kind)
            and all(tests[letter](value) for letter, value in zip(kind, row, strict=True))
            for kind in kinds
        )
        if not fits:
            raise RestrideError(f"{name} holds {row!r}, and each entry must be {shape}.")
    return listed


def make_request(
    behaviours: Rows, poses: Rows, markers: Rows, frames: Any, seed: Any, *, curve: bool
) -> Request:
    scene = bpy.context.scene
    rows = _rows(
        "behaviours", behaviours, "(share from 0 to 1, label), with a stop's seconds if wanted", "st", "stn"
    )
    if any(row[2] < 0 for row in rows if len(row) > 2):
        raise RestrideError("A stop cannot last less than no time. Give its seconds, or leave them out.")
    stretches = [Stretch(_single(row[0]), plain_label(row[1]), _single(sum(row[2:])) or None) for row in rows]
    rows = _rows("poses", poses, "(whole scene frame, clip name, frame of that clip)", "wtn")
    pins = sorted({Pin(int(row[0]), row[1], _single(row[2])) for row in rows}, key=lambda pin: pin.frame)
    rows = _rows("markers", markers, "(share from 0 to 1, whole scene frame)", "sw")
    marks = sorted(
        {Marker(_single(row[0]), int(row[1])) for row in rows}, key=lambda each: (each.share, each.frame)
    )
    marks = [each for each in marks if each != Marker(0, scene.frame_start)]
    seed = check_whole("seed", seed)
    if frames is not None and not (is_number(frames) and frames == int(frames) and frames > 0):
        raise RestrideError(f"frames is {frames!r}, and must be a whole number above zero.")
    if marks and not curve:
        raise RestrideError(
            "A marker is a place on the curve, and there is no curve. Give one, or remove the markers."
        )
    _check_order(pins, marks, scene.frame_start)
    if frames and pins and scene.frame_start + frames <= pins[-1].frame:
        raise RestrideError(f"{frames} frames end before the pin on frame {pins[-1].frame}. Ask for more.")
    if frames is None and not curve and (not pins or pins[-1].frame == scene.frame_start):
        frames = max(scene.frame_end - scene.frame_start + 1, 1)
    due = [pin.frame for pin in pins] + [marker.frame for marker in marks]
    check_length(max(frames or 0, max(due, default=scene.frame_start) - scene.frame_start))
    return Request(
        fps=scene_rate(),
        first_frame=scene.frame_start,
        stretches=tuple(sorted(stretches, key=lambda each: each.share)),
        markers=tuple(marks),
        pins=tuple(pins),
        frames=frames and int(frames),
        seed=seed,
    )


def _check_order(pins: list[Pin], markers: list[Marker], first_frame: int) -> None:
    if pins and pins[0].frame < first_frame:
        raise RestrideError(
            f"The pin on frame {pins[0].frame} is before the scene's first frame, {first_frame}."
        )
    for a, b in pairwise(pins):
        if a.frame == b.frame:
            raise RestrideError(
                f"Frame {a.frame} has two pins, from '{a.clip}' and '{b.clip}'. Move or remove one."
            )
    for before, marker in pairwise([Marker(0, first_frame), *markers]):
        if marker.frame <= before.frame:
            raise RestrideError(
                f"The marker at {marker.share:.0%} of the curve is on frame {marker.frame}, but the "
                f"character is at {before.share:.0%} on frame {before.frame}. Give it a later frame."
            )


def listed_request(obj: Object) -> dict[str, Any]:
    """The sidebar's request, as the arguments of `synthesize`."""
    settings = graph_settings(character_of(obj).obj)
    curve = chosen_curve(bpy.context, obj) if settings.use_curve else None
    return {
        "curve": curve,
        "behaviours": rows_of(settings.stretches, *STRETCH),
        "poses": rows_of(settings.pins, *PIN),
        "markers": rows_of(settings.markers, *MARKER) if curve else [],
        "frames": settings.frames or None,
        "seed": settings.seed,
    }


def list_request(obj: Object, request: Request, frames: int | None, *, curve: bool) -> None:
    settings = graph_settings(obj)
    shown = [
        (share, plain_label(label), seconds)
        for share, label, seconds in rows_of(settings.stretches, *STRETCH)
    ]
    rows = [(each.share, each.label, each.seconds or 0.0) for each in request.stretches]
    if sorted(shown, key=lambda row: row[0]) != rows:
        settings.stretches.clear()
        set_rows(settings.stretches, STRETCH, rows)
    set_rows(settings.pins, PIN, [(each.frame, each.clip, each.clip_frame) for each in request.pins])
    if curve:
        set_rows(settings.markers, MARKER, [(each.share, each.frame) for each in request.markers])
    store(settings, format=FORMAT, use_curve=curve, frames=int(frames or 0), seed=request.seed)
