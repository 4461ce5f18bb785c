"""Evaluating a mesh object on any frame, without touching it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import bpy
from bpy.types import Action, Key, Object

from ...core.errors import RestrideError
from ..blocks import compat
from ..blocks.checksums import SIMULATIONS
from ..blocks.evaluation import Evaluated, ScratchScene, scratch_scene, set_frame
from ..blocks.keys import set_channel_value
from ..rig.channels import standing_of
from ..rig.reading import cue, solo
from .movers import fitting_owner, keyed_shapes, main_action, modifiers_of

Show = Callable[[float], Evaluated]  # from a frame to the object as it is on that frame


def clear_shapes(keys: Key) -> None:
    """Set to zero all the values that an action may have left on these shape keys."""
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
        stand_in = stage.stand_ins[obj]
        stand_in.show_only_shape_key = False
        if holder:
            stand_in.data = holder.data
        if isinstance(owner, Object):
            solo(stage, owner)
            cue(stage, owner, action, slot, standing_of(owner))
        elif action and main_action(obj) != action:  # a copy of all the shape keys may be large
            _play_on_copied_shapes(stage, stand_in, action, slot)

        def show(frame: float) -> Evaluated:
            stage.go_to(frame)
            return Evaluated(stage.evaluated(obj), stage.depsgraph)

        yield show


@contextmanager
def _simulation(obj: Object) -> Iterator[Show]:
    """Plays it in the user's own scene: a copy would lack the cache and the things that it collides with."""
    scene, layer = bpy.context.scene, bpy.context.view_layer
    if obj.hide_viewport or obj.name not in layer.objects:
        raise RestrideError(f"'{obj.name}' is disabled in viewports, so it is not simulated. Enable it.")

    def show(frame: float) -> Evaluated:
        set_frame(scene, frame)
        return Evaluated(obj.evaluated_get(layer.depsgraph), layer.depsgraph)

    now = scene.frame_current_final
    try:
        yield show
    finally:
        set_frame(scene, now)


def _play_on_copied_shapes(stage: ScratchScene, stand_in: Object, action: Action, slot: int) -> None:
    stand_in.data = stage.own(stand_in.data.copy())
    keys = stand_in.data.shape_keys
    clear_shapes(keys)
    animation = keys.animation_data_create()
    animation.use_tweak_mode = animation.use_nla = False
    compat.assign(keys, action, slot)
