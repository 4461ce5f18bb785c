"""The person's skeleton and mesh."""

import math

import numpy as np

from .cage import Cage, Ring, face_at
from .rig import Point, SampleRig

COLOURS = (
    (0.80, 0.47, 0.30, 1.0),
    (0.85, 0.22, 0.07, 1.0),
    (0.04, 0.10, 0.22, 1.0),
    (0.85, 0.84, 0.78, 1.0),
    (0.05, 0.025, 0.015, 1.0),
)
SKIN, SHIRT, TROUSERS, SHOES, HAIR = range(len(COLOURS))

ARM_SPREAD = 35.0  # degrees from hanging, at rest: between walking and waving, so the shoulder suits both
HEEL = 0.04  # from the ankle back to the end of the flat sole


def _arm(distance: float, forward: float = 0.0) -> Point:
    """The point this far down the left arm."""
    spread = math.radians(ARM_SPREAD)
    return (0.18 + distance * math.sin(spread), 0.01 - forward, 1.41 - distance * math.cos(spread))


RIG = SampleRig(
    [
        ("hips", "", (0, 0, 0.95), (0, 0, 1.06)),
        ("spine", "hips", (0, 0, 1.06), (0, 0, 1.24)),
        ("chest", "spine", (0, 0, 1.24), (0, 0.01, 1.48)),
        ("neck", "chest", (0, 0.01, 1.48), (0, 0, 1.57)),
        ("head", "neck", (0, 0, 1.57), (0, 0, 1.78)),
        ("shoulder.L", "chest", (0.03, 0.01, 1.44), _arm(0)),
        ("upper_arm.L", "shoulder.L", _arm(0), _arm(0.28)),
        ("forearm.L", "upper_arm.L", _arm(0.28), _arm(0.53)),
        ("hand.L", "forearm.L", _arm(0.53), _arm(0.69)),
        ("thigh.L", "hips", (0.09, 0, 0.92), (0.09, -0.04, 0.5)),
        ("shin.L", "thigh.L", (0.09, -0.04, 0.5), (0.09, 0.02, 0.085)),
        ("foot.L", "shin.L", (0.09, 0.02, 0.085), (0.09, -0.11, 0.025)),
        ("toe.L", "foot.L", (0.09, -0.11, 0.025), (0.09, -0.185, 0.025)),
    ]
)

UP, DOWN, AHEAD = (0, 0, 1), (0, 0, -1), (0, -1, 0)
TRUNK = (
    Ring((0, 0.008, 0.89), 0.168, 0.112, "hips", TROUSERS, UP),
    Ring((0, 0.008, 0.97), 0.160, 0.110, "hips", TROUSERS, UP),
    Ring((0, 0.002, 1.00), 0.152, 0.102, "hips hips hips spine", TROUSERS, UP),
    Ring((0, 0.002, 1.005), 0.166, 0.116, "hips hips hips spine", SHIRT, UP),
    Ring((0, -0.004, 1.11), 0.138, 0.098, "spine", SHIRT, UP),
    Ring((0, -0.006, 1.23), 0.152, 0.112, "spine chest", SHIRT, UP),
    Ring((0, -0.004, 1.32), 0.160, 0.118, "chest", SHIRT, UP),
    Ring((0, 0.008, 1.455), 0.165, 0.085, "chest", SHIRT, UP),
    Ring((0, 0.010, 1.49), 0.058, 0.058, "chest neck", SHIRT, (0, -0.3, 1)),
    Ring((0, 0.006, 1.545), 0.044, 0.048, "neck head", SKIN, (0, -0.3, 1)),
    Ring((0, -0.016, 1.562), 0.070, 0.084, "head", SKIN, (0, -0.3, 1)),
    Ring((0, -0.010, 1.615), 0.084, 0.096, "head", SKIN, UP),
    Ring((0, -0.008, 1.645), 0.090, 0.100, "head", SKIN, UP),
    Ring((0, -0.006, 1.705), 0.091, 0.102, "head", SKIN, UP),
    Ring((0, -0.004, 1.725), 0.088, 0.098, "head", SKIN, (0, 0.1, 1)),
    Ring((0, -0.010, 1.742), 0.096, 0.118, "head", HAIR, (0, 0.1, 1)),
    Ring((0, -0.004, 1.795), 0.062, 0.078, "head", HAIR, (0, 0.1, 1)),
)
ARMPIT, NOSE, EYES = 6, 12, 12  # rings of the trunk
HAIRLINE = {10: 3, 11: 2, 12: 2, 13: 1}  # from a band of the head to its first column with hair
ARM = (
    Ring((0.205, 0.01, 1.39), 0.062, 0.060, "shoulder upper_arm upper_arm", SHIRT, (1, 0, -0.65)),
    Ring(_arm(0.14), 0.052, 0.055, "upper_arm", SHIRT),
    Ring(_arm(0.15), 0.042, 0.045, "upper_arm", SHIRT),
    Ring(_arm(0.24), 0.037, 0.039, "upper_arm", SKIN),
    Ring(_arm(0.28), 0.036, 0.037, "upper_arm forearm", SKIN),
    Ring(_arm(0.34), 0.039, 0.041, "forearm", SKIN),
    Ring(_arm(0.515), 0.022, 0.025, "forearm hand", SKIN),
    Ring(_arm(0.575), 0.023, 0.040, "hand", SKIN),
    Ring(_arm(0.64), 0.019, 0.044, "hand", SKIN),
    Ring(_arm(0.69), 0.012, 0.030, "hand", SKIN),
)
WRIST = 6  # ring of the arm
THUMB = (
    Ring(_arm(0.562, forward=0.056), 0.012, 0.013, "hand", SKIN),
    Ring(_arm(0.605, forward=0.082), 0.009, 0.010, "hand", SKIN),
)
LEG = (
    Ring((0.092, -0.004, 0.79), 0.080, 0.092, "thigh", TROUSERS, DOWN),
    Ring((0.09, -0.032, 0.57), 0.060, 0.065, "thigh", TROUSERS),
    Ring((0.09, -0.040, 0.50), 0.055, 0.060, "thigh shin", TROUSERS),
    Ring((0.09, -0.020, 0.40), 0.058, 0.064, "shin", TROUSERS),
    Ring((0.09, 0.012, 0.13), 0.043, 0.046, "shin", TROUSERS),
    Ring((0.09, 0.014, 0.11), 0.038, 0.042, "shin foot", TROUSERS, DOWN),
    Ring((0.09, 0.016, 0.07), 0.043, 0.066, "foot", SHOES, (0, -0.45, -1)),
    Ring((0.09, 0.016, 0.036), 0.050, 0.086, "foot", SHOES, (0, -0.95, -1)),
    Ring((0.09, -0.06, 0.030), 0.050, 0.046, "foot foot toe", SHOES, AHEAD),
    Ring((0.09, -0.11, 0.022), 0.054, 0.036, "toe", SHOES, AHEAD),
    Ring((0.09, -0.19, 0.018), 0.040, 0.026, "toe", SHOES, AHEAD),
)


def model() -> Cage:
    """The person's cage, in the rest pose."""
    cage = Cage(RIG)
    loops = cage.trunk(TRUNK, sides=8)
    cage.cap(loops[-1], HAIR)
    cage.vertices[loops[NOSE][0]][1] -= 0.028
    seat = loops[0]
    crotch = cage.add(np.mean([cage.vertices[vertex] for vertex in seat], axis=0))
    cage.vertices[crotch][2] -= 0.06
    for side, half in enumerate((seat[:5], [*seat[4:], seat[0]])):
        cage.limb([crotch, *half[::-1]], LEG, side, share=0.4)
        armhole = cage.cut(face_at(loops, ARMPIT, 1, side), face_at(loops, ARMPIT, 2, side))
        arm = cage.limb(armhole, ARM, side, share=0.15)
        cage.limb(cage.cut(face_at(arm, WRIST, 2, 0)), THUMB, side)
        for band, first in HAIRLINE.items():
            for column in range(first, 4):
                cage.faces[face_at(loops, band, column, side)] = HAIR
        cage.add_eye(face_at(loops, EYES, 0, side), 0.008, HAIR)
    return cage
