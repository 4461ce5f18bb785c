"""Which bones make up the body and how they hang together, whatever the armature's own parents say.

Rigs park paws under the root, hang hips from a bone that stays behind, and put helpers in between.
What counts is which joints hold together in motion.
"""

from itertools import pairwise

import numpy as np

from ...arrays import Flags, Floats, Ints
from ...maths.rotations import apply, from_axes, norm, transposed
from .rig import Rig, carried, lineage, subtrees

LOOSE = 0.04  # how far a joint may wander in its parent's space, in body extents
ADOPTED = 0.25  # the worst fit at which a loose part joins the body


def body_hierarchy(rig: Rig, poses: Floats) -> tuple[Ints, Flags]:
    """From (frames, bones, 4, 4) world matrices: a parent for every bone, and which bones are the body."""
    heads, axes = poses[..., :3, 3], from_axes(poses[..., :3, 0], poses[..., :3, 1])
    around = heads[:, rig.deforms] - np.median(heads[:, rig.deforms], axis=1, keepdims=True)
    extent = max(2 * float(np.median(np.percentile(norm(around), 75, axis=1))), 1e-9)

    def wander(bone: int, holders: Ints | list[int]) -> Floats:
        seen = apply(transposed(axes[:, holders]), heads[:, bone, None] - heads[:, holders])
        return norm(seen.std(axis=0)) / extent

    parents, member = np.full(len(rig.parents), -1), rig.deforms.copy()
    has_controls = rig.driven[rig.deforms].mean() > 0.25  # then no other bone is a part of the body
    for bone in np.flatnonzero(rig.deforms).tolist():
        line = lineage(rig.parents, bone)
        for child, parent in pairwise(line):
            mechanism = not rig.deforms[parent] and (rig.driven[parent] or has_controls)
            # Skin on both sides holds a joint together, though cartoon limbs slide about in it.
            slack = 3 if len(rig.skin[parent]) and len(rig.skin[child]) else 1
            if mechanism or wander(child, [parent])[0] > slack * LOOSE:
                break
            parents[child], member[parent] = parent, True
            if rig.deforms[parent]:
                break

    below = subtrees(parents)
    tops = np.flatnonzero(member & (parents < 0)).tolist()
    sizes = {top: (below[top] & rig.deforms).sum() for top in tops}
    # The trunk is the sizeable part nearest the root, though a hand may have more bones. A root bone that
    # only holds larger parts is a stage.
    stages = {
        bone for top in tops for bone in lineage(rig.parents, top)[1:] if sizes.get(bone, np.inf) < sizes[top]
    }
    sizeable = [
        top
        for top in tops
        if top not in stages and sizes[top] >= min(max(sizes.values()), max(3, 0.15 * max(sizes.values())))
    ]
    trunk = min(sizeable, key=lambda top: (len(lineage(rig.parents, top)), -sizes[top]))
    body = below[trunk].copy()
    loose = [top for top in tops if top not in lineage(rig.parents, trunk)]
    pose = poses[len(poses) // 2 :][:1]
    members = np.flatnonzero(member)
    shapes = [carried(pose[:, bone], rig.reach_points(bone))[0] for bone in members.tolist()]
    misfit = np.full((len(loose), len(parents)), np.inf)
    for row, top in enumerate(loose):
        gaps = np.array([norm(shape - pose[0, top, :3, 3]).min() for shape in shapes]) / extent
        misfit[row, members] = 3 * wander(top, members) + gaps + 1e-3 * ~body[members]  # ties go to the trunk
        ancestors = lineage(rig.parents, top)[1:]
        misfit[row, ancestors] = np.minimum(misfit[row, ancestors], ADOPTED)
    # Grow the body by its best-fitting part each time, so that a paw can join a leg that joined before it.
    while loose:
        options = np.where(body, misfit, np.inf)
        row, holder = divmod(int(options.argmin()), len(parents))
        if options[row, holder] > ADOPTED:
            break
        parents[loose[row]] = holder
        body |= below[loose[row]]
        misfit[row] = np.inf
    parents, holders = np.where(body, parents, rig.parents), np.flatnonzero(body)
    # A control goes with the part of the body that it moves, or that moves it. Roots and mechanism do not.
    for bone in sorted(set(np.flatnonzero(~body).tolist()) - set(lineage(rig.parents, trunk))):
        turning = norm((transposed(axes[:, holders]) @ axes[:, bone, None]).std(axis=0)).mean(axis=-1)
        looseness = 3 * wander(bone, holders) + 0.3 * turning
        gaps = norm(heads[:, holders] - heads[:, bone, None]).mean(axis=0) / extent
        best = int(
            (
                looseness + 0.3 * gaps + 1e-3 * np.abs(np.log(rig.lengths[holders] / rig.lengths[bone]))
            ).argmin()
        )
        own = (
            poses[:, bone]
            if rig.parents[bone] < 0
            else np.linalg.pinv(poses[:, rig.parents[bone]]) @ poses[:, bone]
        )
        keyed = not rig.driven[bone] and np.ptp(own, axis=0).max() > 1e-3 * np.abs(own).max()
        if keyed or (looseness[best] < 0.02 and gaps[best] < 0.02):
            parents[bone] = holders[best]
    return parents, body
