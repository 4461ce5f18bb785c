"""The sample characters along a course, without Blender. For `tests/core`."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from restride.core.adjust.pipeline import adjust
from restride.core.maths.polyline import make_path
from restride.core.motion.course import Course, Weight
from restride.core.motion.quality import assess, troubles
from restride.core.motion.review import review
from restride.core.path.editing import Fitting
from restride.core.path.following import follow
from restride.core.steps import finish

from . import libraries, measures, weight

GRAVITY = 9.81
WEIGHTLESS = Weight(0, 0, 0, 0)
CORNER = weight.polyline((0, 0), (6, 0), (6, 6))
HAIRPIN = weight.polyline((0, 0), (6, 0), (0, 0.01))


def bend(radius, straight=4.0, angle=np.pi):
    """Straight on along +X, round to the left, and straight on again."""
    angles = np.linspace(0, angle, 200)
    arc = radius * np.column_stack([np.sin(angles), 1 - np.cos(angles), 0 * angles])
    return np.vstack(
        [[-straight, 0, 0], arc, arc[-1] + straight * np.array([np.cos(angle), np.sin(angle), 0])]
    )


@dataclass
class Outing:
    """A plan, performed."""

    body: object
    plan: object
    kept: slice = field(default_factory=lambda: slice(None))

    @cached_property
    def performance(self):
        return finish(self.body.perform(self.plan, lock_feet=True))[self.kept]

    @cached_property
    def matrices(self):
        return self.performance.matrices(slice(None), np.eye(4))

    @property
    def joints(self):
        return self.matrices[..., :3, 3][:, self.body.anatomy.body]

    def at(self, *bones):
        """(frames, 3) in the world: the mean of these bones' heads."""
        return self.matrices[..., :3, 3][:, [self.body.rig.names.index(bone) for bone in bones]].mean(axis=1)

    def turn(self, bone):
        """(frames, 3, 3): how the bone is turned from its rest, where the samples face -Y."""
        index = self.body.rig.names.index(bone)
        return self.matrices[:, index, :3, :3] @ self.body.rig.rest[index, :3, :3].T

    def yaw(self, bone):
        """(frames,): the way that the bone's front faces, in unwrapped radians from +X."""
        return np.unwrap(np.angle(weight.flat(-self.turn(bone)[..., 1])))

    @property
    def speeds(self):
        """(frames,): the hips' speed over the floor, in metres a second."""
        return np.abs(weight.velocity(self.at("hips")))

    @property
    def grip(self):
        """The hips' largest acceleration over the floor, in g."""
        return weight.grip(self.at("hips"), GRAVITY)

    @property
    def pop(self):
        """The peak acceleration of a joint about the hips, in metres a second squared."""
        return measures.pop(self.joints, self.at("hips"), weight.FPS)

    @property
    def slide(self):
        """The slide that the product's own `assess` finds, in metres a second."""
        return assess(self.performance, 1).slide

    @property
    def complaints(self):
        """Every warning that a job would give about it."""
        found = troubles(self.performance, 1) + review(self.body, self.performance, 1)
        return [*self.plan.warnings, *(each.message for each in found)]

    def plants(self):
        """(middle frame, foot) of each plant, in order of time."""
        runs = [measures.runs(planted) for planted in self.performance.contacts.T]
        return sorted(((start + stop) // 2, foot) for foot, own in enumerate(runs) for start, stop in own)


def go(clip, points, kind="biped", *, timing="FILL", scale=1.0, **course):
    """The `Outing` of one clip, or of the sample's clip of this name, along the points."""
    body, clips = libraries.skeleton(kind, scale)
    course = Course(body.size, weight.FPS, path=make_path(scale * points, body.size), **course)
    plan, kept = finish(follow(body, clips.get(clip, clip), course, timing, Fitting()))
    return Outing(body, adjust(plan, course), kept)
