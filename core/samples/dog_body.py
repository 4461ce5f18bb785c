"""The dog's skeleton and mesh."""

from .cage import Cage, Ring, face_at
from .rig import SampleRig

COLOURS = (
    (0.62, 0.28, 0.08, 1.0),
    (0.88, 0.78, 0.62, 1.0),
    (0.20, 0.07, 0.025, 1.0),
    (0.015, 0.012, 0.012, 1.0),
    (0.02, 0.30, 0.34, 1.0),
)
COAT, CREAM, BROWN, BLACK, COLLAR = range(len(COLOURS))

RIG = SampleRig(
    [
        ("hips", "", (0, 0.24, 0.50), (0, 0.10, 0.51)),
        ("spine", "hips", (0, 0.10, 0.51), (0, -0.08, 0.50)),
        ("chest", "spine", (0, -0.08, 0.50), (0, -0.27, 0.51)),
        ("neck", "chest", (0, -0.27, 0.51), (0, -0.38, 0.66)),
        ("head", "neck", (0, -0.38, 0.66), (0, -0.60, 0.655)),
        ("tail.1", "hips", (0, 0.32, 0.52), (0, 0.41, 0.56)),
        ("tail.2", "tail.1", (0, 0.41, 0.56), (0, 0.48, 0.63)),
        ("tail.3", "tail.2", (0, 0.48, 0.63), (0, 0.51, 0.73)),
        ("ear.L", "head", (0.048, -0.395, 0.735), (0.07, -0.395, 0.84)),
        ("upper_arm.L", "chest", (0.07, -0.265, 0.47), (0.07, -0.17, 0.29)),
        ("forearm.L", "upper_arm.L", (0.07, -0.17, 0.29), (0.07, -0.215, 0.10)),
        ("front_foot.L", "forearm.L", (0.07, -0.215, 0.10), (0.07, -0.228, 0.022)),
        ("front_toe.L", "front_foot.L", (0.07, -0.228, 0.022), (0.07, -0.28, 0.022)),
        ("thigh.L", "hips", (0.07, 0.25, 0.47), (0.07, 0.185, 0.29)),
        ("shin.L", "thigh.L", (0.07, 0.185, 0.29), (0.07, 0.31, 0.145)),
        ("hind_foot.L", "shin.L", (0.07, 0.31, 0.145), (0.07, 0.29, 0.022)),
        ("hind_toe.L", "hind_foot.L", (0.07, 0.29, 0.022), (0.07, 0.238, 0.022)),
    ]
)

DOWN, AHEAD = (0, 0, -1), (0, -1, 0)
TRUNK = (
    Ring((0, 0.515, 0.745), 0.007, 0.007, "tail.3", CREAM),
    Ring((0, 0.498, 0.68), 0.024, 0.027, "tail.3", CREAM),
    Ring((0, 0.475, 0.625), 0.028, 0.032, "tail.2 tail.3", COAT),
    Ring((0, 0.41, 0.56), 0.025, 0.028, "tail.1 tail.2", COAT),
    Ring((0, 0.35, 0.525), 0.022, 0.024, "hips tail.1 tail.1", COAT),
    Ring((0, 0.325, 0.475), 0.072, 0.072, "hips", COAT, AHEAD),
    Ring((0, 0.24, 0.47), 0.100, 0.090, "hips", COAT, AHEAD),
    Ring((0, 0.14, 0.472), 0.084, 0.082, "hips hips spine", COAT, AHEAD),
    Ring((0, 0.04, 0.455), 0.084, 0.094, "spine", COAT, AHEAD),
    Ring((0, -0.06, 0.435), 0.100, 0.120, "spine chest", COAT, AHEAD),
    Ring((0, -0.14, 0.432), 0.102, 0.132, "chest", COAT, AHEAD),
    Ring((0, -0.21, 0.44), 0.106, 0.136, "chest", COAT, (0, -1, 0.1)),
    Ring((0, -0.28, 0.47), 0.094, 0.122, "chest", COAT, (0, -1, 0.45)),
    Ring((0, -0.325, 0.56), 0.069, 0.080, "chest neck neck", COAT, (0, -1, 1.1)),
    Ring((0, -0.342, 0.585), 0.066, 0.074, "neck", COLLAR, (0, -1, 1.1)),
    Ring((0, -0.368, 0.655), 0.068, 0.078, "neck head head", COAT, (0, -1, 0.85)),
    Ring((0, -0.42, 0.68), 0.080, 0.080, "head", COAT, (0, -1, 0.1)),
    Ring((0, -0.47, 0.68), 0.068, 0.070, "head", COAT, AHEAD),
    Ring((0, -0.505, 0.655), 0.040, 0.042, "head", COAT, AHEAD),
    Ring((0, -0.585, 0.648), 0.031, 0.032, "head", CREAM, AHEAD),
    Ring((0, -0.602, 0.657), 0.018, 0.016, "head", CREAM, AHEAD),
    Ring((0, -0.618, 0.660), 0.016, 0.014, "head", BLACK, AHEAD),
)
HAUNCH, SHOULDER, EARS, EYES = 5, 10, 15, 17  # bands of the trunk
BIB = (7, 8, 9, 10, 11, 12, 14, 15, 16, 17)  # bands that are pale underneath
FRONT_LEG = (
    Ring((0.074, -0.205, 0.335), 0.034, 0.056, "upper_arm", COAT, DOWN),
    Ring((0.07, -0.18, 0.28), 0.029, 0.039, "upper_arm forearm forearm", COAT, DOWN),
    Ring((0.07, -0.208, 0.14), 0.021, 0.023, "forearm", COAT),
    Ring((0.07, -0.215, 0.10), 0.022, 0.024, "forearm front_foot", CREAM),
    Ring((0.07, -0.222, 0.05), 0.020, 0.021, "front_foot", CREAM),
    Ring((0.07, -0.226, 0.02), 0.028, 0.036, "front_toe", CREAM, (0, -1, -1)),
    Ring((0.07, -0.258, 0.016), 0.032, 0.026, "front_toe", CREAM, AHEAD),
    Ring((0.07, -0.286, 0.012), 0.022, 0.017, "front_toe", CREAM, AHEAD),
)
HIND_LEG = (
    Ring((0.076, 0.225, 0.37), 0.040, 0.082, "thigh", COAT, DOWN),
    Ring((0.072, 0.208, 0.29), 0.032, 0.056, "thigh shin", COAT, (0, 0.2, -1)),
    Ring((0.07, 0.275, 0.19), 0.021, 0.028, "shin", COAT),
    Ring((0.07, 0.312, 0.145), 0.021, 0.028, "shin hind_foot", COAT),
    Ring((0.07, 0.304, 0.105), 0.018, 0.020, "hind_foot", CREAM),
    Ring((0.07, 0.296, 0.05), 0.019, 0.020, "hind_foot", CREAM),
    Ring((0.07, 0.292, 0.02), 0.027, 0.036, "hind_toe", CREAM, (0, -1, -1)),
    Ring((0.07, 0.26, 0.016), 0.031, 0.026, "hind_toe", CREAM, AHEAD),
    Ring((0.07, 0.232, 0.012), 0.021, 0.017, "hind_toe", CREAM, AHEAD),
)
EAR = (
    Ring((0.054, -0.392, 0.765), 0.030, 0.015, "head ear ear", BROWN),
    Ring((0.064, -0.395, 0.805), 0.022, 0.009, "ear", BROWN),
    Ring((0.072, -0.398, 0.845), 0.005, 0.004, "ear", BROWN),
)


def model() -> Cage:
    """The dog's cage, in the rest pose. Its trunk runs from the tip of the tail to the nose."""
    cage = Cage(RIG)
    loops = cage.trunk(TRUNK, sides=10)
    cage.cap(loops[0][::-1], CREAM)
    cage.cap(loops[-1], BLACK)
    for side in range(2):
        for band in BIB:
            cage.faces[face_at(loops, band, 0, side)] = CREAM
        for band, rings in ((HAUNCH, HIND_LEG), (SHOULDER, FRONT_LEG)):
            opening = cage.cut(face_at(loops, band, 1, side), face_at(loops, band + 1, 1, side))
            cage.limb(opening, rings, side, share=0.4)
        cage.limb(cage.cut(face_at(loops, EARS, 3, side)), EAR, side)
        cage.add_eye(face_at(loops, EYES, 3, side), 0.008, BLACK)
    return cage
