"""Keeping results in step with their curves."""

from bpy.types import Object

from ..core.steps import Steps
from ..scene.cache import mid_drag
from ..scene.curves import read_curve
from ..scene.kinds import character_of
from ..scene.results import Result, replaceable
from ..scene.selection import ground_of, live_result
from ..scene.settings import record_of, settings_of
from .graph_live import update_synthesized
from .graph_search import graph_record
from .job import Job
from .paths import following, request_of


@Job
def update_live(obj: Object, *, dragging: bool = False) -> Steps[Result | None]:
    """Solve the playing path result again if what it was made from has changed. Edits by hand are left alone.

    While `dragging`, keys are checked for edits only once, and a result of the graph is only bent. Its
    search waits for a call without.
    """
    with mid_drag(dragging):
        return (yield from _update(obj, dragging))


def _update(obj: Object, dragging: bool) -> Steps[Result | None]:
    result, settings = live_result(obj), settings_of(obj)
    if result is None:
        return None
    if graph_record(obj):
        return update_synthesized(obj, result, dragging)
    record, curve = record_of(result), settings.curve
    entry = next((each for each in settings.clips if each.number == record.clip_number), None)
    if entry is None or record.request == request_of(obj, read_curve(curve).spline, entry.action):
        return None
    if replaceable(character_of(obj), record.key) != result:
        return None
    return (
        yield from following(
            obj, curve, entry.name, settings.timing, settings.lock_feet, ground_of(obj), live=True
        )
    )
