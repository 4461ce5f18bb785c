"""What a moving surface tells about its body: its size, its feet, and the trunk that they carry."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.ndimage import minimum_filter1d
from scipy.sparse.csgraph import dijkstra

from ...arrays import Flags, Floats, Ints
from ...maths.rotations import norm
from ...maths.sampling import chunks, farthest_points, scattered, trajectories
from ...steps import Progress, Steps
from .topology import Topology, components, extent_of, sides_of

MAJORITY = 60  # percent of the clips, which have to agree on the height and on what comes to the floor
STANDING = 75  # the percentile of a clip's heights that counts as standing
UPRIGHT = 0.75  # of the standing height: lower frames are not searched for feet
FRAMES_PER_CLIP = 100  # that are searched
FLOOR_SECONDS = 1.0  # the floor is the mesh's lowest point within a window this long
BRIEFLY, FOR_LONG = 4, 25  # percent of the frames on which a node is at or below some height
LEAST_SIZE = 0.15  # of the mesh's extent, for a snake or a carpet, which has no height to speak of
FOOT_HEIGHT = 0.1  # body sizes: what comes this close to the floor is part of a foot
FOOT_REACH = 0.06  # body sizes over the surface, which makes one foot of a heel and its toes
SOLE_HEIGHT = 0.03  # body sizes above the foot's own lowest point
LEG_LENGTH = 0.9  # body sizes over the surface from a foot
LONGEST_LEG = 0.7  # of the way to the node that is furthest from the feet, so that a squat body has a trunk
EDGE_POSES = 6  # over which the edges' lengths are averaged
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
    """The anatomy of the body in these recordings. `poses` are a few (poses, nodes, 3) from them.

    A foot is a connected part that comes to the floor in most clips, while the body is upright.
    """
    masses, bottoms, heights = topology.masses, [], []
    for recording in recordings:
        bottom, height = np.empty((2, len(recording.frames)))
        for rows in chunks(*recording.frames.shape[:2]):
            yield Progress(f"Looking for feet in '{recording.name}'", rows.start / len(bottom))
            z = recording.frames[rows, topology.vertex[masses > 0], 2]  # a stray vertex is no body part
            bottom[rows], height[rows] = z.min(axis=1), np.ptp(z, axis=1)
        bottoms.append(bottom)
        heights.append(height)
    standing = np.percentile([np.percentile(each, STANDING) for each in heights], MAJORITY, method="higher")
    lows, centres, floors = [], [], []
    for index, recording in enumerate(recordings):
        yield Progress("Looking for feet", index / len(recordings))
        upright = np.flatnonzero(heights[index] >= UPRIGHT * standing)
        if len(upright):
            some = upright[scattered(len(upright), FRAMES_PER_CLIP)]
            floor = minimum_filter1d(bottoms[index], 2 * round(FLOOR_SECONDS * recording.fps / 2) + 1)[some]
            z = recording.frames[some[:, None], topology.vertex, 2] - floor[:, None]
            lows.append(np.percentile(z, (BRIEFLY, FOR_LONG), axis=0, method="lower"))
            centres.append(np.median(z @ masses))
            floors.append(np.median(floor))
    size = size or max(float(np.median(centres)), LEAST_SIZE * extent_of(poses[:, masses > 0]))
    # The height that each node comes down to briefly, and for long.
    briefly, for_long = np.where(
        masses > 0, np.percentile(lows, 100 - MAJORITY, axis=0, method="lower"), np.inf
    )
    feet, trunk = _feet_and_trunk(topology, poses, (briefly - briefly.min()) / size <= FOOT_HEIGHT, size)
    places, soles = trajectories(poses), np.empty((len(feet), SOLE_POINTS), int)
    for index, foot in enumerate(feet):
        # What is lowest briefly may be a toe that digs in; what is low for long is what the foot stands on.
        own = np.array([briefly[foot], for_long[foot]])
        sole = foot[(own <= own.min(axis=1, keepdims=True) + SOLE_HEIGHT * size).any(axis=0)]
        spread_out, _ = farthest_points(places[sole], SOLE_POINTS)
        soles[index] = np.resize(topology.vertex[sole[spread_out]], SOLE_POINTS)
    return SurfaceAnatomy(size, max(float(standing), size), float(np.median(floors)), feet, soles, trunk)


def measured_edges(topology: Topology, poses: Floats) -> tuple[Ints, Floats]:
    """The (edges, 2) nodes, and each edge's mean length in the first few of (poses, nodes, 3)."""
    edges = topology.edges()
    starts, ends = edges.T
    return edges, np.mean([norm(pose[starts] - pose[ends]) for pose in poses[:EDGE_POSES]], axis=0)


def _feet_and_trunk(
    topology: Topology, poses: Floats, touching: Flags, size: float
) -> tuple[tuple[Ints, ...], Ints]:
    """The nodes of each foot, and those of the trunk. `touching` flags the nodes that come to the floor."""
    (edges, lengths), count = measured_edges(topology, poses), len(touching)
    starts, ends = edges.T
    graph = sparse.csr_matrix((lengths, (starts, ends)), shape=(count, count))
    from_floor = dijkstra(graph, directed=False, indices=np.flatnonzero(touching), min_only=True)
    on_foot = from_floor <= FOOT_REACH * size
    # A long link between two loose pieces, such as two shoes, does not make one foot of them.
    piece = components(count, sides_of(topology.triangles))
    joins = (piece[starts] == piece[ends]) | (lengths <= FOOT_REACH * size)
    part = components(count, edges[on_foot[starts] & on_foot[ends] & joins])
    parts = np.unique(part[touching])
    largest = np.argsort(-np.bincount(part, topology.masses)[parts], kind="stable")[:MOST_FEET]
    feet = tuple(np.flatnonzero(part == each) for each in np.sort(parts[largest]))
    leg_length = min(LEG_LENGTH * size, LONGEST_LEG * from_floor.max())
    return feet, np.flatnonzero(~on_foot & (from_floor >= leg_length))
