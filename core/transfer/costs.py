"""What it costs to answer a moment of the source with a moment of the target.

Costs have no units: 1 is a plain fault that one can live with. WalkTheDog compares the phase, the period and
the pose at a cut. The other terms are Restride's, since here the target keeps its own travel.
"""

import numpy as np

from ..analysis.acts.postures import PostureKind
from ..arrays import Flags, Floats
from ..motion.transitions import unwarped_cost
from .phase import Traits

SLOWEST, FASTEST = 0.6, 1.8  # times the pace at which a stride was recorded
BEAT_RATES = (0.25, 4.0)  # likewise for a beat, which has no ground to cover and no feet to slide
PHASE_WEIGHT = 2.5  # for a quarter of a cycle out of step
TEMPO_WEIGHT = 1.5  # per squared logarithm of the playback rate
CUT_COST = 0.2  # of any cut, however alike its two poses
BLEND_WEIGHT, LARGE_BLEND = 2.0, 0.2  # for the cost of the blend at a cut, and the cost that counts as large
TOO_SLOW_WEIGHT, TOO_FAST_WEIGHT = 9.0, 3.6  # per squared relative difference of speed
EFFORT_WEIGHT, MOST_EFFORT_COST = 12.0, 1.8  # per squared relative difference of effort, and its limit
SLOW = 0.4  # body sizes per stride: between speeds below this, the difference counts and not the ratio
SHORTEST_PLANT = 0.15  # seconds. A briefer one is a frame or two of the eased lock, and reads as a skim
FLEETING_WEIGHT = 10.0  # for a plant of no time at all
TURN_WEIGHT = 0.7  # per squared radian per stride
DIRECTION_WEIGHT = 0.5  # per squared difference of the directions of travel
STYLE_WEIGHT = 3.0  # per body size of style distance; it keeps a box out of the hands of a walker
POSTURE_WEIGHT, MOST_POSTURE_COST = 1 / 0.12**2, 3.0  # per squared body size lower or higher than the source
UPRIGHT_SHARE = 0.1  # of that weight, for staying up while the source crouches or reaches
CALM, FROZEN = 0.15, 0.0375  # body sizes per stride: the limits on the restlessness of a quiet stand
RESTLESS_WEIGHT = 2.5  # per body size per stride above `CALM`
RESTLESS_RANGE = 2.0  # times a restless source's restlessness, which then takes the place of `CALM`
TOO_CALM_COST = 1.5  # of a calm stand, where the source is restless
TOO_BUSY_COST = 1.5  # of a restless one, where the source is calm
OTHER_ACT_COST = 12.0  # of another posture, of a leap unasked, or of anything but a paired behaviour
CLEAR_LEAP = 75  # the percentile of a body's leaps that is high enough. The low ones are bounds and stumbles
LEAP_WEIGHT = 4.0  # per factor of e too low, and per squared logarithm of the ratio of the flights' times
FROZEN_COST = 0.3  # of a stand that does not move at all
# A row for each `Gait` of the source, and a column for each of the target: idle, walk, run, other.
GAIT_COSTS = np.array([[0, 2, 4, 5], [2, 0, 2, 5], [4, 3, 0, 5], [0.5, 0.5, 1, 1.5]])


def phase_cost(lag: Floats, going: Flags) -> Floats:
    """For a target that is `lag` cycles out of step. One that is not `going` is never in step."""
    return PHASE_WEIGHT * (1 - going * np.cos(2 * np.pi * lag))


def tempo_cost(rate: Floats) -> Floats:
    return TEMPO_WEIGHT * np.log(rate) ** 2


def cut_cost(gap: Floats) -> Floats:
    """For blending two poses that are `gap` apart.

    It grows ever more slowly, since a small library may have no good way between two gaits and must take one.
    """
    return CUT_COST + BLEND_WEIGHT * np.log1p(unwarped_cost(gap) / LARGE_BLEND)


def speed_cost(own: Floats, wanted: Floats) -> Floats:
    """Both in body sizes per stride. A leg can always take a shorter step, and not always a longer one."""
    return np.where(own < wanted, TOO_SLOW_WEIGHT, TOO_FAST_WEIGHT) * _relative_gap(own, wanted) ** 2


def gait_cost(own: Traits, own_stride: float, wanted: Traits, wanted_stride: float) -> Floats:
    """For another gait, or another *effort*: the body sizes that a body goes in its usual stride's time."""
    effort = _relative_gap(own.speed * own_stride, wanted.speed * wanted_stride)
    has_a_gait = (wanted.posture == PostureKind.STAND) & ~wanted.beating
    gaits = np.where(has_a_gait, GAIT_COSTS[wanted.gait, own.gait], 0)
    return gaits + np.minimum(EFFORT_WEIGHT * effort**2, MOST_EFFORT_COST)


def _relative_gap(a: Floats, b: Floats) -> Floats:
    return (a - b) / ((a + b) / 2 + SLOW)


def travel_cost(own: Traits, rate: Floats, wanted: Traits, stride: float) -> Floats:
    """For the travel of `own`, played at `rate`. `stride` is the source's, in seconds."""
    cost = speed_cost(own.speed * rate * stride, wanted.speed * stride)
    # Bending supplies any turn that is lacking, so a sharp one must not outweigh the gait.
    cost += TURN_WEIGHT * np.log1p(((own.turn * rate - wanted.turn) * stride) ** 2)
    cost += FLEETING_WEIGHT * own.going * np.maximum(1 - own.plant / (SHORTEST_PLANT * rate), 0)
    off_course = own.direction - wanted.direction
    return cost + DIRECTION_WEIGHT * (off_course[..., 0] ** 2 + off_course[..., 1] ** 2)


def manner_cost(own: Traits, wanted: Traits, stride: float) -> Floats:
    """For the posture, the style and the restlessness of `own`."""
    cost = STYLE_WEIGHT * own.style_distance
    cost += OTHER_ACT_COST * ((own.posture != wanted.posture) | own.reserved | (own.air > 0))
    cost += OTHER_ACT_COST * (wanted.beating & ~own.beating)
    # Two bodies that sit need not sit equally low.
    stands = wanted.posture == PostureKind.STAND
    for excess in (own.lowered - wanted.lowered, own.raised - wanted.raised):
        weight = POSTURE_WEIGHT * np.where((excess > 0) & stands, 1, UPRIGHT_SHARE) * ~wanted.beating
        cost += np.minimum(weight * excess**2, MOST_POSTURE_COST)
    restlessness = own.restlessness * stride
    most = np.maximum(CALM, RESTLESS_RANGE * wanted.restless * wanted.restlessness * stride)
    unrest = RESTLESS_WEIGHT * np.maximum(restlessness - most, 0)
    unrest += FROZEN_COST * np.maximum(1 - restlessness / FROZEN, 0)
    unrest += TOO_CALM_COST * (wanted.restless & ~own.restless)
    return cost + np.where((own.going & wanted.going) | (own.beating & wanted.beating), 0, unrest)


def leap_cost(heights: Floats, seconds: Floats, wanted_height: float, wanted_seconds: float) -> Floats:
    """For each of the target's leaps. One that is low for that body is a poor answer to any leap."""
    too_low = np.maximum(np.log(max(wanted_height, float(np.percentile(heights, CLEAR_LEAP))) / heights), 0)
    return LEAP_WEIGHT * (too_low + np.log(seconds / wanted_seconds) ** 2)
