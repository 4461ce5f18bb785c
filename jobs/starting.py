"""Getting a new character ready for Follow Path: its clips listed, and one that travels playing."""

import bpy
from bpy.types import Object

from ..core.analysis.loops import find_loops, whole_loop
from ..core.analysis.names import NameHint, name_hints
from ..core.analysis.travel import travel_of
from ..core.errors import RestrideError
from ..core.motion.clip import Clip
from ..core.steps import Steps
from ..scene.character import Character
from ..scene.clips import ClipSource, entry_for, trim
from ..scene.kinds import character_of
from ..scene.properties.rows import store
from .takes import with_takes_split

GAIT_ORDER = ("walk", "run", "", "idle")
MOST_TRIED = 6  # clips that are read whatever their keys suggest
MOST_WITHOUT_STRIDE = 3  # clips that travel but cannot repeat, after which the first of them will do


def start_character(obj: Object, sources: list[ClipSource]) -> Steps[None]:
    """List the clips, and play the `starting_clip`.

    The running job has made `obj`, so its list may be written before the job's last step.
    """
    for source in sources:
        entry_for(obj, source)
    bpy.context.view_layer.update()
    character = character_of(obj)
    character.source()  # which refuses a character with no motion
    for source in (yield from with_takes_split(character, list(character.sources))):
        trim(entry_for(obj, source), source)
    source, clip = yield from starting_clip(character, character.sources)
    character.remember(source, clip)
    store(character.settings, clip_index=character.sources.index(source))
    character.play(source)


def _rank(hint: NameHint) -> tuple[bool, int, float]:
    return hint.is_other, GAIT_ORDER.index(hint.gait), hint.extras


def starting_clip(character: Character, sources: list[ClipSource]) -> Steps[tuple[ClipSource, Clip]]:
    """The first clip that travels and can repeat, in the order that their names suggest.

    Failing that it is the first that travels, or else the very first.
    """
    yield from character.load()
    body, travelling = character.body, []
    hints = name_hints([source.name for source in sources])
    ranks = {source.number: _rank(hint) for source, hint in zip(sources, hints, strict=True)}
    sources = sorted(sources, key=lambda source: ranks[source.number])
    for tried, source in enumerate(sources):
        if tried >= MOST_TRIED and not character.may_travel(source):
            continue
        try:
            clip = yield from character.clip(source)
        except RestrideError:  # it is refused when it is used
            continue
        if travel_of(clip, body.size).cruising:
            travelling.append((source, clip))
            if len(sources) == 1 or whole_loop(body, clip) or find_loops(body, clip):
                return travelling[-1]
            if len(travelling) == MOST_WITHOUT_STRIDE:
                break
    if travelling:
        return travelling[0]
    return sources[0], (yield from character.clip(sources[0]))
