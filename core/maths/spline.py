"""Splines as weighted sums of control points: evaluating, least-squares fitting and dragging."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.interpolate import BSpline
from scipy.sparse.linalg import spsolve

from ..arrays import Floats, Ints
from .polyline import floor_distances
from .signals import interpolate

SAMPLES_PER_SPAN, FEWEST_SAMPLES = 48, 1024
FITTED_SAMPLES, SAMPLES_PER_FITTED_SPAN = 1000, 4  # at least
STIFFNESS = 1e-3  # the weight of bending in a fit, against the samples of one span


@dataclass(frozen=True)
class Spline:
    """A rational B-spline, which covers Bezier and poly curves too. Its parameter runs from 0 to 1."""

    controls: Floats  # (controls, 3)
    degree: int
    knots: Floats
    order: Ints  # the control that each basis function weighs; a closed spline uses some twice
    weights: Floats  # (controls,)

    def _among_knots(self, at: Floats) -> Floats:
        first, last = self.knots[self.degree], self.knots[-self.degree - 1]
        # Exactly at a repeated last knot every basis function is zero.
        return first + np.clip(at, 0, 1 - 1e-12) * (last - first)

    def basis(self, at: Floats) -> sparse.csr_array:
        """(parameters, controls): each row sums to one."""
        design = BSpline.design_matrix(self._among_knots(at), self.knots, self.degree)
        columns = self.order[design.indices]
        values = (design.data * self.weights[columns]).reshape(len(at), -1)
        values /= values.sum(axis=1, keepdims=True)
        return sparse.csr_array((values.ravel(), columns, design.indptr), shape=(len(at), len(self.controls)))

    def at(self, at: Floats) -> Floats:
        weighted = np.column_stack([self.controls * self.weights[:, None], self.weights])[self.order]
        curve = BSpline.construct_fast(self.knots.astype(float), weighted, self.degree)
        points = curve(self._among_knots(at))
        return points[:, :-1] / points[:, -1:]

    def sampled(self) -> Floats:
        """Points at even steps of the parameter, close enough to stand for the curve."""
        spans = len(np.unique(self.knots[self.degree : -self.degree])) - 1
        return self.at(np.linspace(0, 1, spans * max(SAMPLES_PER_SPAN, FEWEST_SAMPLES // spans) + 1))

    def dragged(self, at: float, offset: Floats, groups: Ints | None = None) -> "Spline":
        """Move the point at parameter `at` by `offset`, changing the control points as little as possible.

        Controls with the same number in `groups` move as one, as a Bezier point does with its handles.
        """
        groups = np.arange(len(self.controls)) if groups is None else groups
        shares = np.bincount(groups, self.basis(np.array([at])).toarray()[0])
        return replace(self, controls=self.controls + np.outer(shares[groups], offset) / (shares @ shares))


def uniform_cubic(controls: Floats) -> Spline:
    count = len(controls)
    return Spline(controls, 3, np.arange(count + 4.0), np.arange(count), np.ones(count))


def fit_spline(points: Floats, at: Floats, spans: int) -> Spline:
    """The uniform cubic B-spline nearest to (samples, 3) `points` at parameters `at`, by least squares.

    A small penalty on bending steadies the ends, whose control points few samples see.
    """
    count = spans + 3
    basis = uniform_cubic(np.zeros((count, 3))).basis(at)
    bending = sparse.diags_array([1.0, -2.0, 1.0], offsets=[0, 1, 2], shape=(count - 2, count))
    normal = basis.T @ basis + STIFFNESS * len(points) / spans * (bending.T @ bending)
    middle = points.mean(axis=0)
    return uniform_cubic(spsolve(sparse.csc_array(normal), basis.T @ (points - middle)) + middle)


def fit_within(points: Floats, tolerance: float) -> Spline:
    """A uniform cubic with few control points, within `tolerance` of the line through (samples, 3) points."""
    along, at = floor_distances(points), np.linspace(0, 1, max(len(points), FITTED_SAMPLES))
    even, spans = interpolate(at * along[-1], along, points), 1
    while True:
        spline = fit_spline(even, at, spans)
        spans = max(round(spans * 2**0.5), spans + 1)
        if np.abs(spline.at(at) - even).max() < tolerance or spans * SAMPLES_PER_FITTED_SPAN > len(at):
            return spline
