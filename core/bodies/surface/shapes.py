"""Many poses as weighted sums of a few shapes, which is what shape keys play."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import eigh

from ...arrays import Floats, Ints
from ...maths.rotations import dot
from ...steps import Progress, Steps

TOLERANCE = 0.001  # of the body's height
MOST_KEYS = 1000  # Blender's cost of playing shape keys grows with the square of their number
MOST_KEY_POSITIONS = 30_000_000  # keys times vertices: 360 MB, which Blender holds twice
SPLIT_KEYS = 20  # the largest keys, which get a second one for their negative weights
BATCH_POSITIONS = 2_500_000  # frames times vertices that are in memory at a time
LEAST_BATCH, MOST_BATCH = 8, 96  # frames
VARIANCE_RANGE = 8  # components that are added together have variances within this factor of the first's


@dataclass(frozen=True)
class Shapes:
    """The pose on each frame is `base + weights[frame] @ keys`."""

    base: Floats  # (vertices, 3)
    keys: Floats  # (keys, vertices, 3): offsets from `base`
    weights: Floats  # (frames, keys), between -1 and 1
    error: float = 0.0  # the furthest that any vertex is from its true place, on any frame

    def poses(self, frames: slice | Ints = slice(None), vertices: slice | Ints = slice(None)) -> Floats:
        """(frames, vertices, 3)"""
        return self.base[vertices] + np.tensordot(self.weights[frames], self.keys[:, vertices], 1)

    def __getitem__(self, frames: slice) -> "Shapes":
        return Shapes(self.base, self.keys, self.weights[frames], self.error)

    def one_sided(self) -> Iterator[tuple[Callable[[], Floats], Floats]]:
        """The motion as (vertices, 3) offsets, each with (frames,) weights from 0 to 1, for importers.

        The offsets come as a call that makes them, so that only one key need exist at a time.
        Large keys are split in two, so that each still shows a likely shape. The weights of the others are
        raised, and one more key, which is always on, takes back what that adds.
        """
        reach = np.array([np.abs(key).max() for key in self.keys])
        taken_back = np.zeros_like(self.base)
        for rank, index in enumerate(np.argsort(-reach, kind="stable")):
            key, weights = self.keys[index], self.weights[:, index]
            low, high = min(weights.min(), 0), max(weights.max(), 0)
            if rank < SPLIT_KEYS:
                for peak in filter(None, (high, low)):
                    yield partial(np.multiply, peak, key), np.maximum(weights / peak, 0)
            elif high > low:
                taken_back += low * key
                yield partial(np.multiply, high - low, key), (weights - low) / (high - low)
        if taken_back.any():
            yield taken_back.copy, np.ones(len(self.weights))


def compress(pose: Callable[[int], Floats], frames: int, tolerances: Floats, label: str) -> Steps[Shapes]:
    """Few shapes that give each `pose(frame)` within the (vertices,) `tolerances`, as far as keys last.

    Only a batch of poses exists at a time. A batch is drawn from the whole motion, and adds the principal
    components of what the shapes so far cannot express, so poses that come again add nothing.
    """
    base = pose(0).astype(np.float32)
    scale = (1 / tolerances).astype(np.float32)[:, None]  # residuals are measured in tolerances
    room = min(frames, MOST_KEYS, MOST_KEY_POSITIONS // len(base))
    basis, weights = np.empty((room, base.size), np.float32), np.zeros((frames, room), np.float32)
    batch_size = np.clip(BATCH_POSITIONS // len(base), LEAST_BATCH, MOST_BATCH)
    batches = np.array_split(np.random.default_rng(0).permutation(frames), math.ceil(frames / batch_size))
    used, done, error = 0, 0, 0.0
    for batch in batches:
        residual = np.empty((len(batch), base.size), np.float32)
        for index, frame in enumerate(batch):
            yield Progress(label, (done + index) / frames)
            residual[index] = ((pose(frame) - base) * scale).ravel()
        done += len(batch)
        while True:
            # In single precision one projection leaves enough behind to pass for a new shape.
            for _ in range(2):
                shares = residual @ basis[:used].T
                residual -= shares @ basis[:used]
                weights[batch, :used] += shares
                yield Progress(label, done / frames)
            if used == room or _errors(residual).max() <= 1:
                break
            new = _principal_directions(residual, room - used)
            new -= (new @ basis[:used].T) @ basis[:used]
            basis[used : used + len(new)] = new / np.sqrt(dot(new, new))[:, None]
            used += len(new)
        error = max(error, float((_errors(residual) * tolerances).max()))
    keys = basis[:used].reshape(used, len(base), 3)
    keys /= scale
    return normalised(base, keys, weights[:, :used], error)


def normalised(base: Floats, keys: Floats, weights: Floats, error: float = 0.0) -> Shapes:
    """Shapes in which each key's largest weight is 1. It scales `keys` in place."""
    peaks = weights[np.abs(weights).argmax(axis=0), np.arange(len(keys))]
    keys *= peaks[:, None, None]
    return Shapes(base, keys, weights / peaks, error)


def _errors(residual: Floats) -> Floats:
    """(vertices,): the length of each one's longest offset, among (frames, 3 * vertices)."""
    squares = residual * residual
    return np.sqrt((squares[:, 0::3] + squares[:, 1::3] + squares[:, 2::3]).max(axis=0))


def _principal_directions(residual: Floats, most: int) -> Floats:
    """(directions, values): at most `most` leading principal directions of (frames, values)."""
    variances, mixes = eigh(residual @ residual.T)
    count = min(most, int((variances > variances[-1] / VARIANCE_RANGE).sum()))
    return (mixes[:, -count:] / np.sqrt(variances[-count:])).T[::-1] @ residual
