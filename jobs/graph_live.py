"""A graph's result in step with its curve: bent while the curve is dragged, searched for afterwards."""

import time
from typing import Any

from bpy.types import Object

from ..core.errors import RestrideError
from ..core.path.polyline import make_path
from ..core.steps import Steps, finish
from ..scene.curves import read_curve
from ..scene.graph.settings import graph_settings
from ..scene.kinds import character_of
from ..scene.results import Result, replaceable
from ..scene.selection import ground_of
from ..scene.settings import record_of, settings_of
from .graph import Library, open_library
from .graph_search import deliver_chosen, last_chosen, search_again, wishes_of
from .paths import request_of

PATIENCE = 2.0  # seconds that a live update may spend on getting the graph ready
BENT = " bent"  # ends the request of a result that still waits for its search


def update_synthesized(obj: Object, result: Any, dragging: bool) -> Result | None:
    settings, record, wishes = settings_of(obj), record_of(result), wishes_of(obj)
    spline = read_curve(settings.curve).spline
    request = f"{request_of(obj, spline)} {wishes}"
    if record.request in (request, request + BENT * dragging) or not graph_settings(obj).use_curve:
        return None
    character = character_of(obj)
    if replaceable(character, record.key) != result:
        return None
    chosen = last_chosen.get(obj.session_uid)
    if not dragging:
        return finish(search_again(_in_time(open_library(obj)), in_place=True))
    if chosen is None or chosen.wishes != wishes:  # as after opening the file; the release will search
        return None
    finish(character.load())
    path = make_path(spline.sampled(), character.body.size)
    options = {"lock_feet": settings.lock_feet, "ground": ground_of(obj), "in_place": True}
    bent, record = finish(deliver_chosen(character, chosen, path, **options))
    record.request = request + BENT
    return bent


def _in_time(steps: Steps[Library]) -> Library:
    """A live update has no progress bar and no Esc, so it must not read a library or build a graph."""
    until = time.perf_counter() + PATIENCE
    try:
        while time.perf_counter() < until:
            next(steps)
    except StopIteration as done:
        library: Library = done.value
        return library
    steps.close()
    raise RestrideError("The graph is not ready, so the result waits. Press Synthesize.")
