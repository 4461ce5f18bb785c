"""Parts that turn by 180 degrees or more."""

import numpy as np
import pytest

from support import meshes
from support.surfaces import BAR, BAR_FACES, space_of


@pytest.mark.parametrize("scale", [0.001, 1, 1000])
@pytest.mark.parametrize(
    ("deform", "degrees"),
    [(meshes.twisted, 180), (meshes.twisted, 300), (meshes.twisted, 450), (meshes.bent, 360)],
)
def test_large_turns_go_half_way_without_a_tear(deform, degrees, scale):
    a, b = scale * BAR, scale * deform(BAR, degrees)
    middle = space_of(BAR_FACES, a, b).blend(a, b, 0.5) / scale
    assert meshes.rigid_gap(middle, deform(BAR, degrees / 2)) < 0.015


def test_a_few_crumpled_triangles_do_not_turn_a_limb_the_wrong_way():
    b, random = meshes.twisted(BAR, 300), np.random.default_rng(1)
    crumpled = random.choice(len(BAR), 12, replace=False)
    b[crumpled] += random.normal(0, 0.08, (12, 3))
    middle = space_of(BAR_FACES, BAR).blend(BAR, b, 0.5)
    whole = np.setdiff1d(np.arange(len(BAR)), crumpled)
    assert meshes.rigid_gap(middle[whole], meshes.twisted(BAR, 150)[whole]) < 0.1
