"""Deformation gradients of triangles, split into rotation and stretch in closed form.

Boukhayma and Boyer compare and blend poses through these: rotations on SO(3), stretches by their logarithms.
Components come first, as in (3, triangles), so that every operation runs over one long row. That and
the closed forms are what make this tens of times faster than an SVD for each triangle.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...maths.rotations import to_quaternion

SOFTENING = 0.02  # added to each stretch before its logarithm, which a collapsed triangle would not have
FLAT = 1e-5  # area over squared sides: below it, a triangle is a line in single precision
POINT = 1e-9  # a triangle that has shrunk to this share of its size is a point
HALF_TURN = 0.003  # 1 + a rotation's trace: below it, the rotation is within about 3 degrees of a half turn
TINY = 1e-12
CYCLIC_AXES = ((0, 1, 2), (1, 2, 0), (2, 0, 1))


class Gradients(NamedTuple):
    """Each triangle's rotation and stretch.

    The stretch's logarithm is [[dilation + aspect, shear], [shear, dilation - aspect]].
    """

    axes: Floats  # (3, 3, triangles): where the rest triangle's two axes and its normal are turned to
    strain: Floats  # (3, triangles): dilation, aspect, shear


def inner(a: Floats, b: Floats) -> Floats:
    return np.einsum("i...,i...->...", a, b)


def cross(a: Floats, b: Floats) -> Floats:
    result = np.empty_like(b)
    for i, j, k in CYCLIC_AXES:
        np.multiply(a[j], b[k], out=result[i])
        result[i] -= a[k] * b[j]
    return result


def decompose(points: Floats, corners: Ints, rest: Floats) -> Gradients:
    """The polar decompositions, from (3, points), the (3, triangles) `corners`, and `Topology.rest`."""
    base, along, height = rest
    # In place, a and b become the gradient's two columns.
    first, a, b = (points.take(corner, axis=1) for corner in corners)
    a -= first
    a /= base
    b -= first
    b -= along * a
    b /= height
    aa, ab, bb = inner(a, a), inner(a, b), inner(b, b)
    normal = cross(a, b)
    area = np.sqrt(inner(normal, normal))
    normal /= area + TINY
    trace = np.sqrt(aa + bb + 2 * area) + TINY
    flat = np.flatnonzero(area <= FLAT * (aa + bb) + TINY)
    if len(flat):
        shrunk = flat[trace[flat] < POINT]
        a[0, shrunk] = trace[shrunk]  # any direction will do
        normal[:, flat] = _any_normal(np.where(aa[flat] >= bb[flat], a[:, flat], b[:, flat]))
    axes = np.empty((3, *a.shape), a.dtype)
    a += cross(b, normal)
    np.divide(a, trace, out=axes[0])
    axes[1], axes[2] = cross(normal, axes[0]), normal
    # The stretch is [[aa + area, ab], [ab, bb + area]] / trace, with eigenvalues trace / 2 +- spread.
    aspect, shear = (aa - bb) / (2 * trace), ab / trace
    spread = np.sqrt(aspect * aspect + shear * shear)
    major = np.log(trace / 2 + SOFTENING + spread)
    minor = np.log(area / (trace / 2 + spread) + SOFTENING)
    ratio = (major - minor) / (2 * spread + TINY)
    return Gradients(axes, np.array([(major + minor) / 2, aspect * ratio, shear * ratio]))


def _any_normal(lines: Floats) -> Floats:
    """(3, lines): unit vectors at right angles to (3, lines), for triangles that have no normal."""
    normals = cross(lines, np.eye(3, dtype=lines.dtype)[:, np.abs(lines).argmin(axis=0)])
    normals /= np.abs(normals).max(axis=0) + 1e-30
    normals[2, ~normals.any(axis=0)] = 1
    return normals / np.sqrt(inner(normals, normals))


def stretched(u: Floats, v: Floats, strain: Floats) -> tuple[Floats, Floats]:
    """The gradients' two (3, triangles) columns, from their first two `Gradients.axes` and their strain."""
    dilation, aspect, shear = strain
    spread = np.sqrt(aspect * aspect + shear * shear)
    major, minor = np.exp(dilation + spread), np.exp(dilation - spread)
    mean, ratio = (major + minor) / 2 - SOFTENING, (major - minor) / (2 * spread + TINY)
    aspect, shear = aspect * ratio, shear * ratio
    return (mean + aspect) * u + shear * v, shear * u + (mean - aspect) * v


def rotations_between(a: Floats, b: Floats) -> Floats:
    """(4, triangles): the quaternions, with w >= 0, that take `Gradients.axes` `a` to `b`."""
    rotations = np.empty((4, a.shape[2]), a.dtype)
    rotations[0] = 1 + inner(a.reshape(9, -1), b.reshape(9, -1))
    for i, j, k in CYCLIC_AXES:
        np.subtract(inner(a[:, j], b[:, k]), inner(a[:, k], b[:, j]), out=rotations[1 + i])
    # That is the quaternion times 4 w, which vanishes near a half turn.
    far = np.flatnonzero(rotations[0] < HALF_TURN)
    if len(far):
        exact = to_quaternion(b[..., far].T @ a[..., far].transpose(2, 0, 1)).T
        rotations[:, far] = np.where(exact[0] < 0, -exact, exact)
    rotations /= np.sqrt(inner(rotations, rotations))
    return rotations


def scaled_rotations(rotations: Floats, share: float) -> Floats:
    """(4, ...) quaternions that turn by a `share` of each one's angle, the way round that its sign says."""
    sine = np.sqrt(inner(rotations[1:], rotations[1:]))
    angle = share * np.arctan2(sine, rotations[0])
    scaled = rotations * (np.sin(angle) / (sine + TINY))
    scaled[0] = np.cos(angle)
    return scaled


def rotated(rotations: Floats, vectors: Floats) -> Floats:
    """(3, ...) `vectors` turned by (4, ...) quaternions."""
    twice = cross(rotations[1:], vectors)
    twice += twice
    result = cross(rotations[1:], twice)
    twice *= rotations[0]
    result += twice
    result += vectors
    return result
