"""From deformation gradients back to vertices: Boukhayma and Boyer's Poisson reconstruction."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from ...arrays import Floats
from .topology import Topology


class Poisson:
    """Minimises the area-weighted gap between each triangle's gradient and its target, plus each link's.

    The matrix depends only on the mesh, so it is factorised once.
    """

    def __init__(self, topology: Topology) -> None:
        count, links = len(topology.triangles), topology.links
        base, along, height = topology.rest
        first, second, third = topology.triangles.T
        # The gradient operator has a row for each triangle's x axis, for its y axis, and for each link.
        x_rows, y_rows, link_rows = np.split(np.arange(2 * count + len(links)), [count, 2 * count])
        entries = [
            (-1 / base, x_rows, first),
            (1 / base, x_rows, second),
            ((along / base - 1) / height, y_rows, first),
            (-along / base / height, y_rows, second),
            (1 / height, y_rows, third),
            (-np.ones(len(links)), link_rows, links[:, 0]),
            (np.ones(len(links)), link_rows, links[:, 1]),
        ]
        values, rows, columns = (np.concatenate(part) for part in zip(*entries, strict=True))
        shape = (2 * count + len(links), len(topology.vertex))
        gradient = sparse.csr_matrix((values, (rows, columns)), shape=shape)
        weights = sparse.diags(np.concatenate([topology.areas, topology.areas, np.ones(len(links))]))
        divergence = (gradient.T @ weights).tocsr()
        self._divergence = divergence.astype(np.float32)
        # Gradients leave the position open. A spring from node 0 to the origin fixes it, and bends nothing.
        spring = sparse.csr_matrix(([1.0], ([0], [0])), shape=(shape[1], shape[1]))
        self.factors = splu(
            (divergence @ gradient + spring).tocsc(),
            permc_spec="MMD_AT_PLUS_A",
            diag_pivot_thresh=0,
            options={"SymmetricMode": True},
        )

    def solve(self, targets: Floats) -> Floats:
        """(nodes, 3), up to a shift. `targets` is (3, 2 * triangles + links), in the operator's row order."""
        return self.factors.solve(np.array([self._divergence @ axis for axis in targets], float).T)

    def influence(self, patches: sparse.csr_matrix) -> Floats:
        """(nodes, patches): how the solution changes when one patch is held one unit away and the rest stay.

        Each row of (patches, nodes) `patches` takes a mean. The constraints never enter the factorised
        matrix: they are solved in its Schur complement, bordered by the shift that gradients leave open.
        """
        count = patches.shape[0]
        responses = self.factors.solve(patches.T.toarray())
        schur = np.ones((count + 1, count + 1))
        schur[:count, :count], schur[count, count] = patches @ responses, 0
        forces = np.linalg.solve(schur, np.eye(count + 1, count))
        return responses @ forces[:count] + forces[count]
