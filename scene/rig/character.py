"""An armature as a `Character`."""

from functools import cached_property
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Action, Object

from ...core.body import Performance
from ...core.clip import Clip
from ...core.errors import RestrideError
from ...core.skeleton.anatomy import Overrides, detect
from ...core.skeleton.body import Skeleton, SkeletonPerformance
from ...core.skeleton.bvh import read_bvh
from ...core.steps import Progress, Steps
from .. import compat
from ..cache import cached
from ..character import Character
from ..clips import ClipSource
from ..keys import Channel, checksum, fingerprint, write_channels
from ..settings import settings_of, store
from ..staging import scene_rate
from . import building, reading
from .channels import NEUTRAL, animated_paths, fitting_slot, keyed_paths, rotation_channel, standing_values
from .structure import read_rig, structure_checksum
from .writing import bone_channels

SURVEYED_CLIPS = 12


class RigCharacter(Character):
    body: Skeleton

    @classmethod
    def from_files(cls, path: Path, scale: float, up: str | None) -> Steps[Object]:
        yield Progress(f"Reading {path.name}", 0)
        obj = building.bvh_armature(read_bvh(path), scale, up or "Y")
        store(settings_of(obj), import_scale=scale, import_up=up or "Y")
        return obj

    @classmethod
    def extent_in(cls, path: Path) -> float:
        joints = read_bvh(path).matrices(slice(1))[0, :, :3, 3]
        return float(
            np.ptp(joints[1:] if len(joints) > 2 else joints, axis=0).max()
        )  # a root may stay far behind

    @cached_property
    def _animated(self) -> frozenset[str]:
        return animated_paths(self.obj)

    @cached_property
    def _standing(self) -> dict[str, tuple[float, ...]]:
        return standing_values(self.obj, self._animated)

    def playing(self) -> ClipSource | None:
        animation = self.obj.animation_data
        if animation is None:
            return None
        heard = [
            strip.action
            for track in animation.nla_tracks
            if not track.mute
            for strip in track.strips
            if not strip.mute
        ]
        action = animation.action or (heard[0] if len(set(heard)) == 1 else None)
        return self._from_action(action, None) if action else None

    def _from_action(self, action: Action, fps: float | None) -> ClipSource:
        slot = fitting_slot(self.obj, action)
        if slot is None:
            raise RestrideError(f"Action '{action.name}' does not key the bones of '{self.obj.name}'.")
        return ClipSource(action.name, fps or scene_rate(), action, slot)

    def source_from(self, source: Any, fps: float | None) -> Steps[ClipSource]:
        if isinstance(source, Action):
            return self._from_action(source, fps)
        if isinstance(source, Path):
            bvh = read_bvh(source)
            action = yield from building.bvh_action(self.obj, bvh)
            return ClipSource(bvh.name, fps or bvh.fps, action, compat.slots(action)[0], notes=bvh.notes)
        if not isinstance(source, Object) or source.type != "ARMATURE":
            raise RestrideError(
                f"A clip for '{self.obj.name}' comes from an action, an armature or a BVH file."
            )
        other = RigCharacter(source)
        theirs = other.playing() or other.source()
        theirs = next((each for each in other.sources if each.action == theirs.action), theirs)
        if source == self.obj:
            return self._from_action(theirs.action, fps or theirs.fps)
        take = yield from reading.read_take(source, theirs, other._standing)
        action = yield from building.copied_action(self.obj, source, take)
        return ClipSource(theirs.name, fps or theirs.fps, action, compat.slots(action)[0])

    def _inputs(self, source: ClipSource) -> Any:
        """All that decides where a clip puts the bones, beyond the rig's structure."""
        if source.action is None or source.slot not in compat.slots(source.action):
            return source.name, source.action and fingerprint(compat.fcurves(source.action))
        if source.name not in self._checksums:
            action, obj = source.action, self.obj
            curves = compat.fcurves(action, source.slot)
            keyed = {curve.data_path for curve in curves}
            place = [tuple(getattr(obj, name)) for name in NEUTRAL if name not in keyed]
            holder = obj.parent and np.array(obj.parent.matrix_world @ obj.matrix_parent_inverse)
            span = source.frames or (action.use_frame_range and tuple(action.frame_range))
            self._checksums[source.name] = checksum(
                fingerprint(curves), place, holder, span, source.fps, source.name
            )
        return self._checksums[source.name]

    def load(self) -> Steps[None]:
        obj, settings = self.obj, self.settings
        if obj.mode == "EDIT":
            raise RestrideError(f"'{obj.name}' is in Edit Mode. Leave Edit Mode first.")
        self.source()
        self._checksums: dict[str, int] = {}
        picks = np.unique(np.linspace(0, len(self.sources) - 1, SURVEYED_CLIPS).round().astype(int))
        surveyed = [self.sources[index] for index in picks]
        overrides = Overrides(
            hips=settings.hips if settings.use_hips else None,
            legs=tuple((leg.top, leg.toe) for leg in settings.legs) if settings.use_legs else None,
            size=settings.size if settings.use_size else None,
            facing=settings.facing,
        )

        def make() -> Steps[Skeleton]:
            survey = yield from reading.read_survey(obj, surveyed, self._standing)
            rig = read_rig(obj)
            return Skeleton(rig, detect(rig, survey, overrides))

        posed = [
            (path, values)
            for path, values in self._standing.items()
            if values != NEUTRAL[path.rpartition(".")[2]]
        ]
        inputs = (structure_checksum(obj), checksum(posed), overrides, *map(self._inputs, surveyed))
        self.body = yield from cached(obj.session_uid, "body", inputs, make)

    def read(self, source: ClipSource) -> Steps[Clip]:
        def make() -> Steps[Clip]:
            take = yield from reading.read_take(self.obj, source, self._standing)
            return self.body.read(take, source.floor)

        inputs = (self.body, self._inputs(source), source.floor)
        return (yield from cached(self.obj.session_uid, ("clip", source.name), inputs, make))

    def show_body(self) -> None:
        super().show_body()
        settings, names, anatomy = self.settings, self.body.rig.names, self.body.anatomy
        if not settings.use_hips:
            store(settings, hips=names[anatomy.hips])
        legs = [(names[leg.chain[0]], names[leg.toe]) for leg in anatomy.legs]
        if not settings.use_legs and legs != [(leg.top, leg.toe) for leg in settings.legs]:
            settings.legs.clear()
            for top, toe in legs:
                store(settings.legs.add(), top=top, toe=toe)

    def write(
        self, performance: Performance, kept: slice, name: str, first_frame: int, reuse: ID | None
    ) -> Steps[ID]:
        assert isinstance(performance, SkeletonPerformance)
        obj = self.obj
        into_armature = np.linalg.inv(np.array(obj.matrix_world, float))
        frames = range(len(performance.plan))[kept]
        channels = yield from bone_channels(
            obj,
            frames,
            lambda part: into_armature @ performance.matrices(part),
            self._standing,
            self._animated,
        )
        # A clip that keys the object would leave it somewhere else, so the result holds it where it is.
        keyed = (
            {
                path
                for source in self.sources
                if source.action
                for path in keyed_paths(source.action, source.slot)
            }
            if self._animated & NEUTRAL.keys()
            else set()
        )
        for path in ("location", rotation_channel(obj.rotation_mode), "scale"):
            if path in keyed:
                channels += [
                    Channel(path, axis, "Object Transforms", np.array([value]))
                    for axis, value in enumerate(getattr(obj, path))
                ]
        action: Any = reuse or bpy.data.actions.new(name)
        write_channels(action, obj, channels, first_frame)
        action.use_fake_user = action.use_frame_range = True
        action.frame_start, action.frame_end = first_frame, first_frame + len(frames) - 1
        return action

    def play(self, result: ID | ClipSource) -> Object:
        action: Any = result.action if isinstance(result, ClipSource) else result
        slot = reading.slot_of(self.obj, result) if isinstance(result, ClipSource) else None
        animation = self.obj.animation_data_create()
        if animation.action == action and slot is None:
            return self.obj
        animation.use_tweak_mode = False
        if animation.action and animation.action.users == 1:  # Blender would not save it
            animation.action.use_fake_user = True
        keyed = keyed_paths(action, slot or compat.slots(action)[0])
        for path in self._animated - keyed:
            if path in self._standing:
                bone, _, name = path.rpartition(".")
                setattr(self.obj.path_resolve(bone), name, self._standing[path])
        compat.assign(self.obj, action, slot)
        animation.action_influence, animation.action_blend_type = 1, "REPLACE"
        for track in animation.nla_tracks:
            store(track, is_solo=False)
        return self.obj

    def fingerprint(self, result: Any) -> str:
        return f"{fingerprint(compat.fcurves(result)):08x}"

    def is_used(self, result: ID) -> bool:
        animation = self.obj.animation_data
        return result.users > 1 + result.use_fake_user + bool(animation and animation.action == result)

    def discard(self, result: Any) -> None:
        bpy.data.actions.remove(result)
