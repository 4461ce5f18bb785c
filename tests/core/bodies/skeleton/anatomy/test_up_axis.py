"""A file's up axis, from its joints alone."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from restride.core.bodies.skeleton.anatomy.up_axis import AXES, find_up_axis
from support import animals


def found(made, poses, up, offset=0.0):
    """In a file that has this axis up."""
    turn = Rotation.align_vectors([AXES[up]], [(0, 0, 1)])[0].as_matrix()
    return find_up_axis(made.parents, made.rest[:, :3, 3] @ turn.T, poses[..., :3, 3] @ turn.T + offset)


@pytest.mark.parametrize("up", AXES)
@pytest.mark.parametrize("shape", [animals.PERSON, animals.DOG], ids=["person", "dog"])
def test_a_walk_or_a_stand_shows_which_way_is_up(shape, up):
    made = animals.animal(shape, walk=animals.WALK, idle=animals.IDLE)
    assert found(made, made.clips["walk"], up, offset=np.array([5, 7, 9])) == up
    assert found(made, made.clips["idle"], up) == up


def test_a_body_that_lies_on_its_back_does_not_stand_on_a_wall():
    made = animals.animal(animals.PERSON)
    assert found(made, animals.fall(made)[-5:], "Y") == "Y"


def test_a_body_that_is_carried_along_the_usual_axis_does_not_climb_it():
    made = animals.animal(animals.DOG, idle=animals.IDLE)
    joints = animals.moved(made.clips["idle"], np.linspace([0, -2, 3], [0, -9, 3], 41))[..., :3, 3]
    assert find_up_axis(made.parents, 0 * joints[0], joints) == "Z"
