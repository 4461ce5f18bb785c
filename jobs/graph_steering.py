"""Steering the graph from what plays: banning a transition, and pinning a pose."""

import json
from dataclasses import replace
from typing import Any

import bpy
from bpy.types import Object

from ..core.errors import RestrideError
from ..core.graph.graph import Ban
from ..core.steps import Steps
from ..scene.clips import entry_for
from ..scene.kinds import character_of
from ..scene.properties.graph import graph_settings
from ..scene.properties.links import linked_name
from ..scene.properties.result import is_result, job_of, record_of
from ..scene.properties.rows import rows, store
from ..scene.results import Result
from ..scene.selection import ground_of, playing_result
from ..scene.storage import read_arrays
from .delivery import deliver
from .graph_requests import is_number
from .graph_search import Synthesis
from .job import Job, in_one_step
from .request import Setup


def _graph_record(obj: Object) -> Any:
    """The record of the playing result, if the graph made it."""
    result = playing_result(obj)
    return record_of(result) if result and job_of(record_of(result)) == Synthesis.job else None


def _clip_name(obj: Object, span: Any, field: str) -> str:
    name = linked_name(obj, span, field)
    if name is None:
        raise RestrideError(f"Clip '{getattr(span, field)}' is no longer on the list of '{obj.name}'.")
    return name


@Job
def ban_transition(obj: Object, frame: int) -> Steps[Result]:
    """Ban the transition that the playing result has on a scene frame, and solve the last request again."""
    character = character_of(obj)
    if not is_number(frame):
        raise RestrideError(f"frame is {frame!r}, and must be a frame of the scene.")
    record = _graph_record(obj)
    spans = (each for each in (record.spans if record else ()) if each.frames[0] <= frame <= each.frames[1])
    span = next((each for each in spans if each.into), None)
    if span is None:
        raise RestrideError(
            f"'{obj.name}' plays no transition of the graph on frame {frame}. See the Result panel."
        )
    ban = Ban(
        _clip_name(obj, span, "name"), span.clip_frames[0], _clip_name(obj, span, "into"), span.clip_frames[1]
    )
    setup = Setup.of(character, ground_of(obj), character.settings.lock_feet)
    request = Synthesis.restore(character, setup, None, json.loads(record.options or "{}"))
    if request is None:
        raise RestrideError(f"The curve of '{obj.name}' was deleted. Choose another, and synthesize again.")
    return (
        yield from deliver(replace(request, graph=replace(request.graph, bans=(*request.graph.bans, ban))))
    )


@in_one_step
def pin_pose(obj: Object, shown: Object | None = None) -> tuple[int, str, float]:
    """Pin the pose that shows now to the current frame, and give that pin.

    The pose is that of the clip or the graph's result that the character plays, or of its result `shown`.
    """
    character, frame = character_of(obj), bpy.context.scene.frame_current
    playing = None if shown and is_result(shown) else character.playing()
    sources = character.sources or [character.source()]
    listed = (
        each for each in sources if playing and (each.action, each.object) == (playing.action, playing.object)
    )
    if source := next(listed, None):
        clip, clip_frame = entry_for(obj, source).name, float(frame)
    else:
        clip, clip_frame = _frame_in_result(obj, _graph_record(shown or obj), frame)
    pins = graph_settings(obj).pins
    pin = next((each for each in rows(pins) if each.frame == frame), None) or pins.add()
    store(pin, frame=frame, clip=clip, clip_frame=clip_frame)
    return frame, clip, pin.clip_frame


def _frame_in_result(obj: Object, record: Any, frame: int) -> tuple[str, float]:
    """In a blend, that of the side which counts for more."""
    clip_frames = read_arrays(record).get("clip_frames") if record else None
    if clip_frames is None or not record.frame_start <= frame <= record.frame_end:
        raise RestrideError(
            f"On frame {frame} '{obj.name}' plays neither a clip nor a result of the graph. "
            "Play a clip, and go to the pose."
        )
    span = next(each for each in record.spans if each.frames[0] <= frame <= each.frames[1])
    second, clip_frame = clip_frames[frame - record.frame_start]
    return _clip_name(obj, span, "into" if second else "name"), float(clip_frame)
