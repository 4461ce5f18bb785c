"""The main button's job: the shot as the sidebar has it, from one clip or from all of them."""

import bpy
from bpy.types import Object

from ..core.errors import RestrideError
from ..core.steps import Steps
from ..scene.crowds import is_walker
from ..scene.kinds import character_of
from ..scene.results import Result
from ..scene.selection import chosen_curve, ground_of
from .cues import listed_request
from .job import Job, check_choice
from .live import new_take
from .paths import follow_path
from .synthesis import synthesize


@Job
def animate(obj: Object, source: str | None = None) -> Steps[Result]:
    """`follow_path` for the `source` "ONE", or `synthesize` for "ALL", with the character's own settings.

    `source` defaults to `obj.restride.source`. Only "ALL" uses the cues. A crowd's walker is solved again as
    one of its crowd, unless `source` is given.
    """
    settings = character_of(obj).settings
    if source is None and is_walker(obj):
        return (yield from new_take.within(obj))
    source = source or settings.source
    check_choice("source", source, ("ONE", "ALL"))
    common = {"lock_feet": settings.lock_feet, "ground": ground_of(obj)}
    if source == "ALL":
        return (yield from synthesize.within(obj, **listed_request(obj), **common))
    if (curve := chosen_curve(bpy.context, obj)) is None:
        raise RestrideError(f"'{obj.name}' has no path. Draw one, or choose a curve object.")
    speed = settings.speed if settings.timing == "FILL" and settings.speed else None
    return (yield from follow_path.within(obj, curve, timing=settings.timing, speed=speed, **common))
