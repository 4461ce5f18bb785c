"""Evaluating a mesh object on any frame, without touching it."""

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
from bpy.types import Action, Object

from ...core.errors import RestrideError
from .. import compat
from ..rig.channels import standing_of
from ..staging import stand_in
from .movers import (
    SIMULATIONS,
    fitting_owner,
    main_action,
    modifiers_of,
)

Show = Callable[[float], tuple[Any, Any]]  # from a frame to the evaluated object and its dependency graph


def cue(owner: Any, action: Action, slot: str) -> None:
    """Let an armature or shape keys play `action` alone, with nothing left over from other actions."""
    if isinstance(owner, Object):
        standing = standing_of(owner)
        standing.restore(owner, {path for path in standing.animated if path.startswith("pose.")})
    else:
        keyed = {curve.data_path for each in bpy.data.actions for curve in compat.fcurves(each)}
        for key in owner.key_blocks:
            if key.path_from_id("value") in keyed:
                key.value = 0
    owner.animation_data_create().use_tweak_mode = False
    compat.assign(owner, action, slot)


@contextmanager
def player(obj: Object, action: Action | None = None, holder: Object | None = None) -> Iterator[Show]:
    """Plays `obj` without touching it: with `action`, or with the mesh of `holder`, if there is one."""
    if obj.mode == "EDIT":
        raise RestrideError(f"'{obj.name}' is in Edit Mode. Leave Edit Mode first.")
    with ExitStack() as stack:
        if modifiers_of(obj, *SIMULATIONS) and not holder:
            # A copy would have neither the cache nor the things that it collides with.
            scene, layer, actor = bpy.context.scene, bpy.context.view_layer, obj
            if obj.hide_viewport or obj.name not in layer.objects:
                raise RestrideError(
                    f"'{obj.name}' is disabled in viewports, so it is not simulated. Enable it."
                )
            stack.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
        else:
            scene, actor = stack.enter_context(stand_in(obj))
            layer, actor.show_only_shape_key = scene.view_layers[0], False
            if holder:
                actor.data = holder.data
            if action:
                _recast(actor, action, stack)

        def show(frame: float) -> tuple[Any, Any]:
            # Not `layer.update()`: that makes the graph an active one, which writes poses back to the file.
            scene.frame_set(math.floor(frame), subframe=frame % 1)
            return actor.evaluated_get(layer.depsgraph), layer.depsgraph

        yield show


@contextmanager
def as_shown(obj: Object) -> Iterator[tuple[Any, Any]]:
    """The evaluated object as it is now, unkeyed changes included, and its dependency graph."""
    graph = bpy.context.evaluated_depsgraph_get()
    if obj.mode != "EDIT" and obj.evaluated_get(graph) != obj and not obj.hide_viewport:
        yield obj.evaluated_get(graph), graph
    else:
        with player(obj) as show:
            yield show(bpy.context.scene.frame_current_final)


def _recast(actor: Any, action: Action, stack: ExitStack) -> None:
    """Give a stand-in an armature or shape keys of its own, which play `action`."""
    owner, slot = fitting_owner(actor, action)
    if isinstance(owner, Object):
        twin: Any = owner.copy()
        stack.callback(bpy.data.objects.remove, twin)
        twin.hide_viewport = False
        for modifier in actor.modifiers:
            if modifier.type == "ARMATURE" and modifier.object == owner:
                modifier.object = twin
        if actor.parent == owner:
            inverse, kind, bone = actor.matrix_parent_inverse.copy(), actor.parent_type, actor.parent_bone
            actor.parent = twin
            actor.parent_type, actor.parent_bone, actor.matrix_parent_inverse = kind, bone, inverse
    elif main_action(actor) == action:
        return  # a copy of all the shape keys would be large
    else:
        mesh = actor.data
        actor.data = mesh.copy()
        stack.callback(bpy.data.meshes.remove, actor.data)
        stack.callback(setattr, actor, "data", mesh)
        twin = actor.data.shape_keys
    cue(twin, action, slot)
    twin.animation_data.use_nla = False
