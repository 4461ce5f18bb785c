"""Clips from other skeletons: retargeting them, and doing so again when the bone map changes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Action, Object

from ..core.bodies.skeleton.retarget.figure import Ends
from ..core.bodies.skeleton.retarget.origins import Origin, pooled
from ..core.bodies.skeleton.retarget.retargeting import Retargeting
from ..core.errors import RestrideError
from ..core.maths.rotations import norm
from ..core.steps import Progress, Steps
from ..scene.blocks import compat
from ..scene.blocks.keys import Channel, refill, write_channels
from ..scene.character import Character
from ..scene.clips import ClipSource, entry_for, unused_name
from ..scene.kinds import as_rig, character_of
from ..scene.properties.retarget import retargeted_from, used_maps
from ..scene.properties.rows import Group, set_lines
from ..scene.rig.retarget import stored
from ..scene.rig.retarget.maps import BoneMap, read_map, read_maps, store_map
from ..scene.rig.retarget.sharing import own_copy, shared_actions
from ..scene.rig.retarget.target import Target, read_target
from ..scene.rig.structure import structure_checksum
from ..scene.staging import check_guards, guard, made
from .job import Job, check_choice
from .takes import place_takes, take_names

MISS = "The controls cannot quite show this motion: they miss "


class Keys(NamedTuple):
    channels: list[Channel]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Mapped:
    """A bone map, ready to use on a character."""

    bone_map: BoneMap
    target: Target
    retargeting: Retargeting

    @classmethod
    def of(cls, character: Character, bone_map: BoneMap) -> Steps["Mapped"]:
        obj, skeleton = character.obj, bone_map.skeleton
        character.refresh()
        guard(f"'{obj.name}'", lambda: structure_checksum(obj))
        target = yield from read_target(obj, character.sources, bone_map.own)
        retargeting = Retargeting(skeleton.figure(len(target.figure.legs), bone_map.theirs), target.figure)
        retargeting.check(skeleton.name, obj.name)
        return cls(bone_map, target, retargeting)

    def keys(self, origin: Origin, turn: float = 0.0) -> Steps[Keys]:
        """The clip as this rig's keys, turned by `turn` radians about the place where it stands."""
        clip = origin.clip(self.retargeting.source)
        recording = yield from self.retargeting.recording(clip, self.target.start, turn)
        channels, miss = yield from self.target.channels(recording)
        return Keys(channels, (*clip.notes, *([f"{MISS}{miss}."] if miss else [])))

    def store(self) -> None:
        store_map(self.target.obj, self.bone_map, self.retargeting)


@dataclass
class Retargeted:
    """New clips in the character's `sources`. Their bone maps are stored in the job's last step."""

    clips: list[ClipSource] = field(default_factory=list)
    maps: list[Mapped] = field(default_factory=list)

    def legs(self) -> tuple[tuple[str, str], ...]:
        """The first and last bone of each leg that the last map walks on."""
        figure = self.maps[-1].target.figure
        return tuple((top, end) for top, end in map(figure.ends, figure.legs))

    def store_maps(self) -> None:
        for each in self.maps:
            each.store()


def retarget_new(character: Character, added: list[ClipSource]) -> Steps[Retargeted]:
    """Give an action to each of these that has an origin instead. Further takes in one become clips too."""
    clips, maps = {each.number: each for each in added}, list[Mapped]()
    waiting = [(each, each.origin) for each in added if each.origin]
    count, done = len(waiting), 0
    if waiting:
        as_rig(character)  # which refuses a mesh
    while waiting:
        _, first = waiting[0]
        is_alike = first.skeleton.is_like
        group = [(source, origin) for source, origin in waiting if is_alike(origin.skeleton)]
        waiting = [(source, origin) for source, origin in waiting if not is_alike(origin.skeleton)]
        mapped = yield from Mapped.of(character, _map_for(character, [origin for _, origin in group]))
        maps.append(mapped)
        for source, origin in group:
            steps = _with_actions(character, mapped, source, origin)
            clips |= {each.number: each for each in (yield from _as_share(steps, source.name, done / count))}
            done += 1
    return Retargeted(list(clips.values()), maps)


def _as_share(steps: Steps[list[ClipSource]], name: str, share: float) -> Steps[list[ClipSource]]:
    """The same steps, shown as one place in a longer job."""
    try:
        while True:
            next(steps)
            yield Progress(f"Retargeting '{name}'", share)
    except StopIteration as done:
        clips: list[ClipSource] = done.value
        return clips
    finally:
        steps.close()


def _map_for(character: Character, origins: list[Origin]) -> BoneMap:
    """The bone map for these clips. A skeleton that has one keeps it, with the user's corrections."""
    known = read_maps(character.obj)
    skeleton = pooled(list(dict.fromkeys(origin.skeleton for origin in origins)))
    if same := next((each for each in known if each.skeleton.is_like(skeleton)), None):
        if same.holder.library or not skeleton.stands_taller(same.skeleton):
            return same
        # A first take that crouches or crawls must not set the posture of all later ones.
        return replace(same, skeleton=replace(same.skeleton, survey=skeleton.survey), has_new_survey=True)
    name = unused_name(skeleton.name, [each.skeleton.name for each in known])
    holder = stored.new_holder(replace(skeleton, name=name))
    return BoneMap(holder, stored.stored_skeleton(holder, name))  # as it will be when its clips are redone


def _with_actions(
    character: Character, mapped: Mapped, source: ClipSource, origin: Origin
) -> Steps[list[ClipSource]]:
    takes, clips = origin.trimmed(source.frames).split(mapped.retargeting.source), []
    movements = [float(norm(np.diff(each.take.matrices[..., :3, 3], axis=0)).sum()) for each in takes]
    for take, name in zip(takes, take_names(source.name, movements), strict=True):
        keys = yield from mapped.keys(replace(take, take=replace(take.take, name=name)))
        action = _new_action(character.obj, name, keys.channels)
        stored.store_origin(action, take, mapped.bone_map.holder, mapped.target.place)
        clip = replace(
            source, name=name, action=action, slot=compat.slots(action)[0], origin=None, frames=None
        )
        clips.append(replace(clip, notes=(*source.notes, *keys.notes)))
    return place_takes(character, source, clips)


def _new_action(obj: Object, name: str, channels: list[Channel]) -> Action:
    action = made(bpy.data.actions.new(name))
    action.use_fake_user = True
    write_channels(action, obj, channels, 0)
    stored.note_keys(action)
    return action


def _chosen_map(obj: Object, skeleton: str | None) -> Group:
    maps = used_maps(obj)
    if not maps:
        raise RestrideError(f"'{obj.name}' has no clips from another skeleton, and so no bone map.")
    if skeleton is not None or len(maps) > 1:
        check_choice("skeleton", skeleton, tuple(each.name for each in maps))
    return next(each for each in maps if skeleton in (None, each.name))


def _ends(name: str, bones: Sequence[str]) -> Ends:
    if isinstance(bones, str) or len(bones) != 2 or not all(isinstance(each, str) for each in bones):
        raise RestrideError(f"{name} is {bones!r}, and must be the names of a first and a last bone.")
    if bool(bones[0]) != bool(bones[1]):
        raise RestrideError("A chain needs both its first and its last bone, or neither.")
    return Ends(*bones)


@Job
def map_chain(
    obj: Object,
    chain: str,
    *,
    source: Sequence[str] | None = None,
    target: Sequence[str] | None = None,
    skeleton: str | None = None,
) -> Steps[list[str]]:
    """Correct a row of the bone map, such as "Left Arm", and redo its clips as `redo_clips` does.

    `source` and `target` are each the chain's first and last bone; ("", "") for no such chain, or None for
    what is detected. `skeleton` names the map, if the character has several.
    """
    character, entry = as_rig(character_of(obj)), _chosen_map(obj, skeleton)
    bone_map = read_map(entry)
    check_choice("chain", chain, tuple(row.name for row in entry.chains))
    for name, corrections, bones in (("source", bone_map.theirs, source), ("target", bone_map.own, target)):
        corrections.pop(chain, None)
        if bones is not None:
            corrections[chain] = _ends(name, bones)
            if chain.endswith("Leg") and not all(bones):
                raise RestrideError("A leg cannot be left out of the bone map. Choose its bones.")
    return (yield from _redo(character, bone_map))


@Job
def redo_clips(obj: Object, *, skeleton: str | None = None) -> Steps[list[str]]:
    """Retarget a bone map's clips again, in place, as after an edit of the rig.

    A clip whose keys you have edited is left as it is. Gives the names of those.
    """
    return (yield from _redo(as_rig(character_of(obj)), read_map(_chosen_map(obj, skeleton))))


def _redo(character: Character, bone_map: BoneMap) -> Steps[list[str]]:
    mapped, obj = (yield from Mapped.of(character, bone_map)), character.obj
    clips = [each for each in character.sources if retargeted_from(each.action) == bone_map.holder]
    untouched = guard("A clip", lambda: [each for each in clips if stored.is_untouched(each.action)])
    redone = {}
    for action, name in {each.action: each.name for each in untouched}.items():
        origin = stored.stored_origin(action, bone_map.skeleton, name)
        redone[action] = yield from mapped.keys(origin, stored.turn_since(action, mapped.target.place))
    check_guards()
    mapped.store()
    shared = shared_actions(obj)
    for listed, keys in redone.items():
        action = own_copy(obj, listed) if listed in shared else listed
        dropped = refill(action, obj, keys.channels)
        mapped.target.standing.restore(obj, dropped)
        stored.note_keys(action)
    for clip in untouched:
        misses = [note for note in redone[clip.action].notes if note.startswith(MISS)]
        notes = [note for note in clip.notes if not note.startswith(MISS)]
        set_lines(entry_for(obj, clip).file_notes, [*notes, *misses])
    return [each.name for each in clips if each not in untouched]
