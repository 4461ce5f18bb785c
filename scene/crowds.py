"""A crowd in the file: its collection, its walkers and their marks. Light enough for every redraw."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

import bpy
from bpy.types import Collection, Object

from . import session
from .blocks.evaluation import exists
from .blocks.playing import live_strips
from .blocks.strips import is_retimed
from .properties.character import settings_of
from .properties.crowd import crowd_settings
from .properties.graph import graph_settings
from .properties.result import is_result, job_of, record_of
from .properties.rows import Group, rows
from .selection import characters, current_link, has_clips, is_copy, original_of, playing_result, result_of

JOB = "synthesize_crowd"
COLLISIONS = ("OBSTACLE", "CHARACTER")  # kinds of `UnmetCue`


class Member(NamedTuple):
    """A walker."""

    obj: Object  # who has the result: a copy of an armature, or a mesh character itself
    link: Group

    @property
    def result(self) -> Any:
        return result_of(self.link)

    @property
    def shown(self) -> Object:
        shown: Object = self.link.object or self.obj
        return shown

    @property
    def leader(self) -> Object:
        """The character of the cast that it is."""
        leader: Object = graph_settings(self.obj).original or self.obj
        return leader


class Mark(NamedTuple):
    """A collision that could not be avoided."""

    walker: str  # the name of the object that shows it
    message: str
    frame: int
    place: tuple[float, ...]


def members_of(obj: Object) -> list[Member]:
    links = settings_of(obj).results if has_clips(obj) else ()
    return [Member(obj, link) for link in links if job_of(link) == JOB and result_of(link)]


def all_members() -> list[Member]:
    """Of all the scene's crowds."""
    return [member for obj in characters(bpy.context.scene) for member in members_of(obj)]


def member_shown_by(obj: Object | None) -> Member | None:
    """The walker that this object is, or is a part of."""
    if obj is None:
        return None
    if own := [each for each in members_of(obj) if graph_settings(obj).original]:
        return own[0]
    if obj.is_property_set("restride_result") and job_of(record_of(obj)) == JOB:
        return next((each for each in all_members() if each.link.object == obj), None)
    return member_shown_by(obj.parent)


def is_walker(obj: Object | None) -> bool:
    """Whether it is a copy that plays its part in a crowd, which then directs it."""
    link = current_link(obj) if obj and is_copy(obj) and original_of(obj) else None
    return bool(link) and job_of(link) == JOB and exists(link.partner)


def crowds_led_by(obj: Object) -> list[Collection]:
    """Those that have this character in their cast."""

    def read() -> list[Collection]:
        session.watches(session.CONTENTS)
        session.watches(obj.session_uid)
        own = (each.link.crowd for each in all_members() if each.leader == obj)
        return [crowd for crowd in dict.fromkeys(own) if crowd]

    with session.trusting():
        found = session.reading(("crowds", obj.session_uid, bpy.context.scene.session_uid), read)
    return [crowd for crowd in found if not session.is_deleted(crowd)]


def shots(without: Iterable[Any] = ()) -> dict[Any, Object]:
    """The results that the scene shows, but for those in `without`, each with the object that shows it."""
    found: dict[Any, Object] = {}
    for obj in characters(bpy.context.scene):
        walkers = [each.result for each in members_of(obj) if each.link.object]
        strips = [each.action for each in live_strips(obj) if each.action and not is_retimed(each)]
        for result in filter(None, [playing_result(obj), *walkers, *filter(is_result, strips)]):
            found.setdefault(result, result if isinstance(result, Object) else obj)
    left_out = set(without)
    return {result: shown for result, shown in found.items() if result not in left_out and exists(shown)}


def _shot_stamps() -> dict[str, str]:
    """For each shot that is no walker's, by its result's name: a checksum of what it was made from."""
    records = {result.name: record_of(result) for result in shots()}
    return {name: record.request for name, record in records.items() if job_of(record) != JOB}


def note_shots(crowd: Collection) -> None:
    """The crowd has just been planned round the shots as they are."""
    crowd_settings(crowd).shots = json.dumps(_shot_stamps())


class CrowdReport(NamedTuple):
    walkers: int
    marks: list[Mark]
    changed: list[str]  # the names of the other characters' results that it was not planned round


def report_on(crowd: Collection) -> CrowdReport:
    def read() -> CrowdReport:
        session.watches(session.CONTENTS)
        members, marks = [each for each in all_members() if each.link.crowd == crowd], []
        for result in shots():
            session.watches(result.session_uid)
        for member in members:
            record = record_of(member.result)
            for cue in (each for each in rows(record.unmet) if each.kind in COLLISIONS):
                frame = record.troubles[cue.name].worst if cue.name in record.troubles else record.frame_start
                marks.append(Mark(member.shown.name, cue.name, frame, cue.place[:]))
        known = set(json.loads(crowd_settings(crowd).shots or "{}").values())
        changed = [name for name, stamp in _shot_stamps().items() if stamp not in known]
        return CrowdReport(len(members), sorted(marks, key=lambda mark: mark.frame), changed)

    with session.trusting():
        return session.reading(("crowd", crowd.session_uid), read)
