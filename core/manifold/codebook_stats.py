"""What there is to see in a manifold: who uses which code, for what, and in which pose."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree

from ..arrays import Floats, Ints
from ..maths.rotations import norm
from ..steps import Progress, Steps
from ..transfer.gaits import OTHER
from ..transfer.repertoire import Repertoire
from .training_set import gait_odds
from .views import SHARED, harmonics


def survey(repertoire: Repertoire) -> Steps[dict[str, Floats]]:
    """For each code: `usage`, commonest `gait`, `frequency`, `ellipse` in the plane and average `poses`."""
    assert repertoire.model is not None
    body, count = repertoire.body, len(repertoire.model.codebook)
    rhythms, points, frequency = (yield from repertoire.rhythms()), [], []
    for number, (clip, rhythm) in enumerate(zip(repertoire.clips, rhythms, strict=True)):
        yield Progress("Averaging the poses", number / len(rhythms))
        encoding = yield from repertoire.encoding(clip)
        points.append(rhythm.clip.sample(body.points(rhythm.clip), rhythm.rows) / body.size)
        frequency.append(np.interp(rhythm.rows, encoding.rows, encoding.frequency))
    code, gait, phase = (
        np.concatenate([getattr(each, name) for each in rhythms]) for name in ("code", "gait", "phase")
    )
    poses, hertz, odds = np.concatenate(points), np.concatenate(frequency), gait_odds(gait)
    atlas = {
        "usage": np.bincount(code, odds, count),
        "gait": np.full(count, OTHER),
        "frequency": np.zeros(count),
        "ellipse": flattened(repertoire.model.ellipses),
        "poses": np.zeros((count, 5, *poses.shape[1:])),
        "sticks": sticks(poses[:: len(poses) // 200 + 1]),
    }
    for each in np.unique(code):
        own = code == each
        waves = harmonics(phase[own])
        # The ridge keeps a code that covers only part of the circle from flying off on the rest.
        normal = waves.T @ waves + 0.02 * own.sum() * np.diag([0, 1, 1, 1, 1])
        fit = np.linalg.solve(normal, waves.T @ poses[own].reshape(own.sum(), -1))
        atlas["poses"][each] = fit.reshape(5, -1, 3)
        atlas["gait"][each], atlas["frequency"][each] = np.bincount(gait[own]).argmax(), np.median(hertz[own])
    return atlas


def flattened(ellipses: Floats) -> Floats:
    """(codes, 2, 2): the (codes, dimensions, 2) ellipses, seen obliquely from their three main directions."""
    axes = np.linalg.svd(ellipses.swapaxes(0, 1).reshape(ellipses.shape[1], -1))[0][:, :3]
    flat = np.array([[1, 0, 0.5], [0, 0.8, 0.7]]) @ axes.T @ ellipses
    return flat / max(np.linalg.norm(flat, axis=2).max(), 1e-12)


def sticks(poses: Floats) -> Ints:
    """(points - 1, 2): a figure through (poses, points, 3), joining those at a short, steady distance."""
    lengths = norm(poses[:, :, None] - poses[:, None])
    return np.column_stack(
        minimum_spanning_tree(lengths.mean(axis=0) + 6 * lengths.std(axis=0) + 1e-6).nonzero()
    )


def shared_codes(usages: Sequence[Floats]) -> tuple[int, ...]:
    return tuple(np.flatnonzero(np.min(usages, axis=0) > SHARED).tolist())


def overlap(usages: Sequence[Floats]) -> float:
    """The share of their histograms that all characters have in common."""
    return float(np.min(usages, axis=0).sum())
