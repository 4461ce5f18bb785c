"""What a moving surface tells about its body: its size, its feet, and the trunk that they carry."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.ndimage import minimum_filter1d
from scipy.sparse.csgraph import dijkstra

from ...arrays import Floats, Ints
from ...maths.rotations import norm
from ...maths.sampling import chunks, farthest_points, scattered, trajectories
from ...steps import Progress, Steps
from .pieces import pieces
from .topology import Topology

FOOT_HEIGHT = 0.1  # body sizes: what comes this close to the floor is part of a foot
FOOT_REACH = 0.06  # body sizes over the surface, which makes one foot of a heel and its toes
SOLE_HEIGHT = 0.03  # body sizes above the foot's own lowest point
LEG_LENGTH = 0.9  # body sizes over the surface from a foot
SOLE_POINTS = 24
MOST_FEET = 16


@dataclass(frozen=True)
class Recording:
    """A clip as it was read."""

    name: str
    frames: Floats  # (rows, vertices, 3) float32 in the world
    fps: float
    first_frame: float = 1.0
    frame_step: float = 1.0
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class SurfaceAnatomy:
    size: float  # how high the centre stands, which is about where the hips are
    height: float
    floor: float  # the usual height of the floor in the world
    feet: tuple[Ints, ...]  # the nodes of each
    soles: Ints  # (feet, points): vertices under each foot
    trunk: Ints  # the nodes that holding a foot must not move


def read_anatomy(
    topology: Topology, recordings: Sequence[Recording], poses: Floats, size: float | None
) -> Steps[SurfaceAnatomy]:
    """A foot is a connected part that comes to the floor in most clips, while the body is upright.

    `poses` are a few (poses, nodes, 3) from the recordings.
    """
    spans = []
    for recording in recordings:
        span = np.empty((len(recording.frames), 2))
        for rows in chunks(*recording.frames.shape[:2]):
            yield Progress(f"Looking for feet in '{recording.name}'", rows.start / len(span))
            heights = recording.frames[rows, topology.vertex[topology.owner >= 0], 2]
            span[rows] = np.column_stack([heights.min(axis=1), np.ptp(heights, axis=1)])
        spans.append(span)
    height = float(np.percentile([np.percentile(span[:, 1], 75) for span in spans], 60, method="higher"))
    lows, centres, floors, masses = [], [], [], topology.masses()
    for done, (recording, span) in enumerate(zip(recordings, spans, strict=True)):
        yield Progress("Looking for feet", done / len(spans))
        upright = np.flatnonzero(span[:, 1] >= 0.75 * height)
        if len(upright):
            some = upright[scattered(len(upright), 100)]
            floor = minimum_filter1d(span[:, 0], 2 * round(recording.fps / 2) + 1)[some]
            heights = recording.frames[some[:, None], topology.vertex, 2] - floor[:, None]
            lows.append(np.percentile(heights, (4, 25), axis=0, method="lower"))
            centres.append(np.median(heights @ masses))
            floors.append(np.median(floor))
    extent = float(np.median(norm(np.ptp(poses[:, masses > 0], axis=1))))  # a stray vertex is no body part
    # A snake or a carpet has no height to speak of.
    size = size or max(float(np.median(centres)), 0.15 * extent)
    low = np.where(masses > 0, np.percentile(lows, 40, axis=0, method="lower"), np.inf)
    feet, from_feet = _feet(topology, poses, (low[0] - low[0].min()) / size, size)
    paths = trajectories(poses)
    soles = []
    for foot in feet:
        # What is lowest for a moment may be a toe that digs in; what is low for long is what it stands on.
        own = low[:, foot]
        sole = foot[(own <= own.min(axis=1, keepdims=True) + SOLE_HEIGHT * size).any(axis=0)]
        soles.append(np.resize(sole[farthest_points(paths[sole], SOLE_POINTS)[0]], SOLE_POINTS))
    trunk = np.flatnonzero((from_feet > 0) & (from_feet >= min(LEG_LENGTH * size, 0.7 * from_feet.max())))
    return SurfaceAnatomy(
        size, max(height, size), float(np.median(floors)), feet, topology.vertex[np.array(soles)], trunk
    )


def _feet(topology: Topology, poses: Floats, low: Floats, size: float) -> tuple[tuple[Ints, ...], Floats]:
    """The feet, and how far over the surface each node is from them. `low` is its least height in sizes."""
    edges, count = topology.edges(), len(low)
    lengths = np.mean([norm(pose[edges[:, 0]] - pose[edges[:, 1]]) for pose in poses[:6]], axis=0)
    graph = sparse.csr_matrix((lengths + 1e-9 * size, tuple(edges.T)), shape=(count, count))
    touching = low <= FOOT_HEIGHT
    away = dijkstra(graph, directed=False, indices=np.flatnonzero(touching), min_only=True)
    near = away <= FOOT_REACH * size
    piece = pieces(count, np.vstack([topology.triangles[:, :2], topology.triangles[:, 1:]]))
    touch = (piece[edges[:, 0]] == piece[edges[:, 1]]) | (lengths <= FOOT_REACH * size)
    part = pieces(count, edges[near[edges].all(axis=1) & touch])
    parts = np.unique(part[touching])
    largest = np.argsort(-np.bincount(part, topology.masses())[parts], kind="stable")[:MOST_FEET]
    feet = tuple(np.flatnonzero(part == each) for each in np.sort(parts[largest]))
    return feet, np.where(near, 0, away)
