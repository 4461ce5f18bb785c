"""Making motion from the graph."""

import json
from dataclasses import dataclass, field, replace
from typing import Any, Self

import bpy
import numpy as np
from bpy.types import ID, Object

from ..core.errors import RestrideError
from ..core.graph.build.graph import Ban
from ..core.graph.resuming import resumed
from ..core.graph.search.composing import compose
from ..core.graph.search.laying import Composition, lay
from ..core.graph.search.request import SearchRequest
from ..core.graph.sliding import outline, played_as, slid
from ..core.motion.course import Course, StopFacing
from ..core.steps import Steps
from ..scene import session
from ..scene.blocks.evaluation import exists
from ..scene.character import Character
from ..scene.clips import entry_for
from ..scene.curves import check_curve
from ..scene.kinds import character_of
from ..scene.properties.graph import graph_settings
from ..scene.properties.links import linked_id
from ..scene.properties.result import RESTRIDE_PG_result, is_result, job_of, record_of
from ..scene.properties.rows import rows, store
from ..scene.results import Result
from ..scene.selection import ground_of, playing_result
from ..scene.storage import read_arrays
from ..scene.terrain import Ground
from .cues import Rows, is_number, list_request, listed_cues, make_request
from .delivery import deliver
from .directions import FacingCue, checked_directions, place_of
from .graph import GraphSource
from .job import Job, in_one_step
from .request import OutputSpec, Request, Setup


@dataclass(frozen=True)
class Synthesis(Request):
    job = "synthesize"
    takes_notes = True

    graph: GraphSource
    curve: Object | None
    search: SearchRequest
    frames: int | None = field(compare=False)  # as it was asked for
    facings: tuple[FacingCue, ...] = ()

    @classmethod
    def restore(
        cls, character: Character, setup: Setup, partner: Object | None, options: dict[str, Any]
    ) -> Self | None:
        obj, curve = character.obj, character.settings.curve
        if not graph_settings(obj).use_curve:
            curve = None
        elif not exists(curve):
            return None
        cues = listed_cues(obj, curve)
        usual = None if curve else (options.get("frames") or _scene_length())
        speeds, facings = checked_directions(cues.pop("speeds", ()), cues.pop("facings", ()), curve)
        search = replace(make_request(character, **cues, setup=setup, usual_frames=usual), speeds=speeds)
        return cls(character, setup, GraphSource.of(character), curve, search, cues["frames"], facings)

    @property
    def options(self) -> dict[str, Any]:
        """The length, so that one which came from the scene's range does not change with that range."""
        return {"frames": self.search.frames}

    @property
    def key(self) -> str:
        return f"{self.job}:"

    @property
    def name(self) -> str:
        return f"{self.character.obj.name} Motion"

    @property
    def followed_curve(self) -> Object | None:
        return self.curve

    def choose(self, course: Course, *, draft: bool) -> Steps[OutputSpec]:
        """For a `draft`, the last search's motion is bent onto the curve, with no new search."""
        library, owner = self.graph.library, self.graph.library.character
        opened = yield from self.graph.open()
        for pin in self.search.pins:
            library.clip(owner.numbered(pin.clip.number))  # refuses one that was left out, and says why

        asked, missed = resumed(opened.search_graph, self.search, course)
        facings = (StopFacing(share, place_of(target, self.setup.frame)) for share, target in self.facings)
        course = replace(course, facings=tuple(facings))

        def search() -> Steps[tuple[Composition, SearchRequest]]:
            return (yield from compose(opened.search_graph, asked, course)), asked

        name = ("composition", self.partner and self.partner.session_uid)
        inputs = (opened.search_graph, outline(asked), bool(course.path), course.weight.slow_for_turns)
        found = yield from (session.cached(owner.obj, name, inputs, search) if draft else search())
        searched, searched_for = found
        composition = slid(searched, searched_for, asked)
        plan = lay(composition, course).warned(*library.notes).missing(*missed)
        if draft:
            plan = played_as(plan, composition, searched_for, asked)

        def finish(_result: ID) -> None:
            opened.save()
            session.keep(owner.obj, name, inputs, found)

        numbers = dict.fromkeys(clip.number for clip in plan.clips)
        return OutputSpec(
            clips=[(owner.numbered(number), library.clips[number]) for number in numbers],
            plan=plan,
            finish=finish,
        )

    def show_in_sidebar(self) -> None:
        obj = self.character.obj
        list_request(self.character, self.search, self.frames, self.curve, self.facings)
        listed, name = graph_settings(obj).bans, self.character.clip_name
        for ban in self.graph.bans[len(rows(listed)) :]:
            clips = {"source": name(ban.source), "target": name(ban.target)}
            store(listed.add(), **clips, leaves=ban.leaves, arrives=ban.arrives)


def _scene_length() -> int:
    scene = bpy.context.scene
    return max(scene.frame_end - scene.frame_start + 1, 1)


@Job
def synthesize(
    obj: Object,
    curve: Object | None = None,
    *,
    behaviours: Rows = (),
    poses: Rows = (),
    frames: int | None = None,
    seed: int = 0,
    markers: Rows = (),
    speeds: Rows = (),
    facings: Rows = (),
    lock_feet: bool = True,
    ground: Ground | None = None,
) -> Steps[Result]:
    """New motion from the character's clips. The graph is built first if it is missing or stale.

    `behaviours` are (share of the curve's length where it starts, label). A label that does not travel is
    a stop, and a third value is its seconds. `poses` are (scene frame, clip, frame of that clip), and
    `markers` (share of the curve's length, scene frame). `frames` is the result's length. With neither
    curve nor poses the motion is varied, or follows `behaviours` by shares of the time.

    `speeds` are (share, world units a second) from there on, where 0 is the gait's own. `facings` are
    (share of a stop, point or object to face).
    """
    character = character_of(obj)
    setup = Setup.of(character, ground, lock_feet)
    usual_frames = _scene_length() if curve is None else None
    search = make_request(character, behaviours, poses, markers, frames, seed, setup, usual_frames)
    if curve is not None:
        check_curve(curve)
    paces, targets = checked_directions(speeds, facings, curve)
    graph, search = GraphSource.of(character), replace(search, speeds=paces)
    return (yield from deliver(Synthesis(character, setup, graph, curve, search, frames, targets)))


def _graph_record(obj: Object) -> RESTRIDE_PG_result | None:
    """The record of the playing result, if the graph made it."""
    result = playing_result(obj)
    return record_of(result) if result and job_of(record_of(result)) == Synthesis.job else None


@Job
def ban_transition(obj: Object, frame: int) -> Steps[Result]:
    """Ban the transition that the playing result has on a scene frame, and solve the last request again."""
    character = character_of(obj)
    if not is_number(frame):
        raise RestrideError(f"frame is {frame!r}, and must be a frame of the scene.")
    record = _graph_record(obj)
    spans = [each for each in (record.spans if record else ()) if each.frames[0] <= frame <= each.frames[1]]
    span = next((each for each in spans if each.into), None)
    if span is None:
        raise RestrideError(
            f"'{obj.name}' plays no transition of the graph on frame {frame}. See Result > Clips Used."
        )
    leaves, arrives = span.clip_frames
    ban = Ban(linked_id(span, "name"), leaves, linked_id(span, "into"), arrives)
    setup = Setup.of(character, ground_of(obj), character.settings.lock_feet)
    request = Synthesis.restore(character, setup, None, json.loads(record.options or "{}"))
    if request is None:
        raise RestrideError(f"The curve of '{obj.name}' was deleted. Choose another, and animate again.")
    graph = replace(request.graph, bans=(*request.graph.bans, ban))
    return (yield from deliver(replace(request, graph=graph)))


@in_one_step
def pin_pose(obj: Object, shown: Object | None = None) -> tuple[int, str, float]:
    """Pin the pose that shows now to the current frame, and give that pin.

    The pose is that of the clip or the graph's result that the character plays, or of its result `shown`.
    """
    character, frame = character_of(obj), bpy.context.scene.frame_current
    playing = None if shown and is_result(shown) else character.playing()
    sources = character.sources or [character.source()]
    played = playing and (playing.action, playing.object)
    if listed := [each for each in sources if (each.action, each.object) == played]:
        clip, clip_frame = entry_for(obj, listed[0]).name, float(frame)
    else:
        clip, clip_frame = _frame_in_result(obj, _graph_record(shown or obj), frame)
    pins = graph_settings(obj).pins
    pin = next((each for each in rows(pins) if each.frame == frame), None) or pins.add()
    store(pin, frame=frame, clip=clip, clip_frame=clip_frame)
    return frame, clip, pin.clip_frame


def _frame_in_result(obj: Object, record: RESTRIDE_PG_result | None, frame: int) -> tuple[str, float]:
    """The clip that a result plays on a frame, and its own frame. In a blend, the side that weighs more."""
    arrays = read_arrays(record) if record else {}
    clip_frames = arrays.get("clip_frames")  # format 1 has only this: the side, and its frame
    if "clip frame" in arrays:
        is_second = arrays["weight"] > 0.5
        in_first, in_second = arrays["clip frame"].T
        clip_frames = np.column_stack([is_second, np.where(is_second, in_second, in_first)])
    if clip_frames is None or not record.frame_start <= frame <= record.frame_end:
        raise RestrideError(
            f"On frame {frame} '{obj.name}' plays neither a clip nor a result of the graph. "
            "Play a clip, and go to the pose."
        )
    span = next(each for each in record.spans if each.frames[0] <= frame <= each.frames[1])
    second, clip_frame = clip_frames[frame - record.frame_start]
    return character_of(obj).clip_name(linked_id(span, "into" if second else "name")), float(clip_frame)
