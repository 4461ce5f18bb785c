"""Where a result's travel is keyed: on the hips, on a root bone or on the object.

The body ends up the same.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core.arrays import Flags, Floats
from ...core.bodies.skeleton.anatomy.detection import facing
from ...core.bodies.skeleton.body import Skeleton, SkeletonPerformance
from ...core.bodies.skeleton.poses import track_matrices
from ...core.bodies.skeleton.rig import hanging_from, lineage
from ...core.errors import RestrideError
from ...core.maths.rotations import about_z, norm
from ...core.motion.clip import Track
from ...core.steps import Steps
from ..blocks.evaluation import is_carried
from ..blocks.keys import Channel
from . import reading
from .channels import Standing, rotation_channel
from .placing import basis_matrices, deltas_of, standing_place
from .structure import rest_matrices
from .writing import inverse, transform_channels

ROOT_STRAY = 1.0  # body sizes from the hips
ROOT_JUMP, ROOT_SLACK = 1.3, 0.3  # times the hips' greatest speed, and body sizes a second
AT_ORIGIN = 0.05  # of the furthest bone's distance from the origin: a bone that is nearer may be a root
UNEVEN_SCALE = 1.005  # an object's largest scale over its smallest
SQUARE_ON = 0.7  # cos(4 * yaw): a rig that faces within about 11° of an axis is taken to face along it


@dataclass(frozen=True)
class RigMotion:
    """A performance as the rig is to show it."""

    performance: SkeletonPerformance
    place: Floats  # (frames, 4, 4): the object in the world
    channels: list[Channel]  # the object's own keys
    stage: Flags  # (bones,): roots and their helpers, which rest on `carrier` rather than play their clip
    carrier: Floats  # (frames, 4, 4) in the world
    rest: Floats

    def __len__(self) -> int:
        return len(self.place)

    def _matrices(self, part: slice, into: Floats) -> Floats:
        matrices = self.performance.matrices(part, into)
        matrices[:, self.stage] = (into @ self.carrier[part])[:, None] @ self.rest[self.stage]
        return matrices

    def world(self, part: slice) -> Floats:
        return self._matrices(part, np.eye(4))

    def posed(self, part: slice) -> Floats:
        """In armature space."""
        return self._matrices(part, inverse(self.place[part]))


def roots_of(body: Skeleton) -> list[int]:
    """The bones above the hips that are no part of the body's shape, from the top down."""
    rig, anatomy = body.rig, body.anatomy
    carried, distances = hanging_from(anatomy.parents, anatomy.body), norm(rig.rest[:, :3, 3])
    is_at_origin = distances < AT_ORIGIN * distances.max()
    above = reversed(lineage(rig.parents, anatomy.hips)[1:])
    return [bone for bone in above if not len(rig.skin[bone]) and (not carried[bone] or is_at_origin[bone])]


def stage_bones(body: Skeleton) -> Flags:
    """(bones,): the roots and their helpers, which the body does not carry."""
    stage = ~hanging_from(body.anatomy.parents, body.anatomy.body)
    stage[roots_of(body)] = True
    return stage


def home_of(body: Skeleton, place: Floats) -> Floats:
    """(4, 4): the rig's object in the space of a track, on which it stands at rest and faces along it."""
    home = place.copy()
    front = facing((home @ body.rig.rest)[None], body.anatomy.trunk, body.anatomy.ahead)
    if np.cos(4 * front) > SQUARE_ON:
        front = np.pi / 2 * np.round(front / (np.pi / 2))
    home[:3, :3], home[:3, 3] = about_z(-front)[0] @ home[:3, :3], 0
    return home


def _without_deltas(obj: Object, bases: Floats) -> Floats:
    location, turn, scale = deltas_of(obj)
    own = bases.copy()
    own[:, :3, :3] = turn.T @ bases[:, :3, :3] / scale
    own[:, :3, 3] -= location
    return own


def choose_travel(
    obj: Object,
    body: Skeleton,
    performance: SkeletonPerformance,
    place: Floats,
    asked: str,
    keyed: set[str],
    notes: list[str],
) -> str:
    """Where the travel is keyed: as `asked`, unless that is "AUTO" and following the clip would do harm.

    It may also be "STILL ROOT": the roots rest, and all other bones play their clip.
    `keyed` holds the data paths that the clips key. A warning is added to `notes`.
    """
    stretches = np.linalg.svd(place[0, :3, :3], compute_uv=False)
    if stretches[0] > UNEVEN_SCALE * stretches[2]:  # bones cannot hold the shear of turning within it
        if asked in ("HIPS", "ROOT"):
            notes.append(
                f"'{obj.name}' is scaled unevenly, so its feet slide unless the travel is on the object."
            )
        return "OBJECT" if asked == "AUTO" else asked
    # A root that the clips leave alone would stay where the result left it when one of them plays again.
    roots = [obj.pose.bones[bone].path_from_id("location") for bone in roots_of(body)]
    unkeyed = roots and not body.rig.driven.any() and not keyed.intersection(roots)
    if asked == "AUTO" and unkeyed:
        # Skin that is weighted to a root, however little, would be torn off if that stayed behind.
        holds_skin = not body.rig.is_bare and body.rig.deforms[roots_of(body)].any()
        return "ROOT" if holds_skin else "STILL ROOT"
    return "ROOT" if asked == "AUTO" and _root_strays(body, performance) else asked


def _root_strays(body: Skeleton, performance: SkeletonPerformance) -> bool:
    """Whether a root would leave the body or jump, as where one clip has its travel there and one not."""
    roots = [bone for bone in roots_of(body) if bone not in performance.parked]
    places = performance.frames.heads[:, [*roots, body.anatomy.hips]]
    steps = norm(np.diff(performance.plan.track.to_world(places)[..., :2], axis=0)).max(axis=0, initial=0)
    root_steps, hips_step = steps[:-1], steps[-1]  # the longest of each, over the floor
    jumps = root_steps > ROOT_JUMP * hips_step + ROOT_SLACK * body.size / performance.plan.fps
    leaves = norm(places[:, :-1, :2]).max(axis=0) > ROOT_STRAY * body.size
    return bool((jumps | leaves).any())


def read_place(obj: Object, frames: range, standing: Standing) -> Steps[Floats]:
    """(frames, 4, 4): the object in the world, if the result does not move it."""
    if is_carried(obj):
        place = yield from reading.read_places(obj, np.array(frames, float), standing)
    else:
        place = np.broadcast_to(standing_place(obj, standing), (len(frames), 4, 4))
    if abs(np.linalg.det(place[0])) < 1e-30:
        raise RestrideError(f"'{obj.name}' has a scale of zero.")
    return place


def stage_result(
    obj: Object,
    body: Skeleton,
    performance: SkeletonPerformance,
    glide: Callable[[], Track],
    place: Floats,
    travel: str,
    standing: Standing,
) -> RigMotion:
    """The performance as the rig is to show it, with its travel where `choose_travel` has put it.

    `glide` gives the performance's track without the sway of its steps.
    """
    rest, basis = rest_matrices(obj), basis_matrices(obj, standing.values)[0]
    # Another action may move the object, so the result holds it where it is.
    held = [
        name
        for name in ("location", rotation_channel(obj.rotation_mode), "scale")
        if name in standing.animated
    ]
    channels = [
        Channel(name, axis, "Object Transforms", np.array([value]))
        for name in held
        for axis, value in enumerate(standing.values[name])
    ]
    stage, carrier = np.zeros(len(rest), bool), place
    if travel == "AUTO":
        return RigMotion(performance, place, channels, stage, carrier, rest)

    anatomy = body.anatomy
    stage = stage_bones(body) & (travel != "STILL ROOT")
    stage[roots_of(body)] = True
    if travel == "ROOT" and not roots_of(body):
        raise RestrideError(
            f"'{obj.name}' has no root bone above '{body.rig.names[anatomy.hips]}'. "
            "Press Add Root Bone, or key the travel elsewhere."
        )
    if travel in ("ROOT", "OBJECT"):
        carrier = track_matrices(glide()) @ home_of(body, place[0])
    if travel == "OBJECT":
        channels = transform_channels(
            [obj], _without_deltas(obj, basis @ inverse(place) @ carrier)[:, None], body.size
        )
        place = carrier
    return RigMotion(performance, place, channels, stage, carrier, rest)
