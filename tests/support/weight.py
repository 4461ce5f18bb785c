"""The figures of a body's weight: grip, lean, head lead and the bend of a back. NumPy only.

Points are (frames, 3) in the world, with Z up. `gravity` is in their units. Angles are in degrees.
"""

from typing import NamedTuple

import numpy as np

FPS = 30
SWAY = 0.15  # seconds: the sigma of the Gaussian that takes the steps out


class Fit(NamedTuple):
    slope: float
    correlation: float


def steady(values):
    """`values` smoothed along the frames. Beyond its ends the signal is taken to go straight on."""
    half = min(round(4 * SWAY * FPS), len(values) - 1)
    longer = np.concatenate(
        [2 * values[0] - values[half:0:-1], values, 2 * values[-1] - values[::-1][1 : half + 1]]
    )
    weights = np.exp(-((np.arange(-half, half + 1) / (SWAY * FPS)) ** 2) / 2)
    return np.lib.stride_tricks.sliding_window_view(longer, len(weights), axis=0) @ weights / weights.sum()


def flat(points):
    """x + iy of each of (..., 3) points: as seen from above."""
    return points[..., 0] + 1j * points[..., 1]


def velocity(hips):
    """(frames,): the steady velocity over the floor as x + iy, in units a second."""
    return FPS * np.gradient(steady(flat(hips)))


def acceleration(hips):
    """(frames,): the steady acceleration as forwards + i leftwards, in units a second squared."""
    going = velocity(hips)
    return FPS * np.gradient(going) * np.exp(-1j * np.angle(going))


def grip(hips, gravity):
    """The largest acceleration over the floor, in g."""
    return float(np.abs(acceleration(hips)).max() / gravity)


def leans(top, feet, hips, gravity):
    """(2, frames) in degrees to the left: the lean that balances the turn, and that of `top` over `feet`."""
    up = steady(top - feet)
    sideways = (flat(up) * np.exp(-1j * np.angle(velocity(hips)))).imag
    return np.degrees([np.arctan(acceleration(hips).imag / gravity), np.arctan2(sideways, up[:, 2])])


def fit(pairs):
    """The slope and the correlation of the straight line through (2, frames) causes and effects."""
    return Fit(float(np.polyfit(*pairs, 1)[0]), float(np.corrcoef(pairs)[0, 1]))


def head_lead(head_axes, hips):
    """The seconds by which a head with these (frames, 3, 3) axes is half way round a turn before the hips."""
    going, columns = velocity(hips), flat(head_axes.swapaxes(1, 2))
    forward = (columns[:8] * going[:8, None].conj()).real.sum(axis=0)  # in the head's own space
    way, gaze = np.unwrap(np.angle(going)), np.unwrap(np.angle(steady(columns @ forward)))
    gaze -= 2 * np.pi * np.round((gaze[0] - way[0]) / (2 * np.pi))
    half_way = (way[3] + way[-4]) / 2
    return float(np.abs(way - half_way).argmin() - np.abs(gaze - half_way).argmin()) / FPS


def spine_bends(tops):
    """(2, frames) in degrees: how far the path turns over the back's length, and how far the back does.

    `tops` are (frames, 4, 3): the top joints of the left and right hind legs, then those of the front ones.
    """
    middle, (hind, fore) = tops.mean(axis=1), (flat(tops[:, pair]) for pair in (slice(2), slice(2, 4)))
    length = np.linalg.norm(tops[:, 2:].mean(axis=1) - tops[:, :2].mean(axis=1), axis=1).mean()
    curvature = acceleration(middle).imag / np.abs(velocity(middle)) ** 2
    return np.degrees([curvature * length, steady(np.angle(np.diff(fore)[:, 0] / np.diff(hind)[:, 0]))])


def knee_bend(hip, knee, ankle):
    """(frames,): the degrees between the thigh and the shin, which are 0 for a straight leg."""
    thigh, shin = knee - hip, ankle - knee
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(thigh, shin), axis=-1), (thigh * shin).sum(axis=-1)))


def depth_in_stairs(points, steps, rise, run):
    """(...,): how far each of (..., 3) points is inside a flight of steps, in their units. 0 outside it.

    The steps go up along +X from the origin, and the depth is to the nearest tread or riser.
    """
    x, z = points[..., 0], points[..., 2]
    below = rise * np.clip(np.floor(x / run) + 1, 0, steps) - z
    return np.where(z < 0, below, np.minimum(below, x - run * np.floor(z / rise))).clip(0)


def seam(points):
    """The step from the last of (frames, points, 3) to the first, over the largest of the others."""
    steps = np.linalg.norm(np.roll(points, -1, axis=0) - points, axis=-1).max(axis=1)
    return float(steps[-1] / steps[:-1].max())


def polyline(*corners):
    """(points, 3): dense, through these (x, y) or (x, y, z)."""
    corners = np.pad(np.array(corners, float), ((0, 0), (0, 3 - len(corners[0]))))
    return np.vstack(np.linspace(corners[:-1], corners[1:], 200, axis=1))


def circle(radius):
    """(points, 3): once round the origin, anticlockwise. The last point is the first again."""
    angles = np.linspace(0, 2 * np.pi, 400)
    return radius * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
