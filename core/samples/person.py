"""How the sample person moves."""

import numpy as np

from ..arrays import Floats
from ..maths.rotations import apply
from .footsteps import Footstep, SampleLeg
from .legs import animate
from .maths import X, Y, Z, about, ease, turn
from .paths import IDLE_SECONDS, SampleGait, SamplePath, sample_path, standard_paths
from .person_body import ARM_SPREAD, COLOURS, HEEL, RIG, model
from .rig import SIDES
from .sample import Sample

WALK, RUN = SampleGait(speed=1.25, frames=32), SampleGait(speed=3.0, frames=22)

# fmt: off
WALK_STEP = Footstep(lands=0.0, duty=0.61, under=0.385, strike=14, flat=0.24, peel=0.54, push=60,
                     lift=0.014, peak=0.5, fold=0, curl=18, inward=0.02)
RUN_STEP = Footstep(lands=0.0, duty=0.33, under=0.32, strike=7, flat=0.25, peel=0.35, push=58,
                    lift=0.12, peak=0.46, fold=18, curl=50, inward=0.03)
# fmt: on
LEG = ("thigh", "shin", "foot", "toe")
LEGS = [
    SampleLeg(tuple(bone + side for bone in LEG), WALK_STEP, RUN_STEP, HEEL, splay=5) for side, _ in SIDES
]


def biped() -> Sample:
    """A person 1.8 m tall who stands, walks, runs, turns, waves and crouches."""
    clips = {name: _clip(path) for name, path in standard_paths(WALK, RUN).items()}
    standing = sample_path(WALK, RUN, IDLE_SECONDS)
    time = standing.time
    clips["Wave"] = _clip(standing, wave=ease(time, 0.05, 0.95) - ease(time, 2.0, 2.95))
    clips["Crouch"] = _clip(standing, crouch=ease(time, 0.1, 1.2) - ease(time, 1.8, 2.9))
    return model().finish("Person", COLOURS, clips)


def _clip(path: SamplePath, wave: Floats | float = 0.0, crouch: Floats | float = 0.0) -> Floats:
    """One clip. `wave` and `crouch` (frames,) fade those gestures in, from 0 to 1."""
    # A walk vaults over the standing leg; a run sinks into it.
    highest = path.mix(0.29, 0.41, stand=0.29)
    sideways = path.swing(0.02, 0.008, peak=0.28) + path.idle(0.022)
    up = path.mix(-0.021, -0.04, stand=-0.004) + path.swing(0.016, 0.036, highest, per_stride=2)
    offset = np.column_stack(np.broadcast_arrays(sideways, 0.15 * crouch, up - 0.4 * crouch))
    lean = path.mix(2, 7) + 1.5 * path.acceleration()
    bank = 0.06 * path.speed * path.turn_rate()
    drop = path.swing(3, 3.5, peak=0.17) + path.idle(2)  # the pelvis hangs from the leg that bears the weight
    twist = path.swing(5, 6, peak=path.mix(0.0, -0.1))
    counter = path.swing(5, 11, peak=path.mix(0.02, -0.08))
    breath = path.idle(1.2, lag=0.2)
    nod = path.swing(0.7, 1.5, highest + 0.3, per_stride=2)
    look = 0.22 * path.turn_rate(lead=0.3) + path.idle(4, lag=0.1)
    turns = {
        "hips": turn(lean + 24 * crouch, bank - drop, -twist),
        "spine": turn(0.3 * lean + nod + 12 * crouch, 0.8 * drop, 0.5 * (twist + counter)),
        "chest": turn(8 * crouch - breath, 0.4 * drop + 3 * wave, 0.5 * (twist + counter) + 0.3 * look),
        "neck": turn(breath - 0.4 * lean - 14 * crouch, -0.2 * drop, 0.4 * look - 0.5 * counter),
        "head": turn(-0.5 * lean - nod - 16 * crouch, -0.5 * bank - 6 * wave, 0.6 * look - 0.4 * counter),
    }
    turns |= _arm(path, 0, 0.0, crouch) | _arm(path, 1, wave, crouch)
    return animate(RIG, LEGS, path, offset, turns)


def _arm(path: SamplePath, side: int, wave: Floats | float, crouch: Floats | float) -> dict[str, Floats]:
    """One arm, swinging against its own side's leg, with each joint a little behind the one above."""
    suffix, sign = SIDES[side]
    back = path.mix(0.02, -0.08) + 0.5 * side
    swing = path.mix(6, 12, stand=3) + path.swing(17, 32, back) + path.idle(1.2 * sign, lag=0.15)
    spread = path.mix(9, 14, stand=9) + path.idle(0.8, lag=0.2)
    elbow = path.mix(20, 98, stand=13) - path.swing(9, 12, back + 0.05)
    flap = wave**2 * np.sin(2 * np.pi * 1.8 * path.time)
    flick = wave**2 * np.sin(2 * np.pi * 1.8 * path.time - 0.9)

    # The joints are posed as on a hanging arm, then carried to the spread arm of the rest pose.
    hang = about(Y, sign * ARM_SPREAD)
    hinge, palm = apply(hang.T, X), apply(hang.T, Y)
    cupped = sign * 8 * (1 - wave)
    # A runner's hand crosses in front of the chest, and passes outside the hip.
    outward = 84 * wave - path.mix(4, 9, stand=4) + path.swing(0, 12, back) - 12 * crouch
    upper = turn(swing - 14 * wave - 52 * crouch, -sign * (spread + 58 * wave + 6 * crouch))
    # The shoulder takes part of a wave's twist, which would otherwise wring the sleeve thin.
    shared = 38 * wave
    return {
        "shoulder" + suffix: turn(roll=-sign * (10 * wave + path.idle(0.8, lag=0.2))) @ about(X, -shared),
        "upper_arm" + suffix: about(X, shared) @ upper @ about(Z, sign * outward) @ hang,
        "forearm" + suffix: about(hinge, -(elbow + 72 * wave + 18 * flap + 42 * crouch)),
        "hand" + suffix: about(hinge, path.swing(5, 5, back + 0.12) - 14 * flick) @ about(palm, cupped),
    }
