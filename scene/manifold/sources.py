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
from ..character import Character
from ..clips import ClipSource
from ..layers import listed_layers
from ..properties.result import record_of
from ..session import cached
from ..showing import Shot
from ..staging import scene_rate
from .repertoires import TOO_SHORT, Repertoires


def load_motion(own: Repertoires, motion: ClipSource | Shot) -> Steps[tuple[Repertoires, Clip]]:
    """Repertoires that hold the motion, and the motion as a clip.

    A clip of the library is in `own` already. A shot, or a result that is on the list, is read and added.
    """
    character = own.library.character
    if isinstance(motion, Shot):
        body, clip = yield from _read_shown(character, motion)
        parts = _parts(motion.result)
        if motion.result:
            parts += _upper_body_parts(character)
    elif motion.number in own.library.shots:
        body = character.body
        clip = yield from character.clip(motion)
        parts = _parts(motion.action or motion.object)
    else:
        return own, own.clip(motion)
    if not has_phase(clip):
        raise RestrideError(TOO_SHORT.format(motion.name))
    inputs = (own.footfalls, own.learned, clip, tuple(parts))
    footfalls, learned = yield from cached(
        character.obj, "shot's repertoires", inputs, lambda: _repertoires(own, body, clip, parts)
    )
    return replace(own, footfalls=footfalls, learned=learned), clip


def _read_shown(character: Character, shot: Shot) -> Steps[tuple[Body, Clip]]:
    """`Character.read_shot`, cached until anything that moves the shot's object changes."""
    inputs = (character.body, deep_checksum([shot.object]), shot.frames, scene_rate())
    return cached(character.obj, "shot", inputs, lambda: character.read_shot(shot))


def _repertoires(
    own: Repertoires, body: Body, clip: Clip, parts: list[ShotPart]
) -> Steps[tuple[Repertoire, LearnedRepertoire | None]]:
    """The repertoires with the shot added. The learned one is None unless its model fits this body."""
    footfalls = yield from read_shot(own.footfalls, body, clip, parts)
    if own.learned and own.learned.model.fits(body):
        return footfalls, LearnedRepertoire(footfalls, own.learned.model)
    return footfalls, None


def _upper_body_parts(character: Character) -> list[ShotPart]:
    """The frames on which each of the character's upper-body clips plays."""
    layers = listed_layers(character).upper_bodies
    return [ShotPart((each.start, each.end), each.source.number, clip_frames=None) for each in layers]


def _parts(result: ID | None) -> list[ShotPart]:
    """Which clip plays on which frames, from a result's record. Empty with no result.

    The first half of a blend counts as the frame that it leaves, and the second as the one it arrives at.
    """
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
