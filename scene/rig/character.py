"""An armature as a `Character`."""

from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from bpy.types import Action, Object

from ...core.arrays import Floats
from ...core.bodies.skeleton.anatomy.detection import Overrides, detect
from ...core.bodies.skeleton.body import Skeleton, SkeletonPerformance
from ...core.bodies.skeleton.rig import Rig, Survey, lineage
from ...core.errors import RestrideError
from ...core.formats.bvh import read_bvh
from ...core.motion.body import Performance
from ...core.motion.clip import Clip
from ...core.motion.course import Weight
from ...core.motion.holds import TargetPlaces
from ...core.path.editing import steady_track
from ...core.path.game_loops import GameLoop
from ...core.steps import Progress, Steps
from .. import session
from ..blocks import compat
from ..blocks.checksums import checksum, content_of
from ..blocks.evaluation import is_carried
from ..blocks.keys import NEUTRAL, set_channel_value
from ..blocks.locked_keys import LockedKeys, read_keys, with_locked
from ..blocks.playing import active_action, active_slot, play_action, stored_standing
from ..character import Character, Destination, Output, check_may_make
from ..clips import ClipSource, Companion, companions_in
from ..properties.character import settings_of
from ..properties.result import is_result, record_of
from ..properties.retarget import mapped_legs
from ..properties.rows import store
from ..showing import Shot
from ..staging import scene_rate
from . import baking, building, corrections, doubles, extras, reading, renaming, results, skimming, sources
from .carrying import carried_target
from .channels import Standing, fitting_slot, keyed_paths, standing_of
from .controls import find_controls, turnable_bones
from .game_copy import game_copy
from .measuring import written_soles
from .placing import standing_place
from .reducing import USUAL_TOLERANCE, reduced, thinned
from .retarget.origins import read_origins
from .root_motion import choose_travel, read_place, roots_of, stage_result
from .structure import moved_meshes, read_rig, rest_matrices, structure_checksum


class RigCharacter(Character):
    body: Skeleton
    _own_overrides: Overrides | None = None
    _new_legs: tuple[tuple[str, str], ...] = ()

    @classmethod
    def from_files(cls, path: Path, scale: float, up: str | None) -> Steps[Object]:
        yield Progress(f"Reading {path.name}", 0)
        bvh = read_bvh(path)
        obj = building.bvh_armature(bvh, scale, up or building.up_axis_of(bvh))
        store(settings_of(obj), import_scale=scale, import_up=up or "")
        return obj

    @classmethod
    def extent_in(cls, path: Path) -> float:
        joints = read_bvh(path).matrices(slice(1))[0, :, :3, 3]
        body = joints[1:] if len(joints) > 2 else joints  # a root may stay far behind
        return float(np.ptp(body, axis=0).max())

    def playing(self) -> ClipSource | None:
        return sources.playing(self.obj)

    def switched_to(self) -> ClipSource | None:
        action = active_action(self.obj)
        fits = action and not is_result(action) and fitting_slot(self.obj, action) is not None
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
        listed = [other.source(), *other.sources] if other.sources else []  # takes share their action
        theirs = next((each for each in listed if each.action == theirs.action), theirs)
        if source == self.obj:
            return sources.from_action(source, theirs.action, fps or theirs.fps)
        return (yield from self.sources_from(other, [replace(theirs, fps=fps or theirs.fps)]))[0]

    def sources_from(self, other: "RigCharacter", clips: list[ClipSource]) -> Steps[list[ClipSource]]:
        """Another armature's clips: copied if it is of the same build, and otherwise with origins."""
        match, found = sources.match_with(self.obj, other.obj), []
        if match is None:
            return (yield from other._origins(clips))
        for clip in clips:
            found.append((yield from sources.copied(self.obj, other.obj, clip, match)))
        return found

    def _origins(self, clips: list[ClipSource]) -> Steps[list[ClipSource]]:
        """These clips of its own, each with an origin to retarget from.

        All its clips are surveyed: they show how it stands, and how a control rig's bones hang together.
        """
        obj, surveyed = self.obj, reading.surveyed(self.sources or clips)
        survey = yield from reading.read_survey(obj, surveyed, standing_of(obj))
        return (yield from read_origins(obj, survey, self.overrides, clips))

    def parts(self) -> list[Object]:
        return [self.obj, *moved_meshes(self.obj)]

    def origin(self) -> tuple[float, float] | None:
        if is_carried(self.obj) or any(
            each.action and "location" in keyed_paths(each.action, None) for each in self.sources
        ):
            return None
        x, y = standing_place(self.obj, standing_of(self.obj))[:2, 3].tolist()
        return x, y

    def crowd_member(self, curve: Object, known: Character | None = None) -> Self:
        member = type(self)(known.obj if known else doubles.double_for(self.obj, curve, self.sources))
        shared = {mesh.data.shape_keys for mesh in moved_meshes(member.obj)}  # writing these would move both
        member.sources = [
            replace(source, companions=tuple(each for each in source.companions if each.keys not in shared))
            for source in self.sources
        ]
        return member

    def release(self, member: Character, result: Any, scale: float) -> Object:
        doubles.release_double(self.obj, member.obj, result, scale)
        return member.obj

    @property
    def overrides(self) -> Overrides:
        return self._own_overrides or corrections.overrides_of(self.obj)

    def with_overrides(self, overrides: Overrides) -> Self:
        """The same character with these in the place of its settings', until `show_body` stores them."""
        twin = copy(self)
        twin._own_overrides, twin._loaded = overrides, None
        return twin

    def with_legs(self, legs: tuple[tuple[str, str], ...]) -> Self:
        """The same character with the legs of a bone map that the job has not stored yet."""
        twin = copy(self)
        twin._new_legs, twin._loaded = legs, None
        return twin

    def _known_legs(self) -> tuple[tuple[str, str], ...] | None:
        """The user's, or else those that retargeting has made to walk."""
        legs = self.overrides.legs
        if legs is not None:
            return legs
        return self._new_legs or mapped_legs(self.obj) or None

    def _survey_checksum(self) -> int:
        clips = [self.motion_checksum(source) for source in reading.surveyed(self.sources)]
        return checksum(structure_checksum(self.obj), clips)

    def body_checksum(self) -> int:
        return checksum(self._survey_checksum(), self.overrides, self._known_legs())

    def motion_checksum(self, source: ClipSource) -> int:
        if (action := source.action) is None:
            return 0

        def read() -> int:
            slot = source.slot if source.slot in compat.slots(action) else fitting_slot(self.obj, action)
            keyed = keyed_paths(action, slot)
            posed = [each for each in standing_of(self.obj).posed.items() if each[0] not in keyed]
            return checksum(content_of(action).checksum, slot, posed)

        keys = session.reading(("motion", self.obj.session_uid, action.session_uid, source.slot), read)
        return checksum(keys, source.frames, source.fps)

    def clip_checksum(self, source: ClipSource) -> int:
        faces = [(content_of(each.action).checksum, each.slot) for each in source.companions]
        return checksum(super().clip_checksum(source), source.floor, faces)

    def output_checksum(self) -> int:
        place = [standing_of(self.obj).posed.get(name) for name in NEUTRAL]
        return checksum(structure_checksum(self.obj), place, self.settings.travel)

    def refresh(self) -> None:
        if self.obj.mode == "EDIT":
            self.obj.update_from_editmode()
            session.invalidate([self.obj.session_uid, self.obj.data.session_uid])

    def is_being_posed(self, result: Any) -> bool:
        if self.obj.mode != "POSE" or not isinstance(result, Action):
            return False
        now, before = standing_of(self.obj).posed, stored_standing(result)
        return any(now.get(path) != before.get(path) for path in now | before if path.startswith("pose."))

    def read_body(self) -> Steps[Skeleton]:
        renaming.check_names(self.obj, self.sources)

        def read() -> Steps[tuple[Rig, Survey]]:
            survey = yield from reading.read_survey(
                self.obj, reading.surveyed(self.sources), standing_of(self.obj)
            )
            return read_rig(self.obj), survey

        def make() -> Steps[Skeleton]:
            rig, survey = yield from session.cached(self.obj, "survey", self._survey_checksum(), read)
            anatomy = detect(rig, survey, replace(self.overrides, legs=self._known_legs()))
            body = Skeleton(rig, anatomy, self.overrides)
            _ = body.parts  # a wrong choice of one is refused now, and not by each clip
            return body

        return (yield from session.cached(self.obj, "body", self.body_checksum(), make))

    def read(self, source: ClipSource) -> Steps[Clip]:
        def make() -> Steps[Clip]:
            take = yield from reading.read_take(self.obj, source, standing_of(self.obj))
            return replace(self.body.read(take, source.floor), number=source.number)

        inputs = (self.body, self.motion_checksum(source), source.floor, source.name)
        return (yield from session.cached(self.obj, ("clip", source.number), inputs, make))

    def read_shot(self, shot: Shot) -> Steps[tuple[Skeleton, Clip]]:
        shown = self if shot.object == self.obj else type(self)(shot.object)  # a baked copy has fewer bones
        yield from shown.load()
        take = yield from reading.read_shown(shown.obj, shot.name, shot.frames, scene_rate())
        return shown.body, shown.body.read(take)

    def moving_points(self, source: ClipSource) -> Steps[tuple[Floats, Floats, float]]:
        take = yield from reading.read_take(self.obj, source, standing_of(self.obj))
        frames = take.first_frame + take.frame_step * np.arange(len(take.matrices))
        return frames, take.matrices[..., :3, 3][:, self.body.anatomy.body], take.fps

    def may_hold_takes(self, source: ClipSource) -> Steps[bool]:
        return skimming.may_hold_takes(self.obj, source, self.body.anatomy.body, self.body.size)

    def may_travel(self, source: ClipSource) -> bool:
        return skimming.may_travel(self.obj, source)

    def possible(self, weight: Weight) -> Weight:
        """A result keys only the controls that the clips do, and those may not turn the head or the back."""
        if not self.body.rig.driven.any():
            return weight
        keyed = (keyed_paths(each.action, None) for each in self.sources if each.action)
        turnable, parts = turnable_bones(self.obj, self.body, set().union(*keyed)), self.body.parts
        has_head, has_back = parts.head is None or turnable[parts.head], turnable[parts.spine[-1]]
        return weight._replace(
            look_ahead=weight.look_ahead if has_head else 0.0,
            spine_and_tail=weight.spine_and_tail if has_back else 0.0,
        )

    def show_body(self) -> None:
        super().show_body()
        renaming.note_names(self.obj)
        corrections.store_anatomy(self.obj, self.body)

    def held_part(self, bone: str, foot: int) -> tuple[int | None, int]:
        rig, anatomy = self.body.rig, self.body.anatomy
        if not bone and 0 <= foot < len(anatomy.legs):
            return foot, anatomy.legs[foot].toe
        # A control stands for the part of the body that it moves.
        line = []
        if bone in rig.names:
            line = [each for each in lineage(anatomy.parents, rig.names.index(bone)) if anatomy.body[each]]
        if len(line) < 3:
            raise RestrideError(
                f"'{self.obj.name}' has no hand or foot '{bone or foot}' to hold. Choose the end of a limb."
            )
        legs = [index for index, leg in enumerate(anatomy.legs) if leg.chain[0] in line]
        if legs and anatomy.legs[legs[0]].foot not in line:
            raise RestrideError(f"Bone '{bone}' is above the foot. Hold the foot or the toe instead.")
        return (legs[0] if legs else None), line[0]

    def _standing_for(self, destination: Destination) -> Standing:
        """The rig's `Standing`, whose `animated` has all the channels that this result must key.

        An update keys no more than before. A new take also covers what else could move the feet.
        """
        standing, body = standing_of(self.obj), self.body
        if isinstance(destination.earlier, Action):
            return standing
        bones = {bone for leg in body.anatomy.legs for bone in lineage(body.rig.parents, leg.toe)}
        owners = {"", *(self.obj.pose.bones[bone].path_from_id() for bone in bones)}
        spared = {path for path in standing.layered if path.rpartition(".")[0] not in owners}
        return replace(standing, animated=(standing.animated | standing.stray | standing.layered) - spared)

    def write(self, whole: Performance, kept: slice, destination: Destination) -> Steps[Output]:
        assert isinstance(whole, SkeletonPerformance)
        obj, body, performance = self.obj, self.body, whole[kept]
        standing = self._standing_for(destination)
        if destination.scale != 1:
            standing = doubles.at_scale(standing, destination.scale)
        plan, first, notes = performance.plan, destination.first_frame, list[str]()
        frames = range(first, first + len(plan))
        played = {clip: self.numbered(clip.number) for clip in plan.clips}
        curves = {
            clip: compat.fcurves(each.action, reading.slot_of(obj, each)) for clip, each in played.items()
        }
        layered = [self.numbered(layer.plan.clips[0].number) for layer in plan.upper_bodies]
        keyed = {
            path
            for each in (*played.values(), *layered)
            for path in keyed_paths(each.action, reading.slot_of(obj, each))
        }
        controls = find_controls(obj, body, keyed, layered=bool(plan.looks or plan.upper_bodies))
        others = extras.other_channels(obj, plan, curves, controls.skipped, standing)
        faces = extras.shape_key_channels(obj, plan, played)
        place = yield from read_place(obj, frames, standing)
        travel = choose_travel(obj, body, whole, place, self.settings.travel, keyed, notes)
        staging = stage_result(
            obj, body, performance, lambda: steady_track(whole.plan, body.size)[kept], place, travel, standing
        )

        # Live keeps to the kind of result that there is.
        as_copy = isinstance(destination.earlier, Object) if destination.live else self.settings.bake_copy
        if not as_copy:
            channels, miss = yield from results.rig_channels(
                obj, body, staging, controls, others, standing, first_frame=first, draft=destination.draft
            )
            if miss:
                as_copy = True
                check_may_make(destination, f"the controls of '{obj.name}' would miss {miss}")
                notes.append(
                    f"The controls of '{obj.name}' cannot show this motion: they miss {miss}. "
                    "The result is a baked copy of the deforming bones."
                )
        if destination.locked and destination.locked.setting != self._keying(as_copy):
            destination = replace(destination, locked=None)
            notes.append(
                f"The bones, the place or the keying of '{obj.name}' have changed since it was locked. "
                "The locked frames keep their motion, with new keys."
            )
        if destination.locked and not as_copy:
            channels = with_locked(channels, destination.locked, len(plan), standing.values)
        result: Any
        if as_copy:
            result, channels, standing, commit = yield from baking.baked_copy(obj, body, staging, destination)
        else:
            written = channels
            if destination.is_sparse:
                written, channels = thinned(obj, body, channels, first)
            result, commit = yield from results.write_action(
                obj, written, faces, frames, standing, destination
            )
            if obj.data.pose_position == "REST":
                notes.append(
                    f"'{obj.name}' is shown in Rest Position. Switch to Pose Position to see it move."
                )
        soles = None
        if not destination.draft:
            shown = result if as_copy else obj
            soles = yield from written_soles(shown, body, performance, channels, first, standing)
        return Output(result, soles, commit, tuple(notes), moves_object=travel == "OBJECT" and not as_copy)

    def _keying(self, as_copy: bool) -> int:
        """The checksum of what gives a result's keys their meaning."""
        bones = [(bone.name, bone.rotation_mode) for bone in self.obj.pose.bones]
        place = standing_place(self.obj, standing_of(self.obj))
        matrices = np.round([place, *rest_matrices(self.obj)], 3) + 0.0  # with no negative zeros
        return checksum(bones, matrices, self.settings.travel, bool(as_copy))

    def keys_of(self, result: Any, frames: range) -> LockedKeys:
        is_copy = isinstance(result, Object)
        return read_keys(active_action(result) if is_copy else result, frames, self._keying(is_copy))

    def play(self, result: Any) -> Object:
        if isinstance(result, Object):
            return result
        if isinstance(result, ClipSource):
            self._switch_to(result.action, reading.slot_of(self.obj, result))
            faces = extras.own_companions(self.obj, result)
        elif self._switch_to(result, compat.slots(result, "OBJECT")[0]):
            faces = list(companions_in(record_of(result)))
        else:  # it plays already, and the user may have given the shape keys another action since
            faces = []
        for each in faces:
            _play_face(each)
        return self.obj

    def _switch_to(self, action: Action, slot: int) -> bool:
        """Play the action, with no pose left over from another. False if it was playing already."""
        obj, last = self.obj, active_action(self.obj)
        if (last, active_slot(obj)) == (action, slot):
            return False
        standing = standing_of(obj)
        left_over = standing.animated | standing.stray | (keyed_paths(last, None) if last else set())
        play_action(obj, action, slot)
        standing.restore(obj, left_over - keyed_paths(action, slot))
        return True

    def animated_by(self, result: Any) -> list[Any]:
        if isinstance(result, Object):
            return [result]
        return [self.obj, *(each.keys for each in companions_in(record_of(result)))]

    def game_copy(self, loops: list[GameLoop]) -> dict[Object, Object]:
        clips = (clip for loop in loops for clip in loop.performance.plan.clips)
        return game_copy(self.obj, self.body, loops, {clip: self.numbered(clip.number) for clip in clips})

    def carried_target(self, holder: Object, target: Object, frames: range, start: int) -> TargetPlaces:
        travel = self.settings.travel if holder == self.obj else "HIPS"
        if travel == "AUTO":
            keyed = {path for each in self.sources if each.action for path in keyed_paths(each.action, None)}
            roots = (self.obj.pose.bones[bone].path_from_id("location") for bone in roots_of(self.body))
            travel = travel if keyed.intersection(roots) else "HIPS"
        return carried_target(holder, self.body, target, frames, start, travel)

    def check_layer(self, *, looks: bool) -> None:
        parts = self.body.parts
        if parts.head is None and (looks or not parts.arms):
            raise RestrideError(
                f"No head{'' if looks else ' and no arms'} could be found on '{self.obj.name}'. "
                "Set them in the Character panel."
            )

    def reduced(self, result: Any, tolerance: float | None) -> Steps[Action]:
        if isinstance(result, Object):
            return (yield from super().reduced(result, tolerance))
        yield from self.load()
        return (
            yield from reduced(self.obj, self.body, result, tolerance or USUAL_TOLERANCE * self.body.size)
        )

    def edit_of(self, result: Any) -> str:
        if isinstance(result, Object):
            return baking.edit_of_copy(result)
        return results.edit_of_action(result, record_of(result))


def _play_face(companion: Companion) -> None:
    keys, action, slot = companion
    last = active_action(keys)
    play_action(keys, action, slot if slot in compat.slots(action) else None)
    if last and last != action:
        for path, value in stored_standing(last).items():
            set_channel_value(keys, path, value)
