"""What the scene hands over: an armature's structure, and its bones' matrices over time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...arrays import Flags, Floats, Ints
from ...maths.rotations import apply, from_axes, norm, transposed

MOMENT = 1 / 30  # seconds between a surveyed pose and its `later` one
SURVEYED_CLIPS, SURVEYED_POSES = 12, 360


@dataclass(frozen=True, eq=False)
class Rig:
    names: tuple[str, ...]
    parents: Ints  # (bones,), -1 for none
    lengths: Floats  # (bones,) along each bone's Y axis; importers guess those of leaves
    deforms: Flags  # (bones,): those that move a mesh, or could
    driven: Flags  # (bones,): those that a constraint or driver moves
    skin: tuple[Floats, ...]  # per bone, (points, 3) of the mesh that it moves most, in its own space
    rest: Floats | None = None  # (bones, 4, 4) in armature space

    def reach_points(self, bone: int) -> Floats:
        """(points, 3) in the bone's space: its head, and its skin or, on a bare rig, a leaf's tail."""
        has_tail = self.is_bare and bone not in self.parents
        return np.vstack([np.zeros(3), [0, self.lengths[bone], 0] if has_tail else self.skin[bone]])

    @cached_property
    def is_bare(self) -> bool:
        return not any(len(points) for points in self.skin)

    def lowest(self, poses: Floats, bones: Sequence[int] | None = None) -> Floats:
        """(frames, bones): the height of each bone's lowest point in (frames, bones, 4, 4) `poses`."""
        chosen = list(range(len(self.names)) if bones is None else bones)
        rises = [(poses[:, bone, 2, :3] @ self.reach_points(bone).T).min(axis=1) for bone in chosen]
        return np.column_stack(rises) + poses[:, chosen, 2, 3]


@dataclass(frozen=True, eq=False)
class Survey:
    """Poses from across a character's clips."""

    poses: Floats  # (frames, bones, 4, 4) in the world
    later: Floats  # the same a `MOMENT` later
    stage: float  # the height of the object's origin, which most files take for the floor
    clip: Ints  # (frames,): which clip each is from
    trials: Floats | None = None  # other poses that show which joints hold, for a rig with no motion


@dataclass(frozen=True, eq=False)
class BoneRecording:
    name: str
    fps: float
    matrices: Floats  # (rows, bones, 4, 4) in the world
    first_frame: float = 1.0
    frame_step: float = 1.0
    first_name: str = ""  # see `Clip`

    def __getitem__(self, rows: slice) -> "BoneRecording":
        start, _, step = rows.indices(len(self.matrices))
        first = self.first_frame + start * self.frame_step
        return replace(
            self,
            fps=self.fps / step,
            matrices=self.matrices[rows],
            first_frame=first,
            frame_step=step * self.frame_step,
        )


def carried(matrices: Floats, points: Floats) -> Floats:
    """(frames, points, 3): where one bone's (frames, 4, 4) matrices take its own (points, 3)."""
    return apply(matrices[:, None, :3, :3], points) + matrices[:, None, :3, 3]


def axes_of(matrices: Floats) -> Floats:
    """(..., 3, 3): the rotations of (..., 4, 4) matrices."""
    return from_axes(matrices[..., :3, 0], matrices[..., :3, 1])


def turning_of(poses: Floats, parents: Ints) -> Floats:
    """(bones,): about the radians by which each bone turns against its parent in (frames, bones, 4, 4)."""
    axes = axes_of(poses)
    return norm((transposed(axes[:, parents]) @ axes).std(axis=0)).mean(axis=-1)


def lineage(parents: Ints, bone: int) -> list[int]:
    """The bone and its ancestors, upwards."""
    line = []
    while bone >= 0:
        line.append(int(bone))
        bone = parents[bone]
    return line


def subtrees(parents: Ints) -> Flags:
    """(bones, bones): whether the second is the first or hangs below it."""
    below = np.zeros((len(parents), len(parents)), bool)
    bones: Ints = np.arange(len(parents))
    above = bones
    while len(bones):  # a generation of ancestors at a time
        below[above, bones] = True
        above = parents[above]
        bones, above = bones[above >= 0], above[above >= 0]
    return below


def top_down(parents: Ints) -> list[int]:
    """All bones, each after its parent."""
    return list(map(int, np.argsort(subtrees(parents).sum(axis=0), kind="stable")))


def hanging_from(parents: Ints, bones: Flags) -> Flags:
    """(bones,): those that are among `bones` or hang below one."""
    return subtrees(parents)[bones].sum(axis=0) > 0


def common_ancestor(parents: Ints, bones: list[int]) -> int:
    """The lowest bone that all of `bones` hang from or are; -1 if there is none."""
    lines = [lineage(parents, bone) for bone in bones]
    return next((bone for bone in lines[0] if all(bone in line for line in lines)), -1)
