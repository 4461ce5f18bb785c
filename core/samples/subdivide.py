"""One step of subdivision (Catmull and Clark 1978)."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Ints


def subdivide(values: Floats, faces: Sequence[Sequence[int]]) -> tuple[Floats, Ints, Ints]:
    """Smooth a closed mesh whose vertices carry `values` (vertices, channels).

    Returns the new vertices' values, the quads (corners, 4) and the face that each came from (corners,).
    """
    corner = np.concatenate(faces)
    following = np.array([vertex for face in faces for vertex in (*face[1:], face[0])])
    face = np.repeat(np.arange(len(faces)), [len(face) for face in faces])
    keys = np.minimum(corner, following) * len(values) + np.maximum(corner, following)
    edge = np.unique(keys, return_inverse=True)[1]
    previous = np.arange(len(corner)) - 1
    starts = np.flatnonzero(np.diff(face, prepend=-1))
    previous[starts] = np.r_[starts[1:], len(corner)] - 1

    face_points = _means(values[corner], face)
    edge_points = _means((values[corner] + face_points[face]) / 2, edge)
    valence = np.bincount(corner)[:, None]
    vertex_points = (_means(face_points[face] + values[following], corner) + (valence - 2) * values) / valence

    edge = edge + len(values)
    quads = np.column_stack([corner, edge, face + len(values) + len(edge_points), edge[previous]])
    return np.concatenate([vertex_points, edge_points, face_points]), quads, face


def _means(values: Floats, groups: Ints) -> Floats:
    """(groups, channels): the mean of the `values` in each group."""
    counts = np.bincount(groups)
    sums = np.zeros((len(counts), values.shape[1]))
    np.add.at(sums, groups, values)
    return sums / counts[:, None]
