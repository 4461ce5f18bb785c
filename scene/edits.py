"""Noticing edits to a large library without comparing all its keys, which takes longer than most jobs."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

import bpy
from bpy.types import Action

from . import compat
from .cache import doubt, trusting
from .character import Character

SMALL_LIBRARY = 16  # clips

_glances: dict[int, int] = {}  # the last one at each action, by its session id


@contextmanager
def comparing_only(character: Character, needed: Collection[str | None] | None) -> Iterator[None]:
    """Of a large library, reading compares the `needed` clips and those that may have been edited.

    With None it compares them all.
    """
    character.source()
    if len(character.sources) <= SMALL_LIBRARY:
        yield
        return
    actions = [each.action for each in character.sources if each.action]
    changed = [action for action in actions if _looks_changed(action)]
    # Blender reports no edits to the actions of an object that it does not evaluate.
    shown = character.obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    if needed is not None and shown.is_evaluated:
        actions = changed + [action for name in needed if (action := character.source(name).action)]
    doubt({action.session_uid for action in actions})
    with trusting():
        yield


def _looks_changed(action: Action) -> bool:
    """By each curve's number of keys and middle value, for a script's bulk writes, which go unreported."""
    curves = compat.fcurves(action)
    middle = (curves[0].range()[0] + curves[0].range()[1]) / 2 if curves else 0
    seen = hash(tuple((len(each.keyframe_points), each.evaluate(middle)) for each in curves))
    before, _glances[action.session_uid] = _glances.get(action.session_uid), seen
    return seen != before
