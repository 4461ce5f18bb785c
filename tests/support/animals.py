"""Made-up animals with keyed cycles whose pace and plants are known. NumPy only.

An animal has the fields of a sample character, so `libraries.body_of` reads it without Blender, and
`cast.animal` puts it in the scene. It faces -Y, its hips are one unit high, and each bone wears a box.
"""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.spatial.transform import Rotation

from .meshes import BOX_FACES

FPS, ANKLE = 30, 0.1
BOX = np.array(list(product((-1, 1), (0, 1), (-1, 1))), float)


@dataclass(frozen=True)
class Shape:
    pairs: int = 1  # of legs
    leg: str = "plain"  # or "hock", with a long third bone; "boot", with a high ankle; "stiff", of one bone
    sprawl: float = 0.0  # how much further apart the feet are than the hips
    arms: float = 0.0  # their length
    tail: float | None = None  # the height of its tip


@dataclass(frozen=True)
class Cycle:
    speed: float  # units a second
    frames: int
    stance: float  # the share of the cycle
    phases: tuple[float, ...] = (0, 0.5, 0.5, 0, 0, 0.5, 0.5, 0)  # of the legs: hind first, left before right
    lift: float = 0.15
    bounce: float = 0.02
    crouch: float = 0.0
    flap: float = 0.0  # radians by which the arms, held out, beat up and down


IDLE, WALK = Cycle(0, 40, 1, lift=0, bounce=0.005), Cycle(1.2, 30, 0.62)
TROT = RUN = Cycle(3.2, 20, 0.36, lift=0.25)
GALLOP = Cycle(5.0, 16, 0.26, (0, 0.1, 0.5, 0.6), lift=0.25)
PERSON, DOG = Shape(arms=0.7), Shape(pairs=2, tail=0.9)


@dataclass(frozen=True)
class Animal:
    bones: tuple[str, ...]
    parents: np.ndarray
    rest: np.ndarray
    lengths: np.ndarray
    vertices: np.ndarray
    weights: np.ndarray
    clips: dict[str, np.ndarray]
    name: str = "Animal"
    fps: int = FPS
    colours = ((0.6, 0.5, 0.4, 1.0),)

    @property
    def faces(self):
        return [
            tuple(first + corner for corner in side)
            for first in range(0, len(self.vertices), 8)
            for side in BOX_FACES
        ]

    @property
    def face_colours(self):
        return np.zeros(len(self.faces), int)

    def with_clips(self, **clips):
        return replace(self, clips=self.clips | clips)


def animal(shape, **cycles):
    """Each cycle is in place, and ends with its first pose."""
    clips = {
        name: [_bones(shape, cycle, at) for at in np.linspace(0, 1, cycle.frames + 1)]
        for name, cycle in cycles.items()
    }
    return _built(_bones(shape, replace(IDLE, bounce=0), 0), clips)


def snake():
    """Four units long. A wave runs down it."""

    def bones(phase, swing=0.5):
        angles = swing * np.sin(2 * np.pi * (phase - np.arange(10) / 5))
        joints = np.cumsum(
            np.vstack([[0, 0], -0.4 * np.column_stack([np.cos(angles), np.sin(angles)])]), axis=0
        )
        joints = np.column_stack([joints - joints.mean(axis=0), np.full(11, 0.1)])
        return {f"link{n}": (f"link{n - 1}" if n else "root", *joints[n : n + 2], 0.1) for n in range(10)}

    return _built(bones(0, 0), {"Slither": [bones(at) for at in np.linspace(0, 1, 31)]})


def hopper(rest=0.3):
    """A blob that sits for this share of its cycle, and is in the air for the remainder."""

    def bones(phase):
        flight = max(phase - rest, 0) / (1 - rest)
        joints = [(0, 0, 2.4 * flight * (1 - flight) + height) for height in (0, 0.6, 1)]
        return {"body": ("root", *joints[:2], 0.4), "head": ("body", *joints[1:], 0.25)}

    return _built(bones(0), {"Hop": [bones(at) for at in np.linspace(0, 1, 31)]})


def _bones(shape, cycle, phase):
    """{name: (parent, head, tail, radius)}, facing +X."""
    length = 0.6 * shape.pairs if shape.pairs > 1 else 0.0
    hips = np.array([0, 0, 1 - cycle.crouch - cycle.bounce * np.cos(4 * np.pi * (phase - cycle.stance / 2))])
    chest = hips + ([length, 0, 0] if length else [0, 0, 0.6])
    middle, nape = (hips + chest) / 2, chest + ([0.25, 0, 0.3] if length else [0, 0, 0.15])
    bones = {
        "hips": ("root", hips, middle, 0.2),
        "chest": ("hips", middle, chest, 0.2),
        "neck": ("chest", chest, nape, 0.06),
        "head": ("neck", nape, nape + ([0.3, 0, 0] if length else [0, 0, 0.3]), 0.13),
    }
    if shape.tail is not None:
        tip = np.array([-1.3, 0.2 * np.sin(2 * np.pi * phase), shape.tail])
        joints = np.linspace(hips - [0.1, 0, 0], tip, 4)
        bones |= {f"tail{n}": (f"tail{n - 1}" if n else "hips", *joints[n : n + 2], 0.04) for n in range(3)}
    for side, sign in (("L", 1), ("R", -1)) if shape.arms else ():
        swing = -0.3 * sign * min(cycle.speed, 2) * np.cos(2 * np.pi * phase)
        bends = swing + np.array([0, 0.4, 0.4])
        spans = (
            shape.arms
            * np.array([[0.45], [0.4], [0.15]])
            * np.column_stack([np.sin(bends), 0 * bends, -np.cos(bends)])
        )
        if cycle.flap:
            raised = cycle.flap * np.sin(2 * np.pi * phase - np.array([0, 0.5, 1]))
            way = np.column_stack([np.full(3, 0.2), sign * np.cos(raised), np.sin(raised)])
            spans = np.linalg.norm(spans, axis=1, keepdims=True) * way / np.hypot(0.2, 1)
        joints = np.cumsum([chest + [0, 0.3 * sign, -0.05], *spans], axis=0)
        names = ["chest", *(f"{part}.{side}" for part in ("arm", "forearm", "hand"))]
        bones |= {names[n + 1]: (names[n], *joints[n : n + 2], 0.05) for n in range(3)}
    for leg, (x, (side, sign)) in enumerate(
        product(np.linspace(0, length, shape.pairs), (("L", 1), ("R", -1)))
    ):
        share = (phase + cycle.phases[leg]) % 1
        swing = max(share - cycle.stance, 0) / max(1 - cycle.stance, 1e-9)
        ahead = cycle.speed * cycle.frames / FPS * (cycle.stance / 2 - share + swing**2 * (3 - 2 * swing))
        ankle = np.array(
            [x + ahead, sign * (0.18 + shape.sprawl), ANKLE + cycle.lift * np.sin(np.pi * swing)]
        )
        parent = "chest" if x > length / 2 else "hips"
        for part, *rest in _leg(shape, hips + [x, 0.18 * sign, 0], ankle):
            bones[f"{part}{leg // 2}.{side}"], parent = (parent, *rest), f"{part}{leg // 2}.{side}"
    return bones


def _leg(shape, top, ankle):
    """(name, head, tail, radius) of each bone, from the top down."""
    if shape.leg == "stiff":
        return [("thigh", top, top + 0.98 * (ankle - top) / np.linalg.norm(ankle - top), 0.08)]
    end = ankle + {"plain": [0, 0, 0], "hock": [-0.1, 0, 0.28], "boot": [0, 0, 0.2]}[shape.leg]
    along, bone = end - top, 0.68 * np.hypot(1 - end[2] + ankle[2] - ANKLE, shape.sprawl) + 0.02
    out = np.array([1.0, 0, 0]) if not shape.sprawl else np.array([0, np.sign(top[1]), 1.0])
    out -= (out @ along) / (along @ along) * along
    knee = top + along / 2 + out / np.linalg.norm(out) * np.sqrt(bone**2 - along @ along / 4)
    bones = [("thigh", top, knee, 0.07), ("shin", knee, end, 0.05)]
    if shape.leg == "boot":
        return [*bones, ("foot", end, end + [0.4, 0, 0], ANKLE + 0.2)]
    if shape.leg == "hock":
        bones.append(("cannon", end, ankle - [0, 0, 0.05], 0.03))
    return [*bones, ("foot", ankle, ankle + [0.25, 0, 0], ANKLE)]


def _built(rest, clips):
    root = {"root": (None, (0, 0, 0), (0.3, 0, 0), 0)}
    rest, facing = root | rest, turn("z", -np.pi / 2)
    names = tuple(rest)

    def spans(bones):
        return np.array([np.subtract(tail, head) for _, head, tail, _ in bones.values()], float)

    def matrices(bones):
        y = spans(bones) / np.linalg.norm(spans(bones), axis=1, keepdims=True)
        x = [0, 1, 0] - y[:, 1:2] * y
        x /= np.linalg.norm(x, axis=1, keepdims=True)
        own = np.tile(np.eye(4), (len(y), 1, 1))
        own[:, :3] = np.stack([x, y, np.cross(x, y), [head for _, head, _, _ in bones.values()]], axis=-1)
        return facing @ own

    lengths, radii = np.linalg.norm(spans(rest), axis=1), [radius for *_, radius in rest.values()]
    boxes = [
        (BOX * [min(radius, 0.15) if "foot" in name else radius, length, radius]) @ own[:3, :3].T + own[:3, 3]
        for name, own, length, radius in zip(names, matrices(rest), lengths, radii, strict=True)
    ]
    return Animal(
        bones=names,
        parents=np.array([names.index(parent) if parent else -1 for parent, *_ in rest.values()]),
        rest=matrices(rest),
        lengths=lengths,
        vertices=np.concatenate(boxes[1:]),
        weights=np.repeat(np.eye(len(names))[1:], len(BOX), axis=0),
        clips={name: np.array([matrices(root | pose) for pose in poses]) for name, poses in clips.items()},
    )


def turn(axis, angles):
    """(..., 4, 4) about "x", "y" or "z"."""
    matrices = np.tile(np.eye(4), (*np.shape(angles), 1, 1))
    matrices[..., :3, :3] = Rotation.from_rotvec(
        np.multiply.outer(angles, np.eye(3)["xyz".index(axis)])
    ).as_matrix()
    return matrices


def moved(poses, offsets):
    """(frames, bones, 4, 4) `poses`, shifted by one offset or by one for each frame."""
    poses = poses.copy()
    poses[..., :3, 3] += np.reshape(offsets, (-1, 1, 3))
    return poses


def fall(made, angle=np.pi / 2, frames=40):
    """Poses that stand, topple backwards about the floor, and lie half sunk in it."""
    share = np.clip((np.arange(frames) - 10) / 22, 0, 1)
    poses = turn("x", -angle * share**2 * (3 - 2 * share))[:, None] @ made.rest
    poses[:, 0] = made.rest[0]
    return poses


def renamed(made, seed=0):
    """With names that say nothing."""
    return replace(
        made, bones=tuple(f"b{n}" for n in np.random.default_rng(seed).permutation(len(made.bones)))
    )


def reparented(made, part):
    """With the bones of this name hung from the root, as IK feet are."""
    return replace(made, parents=np.where([name.startswith(part) for name in made.bones], 0, made.parents))


def other_axes(made, seed=0):
    """With each bone's own axes turned at random, as after a trip through another program."""
    turns = np.tile(np.eye(4), (len(made.bones), 1, 1))
    turns[:, :3, :3] = Rotation.random(len(turns), seed).as_matrix()
    return replace(
        made, rest=made.rest @ turns, clips={name: own @ turns for name, own in made.clips.items()}
    )


def placed(made, matrix):
    """With every clip carried through the world by a (4, 4) matrix, which may scale it unevenly."""
    return replace(made, clips={name: matrix @ own for name, own in made.clips.items()})


WINGS = replace(IDLE, frames=24, flap=0.9)
FLYER = animal(Shape(arms=1.2), Walk=WALK, Idle=IDLE, Wings=WINGS)
