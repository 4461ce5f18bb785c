"""Rotations over arrays of any leading shape. Quaternions are (w, x, y, z), as in Blender.

SciPy's `Rotation` takes only flat lists in the versions that Blender needs, and its checks cost more
than a whole live update may.
"""

import numpy as np

from ..arrays import Flags, Floats

NO_TURN = 5e-6  # radians, of half the angle: the noise of single precision
WIDEST_SWING = 2 * np.pi / 3  # radians a frame: an axis that swings further is flipped, and its angle negated
MOST_STRAY = 0.003  # radians from the shortest turn, halfway between two keys
MOST_HALVINGS = 4  # of the time between two keys


def dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("...i,...i->...", a, b)


def norm(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Floats) -> Floats:
    """Length one; zero stays zero."""
    return vectors / np.maximum(norm(vectors), 1e-30)[..., None]


def apply(matrices: Floats, vectors: Floats) -> Floats:
    return np.einsum("...ij,...j->...i", matrices, vectors)


def transposed(matrices: Floats) -> Floats:
    return matrices.swapaxes(-1, -2)


def wrapped(angle: Floats) -> Floats:
    """The same angle between -pi and pi."""
    return (angle + np.pi) % (2 * np.pi) - np.pi


def turned(vectors: Floats, yaw: Floats | float) -> Floats:
    """2D or 3D `vectors` turned about Z. `yaw` broadcasts against all axes but the last."""
    cos, sin = np.cos(yaw), np.sin(yaw)
    x, y = vectors[..., 0], vectors[..., 1]
    rest = [vectors[..., 2]] if vectors.shape[-1] == 3 else []
    return np.stack(np.broadcast_arrays(cos * x - sin * y, sin * x + cos * y, *rest), axis=-1)


def about_axis(axis: Floats, angle: Floats) -> Floats:
    """Matrices (..., 3, 3) that turn by `angle` about the unit `axis`."""
    half = angle[..., None] / 2
    return to_matrix(np.concatenate([np.cos(half), np.sin(half) * axis], axis=-1))


def about_z(yaw: Floats) -> Floats:
    cos, sin, matrices = np.cos(yaw), np.sin(yaw), np.zeros((*np.shape(yaw), 3, 3))
    matrices[..., 0, 0], matrices[..., 0, 1], matrices[..., 2, 2] = cos, -sin, 1
    matrices[..., 1, 0], matrices[..., 1, 1] = sin, cos
    return matrices


def between(start: Floats, end: Floats) -> Floats:
    """The smallest turn from direction `start` to `end`, as matrices. Degenerate pairs give no turn."""
    start, end = np.broadcast_arrays(unit(start), unit(end))
    halfway = np.concatenate([1 + 1e-12 + dot(start, end)[..., None], np.cross(start, end)], axis=-1)
    return to_matrix(unit(halfway))


def from_axes(x: Floats, y: Floats) -> Floats:
    """The rotation whose Y axis points along `y` and whose X axis is nearest to `x`."""
    y = unit(y)
    x = unit(x - dot(x, y)[..., None] * y)
    return np.stack([x, y, np.cross(x, y)], axis=-1)


def to_matrix(quaternions: Floats) -> Floats:
    w, x, y, z = np.moveaxis(quaternions, -1, 0)
    rows = [
        [0.5 - y * y - z * z, x * y - w * z, x * z + w * y],
        [x * y + w * z, 0.5 - x * x - z * z, y * z - w * x],
        [x * z - w * y, y * z + w * x, 0.5 - x * x - y * y],
    ]
    return 2 * np.stack([entry for row in rows for entry in row], axis=-1).reshape(*w.shape, 3, 3)


def to_quaternion(matrices: Floats) -> Floats:
    """Unit quaternions of either sign."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(matrices, (-2, -1), (0, 1))
    # Each row is the quaternion times one of its own components; the largest is the accurate one.
    scaled = np.array(
        [
            [1 + xx + yy + zz, zy - yz, xz - zx, yx - xy],
            [zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx],
            [xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy],
            [yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz],
        ]
    )
    best = np.argmax(scaled[range(4), range(4)], axis=0)
    return unit(np.moveaxis(np.take_along_axis(scaled, best[None, None], axis=0)[0], 0, -1))


def rotation_vectors(matrices: Floats) -> Floats:
    """(..., 3): each turn's axis times its angle, the short way round."""
    quaternions = to_quaternion(matrices)
    axes = quaternions[..., 1:] * np.where(quaternions[..., :1] < 0, -1, 1)
    return 2 * np.arctan2(norm(axes), np.abs(quaternions[..., 0]))[..., None] * unit(axes)


def slerp(a: Floats, b: Floats, weight: Floats) -> Floats:
    """Along the shorter arc from quaternions `a` to `b`."""
    cosine = dot(a, b)
    angle = np.maximum(np.arccos(np.minimum(np.abs(cosine), 1)), 1e-6)
    far = np.where(cosine < 0, -1, 1) * np.sin(weight * angle)
    return unit(np.sin((1 - weight) * angle)[..., None] * a + far[..., None] * b)


def _toggled(switches: Flags) -> Flags:
    """(frames, ..., 1): True wherever an odd number of the (frames, ...) `switches` has been passed."""
    return (np.cumsum(switches, axis=0) % 2 == 1)[..., None]


def continuous(quaternions: Floats) -> Floats:
    """(frames, ..., 4) with signs chosen so that neighbouring frames are near each other."""
    flips = np.concatenate([quaternions[:1, ..., 0], dot(quaternions[1:], quaternions[:-1])]) < 0
    return np.where(_toggled(flips), -quaternions, quaternions)


def to_eulers(matrices: Floats, order: str) -> Floats:
    """(frames, ..., 3) X, Y and Z angles in one of Blender's orders, with no flip between frames."""
    i, j, k = ("XYZ".index(letter) for letter in order)
    sign = 1 if (j - i) % 3 == 1 else -1
    m = np.moveaxis(matrices, (-2, -1), (0, 1))
    middle = np.arctan2(-sign * m[k, i], np.hypot(m[i, i], m[j, i]))
    first = np.arctan2(sign * m[k, j], m[k, k])
    # At gimbal lock the first angle is arbitrary. Deriving the last from it keeps the three exact.
    cos, sin = np.cos(first), np.sin(first)
    last = np.arctan2(sin * m[i, k] - sign * cos * m[i, j], cos * m[j, j] - sign * sin * m[j, k])
    # Two sets of angles give each rotation. Take the one that is nearer to the frame before.
    plain = np.stack([first, middle, last], axis=-1)
    twin = wrapped(np.stack([first + np.pi, np.pi - middle, last + np.pi], axis=-1))
    stay, cross = (np.abs(wrapped(each[1:] - plain[:-1])).sum(axis=-1) for each in (plain, twin))
    swaps = np.concatenate([np.abs(twin[:1]).sum(axis=-1) < np.abs(plain[:1]).sum(axis=-1), cross < stay])
    angles = np.unwrap(np.where(_toggled(swaps), twin, plain), axis=0)
    return angles[..., np.argsort([i, j, k])]


def to_axis_angles(matrices: Floats) -> Floats:
    """(frames, ..., 4) angle and axis, which stay near the shortest turn when interpolated linearly.

    The angle goes negative, or past a whole turn, rather than let the axis flip. Near no turn at all the
    axis swings widely from frame to frame. Blender normalizes it after interpolating, so each axis is given
    the length of its turn: between two frames, the one that turns further then decides the axis.
    """
    quaternions = continuous(to_quaternion(matrices))
    vectors = quaternions[..., 1:]
    lengths = norm(vectors)
    # Where there is no turn the axis is free: borrow it from the last frame that had one, or else the first.
    turning = lengths > NO_TURN
    frames = np.arange(len(vectors)).reshape(-1, *[1] * (turning.ndim - 1))
    lender = np.maximum.accumulate(np.where(turning, frames, turning.argmax(axis=0)), axis=0)
    axes = np.take_along_axis(unit(vectors), lender[..., None], axis=0)
    axes = np.where(turning[..., None].any(axis=0), axes, [0.0, 1.0, 0.0])
    flips = np.concatenate([np.zeros_like(turning[:1]), dot(axes[1:], axes[:-1]) < np.cos(WIDEST_SWING)])
    axes = np.where(_toggled(flips), -axes, axes)
    angles = 2 * np.unwrap(np.arctan2(dot(vectors, axes), quaternions[..., 0]), axis=0)
    lengths = np.maximum(lengths, NO_TURN)
    return np.concatenate([angles[..., None], axes * (lengths / lengths.max(axis=0))[..., None]], axis=-1)


def axis_angle_keys(matrices: Floats) -> tuple[Floats, Floats]:
    """(keys,) rows and (keys, 4) angles and axes that play (frames, 3, 3) along the shortest turns.

    There is a key on each row. Where the axis swings, there are more between them.
    """
    rows, quaternions = np.arange(len(matrices), dtype=float), to_quaternion(matrices.astype(float))
    values = to_axis_angles(to_matrix(quaternions))
    for _ in range(MOST_HALVINGS):
        wanted = slerp(quaternions[:-1], quaternions[1:], np.full(len(rows) - 1, 0.5))
        halfway = (values[:-1] + values[1:]) / 2
        played = to_quaternion(about_axis(unit(halfway[:, 1:]), halfway[:, 0]))
        strays = np.flatnonzero(np.abs(dot(played, wanted)) < np.cos(MOST_STRAY / 2))
        if not len(strays):
            break
        rows = np.insert(rows, strays + 1, (rows[strays] + rows[strays + 1]) / 2)
        quaternions = np.insert(quaternions, strays + 1, wanted[strays], axis=0)
        values = to_axis_angles(to_matrix(quaternions))
    return rows, values
