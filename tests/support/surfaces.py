"""Mesh bodies for the core tests, without Blender."""

import numpy as np
from hypothesis import strategies as st

from restride.core.adjust.pipeline import adjust
from restride.core.bodies.surface.anatomy import Recording
from restride.core.bodies.surface.body import make_surface
from restride.core.bodies.surface.faces import Faces
from restride.core.bodies.surface.space import PoseSpace
from restride.core.bodies.surface.topology import read_topology
from restride.core.maths.polyline import make_path
from restride.core.motion.course import Course
from restride.core.path.editing import Fitting
from restride.core.path.following import follow
from restride.core.steps import finish

from . import meshes
from .libraries import sample

BAR, BAR_FACES = meshes.tube()
seeds, weights = st.integers(0, 2**32 - 1), st.floats(0, 1)


def baked(kind, clip):
    return sample(kind).skin(sample(kind).clips[clip])


def faces_of(count, faces):
    return Faces(count, np.concatenate(faces), np.array([len(face) for face in faces]))


def space_of(faces, *poses):
    return PoseSpace(read_topology("Mesh", faces_of(len(poses[0]), faces), np.array(poses)))


def read(faces, **takes):
    """The body, and then a clip for each of the named (frames, vertices, 3)."""
    count = next(iter(takes.values())).shape[1]
    recordings = [Recording(name, frames.astype(np.float32), 30) for name, frames in takes.items()]
    body = finish(make_surface(faces_of(count, faces), recordings))
    return body, *(finish(body.read(recording)) for recording in recordings)


def on_arc(body, clip, length, lock_feet=True):
    """The clip performed along an arc, whose `length` is in body sizes."""
    angle = np.linspace(0, length / 3, 500)
    points = 3 * body.size * np.column_stack([np.sin(angle), 1 - np.cos(angle), 0 * angle])
    course = Course(body.size, 30, path=make_path(points, body.size))
    plan = adjust(finish(follow(body, clip, course, "FILL", Fitting())).plan, course)
    return finish(body.perform(plan, lock_feet=lock_feet))
