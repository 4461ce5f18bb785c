"""Many poses as weighted sums of a few shapes, which is what shape keys play."""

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
BOTH_WAYS = 20  # the largest keys, which get a twin for their negative weights
BATCH_POSITIONS = 2_500_000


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
        """The same motion with (frames,) weights from 0 to 1, as importers expect.

        Each comes with a call that gives its (vertices, 3) offsets, so that only one need exist at a time.
        Large keys are split in two, so that each still shows a likely shape. The weights of the others are
        raised, and one more key, which is always on, takes back what that adds.
        """
        reach = np.array([np.abs(key).max() for key in self.keys])
        taken_back = np.zeros_like(self.base)
        for rank, index in enumerate(np.argsort(-reach, kind="stable")):
            key, weights = self.keys[index], self.weights[:, index]
            low, high = min(weights.min(), 0), max(weights.max(), 0)
            if rank < BOTH_WAYS:
                for peak in filter(None, (high, low)):
                    yield partial(np.multiply, peak, key), np.maximum(weights / peak, 0)
            elif high > low:
                taken_back += low * key
                yield partial(np.multiply, high - low, key), (weights - low) / (high - low)
        if taken_back.any():
            yield taken_back.copy, np.ones(len(self.weights))


def most_keys(vertices: int) -> int:
    return min(MOST_KEYS, MOST_KEY_POSITIONS // vertices)


def compress(pose: Callable[[int], Floats], frames: int, tolerances: Floats, label: str) -> Steps[Shapes]:
    """Few shapes that give each `pose(frame)` within the (vertices,) `tolerances`, as far as keys last.

    Only a batch of poses exists at a time. A batch is drawn from the whole motion, and adds the principal
    components of what the shapes so far cannot express, so poses that come again add nothing.
    """
    base = pose(0).astype(np.float32)
    scale = (1 / tolerances).astype(np.float32)[:, None]
    room = min(frames, most_keys(len(base)))
    basis, weights = np.empty((room, base.size), np.float32), np.zeros((frames, room), np.float32)
    batches = np.array_split(
        np.random.default_rng(0).permutation(frames),
        -(-frames // np.clip(BATCH_POSITIONS // len(base), 8, 96)),
    )
    used, done, error = 0, 0, 0.0
    for batch in batches:
        left = np.empty((len(batch), base.size), np.float32)
        for index, frame in enumerate(batch):
            yield Progress(label, (done + index) / frames)
            left[index] = ((pose(frame) - base) * scale).ravel()
        done += len(batch)
        while True:
            # In single precision one projection leaves enough behind to pass for a new shape.
            for _ in range(2):
                shares = left @ basis[:used].T
                left -= shares @ basis[:used]
                weights[batch, :used] += shares
                yield Progress(label, done / frames)
            if used == room or _misses(left).max() <= 1:
                break
            new = _components(left, room - used)
            new -= (new @ basis[:used].T) @ basis[:used]
            basis[used : used + len(new)] = new / np.sqrt(dot(new, new))[:, None]
            used += len(new)
        error = max(error, float((_misses(left) * tolerances).max()))
    keys = basis[:used].reshape(used, len(base), 3)
    keys /= scale
    return normalised(base, keys, weights[:, :used], error)


def normalised(base: Floats, keys: Floats, weights: Floats, error: float = 0.0) -> Shapes:
    """Scales `keys`, in place, so that each one's largest weight is 1."""
    peaks = weights[np.abs(weights).argmax(axis=0), np.arange(len(keys))]
    keys *= peaks[:, None, None]
    return Shapes(base, keys, weights / peaks, error)


def _misses(left: Floats) -> Floats:
    """(vertices,): the longest of (frames, 3 * vertices) offsets."""
    squares = left * left
    return np.sqrt((squares[:, 0::3] + squares[:, 1::3] + squares[:, 2::3]).max(axis=0))


def _components(left: Floats, most: int) -> Floats:
    """The leading principal directions of (frames, values): those within a small factor of the first."""
    energies, mixes = eigh(left @ left.T)
    count = min(most, int((energies > energies[-1] / 8).sum()))
    return (mixes[:, -count:] / np.sqrt(energies[-count:])).T[::-1] @ left
