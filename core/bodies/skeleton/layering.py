"""A plan's layers on a skeleton: another clip's arms and chest, and a head that looks at a target."""

import numpy as np

from ...arrays import Floats
from ...layers.layer import LookAt, UpperBody
from ...maths.rotations import about_axis, about_z, apply, norm, rotation_vectors, transposed, unit, wrapped
from ...maths.signals import smooth, smoothstep
from ...motion.plan import Plan
from .anatomy.detection import Anatomy
from .anatomy.parts import Parts, neck_and_head
from .poses import FORWARD, LEFT, Frames, blend, pack, track_matrices, turn_bones, unpack
from .posture import shared_turns
from .reaching import placed
from .rig import axes_of, subtrees

# Angles are in radians. Yaws are from the way that the body faces.
EASY_NECK = np.radians(45)  # the chest helps with a yaw that is further from its own
MOST_NECK, MOST_CHEST = np.radians(75), np.radians(45)
MOST_PITCH = np.radians(60)
BEHIND = np.radians(175)  # from the end of its reach to here, the head gives up and turns back
LOOK_EASING = 0.1  # seconds in which it does so
NOTICED_MISS = np.radians(15)


def free_spine(anatomy: Anatomy, parts: Parts) -> list[int]:
    """The bones up to the chest that can turn without moving a leg."""
    legs_below = subtrees(anatomy.parents)[:, [leg.chain[0] for leg in anatomy.legs]]
    spine = [bone for bone in parts.spine[1:] if not legs_below[bone].any()]
    return spine if len(anatomy.legs) in (1, 2) else []


def upper_limbs(anatomy: Anatomy, parts: Parts) -> list[int]:
    """The arms and all that they carry or, for a body with none, the neck and the head."""
    tops = [arm.bones[0] for arm in parts.arms] or neck_and_head(parts)[:1]
    return np.flatnonzero(subtrees(anatomy.parents)[tops].any(axis=0)).tolist()


def _turn_chest_and_head(frames: Frames, anatomy: Anatomy, parts: Parts, chest: Floats, head: Floats) -> None:
    """Give the two these whole turns, as (frames, 3) rotation vectors. The bones between share them."""
    turns = shared_turns(free_spine(anatomy, parts), np.zeros_like(chest), chest)
    turns |= shared_turns(neck_and_head(parts), chest, head)
    vectors = np.stack(list(turns.values()), axis=1)
    turn_bones(frames, anatomy.parents, list(turns), about_axis(unit(vectors), norm(vectors)))


def play_upper_body(frames: Frames, anatomy: Anatomy, parts: Parts, plan: Plan, layer: UpperBody) -> None:
    """Changes `frames`. The chest takes the clip's place against the track, and the head keeps its own."""
    own, limbs, track = frames[layer.frames], upper_limbs(anatomy, parts), plan.track[layer.frames]
    theirs = layer.plan.mixed(lambda clip, rows: clip.sample(clip.poses, rows), blend)
    poses = pack(track_matrices(track)[:, None] @ own.matrices(), anatomy.parents, track)
    poses[:, limbs] = blend(poses[:, limbs], theirs[:, limbs], layer.weight)
    own[:] = unpack(poses, anatomy.parents)
    if spine := free_spine(anatomy, parts):
        wanted = unpack(theirs, anatomy.parents).axes[:, spine[-1]]
        chest = rotation_vectors(wanted @ transposed(own.axes[:, spine[-1]])) * layer.weight[:, None]
        _turn_chest_and_head(own, anatomy, parts, chest, np.zeros_like(chest) if parts.arms else chest)


def look_at(frames: Frames, anatomy: Anatomy, parts: Parts, plan: Plan, look: LookAt) -> float:
    """Changes `frames`. Gives the greatest angle by which the head misses, between the fades."""
    assert parts.head is not None
    target, spine = placed(look.target, frames, plan), free_spine(anatomy, parts)
    own, spot = frames[target.frames], plan.track[target.frames].to_local(target.places)

    def way_of(bone: int) -> Floats:
        """Where the side of the bone points that is usually its front."""
        return apply(own.axes[:, bone], FORWARD @ axes_of(anatomy.stand[bone]))

    yaw, pitch = _angles(way_of(parts.head))
    chest_yaw = _angles(way_of(parts.spine[-1]))[0]
    wanted_yaw, wanted_pitch = _angles(spot - own.heads[:, parts.head])
    most_chest = MOST_CHEST if spine else 0.0
    reach, aside = MOST_NECK + most_chest, wrapped(wanted_yaw - chest_yaw)
    tries = 1 - smoothstep((np.abs(aside) - reach) / (BEHIND - reach))  # 0 once the head has given up
    # Only what is beyond reach is eased, so that a target in view is met exactly.
    in_view = np.abs(aside) <= reach
    aim = np.clip(aside, -reach, reach) * tries
    unsure = np.minimum(2 * smooth(1.0 * ~in_view, 2 * LOOK_EASING * plan.fps), 1)
    aim += unsure * (smooth(aim, LOOK_EASING * plan.fps) - aim)
    more_yaw = look.weight * (chest_yaw + aim - yaw)
    more_pitch = look.weight * tries * (np.clip(wanted_pitch, -MOST_PITCH, MOST_PITCH) - pitch)

    turned_to = yaw + more_yaw - chest_yaw
    helping = most_chest * smoothstep((np.abs(turned_to) - EASY_NECK) / (reach - EASY_NECK))
    chest = np.outer(np.sign(turned_to) * helping * look.weight, [0, 0, 1])
    head = about_z(yaw + more_yaw) @ about_axis(LEFT, -more_pitch) @ about_z(-yaw)
    _turn_chest_and_head(own, anatomy, parts, chest, rotation_vectors(head))
    misses = 2 * np.arcsin(norm(way_of(parts.head) - unit(spot - own.heads[:, parts.head])).clip(0, 2) / 2)
    return float(misses[look.weight == 1].max(initial=0))


def _angles(ways: Floats) -> tuple[Floats, Floats]:
    """The yaw to the left and the pitch upwards of (frames, 3) directions."""
    return np.arctan2(ways[:, 1], ways[:, 0]), np.arctan2(ways[:, 2], norm(ways[:, :2]))


def take_looks(frames: Frames, anatomy: Anatomy, parts: Parts, plan: Plan) -> list[str]:
    """Changes `frames`. Gives a warning for each look that falls short."""
    misses = [(look.name, look_at(frames, anatomy, parts, plan, look)) for look in plan.looks]
    return [
        f"The head cannot turn all the way to '{name}': it misses by up to {np.degrees(miss):.0f}°."
        for name, miss in misses
        if miss > NOTICED_MISS
    ]
