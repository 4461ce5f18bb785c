"""A skeleton's named chains."""

import numpy as np
import pytest

from restride.core.bodies.skeleton.anatomy.detection import Overrides
from restride.core.bodies.skeleton.retarget.figure import Figure, leg_names
from restride.core.bodies.skeleton.retarget.reference import rest_survey
from restride.core.bodies.skeleton.retarget.retargeting import Retargeting
from restride.core.errors import RestrideError
from support import animals, libraries


@pytest.mark.parametrize("count", range(9))
def test_each_leg_has_a_name_of_its_own(count):
    assert len(set(leg_names(count))) == count


def test_three_legs_do_not_pass_for_two():
    rig = libraries.body_of(animals.animal(animals.PERSON, a=animals.WALK))[0].rig
    legs = (("thigh0.L", "foot0.L"), ("thigh0.R", "foot0.R"), ("arm.L", "hand.L"))
    two, three = (Figure.of(rig, rest_survey(rig, np.eye(4)), Overrides(legs=legs[:n]), {}) for n in (2, 3))
    with pytest.raises(RestrideError, match=r"'Walker' has 2 legs and 'Tripod' has 3.*Character panel"):
        Retargeting(two, three).check("Walker", "Tripod")
