"""The sample characters as bodies and clips, without Blender. For `tests/core`."""

from dataclasses import replace
from functools import cache

import numpy as np

from restride.core import samples
from restride.core.analysis.behaviours import Tag
from restride.core.analysis.library import analyse
from restride.core.bodies.skeleton.anatomy.detection import Overrides, detect
from restride.core.bodies.skeleton.body import Skeleton
from restride.core.bodies.skeleton.rig import BoneRecording, Rig, Survey
from restride.core.steps import finish
from restride.core.transfer.repertoire import read_repertoire


@cache
def sample(kind):
    return getattr(samples, kind)()


def _rig(made, scale):
    sized, owner = np.ones((4, 4)), made.weights.argmax(axis=1)
    sized[:3, 3] = scale
    inverse, every = np.linalg.inv(made.rest), np.ones(len(made.bones), bool)
    skin = tuple(
        scale * (made.vertices[owner == bone] @ own[:3, :3].T + own[:3, 3])
        for bone, own in enumerate(inverse)
    )
    return Rig(
        made.bones,
        made.parents,
        scale * made.lengths,
        made.weights.any(axis=0),
        ~every,
        skin,
        sized * made.rest,
    )


@cache
def skeleton(kind, scale=1.0):
    """The body, and its clips by name."""
    made, sized = sample(kind), np.ones((4, 4))
    rig, sized[:3, 3] = _rig(made, scale), scale
    poses = sized * np.concatenate([made.clips[name] for name in ("Idle", "Walk")])
    walking = np.arange(len(poses) - 1) >= len(made.clips["Idle"])
    survey = Survey(poses[:-1:3], poses[1::3], 0.0, walking[::3].astype(int))
    body = Skeleton(rig, detect(rig, survey, Overrides()))
    return body, {
        name: replace(body.read(BoneRecording(name, made.fps, sized * own)), number=number)
        for number, (name, own) in enumerate(made.clips.items(), 1)
    }


def body_of(made, *, bare=False):
    """Like `skeleton`, for one of `animals`. A `bare` one has no skin."""
    rig, clips = _rig(made, 1.0), list(made.clips.values())
    rig = replace(rig, skin=tuple(own[:0] for own in rig.skin)) if bare else rig
    poses, later = (np.concatenate([own[rows] for own in clips]) for rows in (slice(-1), slice(1, None)))
    survey = Survey(poses, later, 0.0, np.repeat(np.arange(len(clips)), [len(own) - 1 for own in clips]))
    body = Skeleton(rig, detect(rig, survey, Overrides()))
    return body, {name: body.read(BoneRecording(name, made.fps, own)) for name, own in made.clips.items()}


def analysed(body, clips, labels=()):
    """The clips get numbers of their own. `labels` are (clip name, label) or (clip name, label, frames)."""
    clips = [replace(clip, number=number) for number, clip in enumerate(clips, 1)]
    numbers = {clip.name: clip.number for clip in clips}
    return finish(analyse(body, clips, [Tag(numbers[name], *rest) for name, *rest in labels]))


def repertoire(body, clips, labels=()):
    return finish(read_repertoire(analysed(body, clips, labels)))
