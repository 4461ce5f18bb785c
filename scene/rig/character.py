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
from ...core.skeleton.rig import lineage
from ...core.steps import Progress, Steps
from .. import compat
from ..cache import cached, recalled
from ..character import Character
from ..clips import ClipSource, Companion, companions_in, set_companions
from ..graph.settings import graph_settings
from ..keys import checksum, fingerprint, write_channels
from ..settings import record_of, settings_of, store, store_array
from . import building, extras, reading, renaming, results, sources
from .channels import NEUTRAL, Standing, deltas_of, fitting_slot, keyed_paths, standing_of
from .controls import find_controls
from .structure import read_rig, structure_checksum
from .travel import choose_travel, stage_result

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
        body = joints[1:] if len(joints) > 2 else joints  # a root may stay far behind
        return float(np.ptp(body, axis=0).max())

    @cached_property
    def _standing(self) -> Standing:
        return standing_of(self.obj)

    def playing(self) -> ClipSource | None:
        return sources.playing(self.obj)

    def placement(self) -> Any:
        parent = self.obj.parent
        return [
            self._standing.values[name] for name in NEUTRAL
        ], parent and not parent.animation_data and parent.matrix_world.copy()

    def switched_to(self) -> ClipSource | None:
        action = self.obj.animation_data and self.obj.animation_data.action
        fits = action and not record_of(action).format and fitting_slot(self.obj, action) is not None
        return sources.from_action(self.obj, action, None) if fits else None

    def fitting_actions(self) -> list[Action]:
        return sources.fitting_actions(self.obj)

    def source_from(self, source: Any, fps: float | None) -> Steps[ClipSource]:
        if isinstance(source, Action):
            return sources.from_action(self.obj, source, fps)
        if isinstance(source, Path):
            return (yield from sources.from_bvh(self.obj, source, fps))
        if not isinstance(source, Object) or source.type != "ARMATURE":
            raise RestrideError(f"A clip for '{self.obj.name}' comes from an action, an armature or a file.")
        other = RigCharacter(source)
        theirs = other.playing() or other.source()
        theirs = next((each for each in other.sources if each.action == theirs.action), theirs)
        if source == self.obj:
            return sources.from_action(source, theirs.action, fps or theirs.fps)
        return (yield from sources.from_armature(self.obj, source, theirs, fps))

    def _inputs(self, source: ClipSource) -> Any:
        """All that decides where a clip puts the bones, beyond the rig's structure."""
        if source.name not in self._checksums:
            action, obj, keys, keyed = source.action, self.obj, 0, set[str]()
            if action is not None:
                slot = source.slot if source.slot in compat.slots(action) else None
                keys, keyed = recalled(
                    (action.session_uid, slot),
                    lambda: (fingerprint(compat.fcurves(action, slot)), keyed_paths(action, slot)),
                )
            place = [self._standing.values[name] for name in NEUTRAL if name not in keyed]
            place += [each[:] for each in deltas_of(obj)]
            # An animated parent is somewhere else on every frame, and its keys count as structure.
            parent = obj.parent and not obj.parent.animation_data and np.array(obj.parent.matrix_world)
            span = source.frames or (action and action.use_frame_range and tuple(action.frame_range))
            self._checksums[source.name] = checksum(keys, place, parent, span, source.fps, source.name)
        return self._checksums[source.name]

    def load(self) -> Steps[None]:
        obj, settings = self.obj, self.settings
        if obj.mode == "EDIT":
            raise RestrideError(f"'{obj.name}' is in Edit Mode. Leave Edit Mode first.")
        if settings.use_size and not settings.size:
            raise RestrideError(
                f"The hip height of '{obj.name}' is set to zero. Enter it, or clear Own Size."
            )
        self.source()
        renaming.check_names(obj, self.sources)
        structure = structure_checksum(obj, self._standing.animated)
        self._checksums: dict[str, int] = {}
        picks = np.unique(np.linspace(0, len(self.sources) - 1, SURVEYED_CLIPS).round().astype(int))
        surveyed = [self.sources[index] for index in picks]
        overrides = Overrides(
            hips=settings.hips if settings.use_hips else None,
            legs=tuple((leg.top, leg.toe) for leg in settings.legs) if settings.use_legs else None,
            size=settings.size if settings.use_size else None,
            facing=settings.facing,
            ignored=tuple(bone.name for bone in graph_settings(obj).ignored if bone.name),
        )

        def make() -> Steps[Skeleton]:
            survey = yield from reading.read_survey(obj, surveyed, self._standing)
            rig = read_rig(obj)
            return Skeleton(rig, detect(rig, survey, overrides))

        inputs = (structure, checksum(self._standing.posed()), overrides, *map(self._inputs, surveyed))
        self.body = yield from cached(obj.session_uid, "body", inputs, make)

    def read(self, source: ClipSource) -> Steps[Clip]:
        def make() -> Steps[Clip]:
            take = yield from reading.read_take(self.obj, source, self._standing)
            return self.body.read(take, source.floor)

        inputs = (self.body, self._inputs(source), source.floor)
        return (yield from cached(self.obj.session_uid, ("clip", source.name), inputs, make))

    def show_body(self) -> None:
        super().show_body()
        renaming.note_names(self.obj)
        settings, names, anatomy = self.settings, self.body.rig.names, self.body.anatomy
        if not settings.use_hips:
            store(settings, hips=names[anatomy.hips])
        legs = [(names[leg.chain[0]], names[leg.toe]) for leg in anatomy.legs]
        if not settings.use_legs and legs != [(leg.top, leg.toe) for leg in settings.legs]:
            settings.legs.clear()
            for top, toe in legs:
                store(settings.legs.add(), top=top, toe=toe)

    def held_part(self, bone: str, foot: int) -> tuple[int | None, int]:
        rig, anatomy = self.body.rig, self.body.anatomy
        if not bone and 0 <= foot < len(anatomy.legs):
            return foot, anatomy.legs[foot].toe
        # A control stands for the part of the body that it moves.
        line = (
            [each for each in lineage(anatomy.parents, rig.names.index(bone)) if anatomy.body[each]]
            if bone in rig.names
            else []
        )
        if len(line) < 3:
            raise RestrideError(
                f"'{self.obj.name}' has no hand or foot '{bone or foot}' to hold. Choose the end of a limb."
            )
        legs = [index for index, leg in enumerate(anatomy.legs) if leg.chain[0] in line]
        if legs and anatomy.legs[legs[0]].foot not in line:
            raise RestrideError(f"Bone '{bone}' is above the foot. Hold the foot or the toe instead.")
        return (legs[0] if legs else None), line[0]

    def _source_of(self, clip: Clip) -> ClipSource:
        """A mirrored clip bears its source's name and more."""
        return max(
            (each for each in self.sources if clip.name.startswith(each.name)),
            key=lambda each: len(each.name),
        )

    def write(
        self, performance: Performance, kept: slice, name: str, first_frame: int, reuse: ID | None
    ) -> Steps[ID]:
        assert isinstance(performance, SkeletonPerformance)
        obj, body, standing, plan = self.obj, self.body, self._standing, performance.plan[kept]
        played = {clip: self._source_of(clip) for clip in plan.clips}
        curves = {
            clip: compat.fcurves(each.action, reading.slot_of(obj, each)) for clip, each in played.items()
        }
        keyed = {curve.data_path for own in curves.values() for curve in own}
        travel = choose_travel(obj, body, self.settings.travel, keyed, self.notes)
        staging = yield from stage_result(obj, body, performance, kept, first_frame, travel, standing)
        if self.settings.bake_copy:
            return (yield from results.baked_copy(obj, body, staging, name, first_frame))
        controls = find_controls(obj, body, keyed)
        others = extras.other_channels(obj, plan, curves, controls.skipped)
        channels, miss = yield from results.rig_channels(
            obj, body, staging, controls, others, first_frame, standing
        )
        if miss:
            self.notes.append(
                f"The controls of '{obj.name}' cannot show this motion: they miss {miss}. "
                "The result is a baked copy of the deforming bones."
            )
            return (yield from results.baked_copy(obj, body, staging, name, first_frame))
        if obj.data.pose_position == "REST":
            self.notes.append(
                f"'{obj.name}' is shown in Rest Position. Switch to Pose Position to see it move."
            )

        action = reuse if isinstance(reuse, Action) else bpy.data.actions.new(name)
        record, companions, total = record_of(action), [], 0
        earlier = {each.keys: each.action for each in companions_in(record)}
        for keys, own in extras.shape_key_channels(plan, played.__getitem__).items():
            faces = earlier.get(keys) or bpy.data.actions.new(f"{name} Shape Keys")
            total += write_channels(faces, keys, own, first_frame)
            companions.append(Companion(keys, faces, compat.slots(faces)[0]))
        record.fingerprint = f"{total + write_channels(action, obj, channels, first_frame):08x}"
        results.finish_action(action, first_frame, len(plan))
        set_companions(record, companions)
        store_array(record, "home", np.concatenate([standing.values[each] for each in NEUTRAL]))
        return action

    def play(self, result: Any) -> Object:
        if isinstance(result, Object):
            return result
        is_clip, obj = isinstance(result, ClipSource), self.obj
        action = result.action if is_clip else result
        slot = reading.slot_of(obj, result) if is_clip else compat.slots(action)[0]
        animation = obj.animation_data_create()
        if animation.action != action or compat.slot_of(animation) != slot:
            standing = self._standing
            compat.replace_action(obj, action, slot)
            standing.restore(obj, standing.animated - keyed_paths(action, slot))
        for each in result.companions if is_clip else companions_in(record_of(action)):
            compat.replace_action(each.keys, each.action, each.slot)
        return obj

    def _actions(self, result: Any) -> list[Action]:
        if isinstance(result, Object):
            return [each for each in results.parts_of_copy(result) if isinstance(each, Action)]
        return [result, *(each.action for each in companions_in(record_of(result)))]

    def fingerprint(self, result: ID) -> str:
        actions = self._actions(result)
        keys = fingerprint(curve for each in actions for curve in compat.fcurves(each))
        return f"{keys + sum(map(results.alterations, actions)):08x}"

    def is_used(self, result: ID) -> bool:
        if isinstance(result, Object):
            own = {self.obj, *results.parts_of_copy(result), *result.users_collection, *result.users_scene}
            skins = all(each.type == "MESH" and each.data.users > 1 for each in result.children)
            return not skins or bool(bpy.data.user_map(subset=[result])[result] - own)
        animation = self.obj.animation_data
        return result.users > 1 + result.use_fake_user + bool(animation and animation.action == result)

    def discard(self, result: Any) -> None:
        faces = [each for each in self._actions(result)[1:] if each.users == 1 + each.use_fake_user]
        bpy.data.batch_remove(
            results.parts_of_copy(result) if isinstance(result, Object) else [result, *faces]
        )
