"""Working out a character's `CodebookStats` from all its clips."""

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree

from ..arrays import Floats, Ints
from ..maths.rotations import norm
from ..steps import Progress, Steps
from .codebook_stats import Activity, CodebookStats, harmonics
from .learned import LearnedRepertoire
from .training_set import activities, balance

RIDGE = 0.02  # per sample. It keeps a code that covers only part of the cycle from flying off on the rest
OBLIQUE_VIEW = np.array([[1, 0, 0.5], [0, 0.8, 0.7]])  # from three axes to the screen's two
STICK_POSES = 200  # that are compared, at most
STRETCH_WEIGHT = 6.0  # of the spread of a stick's length, beside the length itself


def summarise(repertoire: LearnedRepertoire) -> Steps[CodebookStats]:
    body, count = repertoire.body, len(repertoire.model.codebook)
    phase_tracks = yield from repertoire.phase_tracks()
    points, frequencies = [], []
    for index, each in enumerate(phase_tracks):
        yield Progress("Averaging the poses", index / len(phase_tracks))
        encoding = yield from repertoire.encoding(each)
        points.append(each.clip.sample(body.points(each.clip), each.rows) / body.size)
        frequencies.append(np.interp(each.rows, encoding.rows, encoding.frequency))
    codes = yield from repertoire.codes(phase_tracks)
    activity = np.concatenate([activities(each.traits) for each in phase_tracks])
    waves = harmonics(np.concatenate([each.phase for each in phase_tracks]))
    poses, frequency = np.concatenate(points), np.concatenate(frequencies)
    weights = balance(activity)
    stats = CodebookStats(
        usage=np.bincount(codes, weights, count).astype(float),
        gait=np.full(count, Activity.OTHER),
        frequency=np.zeros(count),
        ellipse=_in_the_plane(repertoire.model.ellipses),
        poses=np.zeros((count, waves.shape[1], *poses.shape[1:])),
        sticks=_sticks(poses[:: len(poses) // STICK_POSES + 1]),
    )
    for code in np.unique(codes):
        own = codes == code
        normal = waves[own].T @ waves[own] + RIDGE * own.sum() * np.diag([0, 1, 1, 1, 1])
        stats.poses[code] = np.tensordot(np.linalg.solve(normal, waves[own].T), poses[own], 1)
        stats.gait[code] = np.bincount(activity[own], weights[own]).argmax()
        stats.frequency[code] = np.median(frequency[own])
    return stats


def _in_the_plane(ellipses: Floats) -> Floats:
    """(codes, 2, 2): the (codes, dimensions, 2) ellipses, seen obliquely from their three main directions."""
    axes = np.linalg.svd(ellipses.swapaxes(0, 1).reshape(ellipses.shape[1], -1))[0][:, :3]
    flat = OBLIQUE_VIEW @ axes.T @ ellipses
    return flat / max(np.linalg.norm(flat, axis=2).max(), 1e-12)


def _sticks(poses: Floats) -> Ints:
    """(points - 1, 2): a figure through (poses, points, 3), joining those at a short, steady distance."""
    lengths = norm(poses[:, :, None] - poses[:, None])
    tree = minimum_spanning_tree(lengths.mean(axis=0) + STRETCH_WEIGHT * lengths.std(axis=0) + 1e-6)
    return np.column_stack(tree.nonzero())
