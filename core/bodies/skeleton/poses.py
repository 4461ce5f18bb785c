"""How a skeleton's poses are stored, blended and put back together.

A bone's matrix is a rigid frame times a stretch. A pose holds, for each bone, the X and Y axes and the
origin of its frame, seen from its parent's frame or the track, then the stretch's upper triangle. Axes mix
linearly with no sign to watch, and no bone's scale reaches its children, however the rig inherits it.
"""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from ...maths.rotations import apply, from_axes, slerp, to_matrix, to_quaternion, transposed
from ...motion.clip import Track
from .rig import subtrees, top_down

FORWARD, LEFT, UP = np.eye(3)  # in the track's space
X_AXIS, Y_AXIS, ORIGIN, STRETCH = slice(0, 3), slice(3, 6), slice(6, 9), slice(9, 15)
# With Y as the first axis to be fixed, these are the entries that can differ from zero.
STRETCH_CELLS = ([0, 1, 2, 1, 0, 1], [0, 1, 2, 0, 2, 2])
UNSTRETCHED = np.array([1, 1, 1, 0, 0, 0], np.float32)
NO_STRETCH = 1e-4  # single precision leaves less than this at the end of a long chain


@dataclass(frozen=True)
class Frames:
    """Every bone on every frame, in the track's space."""

    axes: Floats  # (frames, bones, 3, 3)
    heads: Floats  # (frames, bones, 3)
    stretch: Floats  # (frames, bones, 6)

    def __getitem__(self, index: slice | Ints | tuple[slice, Ints | slice]) -> "Frames":
        return Frames(self.axes[index], self.heads[index], self.stretch[index])

    def __setitem__(self, frames: slice, other: "Frames") -> None:
        self.axes[frames], self.heads[frames], self.stretch[frames] = other.axes, other.heads, other.stretch

    def _stretched_axes(self) -> Floats:
        if np.abs(self.stretch - UNSTRETCHED).max(initial=0) <= NO_STRETCH:
            return self.axes
        stretch = np.zeros_like(self.axes)
        stretch[..., STRETCH_CELLS[0], STRETCH_CELLS[1]] = self.stretch
        return self.axes @ stretch

    def matrices(self) -> Floats:
        """(frames, bones, 4, 4)."""
        matrices = np.zeros((*self.heads.shape[:2], 4, 4))
        matrices[..., :3, :3] = self._stretched_axes()
        matrices[..., :3, 3] = self.heads
        matrices[..., 3, 3] = 1
        return matrices

    def carried(self, bones: Ints, points: Floats) -> Floats:
        """(frames, points, 3): where (points, 3) are, each given in the space of its one of `bones`."""
        carried = np.empty((len(self.heads), len(bones), 3))
        for bone in np.unique(bones):
            # One large product is several times quicker than a small one for each frame.
            axes, own = self[:, bone : bone + 1]._stretched_axes().reshape(-1, 3), bones == bone
            offsets = (axes @ points[own].T).reshape(len(carried), 3, -1)
            carried[:, own] = transposed(offsets) + self.heads[:, bone, None]
        return carried


def track_matrices(track: Track) -> Floats:
    """(frames, 4, 4) from the track's space to the world."""
    matrices = np.zeros((len(track), 4, 4))
    matrices[:, :3, :3], matrices[:, :3, 3], matrices[:, 3, 3] = track.axes, track.position, 1
    return matrices


def pack(matrices: Floats, parents: Ints, track: Track) -> Floats:
    """(frames, bones, 15) from (frames, bones, 4, 4) world matrices."""
    axes, heads = from_axes(matrices[..., :3, 0], matrices[..., :3, 1]), matrices[..., :3, 3]
    stretch = (transposed(axes) @ matrices[..., :3, :3])[..., STRETCH_CELLS[0], STRETCH_CELLS[1]]
    # The track goes last, where a parent of -1 finds it.
    inverse = transposed(np.concatenate([axes, track.axes[:, None]], axis=1)[:, parents])
    origin = apply(inverse, heads - np.concatenate([heads, track.position[:, None]], axis=1)[:, parents])
    local = inverse @ axes
    return np.concatenate([local[..., 0], local[..., 1], origin, stretch], axis=-1, dtype=np.float32)


def unpack(poses: Floats, parents: Ints) -> Frames:
    """Forward kinematics, one generation of bones at a time."""
    # With the frames last, a product is a few operations on long rows, and not a call for each matrix.
    axes = np.ascontiguousarray(np.moveaxis(from_axes(poses[..., X_AXIS], poses[..., Y_AXIS]), 0, -1))
    heads, depth = np.moveaxis(poses[..., ORIGIN], 0, -1).copy(), subtrees(parents).sum(axis=0)
    for level in range(2, depth.max() + 1):
        bones = np.flatnonzero(depth == level)
        above = axes[parents[bones]]
        heads[bones] = heads[parents[bones]] + np.einsum("bijf,bjf->bif", above, heads[bones])
        axes[bones] = np.einsum("bijf,bjkf->bikf", above, axes[bones])
    return Frames(np.moveaxis(axes, -1, 0).copy(), np.moveaxis(heads, -1, 0).copy(), poses[..., STRETCH])


def _all_turned(turn: Floats, axes: Floats) -> Floats:
    """(frames, 3, 3) times each of (frames, bones, 3, 3), as one product a frame, which is quicker."""
    columns = transposed(axes).reshape(len(axes), -1, 3)
    return transposed((columns @ transposed(turn)).reshape(axes.shape))


def move_chain(frames: Frames, parents: Ints, bones: list[int], turns: list[Floats], heads: Floats) -> None:
    """Give each of a chain's `bones` a (frames, 3, 3) turn and a new head. What hangs from it follows."""
    below, before = subtrees(parents), frames.heads[:, bones]
    for place, bone in enumerate(bones):
        own = np.flatnonzero(below[bone] & ~below[bones[place + 1 :]].any(axis=0))
        offsets, turn = frames.heads[:, own] - before[:, place, None], turns[place].astype(np.float32)
        frames.heads[:, own] = heads[:, place, None] + offsets @ transposed(turn)
        frames.axes[:, own] = _all_turned(turn, frames.axes[:, own])


def turn_bones(frames: Frames, parents: Ints, bones: list[int], turns: Floats) -> None:
    """Give `bones` these whole (frames, bones, 3, 3) turns about their heads. Their children follow."""
    below, in_order = subtrees(parents), [bone for bone in top_down(parents) if bone in bones]
    owners = np.full(len(parents), -1)  # the place in `bones` of the nearest one that each hangs from
    for bone in in_order:
        owners[below[bone]] = bones.index(bone)
    before = frames.heads[:, bones]
    for bone in in_order:
        place = bones.index(bone)
        own = np.flatnonzero(owners == place)
        children = np.flatnonzero((owners[parents] == place) & (parents >= 0))
        offsets = frames.heads[:, children] - before[:, place, None]
        frames.heads[:, children] = frames.heads[:, bone, None] + offsets @ transposed(turns[:, place])
        frames.axes[:, own] = _all_turned(turns[:, place], frames.axes[:, own])


def blend(a: Floats, b: Floats, weight: Floats) -> Floats:
    """Each joint turns the short way from pose `a` to `b`; `weight` is (frames,)."""
    mixed = a + weight[:, None, None] * (b - a)
    start, end = (to_quaternion(from_axes(each[..., X_AXIS], each[..., Y_AXIS])) for each in (a, b))
    turns = to_matrix(slerp(start, end, weight[:, None]))
    mixed[..., X_AXIS], mixed[..., Y_AXIS] = turns[..., 0], turns[..., 1]
    return mixed
