"""Keeping results in step with their curves."""

from bpy.types import Object

from ..core.steps import finish
from ..scene.cache import trusting
from ..scene.curves import read_curve
from ..scene.kinds import character_of
from ..scene.results import Result, replaceable
from ..scene.selection import ground_of, live_result
from ..scene.settings import record_of, settings_of
from .graph_live import update_synthesized
from .graph_search import graph_record
from .paths import following, request_of


@trusting()
def update_live(obj: Object, *, dragging: bool = False) -> Result | None:
    """Solve the playing path result again if its curve or settings have changed.

    Edits by hand are left alone.

    While `dragging`, a result of the graph is only bent; its search waits for a call without.
    """
    result, settings = live_result(obj), settings_of(obj)
    if result is None:
        return None
    if graph_record(obj):
        return update_synthesized(obj, result, dragging)
    record, curve = record_of(result), settings.curve
    if record.request == request_of(obj, read_curve(curve).spline):
        return None
    character = character_of(obj)
    if replaceable(character, record.key) != result:
        return None
    return finish(
        following(obj, curve, record.clip, settings.timing, settings.lock_feet, ground_of(obj), live=True)
    )
