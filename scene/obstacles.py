"""A mesh object or a collection as obstacles."""

from bpy.types import Collection, Object

from ..core.crowd.obstacles import Obstacles
from ..core.errors import RestrideError
from ..core.steps import Progress, Steps, finish
from . import session
from .blocks.checksums import checksum
from .blocks.evaluation import describe
from .properties.crowd import crowd_settings
from .properties.rows import store
from .selection import obstacles_of
from .terrain import Ground, read_triangles


def check_obstacles(obstacles: object) -> None:
    """None passes: there are none."""
    if obstacles is not None and (not isinstance(obstacles, Ground) or session.is_deleted(obstacles)):
        raise RestrideError(
            f"Obstacles are a mesh object or a collection, and {describe(obstacles)} is neither."
        )


def set_obstacles(obj: Object, obstacles: Ground | None) -> None:
    if obstacles != obstacles_of(obj):
        settings = crowd_settings(obj)
        if obstacles is not None:
            store(settings, use_obstacle_collection=isinstance(obstacles, Collection))
        setattr(
            settings, "obstacle_collection" if settings.use_obstacle_collection else "obstacle", obstacles
        )


def read_obstacles(obstacles: Ground | None, frame: float) -> Obstacles | None:
    """As they are on `frame`, with modifiers and instances. None if they have no faces."""
    if obstacles is None:
        return None

    def read() -> Obstacles | None:
        triangles = read_triangles(obstacles, frame)
        if not len(triangles):
            return None

        def make() -> Steps[Obstacles]:
            yield Progress("Reading the obstacles", 0)
            return Obstacles(triangles)

        return finish(session.cached(obstacles, "obstacles", checksum(triangles), make))

    return session.reading(("obstacles", obstacles.session_uid, frame), read)
