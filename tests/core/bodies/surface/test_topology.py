"""Seams, loose pieces and broken triangles."""

import numpy as np
import pytest

from restride.core.errors import RestrideError
from support import meshes
from support.surfaces import BAR, BAR_FACES, space_of


def test_seams_stay_shut_and_change_nothing():
    old, faces = meshes.split_faces(BAR_FACES)
    b = meshes.bent(BAR, 200)
    middle = space_of(faces, BAR[old], b[old]).blend(BAR[old], b[old], 0.5)
    assert np.array_equal(middle, middle[np.unique(old, return_index=True)[1]][old])
    assert middle == pytest.approx(space_of(BAR_FACES, BAR, b).blend(BAR, b, 0.5)[old], abs=1e-5)


def test_a_seam_that_opens_in_an_unseen_pose_still_opens():
    old, faces = meshes.split_faces(BAR_FACES)
    b = BAR[old]
    b[faces[-1]] += [0, 0, 0.3]
    assert np.abs(space_of(faces, BAR[old]).blend(BAR[old], b, 1) - b).max() < 1e-5


def test_loose_pieces_and_a_loose_vertex_stay_together():
    ring, faces = meshes.tube(rings=3, length=0.18)
    rings = [ring + np.array([0, 0, 0.2 * number]) for number in range(20)]
    a = np.vstack([*rings, [[0.2, 0, 2]]])
    faces = [[index + number * len(ring) for index in face] for number in range(20) for face in faces[:-2]]
    b = meshes.bent(a, 300)
    assert meshes.rigid_gap(space_of(faces, a, b).blend(a, b, 0.5), meshes.bent(a, 150)) < 0.02


@pytest.mark.parametrize("collapsed", ["first", "second", "both"])
@pytest.mark.parametrize("gap", [0, 1e-4])
def test_slivers_and_collapsed_triangles_do_no_harm(collapsed, gap):
    flawed = BAR.copy()
    flawed[12 * 30 : 12 * 31, 2] = flawed[12 * 29, 2] + gap
    flawed[[100, 101, 112, 113]] = flawed[100]
    a, b = (
        (BAR if collapsed == "second" else flawed),
        meshes.bent(BAR if collapsed == "first" else flawed, 120),
    )
    space = space_of(BAR_FACES, a, b)
    assert np.abs(space.blend(a, b, 1) - b).max() < 1e-4
    assert meshes.rigid_gap(space.blend(a, b, 0.5)[130:], meshes.bent(BAR, 60)[130:]) < 0.08


def test_points_are_refused():
    with pytest.raises(RestrideError, match="'Mesh' has no faces with any area"):
        space_of(BAR_FACES, 0 * BAR)
