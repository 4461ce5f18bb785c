"""The step that both dynamic programs repeat: the cheapest of the ways that arrive at each node."""

import numpy as np

from ...arrays import Floats, Ints

DEPTHS = np.unique(np.ceil(1.25 ** np.arange(80))).astype(int)


class IncomingEdges:
    """An order for the ways, in which nodes with about as many share a table.

    The minimum of a table's columns is quicker than `reduceat`.
    """

    def __init__(self, target: Ints) -> None:
        """`target` is each way's node, and is sorted."""
        firsts = np.flatnonzero(np.diff(target, prepend=-1))
        counts = np.diff(firsts, append=len(target))
        depths = DEPTHS[np.searchsorted(DEPTHS, counts)]
        ways, start = [firsts[:0]], 0
        self._tables: list[tuple[slice, int]] = []
        for depth in np.unique(depths):
            own = depths == depth
            # A node with too few ways for its table repeats its last one.
            ways.append((firsts[own] + np.minimum(np.arange(depth)[:, None], counts[own] - 1)).ravel())
            self._tables.append((slice(start, start := start + len(ways[-1])), int(depth)))
        self.ways: Ints = np.concatenate(ways)
        self.nodes: Ints = target[firsts[np.argsort(depths, kind="stable")]]

    def least(self, costs: Floats) -> Floats:
        """From the cost of each of `ways`, that of each of `nodes`."""
        tables = (costs[part].reshape(depth, -1) for part, depth in self._tables)
        return np.concatenate([costs[:0], *map(np.minimum.reduce, tables)])

    def at(self, node: int) -> slice:
        """Those of `ways` that arrive at one of `nodes`."""
        column = int((self.nodes == node).argmax())
        for part, depth in self._tables:
            width = (part.stop - part.start) // depth
            if column < width:
                break
            column -= width
        return slice(part.start + column, part.stop, width)
