"""What a script or the sidebar asks of the graph, checked, and kept in the character's lists."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, astuple
from itertools import pairwise
from numbers import Integral, Real
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..core.analysis.behaviours import plain_label
from ..core.errors import RestrideError
from ..core.graph.search.request import Marker, Pin, SearchRequest, Stretch
from ..core.motion.route import check_length
from ..scene.character import Character
from ..scene.kinds import character_of
from ..scene.properties.graph import graph_settings
from ..scene.properties.links import linked_name
from ..scene.properties.rows import rows, set_rows, store, values_of
from ..scene.selection import chosen_curve
from ..scene.storage import FORMAT
from .job import check_whole
from .request import Setup

STRETCH, MARKER = ("share", "behaviour", "seconds"), ("share", "frame")
PIN = ("frame", "clip", "clip_frame")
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


def _rows(name: str, given: Rows, shape: str, *kinds: str) -> list[Sequence[Any]]:
    """`kinds` spell the allowed rows: s for a share, w for a whole number, n for a number and t for text."""
    tests = {
        "s": lambda value: is_number(value) and 0 <= value <= 1,
        "w": lambda value: is_number(value) and value == int(value),
        "n": is_number,
        "t": lambda value: isinstance(value, str),
    }
    listed: list[Any] = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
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
    character: Character,
    behaviours: Rows,
    poses: Rows,
    markers: Rows,
    frames: Any,
    seed: Any,
    setup: Setup,
    usual_frames: int | None,
) -> SearchRequest:
    """With no curve, `usual_frames` is the length of a result that nothing else gives one."""
    curve = usual_frames is None
    given = _rows(
        "behaviours", behaviours, "(share from 0 to 1, label), with a stop's seconds if wanted", "st", "stn"
    )
    if any(row[2] < 0 for row in given if len(row) > 2):
        raise RestrideError("A stop cannot last less than no time. Give its seconds, or leave them out.")
    stretches = [
        Stretch(_single(row[0]), plain_label(row[1]), _single(sum(row[2:])) or None) for row in given
    ]
    given = _rows("poses", poses, "(whole scene frame, clip name, frame of that clip)", "wtn")
    pins = sorted(
        {Pin(int(row[0]), character.clip_id(row[1]), _single(row[2]), row[1]) for row in given},
        key=lambda pin: pin.frame,
    )
    given = _rows("markers", markers, "(share from 0 to 1, whole scene frame)", "sw")
    marks = sorted(
        {Marker(_single(row[0]), int(row[1])) for row in given}, key=lambda each: (each.share, each.frame)
    )
    marks = [each for each in marks if each != Marker(0, setup.start_frame)]
    seed = check_whole("seed", seed)
    if frames is not None and not (is_number(frames) and frames == int(frames) and frames > 0):
        raise RestrideError(f"frames is {frames!r}, and must be a whole number above zero.")
    if marks and not curve:
        raise RestrideError(
            "A marker is a place on the curve, and there is no curve. Give one, or remove the markers."
        )
    _check_order(pins, marks, setup.start_frame)
    if frames and pins and setup.start_frame + frames <= pins[-1].frame:
        raise RestrideError(f"{frames} frames end before the pin on frame {pins[-1].frame}. Ask for more.")
    if frames is None and not curve and (not pins or pins[-1].frame == setup.start_frame):
        frames = usual_frames
    due = [pin.frame for pin in pins] + [marker.frame for marker in marks]
    check_length(max(frames or 0, max(due, default=setup.start_frame) - setup.start_frame))
    return SearchRequest(
        fps=setup.fps,
        first_frame=setup.start_frame,
        stretches=tuple(sorted(stretches, key=lambda each: each.share)),
        markers=tuple(marks),
        pins=tuple(pins),
        frames=frames and int(frames),
        seed=seed,
    )


def _check_order(pins: list[Pin], markers: list[Marker], first_frame: int) -> None:
    if pins and pins[0].frame < first_frame:
        raise RestrideError(
            f"The pin on frame {pins[0].frame} is before the character's start frame, {first_frame}."
        )
    for a, b in pairwise(pins):
        if a.frame == b.frame:
            raise RestrideError(
                f"Frame {a.frame} has two pins, from '{a.clip_name}' and '{b.clip_name}'. Move or remove one."
            )
    for before, marker in pairwise([Marker(0, first_frame), *markers]):
        if marker.frame <= before.frame:
            raise RestrideError(
                f"The marker at {marker.share:.0%} of the curve is on frame {marker.frame}, but the "
                f"character is at {before.share:.0%} on frame {before.frame}. Give it a later frame."
            )


def listed_request(obj: Object) -> dict[str, Any]:
    """The sidebar's request, as the arguments of `synthesize`."""
    curve = chosen_curve(bpy.context, obj) if graph_settings(character_of(obj).obj).use_curve else None
    return {"curve": curve, **listed_cues(obj, along_curve=curve is not None)}


def listed_cues(obj: Object, *, along_curve: bool) -> dict[str, Any]:
    settings = graph_settings(obj)
    pins = rows(settings.pins)
    return {
        "behaviours": values_of(settings.stretches, *STRETCH),
        "poses": [(pin.frame, linked_name(obj, pin, "clip") or pin.clip, pin.clip_frame) for pin in pins],
        "markers": values_of(settings.markers, *MARKER) if along_curve else [],
        "frames": settings.frames or None,
        "seed": settings.seed,
    }


def list_request(obj: Object, request: SearchRequest, frames: int | None, *, along_curve: bool) -> None:
    """A list that holds these cues already keeps its order, so that no row jumps away under the mouse."""
    settings, shown = graph_settings(obj), listed_cues(obj, along_curve=along_curve)
    stretches = [(each.share, each.label, each.seconds or 0.0) for each in request.stretches]
    plain = [(share, plain_label(label), seconds) for share, label, seconds in shown["behaviours"]]
    if sorted(plain, key=lambda row: row[0]) != stretches:
        set_rows(settings.stretches, (dict(zip(STRETCH, row, strict=True)) for row in stretches))
    pins = [(pin.frame, pin.clip_name, pin.clip_frame) for pin in request.pins]
    if set(shown["poses"]) != set(pins):
        set_rows(settings.pins, (dict(zip(PIN, row, strict=True)) for row in pins))
    at_start = (0, request.first_frame)
    if along_curve and set(shown["markers"]) - {at_start} != set(map(astuple, request.markers)):
        set_rows(settings.markers, map(asdict, request.markers))
    store(settings, format=FORMAT, use_curve=along_curve, frames=int(frames or 0), seed=request.seed)
