"""A source's skeleton on an armature of its own, and its takes on the actions that were made from them."""

import json
import zlib
from dataclasses import asdict

import bpy
import numpy as np
from bpy.types import Armature

from ....core.arrays import Floats
from ....core.bodies.skeleton.anatomy.detection import Overrides
from ....core.bodies.skeleton.retarget.origins import Origin, SourceSkeleton
from ....core.bodies.skeleton.rig import BoneRecording, Rig, Survey
from ....core.errors import RestrideError
from ....core.motion.plant import Plant
from ...blocks import compat
from ...blocks.keys import keys_checksum
from ...properties.rows import Owner, store
from ...staging import made
from ...storage import read_arrays, write_arrays


def _whole(tops: Floats) -> Floats:
    """(..., 4, 4) matrices from their top three rows."""
    last = np.broadcast_to(np.float32([0, 0, 0, 1]), (*tops.shape[:-2], 1, 4))
    return np.concatenate([tops, last], axis=-2, dtype=np.float32)


def _damaged(name: str) -> RestrideError:
    return RestrideError(f"The stored motion of '{name}' is damaged. Add it from its file again.")


def new_holder(skeleton: SourceSkeleton) -> Armature:
    holder = made(bpy.data.armatures.new(f"{skeleton.name} Skeleton"))
    store_skeleton(holder, skeleton)
    return holder


def store_skeleton(holder: Owner, skeleton: SourceSkeleton) -> None:
    rig, survey = skeleton.rig, skeleton.survey
    assert rig.rest is not None
    store(
        holder.restride_skeleton,
        bones=json.dumps(rig.names),
        overrides=json.dumps(asdict(skeleton.overrides)),
    )
    arrays = {
        "parents": rig.parents,
        "lengths": rig.lengths,
        "deforms": rig.deforms.astype(int),
        "skin": np.concatenate(rig.skin),
        "skin_counts": np.array([len(points) for points in rig.skin]),
        "rest": rig.rest[:, :3],
        "place": skeleton.place[:3],
        "poses": survey.poses[:, :, :3],
        "later": survey.later[:, :, :3],
        "stage": np.array([survey.stage], float),
        "clip": survey.clip,
    }
    write_arrays(holder.restride_skeleton, arrays)


def _tuples(value: object) -> object:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value


def stored_skeleton(holder: Owner, name: str) -> SourceSkeleton:
    record = holder.restride_skeleton
    if not (arrays := read_arrays(record)):
        raise _damaged(name)
    rig = Rig(
        names=tuple(json.loads(record.bones)),
        parents=arrays["parents"].astype(int),
        lengths=arrays["lengths"].astype(float),
        deforms=arrays["deforms"] > 0,
        driven=np.zeros(len(arrays["parents"]), bool),
        skin=tuple(np.split(arrays["skin"].astype(float), np.cumsum(arrays["skin_counts"])[:-1])),
        rest=_whole(arrays["rest"]).astype(float),
    )
    survey = Survey(
        _whole(arrays["poses"]), _whole(arrays["later"]), float(arrays["stage"][0]), arrays["clip"]
    )
    overrides: Owner = {field: _tuples(value) for field, value in json.loads(record.overrides).items()}
    return SourceSkeleton(name, rig, survey, _whole(arrays["place"]).astype(float), Overrides(**overrides))


def store_origin(action: Owner, origin: Origin, holder: Armature, place: Floats) -> None:
    """`place` is the (4, 4) one of the rig that the action is for."""
    take = origin.take
    facts = {"fps": take.fps, "first_frame": take.first_frame, "frame_step": take.frame_step}
    facts_and_own = facts | {"floor": origin.floor, "plants": origin.plants}
    store(action.restride_origin, skeleton=holder, facts=json.dumps(facts_and_own))
    write_arrays(action.restride_origin, {"matrices": take.matrices[:, :, :3], "place": place[:3]})


def stored_origin(action: Owner, skeleton: SourceSkeleton, name: str) -> Origin:
    if not (arrays := read_arrays(action.restride_origin)):
        raise _damaged(name)
    facts = json.loads(action.restride_origin.facts)
    take = BoneRecording(
        name, facts["fps"], _whole(arrays["matrices"]), facts["first_frame"], facts["frame_step"]
    )
    return Origin(
        skeleton, take, facts["floor"], facts["plants"] and tuple(Plant(*each) for each in facts["plants"])
    )


def turn_since(action: Owner, place: Floats) -> float:
    """The radians about Z by which the rig has been turned since the action was made, and the action too."""
    before = np.array(action.restride_origin.get("place", place[:3])).reshape(3, 4)
    turn = place[:3, :3] @ np.linalg.pinv(before[:, :3])
    return float(np.arctan2(turn[1, 0] - turn[0, 1], turn[0, 0] + turn[1, 1]))


def _fingerprint(action: Owner) -> str:
    """The same whatever the bones are called."""
    curves = sorted((keys_checksum(each), len(each.modifiers), each.lock) for each in compat.fcurves(action))
    return f"{zlib.crc32(np.array(curves, '<i8')):08x}"


def note_keys(action: Owner) -> None:
    store(action.restride_origin, fingerprint=_fingerprint(action))


def is_untouched(action: Owner) -> bool:
    """Whether a retargeted action's curves are still as they were written."""
    return bool(action.restride_origin.fingerprint == _fingerprint(action))
