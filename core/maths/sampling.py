"""Picking a few frames or vertices to stand for all of them."""

import numpy as np

from ..arrays import Floats, Ints
from .rotations import norm

GOLDEN = (5**0.5 - 1) / 2
CHUNK = 1_000_000  # frames times points


def scattered(count: int, most: int) -> Ints:
    """At most `most` of range(count), in order. Even steps could all hit one phase of a stride."""
    if count <= most:
        return np.arange(count)
    return np.unique((np.arange(most) * GOLDEN % 1 * count).astype(int))


def spread(count: int, most: int) -> Ints:
    """At most `most` of range(count) at even steps, with the first and the last."""
    return np.unique(np.linspace(0, count - 1, most).round().astype(int))


def trajectories(poses: Floats, most: int = 6) -> Floats:
    """(vertices, values) from (poses, vertices, 3): two vertices are near only if they stay together."""
    some = poses[scattered(len(poses), most)].astype(float)
    some -= some.mean(axis=1, keepdims=True)
    return some.transpose(1, 0, 2).reshape(some.shape[1], -1) / len(some) ** 0.5


def farthest_points(points: Floats, count: int) -> tuple[Ints, Ints]:
    """At most `count` of (points, axes) that cover the rest, and for every point the nearest of those."""
    chosen = [int(norm(points - points.mean(axis=0)).argmax())]
    gaps, nearest = norm(points - points[chosen[0]]), np.zeros(len(points), int)
    while len(chosen) < count and gaps.max() > 0:
        chosen.append(int(gaps.argmax()))
        new = norm(points - points[chosen[-1]])
        nearest[new < gaps] = len(chosen) - 1
        gaps = np.minimum(gaps, new)
    return np.array(chosen), nearest


def chunks(frames: int, points: int) -> list[slice]:
    """The frames in runs, each short enough to copy cheaply and to finish between two progress reports."""
    step = max(1, CHUNK // points)
    return [slice(start, min(start + step, frames)) for start in range(0, frames, step)]
