"""A result with few enough keys to edit by hand."""

from itertools import groupby

import numpy as np
from bpy.types import Action, Object

from ...core.arrays import Flags, Floats
from ...core.bodies.skeleton.body import Skeleton
from ...core.bodies.skeleton.rig import lineage, subtrees
from ...core.maths.reduction import needed_keys, thinned_keys
from ...core.maths.rotations import norm
from ...core.steps import Progress, Steps
from ..blocks import compat
from ..blocks.keys import NEUTRAL, Channel, key_points, write_channels
from ..properties.result import record_of
from ..staging import made
from ..storage import read_arrays
from . import reading
from .channels import bone_paths, standing_of
from .structure import rest_extent

USUAL_TOLERANCE = 0.01  # body sizes
PLANT_SHARE = 0.25  # of the tolerance, for a foot while it is planted
PROPERTY_TOLERANCE = 0.01  # of its own range, for a channel that is no transform
MOST_ROUNDS = 11  # each halves the error that every channel is allowed
# How far a thinned rotation may be from its keys: in a quaternion, a third and a thirtieth of a degree.
THINNING, LEG_THINNING = 3e-3, 3e-4
PLACE_THINNING = 1e-4  # likewise a location, in extents of the rig


def _planted(result: Action, frames: Floats, feet: int) -> Flags:
    """(frames, feet): whether each foot is planted, by the result's record."""
    planted = np.zeros((len(frames), feet), bool)
    for foot, first, last in read_arrays(record_of(result)).get("plants", np.zeros((0, 6)))[:, :3]:
        planted[(frames >= first) & (frames <= last), int(foot) : int(foot) + 1] = True
    return planted


def reduced(obj: Object, body: Skeleton, result: Action, tolerance: float) -> Steps[Action]:
    """A copy of `result` on which no bone's head or tail strays further than `tolerance`.

    The errors of the channels add up, so the keys are tried on the rig, and chosen again if they stray.
    """
    record, standing, legs = record_of(result), standing_of(obj), body.anatomy.legs
    frames = np.arange(record.frame_start, record.frame_end + 1.0)
    curves = sorted(compat.fcurves(result), key=lambda curve: (curve.data_path, curve.array_index))
    groups = {path: list(own) for path, own in groupby(curves, key=lambda curve: curve.data_path)}
    dense = {
        path: np.array([[curve.evaluate(frame) for curve in own] for frame in frames.tolist()])
        for path, own in groups.items()
    }
    index = {path: number for number, path in enumerate(bone_paths(obj))}
    below, copy = subtrees(body.anatomy.parents), made(result.copy())
    anatomy = body.anatomy
    allowed = np.where(anatomy.body, tolerance, np.inf) * np.ones((len(frames), 1))  # (frames, bones)
    for leg, planted in zip(legs, _planted(result, frames, len(legs)).T, strict=True):
        on_foot = below[leg.toe if leg.foot is None else leg.foot] & anatomy.body
        allowed[np.ix_(planted, on_foot)] *= PLANT_SHARE

    with reading.player(obj) as stage:

        def ends(action: Action) -> Steps[tuple[Floats, Floats]]:
            """(2, frames, bones, 3) heads and tails in the world, and the (bones,) scales at the start."""
            reading.cue(stage, obj, action, None, standing)
            shown = yield from reading.evaluate(stage, obj, frames, action.name)
            heads, along = shown[..., :3, 3], shown[..., :3, 1]
            tails = heads + along * body.rig.lengths[:, None]
            return np.stack([heads, tails]), norm(along[0])

        wanted, scales = yield from ends(result)

        def allowed_error(path: str, values: Floats) -> Floats:
            """(frames,): how far a channel may be off before it alone uses up the tolerance."""
            owner, _, name = path.rpartition(".")
            if name not in NEUTRAL:
                return np.full(len(frames), PROPERTY_TOLERANCE * np.ptp(values) + 1e-9)
            bone = index.get(owner, anatomy.hips)
            # A control moves the part of the body that carries it, and a root or the object moves it all.
            part = next(
                (each for each in lineage(anatomy.parents, bone) if anatomy.body[each] and owner), None
            )
            moved = anatomy.body if part is None else below[part] & anatomy.body
            # The gain is how far the furthest of those bones moves when the channel changes by one.
            if name == "location":
                gain = scales[bone] if owner else 1
            else:
                lever = norm(wanted[:, 0, moved] - wanted[0, 0, bone]).max()
                gain = 2 * lever if "quaternion" in name else lever
            return allowed[:, moved].min(axis=1) / max(gain, 1e-12)

        for tightness in 0.5 ** np.arange(1, MOST_ROUNDS + 1):
            channels = []
            for number, (path, values) in enumerate(dense.items()):
                yield Progress("Reducing keys", number / len(dense))
                if len(key_points(groups[path][0])) > 2:
                    rows, slopes = needed_keys(values, tightness * allowed_error(path, values))
                    channels += [
                        Channel(
                            path, curve.array_index, "", values[rows, axis], frames[rows], slopes[:, axis]
                        )
                        for axis, curve in enumerate(groups[path])
                    ]
            write_channels(copy, obj, channels, record.frame_start)
            shown = (yield from ends(copy))[0]
            if (norm(shown - wanted).max(axis=0) <= allowed).all():
                break
    return copy


def thinned(
    obj: Object, body: Skeleton, channels: list[Channel], first_frame: int
) -> tuple[list[Channel], list[Channel]]:
    """The channels with fewer keys, and what those show on every frame. It is far quicker than `reduced`."""
    tolerances = _thinning(obj, body)
    chosen = [
        index for index, each in enumerate(channels) if each.path in tolerances and len(each.values) > 2
    ]
    written, shown = list(channels), list(channels)
    if chosen:
        values = np.column_stack([channels[index].values for index in chosen])
        is_kept, slopes, result = thinned_keys(
            values, np.array([tolerances[channels[index].path] for index in chosen])
        )
        for column in np.flatnonzero(~is_kept.all(axis=0)):
            index, rows = chosen[column], np.flatnonzero(is_kept[:, column])
            written[index] = channels[index]._replace(
                values=values[rows, column],
                frames=first_frame + rows.astype(float),
                slopes=slopes[rows, column],
            )
            shown[index] = channels[index]._replace(values=result[:, column])
    return written, shown


def _thinning(obj: Object, body: Skeleton) -> dict[str, float]:
    """By data path, the tolerance of each channel that may be thinned."""
    if body.rig.driven.any():  # then any control may move a foot, from any distance
        return {}
    parents, anatomy, tolerances = body.rig.parents, body.anatomy, {}
    above = set(lineage(parents, anatomy.hips)[1:])  # which may be as far from the feet as the path is long
    legs = {bone for leg in anatomy.legs for bone in lineage(parents, leg.toe)}
    extent = rest_extent(obj)
    for index, bone in enumerate(obj.pose.bones):
        tolerances[bone.path_from_id("location")] = PLACE_THINNING * extent
        for name in () if index in above else ("rotation_quaternion", "rotation_euler"):
            tolerances[bone.path_from_id(name)] = LEG_THINNING if index in legs else THINNING
    return tolerances
