"""The animations of a tree of objects, as clips for an armature that was made from it or from its like."""

import numpy as np
from bpy.types import Object

from ....core.arrays import Floats
from ....core.errors import RestrideError
from ....core.maths.rotations import norm, transposed
from ....core.steps import Steps
from ...blocks import compat
from ...blocks.keys import NEUTRAL
from ...clips import ClipSource, Companion
from ..building import action_on_frames, completed
from ..channels import keyed_paths
from ..structure import moved_meshes, parents_of
from ..writing import inverse, unsheared
from .finding import Animation, Tree
from .reading import TreeRecording
from .rigging import NO_SCALE, OFFSET, PART, origin_of, part_names

NOTICEABLE_SHEAR = 0.005  # of a part's size


def is_from_tree(obj: Object) -> bool:
    return obj.type == "ARMATURE" and any(bone.get(PART) for bone in obj.data.bones)


def tree_clips(
    rig: Object, tree: Tree, rest: Floats, recordings: list[TreeRecording], fps: float
) -> Steps[list[ClipSource]]:
    """A new action for each recording. `rest` is the tree's (objects, 4, 4)."""
    by_part = {each.bone.get(PART): number for number, each in enumerate(rig.pose.bones)}
    parts = part_names(tree)
    matched = [number for number, part in enumerate(parts) if part in by_part]
    bones = [by_part[parts[number]] for number in matched]
    if 2 * len(bones) <= len(by_part.keys() - {None}):
        raise RestrideError(
            f"'{tree.name}' has only {len(bones)} of the parts of '{rig.name}'. "
            "The clips of one character must share its parts: make it a character of its own."
        )
    offsets = np.array([rig.pose.bones[bone].bone[OFFSET] for bone in bones]).reshape(-1, 4, 4)
    ratio = _size_ratio(offsets, rest[matched])
    into = np.diag([ratio, ratio, ratio, 1])
    into[:3, 3] = -ratio * origin_of(tree, rest)
    bone_names = {
        tree.objects[number]: rig.pose.bones[bone].name for number, bone in zip(matched, bones, strict=True)
    }

    sources = []
    for recording in recordings:
        animation = recording.animation
        posed = completed(rig, bones, into @ recording.matrices[:, matched] @ np.linalg.inv(offsets))
        name = f"{tree.name} {animation.name}"
        action = yield from action_on_frames(rig, name, recording.frames, posed.__getitem__)
        notes = _lost_motion(animation, rig, bone_names) + _shear_notes(animation, rig, posed)
        faces = _companions(animation, rig, bone_names)
        slot = compat.slots(action)[0]
        sources.append(ClipSource(animation.name, fps, action, slot, notes=notes, companions=faces))
    return sources


def _size_ratio(offsets: Floats, rest: Floats) -> float:
    """How many times larger the armature's own tree was than the one with these (objects, 4, 4) at rest."""
    own, theirs = (np.cbrt(norm(transposed(each[:, :3, :3])).prod(axis=1)) for each in (offsets, rest))
    shown = theirs > NO_SCALE
    return float(np.median(own[shown] / theirs[shown])) if shown.any() else 1.0


def _companions(animation: Animation, rig: Object, bone_names: dict[Object, str]) -> tuple[Companion, ...]:
    """The animation's actions for shape keys, each for the mesh that the same part's bone carries."""
    carried = {mesh.parent_bone: mesh.data.shape_keys for mesh in moved_meshes(rig)}
    found = []
    for obj, bone in bone_names.items():
        player = animation.players.get(getattr(obj.data, "shape_keys", None))
        if player and carried.get(bone):
            found.append(Companion(carried[bone], *player))
    return tuple(found)


def _lost_motion(animation: Animation, rig: Object, bone_names: dict[Object, str]) -> tuple[str, ...]:
    """Notes on keys for parts that have no bone, and on keys for anything but an object's place."""
    parts, settings = [], []
    for obj, player in animation.players.items():
        if isinstance(obj, Object) and obj in bone_names:
            paths = (path for path in keyed_paths(*player) if not path.startswith(("delta_", "constraints")))
            settings += [f"{path} of '{bone_names[obj]}'" for path in sorted(paths) if path not in NEUTRAL]
        elif isinstance(obj, Object) and obj.type == "MESH":
            parts.append(f"'{obj.name}', which '{rig.name}' lacks")
    lost = parts + settings
    more = f", and for {len(lost) - 1} more" if len(lost) > 1 else ""
    return (f"Clip '{animation.name}' leaves out its keys for {lost[0]}{more}.",) if lost else ()


def _shear_notes(animation: Animation, rig: Object, posed: Floats) -> tuple[str, ...]:
    """`posed` is (frames, bones, 4, 4). Keys hold no shear against a bone's parent."""
    parents = parents_of(rig)
    local = np.where(parents[:, None, None] < 0, posed, inverse(posed[:, parents]) @ posed)[..., :3, :3]
    sizes = np.abs(local).max(axis=(0, 2, 3)) + NO_SCALE
    is_shown = np.abs(np.linalg.det(local)) > NO_SCALE
    shears = (np.abs(unsheared(local) - local).max(axis=(2, 3)) * is_shown).max(axis=0) / sizes
    worst = rig.pose.bones[int(shears.argmax())].name
    note = (
        f"In clip '{animation.name}', an uneven scale shears '{worst}' by "
        f"up to {shears.max():.0%}, which a bone cannot show. Apply the scale of its parent to mend that."
    )
    return (note,) if shears.max() > NOTICEABLE_SHEAR else ()
