"""Routing one character's path round its obstacles."""

from dataclasses import replace

from bpy.types import Object

from ..core.crowd.lanes import Lane
from ..core.crowd.obstacles import FloorPlan
from ..core.crowd.outline import SHOULDERS, Outline, as_places
from ..core.crowd.routing import routed
from ..core.errors import RestrideError
from ..core.maths.spline import fit_within
from ..core.steps import Steps
from ..scene.crowds import JOB
from ..scene.curves import new_curve
from ..scene.kinds import character_of
from ..scene.obstacles import check_obstacles, read_obstacles
from ..scene.properties.result import record_of
from ..scene.results import Result
from ..scene.selection import current_link, result_of
from ..scene.storage import read_arrays
from ..scene.terrain import Ground
from .delivery import deliver, read_course
from .job import Job
from .live import request_of, watched_links
from .paths import FollowPath
from .synthesis import Synthesis

PATH_FIT = 0.03  # body sizes by which the new curve may miss the way round


@Job
def route_round(obj: Object, obstacles: Ground | None = None) -> Steps[Result]:
    """Give the character a new curve that goes round the obstacles on its own, and solve its shot again.

    The curve that it had is left as it is. `obstacles` become the character's, and default to those.
    """
    check_obstacles(obstacles)
    link = current_link(character_of(obj).obj)
    request = request_of(obj, link) if link and link in watched_links(obj) else None
    if not isinstance(request, FollowPath | Synthesis) or request.curve is None:
        raise RestrideError(f"'{obj.name}' plays no result along a curve. Animate it first.")
    if request.job == JOB:
        raise RestrideError(
            f"'{obj.name}' is in a crowd, and has gone round all that it can. Edit its curve."
        )
    setup = replace(request.setup, obstacles=obstacles or request.setup.obstacles)
    if setup.obstacles is None:
        raise RestrideError(f"'{obj.name}' has no obstacles. Choose them in the Path panel.")
    course = yield from read_course(request)
    assert course.path
    stored = read_arrays(record_of(result_of(link))).get("outline")
    radius = SHOULDERS * course.size if stored is None else Outline(*stored.tolist()).radius
    floor = FloorPlan(
        read_obstacles(setup.obstacles, setup.frame), course.terrain, course.path.points, course.size
    )
    drawn = Lane.of(course.path)
    lane = routed(drawn, floor, radius)
    if lane is drawn:
        is_clear = floor.clearance(as_places(drawn.points), radius).min() >= radius
        raise RestrideError(
            f"Nothing is in the way of '{obj.name}'."
            if is_clear
            else f"There is no way round for '{obj.name}' near its path. Draw another, or move the obstacle."
        )
    curve = new_curve(f"{request.curve.name} Routed", fit_within(lane.points, PATH_FIT * course.size))
    request = replace(request, setup=setup, curve=curve)
    if isinstance(request, Synthesis):
        facings = tuple(each._replace(share=lane.own_share(each.share)) for each in request.facings)
        request = replace(request, search=lane.carried(request.search), facings=facings)
    return (yield from deliver(request))
