"""The sample characters lying down and leaping, made by moving their clips rigidly. For `tests/core`."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from restride.core.bodies.skeleton.rig import BoneRecording
from restride.core.maths.signals import smoothstep

from . import libraries

FLIGHT = 0.5  # seconds


def _moved(kind, name, poses, roll=0.0, lift=0.0):
    """Each of `poses` rolled onto its side by so many right angles, and lifted by so many body sizes."""
    body, clips = libraries.skeleton(kind)
    yaw, moves = clips["Idle"].track.yaw[0], np.tile(np.eye(4), (len(poses), 1, 1))
    turns = np.outer(np.broadcast_to(roll, len(poses)) * np.pi / 2, [np.cos(yaw), np.sin(yaw), 0])
    moves[:, :3, :3], moves[:, 2, 3] = Rotation.from_rotvec(turns).as_matrix(), lift * body.size
    return body.read(BoneRecording(name, libraries.sample(kind).fps, moves[:, None] @ poses), floor=0.0)


@cache
def lying(kind, down, up, seconds=6, name="Rest"):
    """It stands, is half way down at the time `down`, and half way up again at `up`."""
    idle = libraries.sample(kind).clips["Idle"][:-1]
    times = np.arange(round(30 * seconds) + 1) / 30
    roll = smoothstep(times - down + 0.4) - smoothstep(times - up + 0.6)
    return _moved(kind, name, idle[np.arange(len(times)) % len(idle)], roll, 0.25 * roll)


@cache
def leaping(kind, tops, height=0.5, clip="Walk", name="Bound"):
    """With a flight around each of the times `tops`."""
    poses = libraries.sample(kind).clips[clip]
    times = np.arange(len(poses))[:, None] / 30
    arcs = np.maximum(1 - (2 * (times - tops) / FLIGHT) ** 2, 0).max(axis=1)
    return _moved(kind, name, poses, lift=height * arcs)


ARRAYS = ("poses", "feet", "contacts")


def part(clip, rows, name="Part"):
    arrays = {each: getattr(clip, each)[rows] for each in ARRAYS}
    return replace(clip, name=name, first_name="", track=clip.track[rows], **arrays)


def joined(name, first, second):
    """With a cut between them, on the spot where the first starts."""
    arrays = {each: np.concatenate([getattr(first, each), getattr(second, each)]) for each in ARRAYS}
    return replace(first, name=name, track=first.track[np.zeros(len(arrays["feet"]), int)], **arrays)


def cast(kind, *more, names=("Idle", "Walk"), labels=()):
    """A repertoire of these sample clips, and `more`."""
    body, clips = libraries.skeleton(kind)
    return libraries.repertoire(body, [*(clips[name] for name in names), *more], labels)
