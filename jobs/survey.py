"""Each clip's gait and speed, for the list of clips."""

import numpy as np
from bpy.types import Object

from ..core.analysis.gaits import Gait
from ..core.analysis.library import Analysis
from ..core.analysis.travel import travel_of
from ..core.steps import Steps
from ..scene.kinds import character_of
from ..scene.library import Library
from ..scene.properties.character import settings_of
from ..scene.properties.rows import store
from ..scene.staging import check_guards
from .job import Job, as_stored


@Job
def survey_clips(obj: Object) -> Steps[None]:
    """Read all the clips, and store each one's `gait` and `speed` on its entry of `obj.restride.clips`."""
    analysis = yield from Library(character_of(obj)).analysis()
    check_guards()
    store_gaits(obj, analysis)


def store_gaits(obj: Object, analysis: Analysis) -> None:
    """A clip's gait is the one that fills most of it."""
    nodes, entries = analysis.nodes, {entry.number: entry for entry in settings_of(obj).clips}
    for index, clip in enumerate(analysis.clips):
        if not clip.id.mirrored and clip.number in entries:
            gait = Gait(np.bincount(analysis.behaviours.gait[nodes.clip == index], minlength=1).argmax())
            speed = as_stored(travel_of(clip, analysis.body.size).cruising)
            store(entries[clip.number], gait=gait.name.lower(), speed=speed)
