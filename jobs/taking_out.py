"""Taking one walker out of its crowd, as a character of its own."""

import json
from dataclasses import asdict

import bpy
from bpy.types import Object

from ..core.analysis.gaits import IDLE
from ..core.arrays import Floats
from ..core.errors import RestrideError
from ..core.maths.signals import smooth
from ..core.maths.spline import fit_within
from ..core.steps import Steps
from ..scene import crowds, session
from ..scene.blocks.evaluation import describe
from ..scene.cues import set_cues
from ..scene.curves import new_curve
from ..scene.kinds import character_of
from ..scene.obstacles import set_obstacles
from ..scene.properties.character import settings_of
from ..scene.properties.graph import CUE_LISTS, graph_settings
from ..scene.properties.result import record_of
from ..scene.properties.rows import store
from ..scene.results import find_link, set_result
from ..scene.staging import check_guards, remove
from ..scene.storage import read_arrays
from ..scene.terrain import set_ground
from ..scene.walkers import is_own_lane
from .crowd_member import CrowdMember
from .cues import STRETCH
from .delivery import restore, stamped
from .job import Job, as_stored
from .synthesis import Synthesis

SWAY = 0.25  # seconds, which takes the steps out of a trail
PATH_FIT = 0.04  # body sizes by which the curve may miss the smoothed trail


@Job
def take_out(walker: Object) -> Steps[Object]:
    """Make a walker a character of its own, to direct by hand. Gives that character.

    Its motion stays as it is until something is edited. It gets a curve along the way that it took, and
    cues for its pace and its waits. To the rest of the crowd it is then a shot like any other.
    """
    is_object = isinstance(walker, Object) and not session.is_deleted(walker)
    member = crowds.member_shown_by(walker) if is_object else None
    request = member and restore(CrowdMember, character_of(member.obj), member.link)
    if not member or not isinstance(request, CrowdMember):
        raise RestrideError(
            f"{describe(walker)} is no walker of a crowd, or its curve or its character is gone."
        )
    result, shown, leader, lane = member.result, member.shown, request.cast[0], request.curve
    record, arrays, fps = record_of(result), read_arrays(record_of(result)), request.setup.fps
    yield from leader.load()
    points = arrays["trail"][:, 1:]  # the first column is each point's frame
    frame_count = record.frame_end - record.frame_start + 1
    trail = smooth(points, SWAY * fps * len(points) / frame_count)
    curve = new_curve(f"{shown.name} Path", fit_within(trail, PATH_FIT * request.scale * leader.body.size))
    check_guards()

    obj = leader.release(request.character, result, request.scale)
    links = settings_of(member.obj).results
    links.remove(links.values().index(find_link(member.obj, request.key, lane)))
    _list_cues(obj, request, arrays)
    settings = settings_of(obj)
    store(
        settings,
        own_start=record.frame_start,
        has_start=True,
        source="ALL",
        lock_feet=request.setup.lock_feet,
    )
    store(settings, size=as_stored(settings.size * request.scale), curve=curve)
    set_ground(obj, request.setup.ground)
    set_obstacles(obj, request.setup.obstacles)
    _leave_collection([obj, shown, curve], request)
    if is_own_lane(lane):
        remove([lane, lane.data])

    session.invalidate([session.CONTENTS, obj.session_uid, result.session_uid])
    own_link = set_result(obj, f"{Synthesis.job}:", None, result, is_take=True)
    record.options = json.dumps({"fps": fps, "frame": request.setup.frame})
    own = restore(Synthesis, character_of(obj), own_link)
    record.request = stamped(own.checksum()) if own else ""
    return obj


def _list_cues(obj: Object, request: CrowdMember, arrays: dict[str, Floats]) -> None:
    """List the walker's cues, placed on its lane. They move over when the character gets its own curve."""
    settings, search = graph_settings(obj), request.search
    stretches = [(each.share, each.label, each.seconds or 0.0) for each in search.stretches]
    stretches += [(share, IDLE, seconds) for share, seconds in arrays["waits"].tolist()]
    for name in (*CUE_LISTS, "pins"):
        getattr(settings, name).clear()
    store(settings, anchored_on=request.curve, use_curve=True, frames=search.frames or 0, seed=search.seed)
    set_cues(settings.stretches, (dict(zip(STRETCH, row, strict=True)) for row in stretches))
    set_cues(settings.markers, map(asdict, search.markers))
    set_cues(
        settings.speeds, ({"share": share, "speed": speed} for share, speed in arrays["speeds"].tolist())
    )


def _leave_collection(objects: list[Object], request: CrowdMember) -> None:
    """Move these objects and their children from the crowd's collection to that of the crowd's leader."""
    crowd = request.crowd
    parts = dict.fromkeys(part for obj in objects for part in (obj, *obj.children_recursive))
    homes = [
        each
        for each in request.cast[0].obj.users_collection
        if each != crowd and not (each.library or each.override_library)
    ]
    for part in (each for each in parts if crowd and crowd.objects.get(each.name) == each):
        crowd.objects.unlink(part)
        if not part.users_collection:
            (homes[0] if homes else bpy.context.scene.collection).objects.link(part)
