"""The sample characters as bodies and clips, without Blender. For `tests/core`."""

from functools import cache

import numpy as np

from restride.core import samples
from restride.core.skeleton.anatomy import Overrides, Survey, detect
from restride.core.skeleton.body import Skeleton
from restride.core.skeleton.rig import Rig, Take


@cache
def sample(kind):
    return getattr(samples, kind)()


@cache
def skeleton(kind, scale=1.0):
    """The body, and its clips by name."""
    made = sample(kind)
    sized, owner = np.ones((4, 4)), made.weights.argmax(axis=1)
    sized[:3, 3] = scale
    inverse, every = np.linalg.inv(made.rest), np.ones(len(made.bones), bool)
    skin = tuple(
        scale * (made.vertices[owner == bone] @ own[:3, :3].T + own[:3, 3])
        for bone, own in enumerate(inverse)
    )
    rig = Rig(
        made.bones,
        made.parents,
        scale * made.lengths,
        made.weights.any(axis=0),
        ~every,
        skin,
        sized * made.rest,
    )
    poses = sized * np.concatenate([made.clips[name] for name in ("Idle", "Walk")])
    body = Skeleton(rig, detect(rig, Survey(poses[:-1:3], poses[1::3], 0.0), Overrides()))
    return body, {name: body.read(Take(name, made.fps, sized * own)) for name, own in made.clips.items()}
