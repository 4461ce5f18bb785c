"""Steering the graph from what plays: banning a transition, and pinning a pose."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..core.errors import RestrideError
from ..core.graph.graph import Ban
from ..core.steps import Steps
from ..scene.clips import entry_for
from ..scene.graph.settings import graph_settings
from ..scene.kinds import character_of
from ..scene.results import Result
from ..scene.settings import record_of, store
from .graph import open_library
from .graph_requests import is_number
from .graph_search import graph_record, search_again
from .job import Job


@Job
def ban_transition(obj: Object, frame: int) -> Steps[Result]:
    """Ban the transition that the playing result has on a scene frame, and solve the last request again."""
    character_of(obj)
    if not is_number(frame):
        raise RestrideError(f"frame is {frame!r}, and must be a frame of the scene.")
    record = graph_record(obj)
    spans = (each for each in (record.spans if record else ()) if each.frames[0] <= frame <= each.frames[1])
    span = next((each for each in spans if each.into), None)
    if span is None:
        raise RestrideError(
            f"'{obj.name}' plays no transition of the graph on frame {frame}. See the Result panel."
        )
    ban = Ban(span.name, span.clip_frames[0], span.into, span.clip_frames[1])
    return (yield from search_again((yield from open_library(obj, more_bans=(ban,)))))


def pin_pose(obj: Object, shown: Object | None = None) -> tuple[int, str, float]:
    """Pin the pose that shows now to the current frame, and give that pin.

    The pose is that of the clip or the graph's result that the character plays, or of its result `shown`.
    """
    character, frame = character_of(obj), bpy.context.scene.frame_current
    playing = None if shown and record_of(shown).format else character.playing()
    sources = character.sources or [character.source()]
    listed = (
        each for each in sources if playing and (each.action, each.object) == (playing.action, playing.object)
    )
    if source := next(listed, None):
        clip, clip_frame = entry_for(obj, source).name, float(frame)
    else:
        clip, clip_frame = _frame_in_result(obj, graph_record(shown or obj), frame)
    pins = graph_settings(obj).pins
    pin = next((each for each in pins if each.frame == frame), None) or pins.add()
    store(pin, frame=frame, clip=clip, clip_frame=clip_frame)
    return frame, clip, pin.clip_frame


def _frame_in_result(obj: Object, record: Any, frame: int) -> tuple[str, float]:
    """In a blend, that of the side which counts for more."""
    if record is None or "clip_frames" not in record or not record.frame_start <= frame <= record.frame_end:
        raise RestrideError(
            f"On frame {frame} '{obj.name}' plays neither a clip nor a result of the graph. "
            "Play a clip, and go to the pose."
        )
    span = next(each for each in record.spans if each.frames[0] <= frame <= each.frames[1])
    second, clip_frame = np.array(record["clip_frames"]).reshape(-1, 2)[frame - record.frame_start]
    return span.into if second else span.name, float(clip_frame)
