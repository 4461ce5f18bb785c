"""Deformation gradients of triangles, split into rotation and stretch in closed form.

Components come first, as in (3, triangles), so that every operation runs over one long row. That and
the closed forms are what make this tens of times faster than an SVD for each triangle.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...maths.rotations import to_quaternion

SOFTENING = 0.02  # added to each stretch before its logarithm, which a collapsed triangle would not have
TINY = 1e-12
CYCLE = ((0, 1, 2), (1, 2, 0), (2, 0, 1))


class Gradients(NamedTuple):
    """A pose, as a point of (SO(3) x SPD)^triangles."""

    axes: Floats  # (3, 3, triangles): where the rest triangle's two axes and its normal are turned to
    strain: Floats  # (3, triangles): the stretch's logarithm [[s0 + s1, s2], [s2, s0 - s1]]


def inner(a: Floats, b: Floats) -> Floats:
    return np.einsum("i...,i...->...", a, b)


def cross(a: Floats, b: Floats) -> Floats:
    result = np.empty_like(b)
    for i, j, k in CYCLE:
        np.multiply(a[j], b[k], out=result[i])
        result[i] -= a[k] * b[j]
    return result


def decompose(points: Floats, corners: Ints, rest: Floats) -> Gradients:
    """From (3, points), the (3, triangles) `corners` among them, and `Topology.rest`."""
    first, a, b = (points.take(corner, axis=1) for corner in corners)
    a -= first
    a /= rest[0]
    b -= first
    b -= rest[1] * a
    b /= rest[2]
    aa, ab, bb = inner(a, a), inner(a, b), inner(b, b)
    normal = cross(a, b)
    area = np.sqrt(inner(normal, normal))
    normal /= area + TINY
    trace = np.sqrt(aa + bb + 2 * area) + TINY
    flat = np.flatnonzero(area <= 1e-5 * (aa + bb) + TINY)
    if len(flat):
        a[0, flat[trace[flat] < 1e-9]] = trace[flat[trace[flat] < 1e-9]]
        normal[:, flat] = _any_normal(np.where(aa[flat] >= bb[flat], a[:, flat], b[:, flat]))
    axes = np.empty((3, *a.shape), a.dtype)
    a += cross(b, normal)
    np.divide(a, trace, out=axes[0])
    axes[1], axes[2] = cross(normal, axes[0]), normal
    # The stretch is [[aa + area, ab], [ab, bb + area]] / trace, with eigenvalues trace / 2 +- spread.
    lean, shear = (aa - bb) / (2 * trace), ab / trace
    spread = np.sqrt(lean * lean + shear * shear)
    most = np.log(trace / 2 + SOFTENING + spread)
    least = np.log(area / (trace / 2 + spread) + SOFTENING)
    ratio = (most - least) / (2 * spread + TINY)
    return Gradients(axes, np.array([(most + least) / 2, lean * ratio, shear * ratio]))


def _any_normal(lines: Floats) -> Floats:
    """A triangle that is collapsed to a line has no normal of its own."""
    normals = cross(lines, np.eye(3, dtype=lines.dtype)[:, np.abs(lines).argmin(axis=0)])
    normals /= np.abs(normals).max(axis=0) + 1e-30
    normals[2, ~normals.any(axis=0)] = 1
    return normals / np.sqrt(inner(normals, normals))


def stretched(u: Floats, v: Floats, strain: Floats) -> tuple[Floats, Floats]:
    """The two columns of rotation times stretch, from the rotation's first two and the `strain`."""
    spread = np.sqrt(strain[1] * strain[1] + strain[2] * strain[2])
    most, least = np.exp(strain[0] + spread), np.exp(strain[0] - spread)
    mean, ratio = (most + least) / 2 - SOFTENING, (most - least) / (2 * spread + TINY)
    lean, shear = strain[1] * ratio, strain[2] * ratio
    return (mean + lean) * u + shear * v, shear * u + (mean - lean) * v


def turns_between(a: Floats, b: Floats) -> Floats:
    """(4, triangles): the quaternions, with w >= 0, that take `Gradients.axes` `a` to `b`."""
    turns = np.empty((4, a.shape[2]), a.dtype)
    turns[0] = 1 + inner(a.reshape(9, -1), b.reshape(9, -1))
    for i, j, k in CYCLE:
        np.subtract(inner(a[:, j], b[:, k]), inner(a[:, k], b[:, j]), out=turns[1 + i])
    # That is the quaternion times 4 w, which says nothing near a half turn.
    far = np.flatnonzero(turns[0] < 0.003)
    if len(far):
        exact = to_quaternion(b[..., far].T @ a[..., far].transpose(2, 0, 1)).T
        turns[:, far] = np.where(exact[0] < 0, -exact, exact)
    turns /= np.sqrt(inner(turns, turns))
    return turns


def part_of(turns: Floats, share: float) -> Floats:
    """A `share` of each (4, ...) quaternion's angle, the way round that its sign says."""
    sine = np.sqrt(inner(turns[1:], turns[1:]))
    angle = share * np.arctan2(sine, turns[0])
    part = turns * (np.sin(angle) / (sine + TINY))
    part[0] = np.cos(angle)
    return part


def rotated(turns: Floats, vectors: Floats) -> Floats:
    """(3, ...) `vectors` turned by (4, ...) quaternions."""
    twice = cross(turns[1:], vectors)
    twice += twice
    result = cross(turns[1:], twice)
    twice *= turns[0]
    result += twice
    result += vectors
    return result
