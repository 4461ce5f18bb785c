"""How the sample person moves."""

import numpy as np

from .course import IDLE_SECONDS, SampleGait, SamplePath, plot_course, standard_courses
from .footsteps import Footstep, SampleLeg
from .legs import animate
from .maths import X, Y, Z, about, ease, rotate, turn
from .person_body import ARM_SPREAD, COLOURS, HEEL, RIG, model
from .rig import SIDES
from .sample import Floats, Sample

WALK, RUN = SampleGait(speed=1.25, frames=32), SampleGait(speed=3.0, frames=22)

# fmt: off
WALK_STEP = Footstep(lands=0.0, duty=0.61, under=0.385, strike=14, flat=0.24, peel=0.54, push=60,
                 lift=0.014, peak=0.5, fold=0, curl=18, inward=0.02)
RUN_STEP = Footstep(lands=0.0, duty=0.33, under=0.32, strike=7, flat=0.25, peel=0.35, push=58,
                lift=0.12, peak=0.46, fold=18, curl=50, inward=0.03)
# fmt: on
LEGS = [
    SampleLeg(
        tuple(bone + side for bone in ("thigh", "shin", "foot", "toe")), WALK_STEP, RUN_STEP, HEEL, splay=5
    )
    for side, _ in SIDES
]


def biped() -> Sample:
    """A person 1.8 m tall who stands, walks, runs, turns, waves and crouches."""
    clips = {name: _perform(course) for name, course in standard_courses(WALK, RUN).items()}
    standing = plot_course(WALK, RUN, IDLE_SECONDS)
    time = standing.time
    clips["Wave"] = _perform(standing, wave=ease(time, 0.05, 0.95) - ease(time, 2.0, 2.95))
    clips["Crouch"] = _perform(standing, crouch=ease(time, 0.1, 1.2) - ease(time, 1.8, 2.9))
    return model().finish("Person", COLOURS, clips)


def _perform(course: SamplePath, wave: Floats | float = 0.0, crouch: Floats | float = 0.0) -> Floats:
    """One clip. `wave` and `crouch` (frames,) fade those gestures in, from 0 to 1."""
    c = course
    # A walk vaults over the standing leg; a run sinks into it.
    highest = c.mix(0.29, 0.41, stand=0.29)
    offset = np.column_stack(
        [
            c.wave(0.02, 0.008, peak=0.28) + c.idle(0.022),
            0.15 * crouch + np.zeros_like(c.time),
            c.mix(-0.021, -0.04, stand=-0.004) + c.wave(0.016, 0.036, highest, per_stride=2) - 0.4 * crouch,
        ]
    )
    lean = c.mix(2, 7) + 1.5 * c.acceleration()
    bank = 0.06 * c.speed * c.turn_rate()
    drop = c.wave(3, 3.5, peak=0.17) + c.idle(2)  # the pelvis hangs from the leg that bears the weight
    twist = c.wave(5, 6, peak=c.mix(0.0, -0.1))
    counter = c.wave(5, 11, peak=c.mix(0.02, -0.08))
    breath = c.idle(1.2, lag=0.2)
    nod = c.wave(0.7, 1.5, highest + 0.3, per_stride=2)
    look = 0.22 * c.turn_rate(lead=0.3) + c.idle(4, lag=0.1)
    turns = {
        "hips": turn(lean + 24 * crouch, bank - drop, -twist),
        "spine": turn(0.3 * lean + nod + 12 * crouch, 0.8 * drop, 0.5 * (twist + counter)),
        "chest": turn(8 * crouch - breath, 0.4 * drop + 3 * wave, 0.5 * (twist + counter) + 0.3 * look),
        "neck": turn(breath - 0.4 * lean - 14 * crouch, -0.2 * drop, 0.4 * look - 0.5 * counter),
        "head": turn(-0.5 * lean - nod - 16 * crouch, -0.5 * bank - 6 * wave, 0.6 * look - 0.4 * counter),
    }
    turns |= _arm(c, 0, 0.0, crouch) | _arm(c, 1, wave, crouch)
    return animate(RIG, LEGS, c, offset, turns)


def _arm(c: SamplePath, side: int, wave: Floats | float, crouch: Floats | float) -> dict[str, Floats]:
    """One arm, swinging against its own side's leg, with each joint a little behind the one above."""
    suffix, sign = SIDES[side]
    back = c.mix(0.02, -0.08) + 0.5 * side
    swing = c.mix(6, 12, stand=3) + c.wave(17, 32, back) + c.idle(1.2 * sign, lag=0.15)
    spread = c.mix(9, 14, stand=9) + c.idle(0.8, lag=0.2)
    elbow = c.mix(20, 98, stand=13) - c.wave(9, 12, back + 0.05)
    flap = wave**2 * np.sin(2 * np.pi * 1.8 * c.time)
    flick = wave**2 * np.sin(2 * np.pi * 1.8 * c.time - 0.9)

    # The joints are posed as on a hanging arm, then carried to the spread arm of the rest pose.
    hang = about(Y, sign * ARM_SPREAD)
    hinge, palm = rotate(hang.T, X), rotate(hang.T, Y)
    cupped = sign * 8 * (1 - wave)
    # A runner's hand crosses in front of the chest, and passes outside the hip.
    outward = 84 * wave - c.mix(4, 9, stand=4) + c.wave(0, 12, back) - 12 * crouch
    upper = turn(swing - 14 * wave - 52 * crouch, -sign * (spread + 58 * wave + 6 * crouch))
    # The shoulder takes part of a wave's twist, which would otherwise wring the sleeve thin.
    shared = 38 * wave
    return {
        "shoulder" + suffix: turn(roll=-sign * (10 * wave + c.idle(0.8, lag=0.2))) @ about(X, -shared),
        "upper_arm" + suffix: about(X, shared) @ upper @ about(Z, sign * outward) @ hang,
        "forearm" + suffix: about(hinge, -(elbow + 72 * wave + 18 * flap + 42 * crouch)),
        "hand" + suffix: about(hinge, c.wave(5, 5, back + 0.12) - 14 * flick) @ about(palm, cupped),
    }
