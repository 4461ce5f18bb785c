"""What a script or the sidebar asks of the graph, checked, and kept in the character's lists."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, astuple
from itertools import pairwise
from numbers import Integral, Real
from typing import Any, TypeGuard

import bpy
from bpy.types import Object

from ..core.analysis.behaviours import plain_label
from ..core.errors import RestrideError
from ..core.graph.search.request import Marker, Pin, SearchRequest, Stretch
from ..core.motion.cues import UnmetCueError
from ..core.motion.route import check_length
from ..core.path.facing import SAME_PLACE
from ..scene.character import Character
from ..scene.cues import Facing, list_facings, listed_facings, placed_values, set_cues
from ..scene.kinds import character_of
from ..scene.properties.character import settings_of
from ..scene.properties.graph import graph_settings
from ..scene.properties.links import linked_name
from ..scene.properties.rows import rows, set_rows, store
from ..scene.selection import chosen_curve
from ..scene.storage import FORMAT
from .job import LARGEST_INTEGER, as_list, as_stored, check_whole
from .request import Setup

STRETCH = ("share", "behaviour", "seconds")  # the properties of the lists' rows
PIN = ("frame", "clip", "clip_frame")
Rows = Iterable[Sequence[Any]]
Check = Callable[[object], bool]


def is_number(value: object) -> TypeGuard[float]:
    """Whether it is a finite number that a .blend can store."""
    if isinstance(value, Integral):  # which may be too large for a float
        return abs(int(value)) < LARGEST_INTEGER
    return isinstance(value, Real) and abs(float(value)) < LARGEST_INTEGER


def _is_share(value: object) -> bool:
    return is_number(value) and 0 <= value <= 1


def _is_whole(value: object) -> bool:
    return is_number(value) and value == int(value)


def _is_text(value: object) -> bool:
    return isinstance(value, str)


def _has_form(row: object, form: Sequence[Check]) -> bool:
    if not isinstance(row, tuple | list) or len(row) != len(form):
        return False
    return all(check(value) for check, value in zip(form, row, strict=True))


def _checked(name: str, given: Rows, shape: str, *forms: Sequence[Check]) -> list[Sequence[Any]]:
    """The rows of an argument. Each must have one of the `forms`, which are a check for each value."""
    listed = as_list(given)
    for row in listed:
        if not any(_has_form(row, form) for form in forms):
            raise RestrideError(f"{name} holds {row!r}, and each entry must be {shape}.")
    return listed


def _stretch(share: float, label: str, seconds: float = 0) -> Stretch:
    if seconds < 0:
        raise RestrideError("A stop cannot last less than no time. Give its seconds, or leave them out.")
    return Stretch(as_stored(share), plain_label(label), as_stored(seconds) or None)


def make_request(
    character: Character,
    behaviours: Rows,
    poses: Rows,
    markers: Rows,
    frames: int | None,
    seed: int,
    setup: Setup,
    usual_frames: int | None,
) -> SearchRequest:
    """The checked request. `usual_frames` is None with a curve; without one, it is the default length."""
    has_curve, first_frame = usual_frames is None, setup.start_frame
    shape = "(share from 0 to 1, label), with a stop's seconds if wanted"
    given = _checked("behaviours", behaviours, shape, (_is_share, _is_text), (_is_share, _is_text, is_number))
    stretches = sorted((_stretch(*row) for row in given), key=lambda stretch: stretch.share)

    shape = "(whole scene frame, clip name, frame of that clip)"
    given = _checked("poses", poses, shape, (_is_whole, _is_text, is_number))
    distinct = {Pin(int(frame), character.clip_id(clip), as_stored(at), clip) for frame, clip, at in given}
    pins = sorted(distinct, key=lambda pin: pin.frame)

    given = _checked("markers", markers, "(share from 0 to 1, whole scene frame)", (_is_share, _is_whole))
    at_start = Marker(0, first_frame)  # which every result meets
    marks = sorted({Marker(as_stored(share), int(frame)) for share, frame in given} - {at_start})

    seed = check_whole("seed", seed)
    if frames is not None and not (_is_whole(frames) and frames > 0):
        raise RestrideError(f"frames is {frames!r}, and must be a whole number above zero.")
    if marks and not has_curve:
        raise RestrideError(
            "A marker is a place on the curve, and there is no curve. Give one, or remove the markers."
        )
    _check_order(pins, marks, first_frame)
    last_pin = pins[-1].frame if pins else first_frame
    if frames and first_frame + frames <= last_pin:
        raise RestrideError(f"{frames} frames end before the pin on frame {last_pin}. Ask for more.")
    if frames is None and last_pin == first_frame:
        frames = usual_frames
    check_length(max(frames or 0, last_pin - first_frame, *(each.frame - first_frame for each in marks)))
    cues = tuple(stretches), tuple(marks), tuple(pins)
    return SearchRequest(setup.fps, first_frame, *cues, frames=frames and int(frames), seed=seed)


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
            raise UnmetCueError(
                "MARKER",
                f"The marker at {marker.share:.0%} of the curve is on frame {marker.frame}, but the "
                f"character is at {before.share:.0%} on frame {before.frame}. Give it a later frame.",
                marker.share,
            )


def listed_request(obj: Object) -> dict[str, Any]:
    """The sidebar's request, as the arguments of `synthesize`."""
    curve = chosen_curve(bpy.context, obj) if graph_settings(character_of(obj).obj).use_curve else None
    return {"curve": curve, **listed_cues(obj, curve)}


def listed_cues(obj: Object, curve: Object | None) -> dict[str, Any]:
    """Those arguments without the curve."""
    settings = graph_settings(obj)
    pins = rows(settings.pins)
    return {
        "behaviours": placed_values(settings.stretches, curve, *STRETCH[1:]),
        "poses": [(pin.frame, linked_name(obj, pin, "clip") or pin.clip, pin.clip_frame) for pin in pins],
        "markers": placed_values(settings.markers, curve, "frame") if curve else [],
        "speeds": placed_values(settings.speeds, curve, "speed") if curve else [],
        "facings": listed_facings(obj, curve) if curve else [],
        "frames": settings.frames or None,
        "seed": settings.seed,
    }


def list_request(
    character: Character,
    request: SearchRequest,
    frames: int | None,
    curve: Object | None,
    facings: Sequence[Facing],
) -> None:
    """Show a request in the sidebar. A list that holds it already keeps its order, so that no row jumps."""
    obj, along_curve = character.obj, curve is not None
    store(settings_of(obj), curve=curve or settings_of(obj).curve, source="ALL")
    settings, shown = graph_settings(obj), listed_cues(obj, curve)
    stretches = [(each.share, each.label, each.seconds or 0.0) for each in request.stretches]
    plain = [(share, plain_label(label), seconds) for share, label, seconds in shown["behaviours"]]
    if sorted(plain, key=lambda row: row[0]) != stretches:
        set_cues(
            settings.stretches, (dict(zip(STRETCH, row, strict=True), is_gesture=False) for row in stretches)
        )
    pins = [(pin.frame, pin.clip_name, pin.clip_frame) for pin in request.pins]
    if set(shown["poses"]) != set(pins):
        set_rows(settings.pins, (dict(zip(PIN, row, strict=True)) for row in pins))
    at_start = (0, request.first_frame)
    if along_curve and set(shown["markers"]) - {at_start} != set(map(astuple, request.markers)):
        set_cues(settings.markers, map(asdict, request.markers))
    if along_curve and set(shown["speeds"]) != set(map(astuple, request.speeds)):
        set_cues(settings.speeds, map(asdict, request.speeds))
    if curve is not None and set(listed_facings(obj, curve)) != set(facings):
        list_facings(obj, curve, facings, SAME_PLACE * character.body.size)
    store(settings, format=FORMAT, use_curve=along_curve, frames=int(frames or 0), seed=request.seed)
