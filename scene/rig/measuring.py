"""Where a result's keys really put the soles, which may not be where they were solved.

Keys have single precision, cannot hold shear, and on a control rig pass through its constraints.
"""

from collections import defaultdict

import numpy as np
from bpy.types import Object

from ...core.arrays import Floats
from ...core.bodies.skeleton.body import Skeleton, SkeletonPerformance
from ...core.bodies.skeleton.rig import lineage
from ...core.maths.rotations import norm
from ...core.motion.body import bearing_steps
from ...core.steps import Steps
from ..blocks.keys import Channel
from . import reading
from .channels import Standing
from .kinematics import follows_its_keys, posed_bones
from .structure import parents_of

TRIED_STEPS = 24  # from one frame to the next, spread over the result
SAME_SPEED = 0.002  # body sizes a second: if the tried feet are this near their solved speed, all are


def written_soles(
    obj: Object,
    body: Skeleton,
    performance: SkeletonPerformance,
    channels: list[Channel],
    first_frame: int,
    standing: Standing,
) -> Steps[Floats]:
    """(frames, feet, points, 3) in the world, if `obj` plays these channels."""
    count, legs, solved = len(performance.plan), body.anatomy.legs, performance.soles
    if not legs:
        return solved
    # A baked copy has other bones than the body's rig.
    own = np.array([obj.pose.bones.find(name) for name in body.rig.names])
    feet = np.array([own[leg.sole_bones] for leg in legs])
    points = np.pad([leg.sole_points for leg in legs], ((0, 0), (0, 0), (0, 1)), constant_values=1)

    def soles(world: dict[int, Floats] | Floats) -> Floats:
        """From the (frames, 4, 4) matrices of the feet's bones."""
        matrices = np.array([[world[bone][:, :3] for bone in foot] for foot in feet])
        return np.einsum("fpnij,fpj->nfpi", matrices, points)

    parents = parents_of(obj)
    chain = {bone for foot in np.unique(feet) for bone in lineage(parents, foot)}
    # Making a scratch scene has Blender go through every object of the user's again.
    if follows_its_keys(obj, chain):
        return soles(_forward_kinematics(obj, chain, channels, standing, count))

    with reading.trial(obj, standing) as show:
        steps = np.unique(np.linspace(0, max(count - 2, 0), TRIED_STEPS).astype(int))
        rows = np.minimum(np.column_stack([steps, steps + 1]).ravel(), count - 1)
        tried = soles((yield from show(channels, first_frame, rows)).swapaxes(0, 1))
        off = norm(bearing_steps(tried - solved[rows], performance.bearing[rows])[::2])
        if off.mean() * performance.plan.fps < SAME_SPEED * body.size:
            return solved
        return soles((yield from show(channels, first_frame, np.arange(count))).swapaxes(0, 1))


def _forward_kinematics(
    obj: Object, chain: set[int], channels: list[Channel], standing: Standing, count: int
) -> dict[int, Floats]:
    """The (frames, 4, 4) world matrices of these bones, in single precision as Blender works them out."""
    keyed = defaultdict(list)
    for channel in channels:
        keyed[channel.path].append(channel.values)
    values = dict(standing.values)
    values |= {path: np.float32(np.column_stack(np.broadcast_arrays(*axes))) for path, axes in keyed.items()}
    return {bone: np.broadcast_to(own, (count, 4, 4)) for bone, own in posed_bones(obj, chain, values)}
