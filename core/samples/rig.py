"""A symmetric skeleton, and posing it."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..arrays import Floats
from ..maths.rotations import apply, from_axes
from .maths import X

Point = tuple[float, float, float]
Bone = tuple[str, str, Point, Point]  # name, parent, head, tail

SIDES = ((".L", 1.0), (".R", -1.0))


class SampleRig:
    """Bones at rest. Give the middle and the left side; each ".L" bone gets its mirror image."""

    def __init__(self, half: Sequence[Bone]) -> None:
        bones = list(half) + [
            (name.replace(".L", ".R"), parent.replace(".L", ".R"), _mirror(*head), _mirror(*tail))
            for name, parent, head, tail in half
            if name.endswith(".L")
        ]
        self.names, parents, heads, tails = zip(*bones, strict=True)
        self.index = {name: number for number, name in enumerate(self.names)}
        self.parents = np.array([self.index[parent] if parent else -1 for parent in parents])
        self.heads = np.array(heads, dtype=float)
        self.spans = np.array(tails) - self.heads  # from head to tail
        self.lengths = np.linalg.norm(self.spans, axis=1)
        self.axes = from_axes(X, self.spans)

    def pose(self, root: Floats, turns: Mapping[str, Floats]) -> tuple[Floats, Floats]:
        """Forward kinematics from the root's place (frames, 3).

        `turns` are rotations (frames, 3, 3) or (3, 3) relative to the parent, about the armature's axes
        at rest. Returns heads (frames, bones, 3) and whole rotations from rest (frames, bones, 3, 3).
        """
        heads = np.empty((len(root), len(self.names), 3))
        rotations = np.empty((*heads.shape, 3))
        heads[:, 0], rotations[:, 0] = root, turns[self.names[0]]
        for bone, name in enumerate(self.names[1:], start=1):
            parent = self.parents[bone]
            above = rotations[:, parent]
            heads[:, bone] = heads[:, parent] + apply(above, self.heads[bone] - self.heads[parent])
            rotations[:, bone] = above @ turns[name] if name in turns else above
        return heads, rotations

    def matrices(self, heads: Floats, rotations: Floats) -> Floats:
        """Bone matrices (..., bones, 4, 4) from what `pose` returns."""
        result = np.zeros((*heads.shape[:-1], 4, 4))
        result[..., :3, :3], result[..., :3, 3], result[..., 3, 3] = rotations @ self.axes, heads, 1.0
        return result

    def rest(self) -> Floats:
        """Rest matrices (bones, 4, 4)."""
        return self.matrices(self.heads, np.eye(3))


def _mirror(x: float, y: float, z: float) -> Point:
    return -x, y, z
