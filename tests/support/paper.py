"""Motion that can be worked out on paper: feet that stand exactly still, under hips of height one."""

from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st

from restride.core.motion.clip import Clip, Track
from restride.core.motion.route import as_recorded
from restride.core.motion.terrain import Terrain

FPS = 30
SOLE = np.array([[0.05, 0, 0], [0.1, 0, 0], [-0.1, 0, 0]])  # toe point, tip, heel
BIPED = ((0, 0.1, 0), (0, -0.1, 0.5))  # for each foot: ahead, to the left, phase
QUADRUPED = (*BIPED, (1, 0.1, 0.25), (1, -0.1, 0.75))

generators = st.integers(0, 2**32 - 1).map(np.random.default_rng)


class Walk(NamedTuple):
    soles: np.ndarray  # (rows, feet, points, 3)
    centre: np.ndarray  # (rows, 3)
    planted: np.ndarray  # (rows, feet)


def walk(seconds=4.0, speed=1.2, period=1.0, stance=0.6, feet=BIPED, fps=FPS, lift=0.12):
    """Along +X."""
    time = np.arange(round(seconds * fps) + 1) / fps
    ahead, left, phase = np.array(feet, float).T
    stride, share = np.divmod(time[:, None] / period + phase + 1e-9, 1)
    swing = np.clip((share - stance) / (1 - stance), 0, 1)
    x = ahead + speed * period * (stride + swing**2 * (3 - 2 * swing) + stance / 2 - phase)
    places = np.stack(np.broadcast_arrays(x, left, lift * np.sin(np.pi * swing)), axis=-1)
    centre = np.column_stack([speed * time, 0 * time, 1 + 0 * time])
    return Walk(places[:, :, None] + SOLE, centre, share <= stance + 1e-6)


def clip(made=None, fps=FPS):
    made = made or walk()
    track = Track(made.centre * [1, 1, 0], np.zeros(len(made.centre)))
    soles = track.to_local(made.soles)
    return Clip("Paper", fps, track, soles, soles[:, :, 0], made.planted)


def plan(made=None):
    return as_recorded(clip(made), FPS)


def terrain(*profile):
    """A wide strip of ground through these (x, height) points."""
    left, right = (np.array([(x, y, z) for x, z in profile], float) for y in (5, -5))
    upper, lower = (left[:-1], right[:-1], right[1:]), (left[:-1], right[1:], left[1:])
    return Terrain(np.concatenate([np.stack(upper, axis=1), np.stack(lower, axis=1)]))


def stairs(rise, run, steps=20):
    """Upwards from x = 0."""
    corners = [(step * run, (step + top) * rise) for step in range(steps) for top in (0, 1)]
    return terrain((-5, 0), *corners, (steps * run + 5, steps * rise))
