"""Where a leg's foot starts, and where its sole is."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from support import animals, libraries
from support.animals import WALK, Shape


@pytest.mark.parametrize(
    ("leg", "chain", "foot"),
    [
        ("plain", ["thigh", "shin"], "foot"),
        ("hock", ["thigh", "shin", "cannon"], "foot"),
        ("boot", ["thigh", "shin"], "foot"),
        ("stiff", ["thigh"], None),
    ],
)
def test_the_foot_is_the_bone_that_carries_the_sole(leg, chain, foot):
    made = animals.animal(Shape(leg=leg), a=WALK)
    for found, side in zip(libraries.body_of(made)[0].anatomy.legs, "LR", strict=True):
        assert [made.bones[bone] for bone in found.chain] == [f"{name}0.{side}" for name in chain]
        assert (found.foot and made.bones[found.foot]) == (foot and f"{foot}0.{side}")
        assert found.sole(made.clips["a"])[..., 2].min() == pytest.approx(0, abs=0.03)


def test_twin_legs_have_their_ankles_in_the_same_place():
    """Only the left leg's third bone is wide enough to be a boot."""
    made = animals.animal(Shape(leg="hock"), a=WALK)
    vertices, own = made.vertices.copy(), made.weights[:, made.bones.index("cannon0.L")] > 0
    vertices[own, 0] += 6 * (vertices[own, 0] - vertices[own, 0].mean())
    legs = libraries.body_of(replace(made, vertices=vertices))[0].anatomy.legs
    assert [made.bones[leg.foot] for leg in legs] == ["cannon0.L", "cannon0.R"]


def test_only_a_loose_foot_or_a_stiff_leg_gives():
    plain, stiff = (animals.animal(Shape(leg=leg), a=WALK) for leg in ("plain", "stiff"))
    gives = [
        libraries.body_of(made)[0].anatomy.legs[0].give
        for made in (plain, animals.reparented(plain, "foot"), stiff)
    ]
    assert gives == pytest.approx([0, 0.3, 0.4], abs=0.03)


def test_a_tail_that_an_importer_made_up_is_no_sole():
    """Each foot's bone points straight down from a joint that is on the floor."""
    made = animals.animal(Shape(), a=WALK)
    feet = np.char.startswith(made.bones, "foot")
    down = np.where(feet[:, None, None], animals.turn("x", np.pi / 2), np.eye(4))
    down = down if (made.rest @ down)[feet][0, 2, 1] < 0 else down.swapaxes(1, 2)
    poses = animals.moved(made.clips["a"] @ down, [0, 0, -animals.ANKLE])
    body, _ = libraries.body_of(replace(made, rest=made.rest @ down, clips={"a": poses}), bare=True)
    assert body.anatomy.floor == pytest.approx(0, abs=0.02)


@pytest.mark.parametrize(("pitch", "is_flat_at_rest"), [(0.1, False), (0.6, True), (1.4, False)])
def test_a_foot_that_is_always_on_tiptoe_is_flat_at_rest(pitch, is_flat_at_rest):
    """One that is nearly flat in its clips is believed, and so is one that is nothing like its rest."""
    made = libraries.sample("biped")
    foot, toe = made.bones.index("foot.R"), made.bones.index("toe.R")
    stand = np.repeat(made.rest[None], 9, axis=0)
    pivot, turn = made.rest[toe, :3, 3], Rotation.from_euler("x", pitch).as_matrix()
    stand[:, [foot, toe], :3] = turn @ stand[:, [foot, toe], :3]
    stand[:, [foot, toe], :3, 3] += pivot - turn @ pivot
    _, right = libraries.body_of(replace(made, clips={"Tiptoe": stand}))[0].anatomy.legs
    flat = (made.rest if is_flat_at_rest else stand[0])[right.foot]
    assert flat[:3, :3] @ right.up == pytest.approx([0, 0, 1], abs=1e-3)
