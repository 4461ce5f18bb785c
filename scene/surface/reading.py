"""A moving mesh object, as evaluated world-space frames."""

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object

from ...core.arrays import Floats
from ...core.errors import RestrideError
from ...core.steps import Progress, Steps
from ...core.surface.anatomy import Recording
from ...core.surface.faces import Faces
from .. import compat
from ..clips import ClipSource
from ..keys import checksum
from ..rig.channels import animated_paths, standing_values
from ..staging import stand_in
from .meshes import check_frame, world_shape
from .movers import SIMULATIONS, fitting_owner, modifiers_of, motion_checksum, span_of
from .storage import is_stored

Show = Callable[[float], tuple[Any, Any]]  # from a frame to the evaluated object and its dependency graph


def cue(owner: Any, action: Action, slot: str) -> None:
    """Let an armature or shape keys play `action` alone, with nothing left over from other actions."""
    if isinstance(owner, Object):
        for path, values in standing_values(owner, animated_paths(owner)).items():
            bone, _, name = path.rpartition(".")
            setattr(owner.path_resolve(bone), name, values)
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
        layer.update()

        def show(frame: float) -> tuple[Any, Any]:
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
    else:
        mesh = actor.data
        actor.data = mesh.copy()
        stack.callback(bpy.data.meshes.remove, actor.data)
        stack.callback(setattr, actor, "data", mesh)
        twin = actor.data.shape_keys
    cue(twin, action, slot)
    twin.animation_data.use_nla = False


@dataclass(frozen=True)
class Take:
    """A clip's source, and the object through which it is seen."""

    source: ClipSource
    obj: Object
    holder: Object | None

    @classmethod
    def of(cls, character: Object, source: ClipSource) -> "Take":
        """An imported character's own transform and modifiers apply to its stored clips."""
        if source.object is None or source.object.type != "MESH":
            raise RestrideError(
                f"The mesh of clip '{source.name}' was deleted. Remove the clip from the list."
            )
        worn = is_stored(source.object) and is_stored(character.data)
        return cls(source, character, source.object) if worn else cls(source, source.object, None)

    def player(self) -> Any:
        return player(self.obj, self.source.action, self.holder)

    def frames(self) -> Floats:
        scene, source = bpy.context.scene, self.source
        whole = span_of(self.holder or self.obj, source.action)
        first, last = source.frames or whole or (scene.frame_start, scene.frame_end)
        if whole and is_stored(source.object):
            first, last = max(first, whole[0]), min(last, whole[1])
        if last < first:
            raise RestrideError(f"Clip '{source.name}' is trimmed to frames that it does not have.")
        return np.linspace(first, last, min(round(last - first), 10**7) + 1)

    def checksum(self) -> int:
        """Changes when the clip does. Two frames stand in for what cannot be listed, such as drivers."""
        source, frames = self.source, self.frames()
        total = checksum(source.name, source.fps, source.floor, frames)
        total = checksum(motion_checksum(self.holder or self.obj, source.action), start=total)
        with self.player() as show:
            for frame in frames[[0] if modifiers_of(self.obj, *SIMULATIONS) else [0, 2 * len(frames) // 5]]:
                total = checksum(world_shape(show(frame)[0])[0], start=total)
        return total

    def record(self, faces: Faces, model: str) -> Steps[Recording]:
        source, frames = self.source, self.frames()
        points = np.empty((len(frames), faces.vertex_count, 3), np.float32)
        with self.player() as show:
            for simulation in modifiers_of(self.obj, *SIMULATIONS):
                for frame in range(simulation.point_cache.frame_start, math.floor(frames[0])):
                    yield Progress(f"Simulating '{self.obj.name}'", 0)
                    show(frame)
            for row, frame in enumerate(frames.tolist()):
                yield Progress(f"Reading '{source.name}'", row / len(frames))
                shape, own = world_shape(show(frame)[0])
                check_frame(f"Frame {frame:g} of '{source.name}'", shape, own, faces, model)
                points[row] = shape
        step = float(frames[1] - frames[0]) if len(frames) > 1 else 1.0
        recording = Recording(source.name, points, source.fps / step, float(frames[0]), step)
        guessed = not source.frames and span_of(self.holder or self.obj, source.action) is None
        return _without_still_ends(recording) if guessed else recording


def _without_still_ends(recording: Recording) -> Recording:
    """A cache holds its first and last shape for the rest of the scene's range."""
    frames, first, last = recording.frames, 0, len(recording.frames) - 1
    while last > 0 and np.array_equal(frames[last - 1], frames[-1]):
        last -= 1
    while first < last and np.array_equal(frames[first + 1], frames[0]):
        first += 1
    return replace(recording, frames=frames[first : last + 1], first_frame=recording.first_frame + first)
