"""Evaluating a mesh object on any frame, without touching it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Action, Object

from ...core.errors import RestrideError
from ..blocks import compat
from ..blocks.checksums import SIMULATIONS
from ..blocks.evaluation import ScratchScene, scratch_scene
from ..blocks.keys import set_channel_value
from ..rig.channels import standing_of
from ..rig.reading import cue, solo
from .movers import fitting_owner, keyed_shapes, main_action, modifiers_of

Show = Callable[[float], tuple[Any, Any]]  # from a frame to the evaluated object and its dependency graph


def clear_shapes(keys: Any) -> None:
    """Leave nothing over from any action that has played on these shape keys."""
    for path in keyed_shapes(keys):
        set_channel_value(keys, path, 0.0)


def check_not_editing(obj: Object) -> None:
    if obj.mode == "EDIT":
        raise RestrideError(f"'{obj.name}' is in Edit Mode. Leave Edit Mode first.")


@contextmanager
def player(obj: Object, action: Action | None = None, holder: Object | None = None) -> Iterator[Show]:
    """Plays `obj` without touching it: with `action`, or with the mesh of `holder`, if there is one."""
    check_not_editing(obj)
    if modifiers_of(obj, *SIMULATIONS) and not holder:
        with _simulation(obj) as show_simulated:
            yield show_simulated
        return
    owner, slot = fitting_owner(obj, action) if action else (None, 0)
    with scratch_scene([obj], recast=owner if isinstance(owner, Object) else None) as stage:
        actor = stage.stand_ins[obj]
        actor.show_only_shape_key = False
        if holder:
            actor.data = holder.data
        if isinstance(owner, Object):
            solo(stage, owner)
            cue(stage, owner, action, slot, standing_of(owner))
        elif action and main_action(obj) != action:  # a copy of all the shape keys may be large
            _recast_shapes(stage, actor, action, slot)

        def show(frame: float) -> tuple[Any, Any]:
            stage.go_to(frame)
            return stage.evaluated(obj), stage.depsgraph

        yield show


@contextmanager
def _simulation(obj: Object) -> Iterator[Show]:
    """In the user's own scene: a copy would have neither the cache nor the things that it collides with."""
    scene, layer = bpy.context.scene, bpy.context.view_layer
    if obj.hide_viewport or obj.name not in layer.objects:
        raise RestrideError(f"'{obj.name}' is disabled in viewports, so it is not simulated. Enable it.")

    def show(frame: float) -> tuple[Any, Any]:
        scene.frame_set(int(frame // 1), subframe=frame % 1)
        return obj.evaluated_get(layer.depsgraph), layer.depsgraph

    now = scene.frame_current_final
    try:
        yield show
    finally:
        scene.frame_set(int(now // 1), subframe=now % 1)


def _recast_shapes(stage: ScratchScene, actor: Any, action: Action, slot: int) -> None:
    actor.data = stage.own(actor.data.copy())
    keys = actor.data.shape_keys
    clear_shapes(keys)
    animation = keys.animation_data_create()
    animation.use_tweak_mode = animation.use_nla = False
    compat.assign(keys, action, slot)
