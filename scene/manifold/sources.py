"""The motion that a transfer answers: a clip of the source's library, or a shot that stays out of it."""

from dataclasses import replace

from bpy.types import ID

from ...core.errors import RestrideError
from ...core.manifold.learned import LearnedRepertoire
from ...core.motion.body import Body
from ...core.motion.clip import Clip
from ...core.steps import Steps
from ...core.transfer.repertoire import Repertoire, has_phase
from ...core.transfer.shots import ShotPart, read_shot
from ..blocks.checksums import deep_checksum
from ..clips import ClipSource
from ..layers import listed_layers
from ..properties.result import record_of
from ..session import cached
from ..showing import Shot
from ..staging import scene_rate
from .repertoires import TOO_SHORT, Repertoires


def load_motion(own: Repertoires, motion: ClipSource | Shot) -> Steps[tuple[Repertoires, Clip]]:
    """The clip, and repertoires that hold it."""
    character = own.library.character
    if isinstance(motion, Shot):
        shown = (character.body, deep_checksum([motion.object]), motion.frames, scene_rate())
        body, clip = yield from cached(character.obj, "shot", shown, lambda: character.read_shot(motion))
        layers = listed_layers(character).upper_bodies if motion.result else ()
        overlays = [ShotPart((each.start, each.end), each.source.number, None) for each in layers]
        parts = [*_parts(motion.result), *overlays]
    elif motion.number in own.library.shots:
        body, clip = character.body, (yield from character.clip(motion))
        parts = _parts(motion.action or motion.object)
    else:
        return own, own.clip(motion)
    if not has_phase(clip):
        raise RestrideError(TOO_SHORT.format(motion.name))
    inputs = (own.footfalls, own.learned, clip, tuple(parts))
    made = cached(character.obj, "shot's repertoires", inputs, lambda: _repertoires(own, body, clip, parts))
    footfalls, learned = yield from made
    return replace(own, footfalls=footfalls, learned=learned), clip


def _repertoires(
    own: Repertoires, body: Body, clip: Clip, parts: list[ShotPart]
) -> Steps[tuple[Repertoire, LearnedRepertoire | None]]:
    footfalls = yield from read_shot(own.footfalls, body, clip, parts)
    if own.learned and own.learned.model.fits(body):
        return footfalls, LearnedRepertoire(footfalls, own.learned.model)
    return footfalls, None


def _parts(result: ID | None) -> list[ShotPart]:
    """Each half of a blend counts as the frame of a clip that it starts or ends with."""
    found = []
    for span in record_of(result).spans if result else ():
        (first, last), (start, end) = span.frames, span.clip_frames
        if span.into:
            middle = (first + last) / 2
            found.append(ShotPart((first, middle), span.name_link.number, (start, start)))
            found.append(ShotPart((middle, last), span.into_link.number, (end, end)))
        else:
            found.append(ShotPart((first, last), span.name_link.number, (start, end)))
    return found
