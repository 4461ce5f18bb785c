"""The constrained Poisson solve."""

import numpy as np
import pytest
from hypothesis import given
from scipy import sparse

from support import meshes
from support.surfaces import seeds, space_of


@given(seeds)
def test_the_schur_update_equals_a_constrained_solve(seed):
    vertices, faces = meshes.tube(rings=8, sides=5)
    space, random = space_of(faces, vertices), np.random.default_rng(seed)
    patches = np.zeros((4, 40))
    patches[np.arange(4)[:, None], random.permutation(40)[:12].reshape(4, 3)] = 1 / 3
    laplacian = np.zeros((40, 40))
    for triangle, (base, along, height) in zip(space.topology.triangles, space.topology.rest.T, strict=True):
        gradient = np.linalg.inv([[1, 0, 0], [1, base, 0], [1, along, height]])[1:]
        laplacian[np.ix_(triangle, triangle)] += base * height / 2 * gradient.T @ gradient
    system = np.block([[laplacian, patches.T], [patches, np.zeros((4, 4))]])
    wanted = np.linalg.solve(system, np.eye(44)[:, 40:])[:40]
    assert space.poisson.influence(sparse.csr_matrix(patches)) == pytest.approx(wanted, abs=1e-8)
