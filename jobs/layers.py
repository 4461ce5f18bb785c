"""Layers over a result: looks, upper-body clips and the user's own keys."""

from numbers import Real

from bpy.types import Action, Object

from ..core.errors import RestrideError
from ..core.steps import finish
from ..scene import session, tweaks
from ..scene.blocks.playing import active_action
from ..scene.kinds import as_rig, character_of
from ..scene.properties.layers import USUAL_FADE, layers_of, tweak_action
from ..scene.properties.result import job_of, record_of
from ..scene.properties.rows import store
from ..scene.selection import shown_by
from ..scene.staging import scene_rate
from .delivery import read_clips
from .job import in_one_step
from .loops import MakeLoop
from .results import frame_range, required_result

LONGEST_FADE = 1e6  # seconds


def _checked_fade(fade: object) -> float:
    if not (isinstance(fade, Real) and 0 <= float(fade) < LONGEST_FADE):
        raise RestrideError(f"fade is {fade!r}, and must be a number of seconds, zero or more.")
    return float(fade)


@in_one_step
def add_look(
    obj: Object, target: Object, frame_start: int, frame_end: int, *, fade: float = USUAL_FADE
) -> None:
    """From the next job on, the head, and the chest if need be, turn to `target` over these frames."""
    character, fade = as_rig(character_of(obj)), _checked_fade(fade)
    first, last = frame_range(frame_start, frame_end)
    if not isinstance(target, Object) or session.is_deleted(target) or target == obj:
        raise RestrideError("A look needs a target: any object other than the character.")
    finish(character.load())
    character.check_layer(looks=True)
    store(layers_of(obj).looks.add(), target=target, start=first, end=last, fade=fade)


@in_one_step
def add_upper_body(
    obj: Object,
    clip: str,
    frame_start: int,
    frame_end: int,
    *,
    fade: float = USUAL_FADE,
    in_step: bool = True,
) -> None:
    """From the next job on, a clip's arms and chest play over these frames.

    With `in_step`, a clip that travels keeps in step with the feet. Any other plays from its start.
    """
    character, fade = as_rig(character_of(obj)), _checked_fade(fade)
    first, last = frame_range(frame_start, frame_end)
    [(source, read)] = finish(read_clips(character, character.source(clip)))
    character.check_layer(looks=False)
    character.remember(source, read)
    row = layers_of(obj).upper_bodies.add()
    store(row, clip=source.name, start=first, end=last, fade=fade, in_step=bool(in_step))


@in_one_step
def add_tweak_layer(obj: Object) -> Action:
    """The additive action that takes your own keys from now on, while the result goes on solving beneath it.

    Its keys move with their footsteps. Calling it again gives the same action.
    """
    character, result = as_rig(character_of(obj)), required_result(obj)
    if job_of(record_of(result)) == MakeLoop.job:
        raise RestrideError("A loop takes no tweak layer. Pin it, and key it directly.")
    if active_action(shown_by(obj, result)) is None:
        raise RestrideError(f"'{result.name}' no longer plays its own action.")
    finish(character.load())
    return tweaks.add_layer(shown_by(obj, result), result, character.body.size, scene_rate())


@in_one_step
def remove_tweak_layer(obj: Object) -> Action:
    """Let the result play alone again. Gives the layer's action, which stays in the file."""
    shown = shown_by(character_of(obj).obj)
    if tweak_action(shown) is None:
        raise RestrideError(f"'{shown.name}' has no tweak layer.")
    return tweaks.drop_layer(shown)
