"""Making motion from the graph."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object

from ..core.clip import Clip
from ..core.graph.composing import Composition, compose, lay
from ..core.graph.request import Request
from ..core.path.polyline import Path, make_path
from ..core.path.spline import Spline
from ..core.plan import Plan
from ..core.steps import Steps
from ..scene.character import Character
from ..scene.curves import read_curve
from ..scene.graph.settings import graph_settings, rows_of
from ..scene.keys import checksum
from ..scene.kinds import character_of
from ..scene.results import Result
from ..scene.selection import ground_of
from ..scene.settings import playing_result, record_of, settings_of, store, store_array
from ..scene.terrain import set_ground
from .delivery import Order, deliver
from .graph import BAN, Library, open_library
from .graph_requests import Rows, list_request, listed_request, make_request
from .job import Job
from .paths import request_of

JOB = "synthesize"
MOST_CHOSEN = 4  # each keeps its clips in memory


@dataclass(frozen=True)
class Chosen:
    """The last search's motion, kept so that a drag of the curve needs none. It holds no Blender data."""

    wishes: str
    composition: Composition
    clips: dict[str, Clip]


last_chosen: dict[int, Chosen] = {}  # by the character's session id, oldest first


def wishes_of(obj: Object) -> str:
    """Changes with anything but the curve that a search depends on, short of the clips themselves."""
    settings, asked = graph_settings(obj), listed_request(obj)
    labels = [(each.clip, each.behaviour, tuple(each.frames)) for each in settings.labels]
    labels += rows_of(settings_of(obj).clips, "name", "behaviour")
    del asked["curve"]
    return f"{checksum(asked, labels, rows_of(settings.bans, *BAN)):08x}"


def used_clips(library: Library, plan: Plan) -> dict[str, Clip]:
    return {source.name: clip for source, clip in (library.clips[each.name] for each in plan.clips)}


def order_for(
    character: Character,
    name: str,
    composition: Composition,
    clips: dict[str, Clip],
    path: Path | None,
    **options: Any,
) -> Order:
    laid = lay(composition, path)
    pairs = [(character.source(clip_name), clip) for clip_name, clip in clips.items()]
    return Order(
        JOB, name, pairs, laid.plan, path=path, distance=laid.distance, warnings=laid.warnings, **options
    )


def deliver_chosen(
    character: Character, chosen: Chosen, path: Path | None, **options: Any
) -> Steps[tuple[Result, Any]]:
    """With the result's record, which also gets the frame that plays on each of its frames, for pinning."""
    order = order_for(
        character, f"{character.obj.name} Motion", chosen.composition, chosen.clips, path, **options
    )
    result = yield from deliver(character, order)
    record, plan = record_of(playing_result(result.object)), order.plan
    sides = [plan.side(side, Clip.frame_at) for side in (0, 1)]
    store_array(
        record, "clip_frames", np.column_stack([plan.weight > 0.5, np.where(plan.weight > 0.5, *sides[::-1])])
    )
    return result, record


def searching(
    library: Library,
    curve: Object | None,
    spline: Spline | None,
    request: Request,
    frames: int | None,
    **options: Any,
) -> Steps[Result]:
    """`options` are those of an `Order`."""
    character, obj = library.character, library.character.obj
    path = spline and make_path(spline.sampled(), character.body.size)
    composition = yield from compose(library.network, request, path)
    clips = used_clips(library, composition.plan)
    result, record = yield from deliver_chosen(character, Chosen("", composition, clips), path, **options)
    library.keep()
    list_request(obj, request, frames, curve=curve is not None)
    store(character.settings, lock_feet=options["lock_feet"], curve=curve or character.settings.curve)
    set_ground(obj, options["ground"])
    for ban in library.network.bans[len(graph_settings(obj).bans) :]:
        store(graph_settings(obj).bans.add(), **vars(ban))
    for owner in [obj.session_uid, *list(last_chosen)[: 1 - MOST_CHOSEN]]:
        last_chosen.pop(owner, None)
    if spline:
        last_chosen[obj.session_uid] = Chosen(wishes_of(obj), composition, clips)
        record.request = f"{request_of(obj, spline)} {wishes_of(obj)}"
    return result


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
    lock_feet: bool = True,
    ground: Any = None,
) -> Steps[Result]:
    """New motion from the character's clips. The graph is built first if it is missing or stale.

    `behaviours` are (share of the curve's length where it starts, label). A label that does not travel is
    a stop, and a third value is its seconds. `poses` are (scene frame, clip, frame of that clip), and
    `markers` (share of the curve's length, scene frame). `frames` is the result's length. With neither
    curve nor poses the motion is varied, or follows `behaviours` by shares of the time.
    """
    character_of(obj)
    request = make_request(behaviours, poses, markers, frames, seed, curve=curve is not None)
    spline = None if curve is None else read_curve(curve).spline
    for pin in request.pins:  # before a build, which may take a while
        if not pin.clip.endswith(" (mirrored)"):
            character_of(obj).source(pin.clip)
    library = yield from open_library(obj)
    return (
        yield from searching(
            library, curve, spline, request, frames, lock_feet=bool(lock_feet), ground=ground
        )
    )


def search_again(library: Library, *, in_place: bool = False) -> Steps[Result]:
    """With the request that the sidebar shows."""
    obj = library.character.obj
    asked = listed_request(obj)
    curve = asked.pop("curve")
    options = {"lock_feet": settings_of(obj).lock_feet, "ground": ground_of(obj), "in_place": in_place}
    request, spline = make_request(**asked, curve=curve is not None), curve and read_curve(curve).spline
    return searching(library, curve, spline, request, asked["frames"], **options)


def graph_record(obj: Object) -> Any:
    """The record of the playing result, if the graph made it."""
    result = playing_result(obj)
    return record_of(result) if result and record_of(result).key.startswith(f"{JOB}:") else None
