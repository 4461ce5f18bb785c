"""Live: a result is solved again when the user has edited something that it was made from.

Solving waits for a timer, so that it never holds up a mouse move, and so that it runs after undo has
finished putting data back. It makes no undo step of its own.
"""

import time
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from types import ModuleType
from typing import NamedTuple

import bpy
from bpy.app.handlers import persistent
from bpy.props import IntProperty
from bpy.types import Context, Event, Object, Scene

from ..core.errors import RestrideError
from ..core.motion.cues import UnmetCue, UnmetCueError
from ..core.steps import Steps
from ..scene import session
from ..scene.properties.character import settings_of
from ..scene.properties.result import record_of
from ..scene.properties.rows import Group, rows
from ..scene.selection import active_character, characters, has_clips, playing_result, result_of
from ..scene.staging import open_transactions
from ..scene.storage.migrations import upgrade_file
from .base import JobOperator, api, no_obstacle, no_result, operator_call

RETRY = 0.2  # seconds until the next look, while a job or a drag is under way
LONGEST_DRAFT = 0.6  # seconds; a result that takes longer waits for the end of the drag
DRAGS = ("TRANSFORM_OT", "RESTRIDE_OT_drag_path", "RESTRIDE_OT_drag_handle")


class State(NamedTuple):
    """A stale result, and how things stood. Live tries each state at most once."""

    result: int  # its session id
    inputs: str  # their checksum now
    made_from: str  # their checksum when the result was made
    live: bool
    kept: bool


@dataclass
class Watch:
    """What Live has seen since the file was opened. Results are known by their session ids."""

    left_alone: dict[State, str] = field(default_factory=dict)  # each with its refusal, if there was one
    made_from: dict[int, str] = field(default_factory=dict)  # `State.made_from` of each, at the last look
    current: set[int] = field(default_factory=set)  # those that were watched then
    too_slow: set[int] = field(default_factory=set)  # for the present drag
    solves: Counter[int] = field(default_factory=Counter)  # since the last edit: results may feed each other
    refused: dict[Hashable, UnmetCue] = field(default_factory=dict)  # by `_request_key`
    solving: bool = False
    undone: bool = False

    def forget(self) -> None:
        vars(self).update(vars(Watch()))


watch = Watch()


def _live() -> ModuleType:
    """Imported on first use, since it brings SciPy with it."""
    from ..jobs import live

    return live


def state_of(obj: Object, link: Group) -> State | None:
    """None if the result is up to date."""
    result, status = result_of(link), _live().status_of(obj, link)
    if not status.is_stale:
        return None
    live, kept = settings_of(obj).live, record_of(result).kept
    return State(result.session_uid, status.inputs, status.made_from, live, kept)


def _watched_links(obj: Object) -> list[Group]:
    """For a character with no results it is empty, and SciPy is not loaded to find that out."""
    return _live().watched_links(obj) if settings_of(obj).results else []


def why_out_of_date(obj: Object) -> str | None:
    """Why the character's result does not follow its inputs. None if it does, or is about to."""
    link = next(iter(_watched_links(obj)), None)
    state = link and state_of(obj, link)
    if not state:
        return None
    return _live().why_waiting(obj, link) or watch.left_alone.get(state)


def _request_key(obj: Object) -> Hashable:
    """Stands for what the sidebar asks now, so that a refusal goes and comes back with its cause."""
    link = next(iter(_live().watched_links(obj)), None)
    with session.trusting():
        asked = repr(api().listed_request(obj))
    inputs = link and _live().status_of(obj, link).inputs
    return obj.session_uid, asked, inputs, settings_of(obj).start_frame


def note_refusal(obj: Object, error: RestrideError) -> None:
    if isinstance(error, UnmetCueError):
        watch.refused[_request_key(obj)] = error.cue


def unmet_cues(obj: Object) -> list[UnmetCue]:
    """The cue that the character's request was refused for, or else those that its result does not meet."""
    may_be_refused = watch.refused and settings_of(obj).source == "ALL" and has_clips(obj) and not obj.library
    if may_be_refused and (cue := watch.refused.get(_request_key(obj))):
        return [cue]
    result = playing_result(obj)
    listed = rows(record_of(result).unmet) if result else ()
    return [UnmetCue(row.kind, row.name, row.share, row.place[:]) for row in listed]


class RESTRIDE_OT_update_live(JobOperator):
    """Bring a live result up to date, with progress and Esc if that takes long"""

    bl_idname = "restride.update_live"
    bl_label = "Update Live Result"
    bl_options = {"INTERNAL"}
    obstacle = staticmethod(no_obstacle)

    result: IntProperty(description="The result's session id")

    def work(self, context: Context) -> Steps[None]:
        for obj, _, state in _stale_results(context.scene):
            if state.result == self.result:
                yield from _solving(obj, state, dragging=False)
                return

    def modal(self, context: Context, event: Event) -> set[str]:
        """The edit may be the drag of a slider, so the mouse's moves and its release go on to Blender."""
        if event.type in ("MOUSEMOVE", "INBETWEEN_MOUSEMOVE") or event.value == "RELEASE":
            return {"PASS_THROUGH"}
        return super().modal(context, event)

    def done(self, context: Context, result: None) -> None:
        """Unlike a button, Live leaves the scene's range as it is."""


class RESTRIDE_OT_new_take(JobOperator):
    """Make the motion again. If you have edited the result it is kept, and a new one is made"""

    bl_idname = "restride.new_take"
    bl_label = "New Take"
    obstacle = staticmethod(no_result)

    def work(self, context: Context) -> Steps[None]:
        return api().new_take.steps(active_character(context))


def _solving(obj: Object, state: State, *, dragging: bool) -> Steps[None]:
    watch.solving = True
    if not dragging:
        watch.left_alone[state] = "its update was cancelled"
    try:
        if (yield from _live().update_result.steps(obj, state.result, dragging=dragging)):
            if not dragging:
                watch.solves[state.result] += 1
            watch.left_alone.pop(state, None)  # an undo may bring this state back
    except RestrideError as error:
        watch.left_alone[state] = str(error).rstrip(".")
        note_refusal(obj, error)
    finally:
        watch.solving = False


def _draft(obj: Object, state: State) -> None:
    """Solve during a drag, unless that takes too long."""
    steps, until = _solving(obj, state, dragging=True), time.perf_counter() + LONGEST_DRAFT
    for _ in steps:
        if time.perf_counter() > until:
            watch.too_slow.add(state.result)
            steps.close()


def _stale_results(scene: Scene) -> Iterator[tuple[Object, Group, State]]:
    for obj in characters(scene):
        for link in _watched_links(obj):
            if state := state_of(obj, link):
                yield obj, link, state


def _note_results(*, is_opening: bool) -> None:
    """Bring `watch` up to date.

    A result that is stale when it is opened or chosen stays as it is: the user has edited nothing.
    """
    made_from, current = dict[int, str](), set()
    for obj in (each for each in characters() if settings_of(each).results):
        _live().accept_inputs(obj)
        results = filter(None, map(result_of, settings_of(obj).results))
        made_from |= {result.session_uid: record_of(result).request for result in results}
        if bpy.app.background:
            continue
        for link in _watched_links(obj):
            uid = result_of(link).session_uid
            current.add(uid)
            is_chosen = watch.made_from.get(uid) == made_from[uid] and not watch.undone
            if uid not in watch.current and (is_opening or is_chosen) and (state := state_of(obj, link)):
                watch.left_alone[state] = "what it was made from has changed"
    watch.made_from, watch.current, watch.undone = made_from, current, False


def refresh() -> float | None:
    """The timer that updates stale results. Gives the seconds until its next call, or None for none."""
    windows = bpy.context.window_manager.windows
    if open_transactions or bpy.app.is_job_running("RENDER"):
        return RETRY
    dragging = any(each.bl_idname.startswith(DRAGS) for window in windows for each in window.modal_operators)
    if not dragging:
        watch.too_slow.clear()
    _note_results(is_opening=False)
    waits = False
    first_windows = {window.scene: window for window in reversed(windows)}  # one for each scene
    for window in first_windows.values():
        with bpy.context.temp_override(window=window):
            for obj, link, state in list(_stale_results(window.scene)):
                _redraw_sidebars()
                if state in watch.left_alone or _live().why_waiting(obj, link):
                    continue
                waits = True
                if dragging:
                    has_draft = state.made_from.startswith(state.inputs)
                    if not has_draft and state.result not in watch.too_slow:
                        _draft(obj, state)
                elif watch.solves[state.result] >= len(watch.current):  # more than any chain of them needs
                    watch.left_alone[state] = "it depends on another result that depends on it"
                else:
                    operator_call("update_live")("INVOKE_DEFAULT", result=state.result)
                    return 0.0  # solving may have changed any list
    return RETRY if waits and dragging else None  # the end of a drag makes no update of its own


def _redraw_sidebars() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type in ("VIEW_3D", "DOPESHEET_EDITOR"):
                area.tag_redraw()


def _schedule(_changed: object = None) -> None:
    if not watch.solving:
        watch.solves.clear()
    if not bpy.app.background and not bpy.app.timers.is_registered(refresh):
        bpy.app.timers.register(refresh)


@persistent
def _after_undo(*_: object) -> None:
    """Live's own writes are in no undo step, so an undo can part a result from its inputs."""
    watch.undone = True
    _schedule()


@persistent
def _after_loading(*_: object) -> None:
    watch.forget()
    _note_results(is_opening=True)


@persistent
def _after_appending(*_: object) -> None:
    session.invalidate([session.CONTENTS])
    _note_results(is_opening=True)


def _after_enabling() -> None:
    upgrade_file()
    _note_results(is_opening=True)


HANDLERS = (
    ("undo_post", _after_undo),
    ("redo_post", _after_undo),
    ("load_post", _after_loading),
    ("blend_import_post", _after_appending),
)


def register() -> None:
    session.listeners.append(_schedule)
    bpy.app.timers.register(_after_enabling)  # the file cannot be read while an extension registers


def unregister() -> None:
    session.listeners.remove(_schedule)
    for timer in (refresh, _after_enabling):
        if bpy.app.timers.is_registered(timer):
            bpy.app.timers.unregister(timer)
    watch.forget()
