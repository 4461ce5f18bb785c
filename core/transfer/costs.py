"""What it costs to answer a stretch of the source with a stretch of the target.

Every term is a mean over the stretch and has no units. A cost of 1 is a plain fault that one can live with.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats, Ints
from .phase import AHEAD, ASIDE, BUSY, LOWERED, ODD, RAISED, SPEED, TURN

SLOWEST, FASTEST = 0.6, 1.8  # times the pace at which a stride was recorded
SPEED_WEIGHT, TEMPO_WEIGHT, TURN_WEIGHT, DIRECTION_WEIGHT = 6.0, 1.5, 0.7, 1.0
PHASE_WEIGHT, CODE_WEIGHT, EFFORT_WEIGHT = 2.5, 0.5, 12.0
ODD_WEIGHT = 3.0  # per body size of pose distance; it keeps a box out of the hands of a walker
CALM = 0.15  # body sizes per stride at which the points of a quiet stand move
POSTURE = 0.12  # body sizes by which the target may be lower or higher than the source, for a cost of 1
# The source's gait down and the target's across: idle, walk, run, other.
GAIT_COSTS = np.array([[0, 2, 4, 5], [2, 0, 2, 5], [4, 3, 0, 5], [0.5, 0.5, 1, 1.5]])


@dataclass(frozen=True)
class MatchQuery:
    """What the target should do, sample by sample."""

    times: Floats  # (samples,) in seconds, from zero
    phase: Floats  # (samples,): the target's own; rising
    going: Flags  # (samples,)
    code: Ints  # (samples,)
    gait: Ints | None  # (samples,); with None, any will do
    traits: Floats | None  # (samples, 8) in the target's sizes; likewise
    stride: float  # the usual one, in seconds
    ellipses: Floats | None = None  # (codes, dimensions, 2) with a mean square radius of 1
    code_weight: float = CODE_WEIGHT
    gait_weight: float = 1.0
    rates: tuple[float, float] = (SLOWEST, FASTEST)


def speed_cost(own: Floats, wanted: Floats) -> Floats:
    """Both in body sizes per stride. Whatever differs is made up by longer or shorter steps."""
    # A leg can always take a shorter step, and not always a longer one.
    return np.where(own < wanted, 1.5, 0.6) * SPEED_WEIGHT * _apart(own, wanted)


def effort_cost(own: Floats, wanted: Floats) -> Floats:
    """Each in its own body sizes per its own usual stride, which is equal for equally brisk gaits."""
    return EFFORT_WEIGHT * np.minimum(_apart(own, wanted), 0.15)


def _apart(a: Floats, b: Floats) -> Floats:
    return ((a - b) / ((a + b) / 2 + 0.4)) ** 2


def tempo_cost(rate: Floats) -> Floats:
    return TEMPO_WEIGHT * np.log(rate) ** 2


def trait_cost(own: Floats, wanted: Floats, rate: Floats, going: Flags, stride: float) -> Floats:
    """(tries, probes) for (tries, probes, 8) `own` traits at (tries, 1) `rate`, and (probes, 8) `wanted`."""
    cost = speed_cost(own[..., SPEED] * rate * stride, wanted[:, SPEED] * stride)
    # Bending supplies any turn that is lacking, so a sharp one must not outweigh the gait.
    cost += TURN_WEIGHT * np.log1p(((own[..., TURN] * rate - wanted[:, TURN]) * stride) ** 2)
    cost += DIRECTION_WEIGHT / 2 * sum((own[..., way] - wanted[:, way]) ** 2 for way in (AHEAD, ASIDE))
    cost += ODD_WEIGHT * own[..., ODD]
    # Sitting down unasked is a fault. Staying up while the source crouches is only a pity.
    for column in (LOWERED, RAISED):
        excess = (own[..., column] - wanted[:, column]) / POSTURE
        cost += np.minimum(np.where(excess > 0, 1, 0.1) * excess**2, 3)
    # Nothing says that a busy target is busy with the same thing as a busy source, so a calm one wins,
    # as long as it is not frozen.
    busy = own[..., BUSY] * stride
    unrest = 2.5 * np.maximum(busy - CALM, 0) + 0.3 * np.maximum(1 - 4 * busy / CALM, 0)
    return cost + ~going * unrest


def code_gaps(ellipses: Floats) -> Floats:
    """(codes, codes): the mean square distance between two ellipses' points at equal phase."""
    flat = ellipses.reshape(len(ellipses), -1)
    return ((flat[:, None] - flat) ** 2).sum(axis=-1) / 2
