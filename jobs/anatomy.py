"""Correcting what was detected in an armature, a bone at a time."""

from bpy.types import Object

from ..core.bodies.skeleton.corrections import PARTS, corrected
from ..core.steps import Steps
from ..scene.kinds import as_rig, character_of
from ..scene.rig.character import RigCharacter
from ..scene.staging import check_guards
from .job import Job, check_choice


def _apply(character: RigCharacter) -> Steps[None]:
    yield from character.load()
    check_guards()
    character.show_body()


@Job
def set_part(obj: Object, bone: str, part: str) -> Steps[None]:
    """Say what a bone is: "HIPS", "FOOT", "NOT_LEG", "CHEST", "HEAD", "HAND", or "TAIL" for the tail's tip.

    A foot adds its leg, and a hand its arm. A leg that the bone was in is otherwise no leg any more.
    """
    check_choice("part", part, PARTS)
    character = as_rig(character_of(obj))
    yield from character.load()
    yield from _apply(character.with_overrides(corrected(character.body, bone, part)))


@Job
def reset_parts(obj: Object) -> Steps[None]:
    """Go back to the hips, legs, chest, head, hands and tail that are detected."""
    character = as_rig(character_of(obj))
    yield from _apply(character.with_overrides(character.overrides.without_bones()))
