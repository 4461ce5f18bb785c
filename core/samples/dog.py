"""How the sample dog moves."""

import numpy as np

from ..arrays import Floats
from .dog_body import COLOURS, RIG, model
from .footsteps import Footstep, SampleLeg
from .legs import animate
from .maths import turn
from .paths import SampleGait, SamplePath, standard_paths
from .rig import SIDES
from .sample import Sample

WALK, TROT = SampleGait(speed=0.75, frames=20), SampleGait(speed=1.8, frames=14)

# Walking, each front paw lands soon after the hind paw on its side; trotting, with the opposite one.
# Hind and front share that change of timing, so that neither takes one long step to make it.
# fmt: off
HIND_WALK = Footstep(lands=0.14, duty=0.63, under=0.58, strike=20, flat=0.8, peel=0.3, push=32,
                     lift=0.014, peak=0.45, fold=6, curl=40, inward=0.012)
HIND_TROT = Footstep(lands=0.0, duty=0.39, under=0.54, strike=22, flat=0.8, peel=0.3, push=38,
                     lift=0.035, peak=0.48, fold=4, curl=50, inward=0.028)
FRONT_WALK = Footstep(lands=0.36, duty=0.63, under=0.5, strike=18, flat=0.8, peel=0.35, push=40,
                      lift=0.018, peak=0.5, fold=34, curl=55, inward=0.012)
FRONT_TROT = Footstep(lands=0.5, duty=0.39, under=0.5, strike=20, flat=0.8, peel=0.35, push=44,
                      lift=0.035, peak=0.5, fold=45, curl=75, inward=0.012)
# fmt: on
LEGS = [
    SampleLeg(tuple(bone + side for bone in bones), walk, trot)
    for bones, walk, trot in (
        (("thigh", "shin", "hind_foot", "hind_toe"), HIND_WALK, HIND_TROT),
        (("upper_arm", "forearm", "front_foot", "front_toe"), FRONT_WALK, FRONT_TROT),
    )
    for side, _ in SIDES
]


def quadruped() -> Sample:
    """A dog, half a metre at the hips, that stands, walks, trots and turns."""
    clips = {name: _clip(path) for name, path in standard_paths(WALK, TROT).items()}
    return model().finish("Dog", COLOURS, clips)


def _clip(path: SamplePath) -> Floats:
    """One clip, as (frames, bones, 4, 4)."""
    highest = path.mix(0.47, 0.45, stand=0.47)
    sideways = path.swing(0.007, 0.003, peak=0.3) + path.idle(0.008)
    up = path.mix(-0.008, -0.018) + path.swing(0.005, 0.012, highest, per_stride=2)
    up += path.idle(0.002, cycles=3)
    offset = np.column_stack([sideways, path.idle(0.005, lag=0.25), up])
    # At a walk the shoulders rise as the hips fall; at a trot both bounce together.
    rock = path.swing(1.0, 0.0, highest, per_stride=2)
    bend = path.turn_rate() / np.maximum(path.speed, WALK.speed)  # degrees a metre, which the spine follows
    twist = path.swing(4, 2.5, peak=path.mix(0.14, 0.0))
    drop = path.swing(2.5, 1.5, peak=0.25)
    breath = path.idle(0.6, cycles=3)
    nod = path.swing(2.5, 2.5, path.mix(0.44, 0.3), per_stride=2)
    look = 0.15 * path.turn_rate(lead=0.25) + path.idle(7, lag=0.1)
    turns = {
        "hips": turn(rock + breath, 0.06 * path.speed * path.turn_rate() - drop, -twist - 0.17 * bend),
        "spine": turn(-breath, 0.6 * drop, 1.3 * twist + 0.16 * bend),
        "chest": turn(0.0, 0.6 * drop, 0.3 * twist + 0.18 * bend),
        "neck": turn(path.mix(16, 24) + nod - rock, 0.0, look - 0.5 * twist),
        "head": turn(path.mix(-9, -17) - 0.6 * nod, path.idle(4, lag=0.3), 0.7 * look),
    }
    for joint in range(3):
        lag = 0.11 * joint  # the wag travels down the tail
        wag = path.swing(9, 5, peak=0.15 + lag) + path.idle(13, cycles=5, lag=lag)
        bounce = path.swing(1.5, 4, highest + 0.15 + lag / 2, per_stride=2)
        turns[f"tail.{joint + 1}"] = turn(path.mix(-5, -12) + bounce, 0.6 * wag, wag - 0.1 * bend)
    for suffix, sign in SIDES:
        flop = path.swing(3, 7, highest + 0.1, per_stride=2)
        turns["ear" + suffix] = turn(path.mix(-4, -16) + flop, sign * path.idle(3, cycles=2))
    return animate(RIG, LEGS, path, offset, turns)
