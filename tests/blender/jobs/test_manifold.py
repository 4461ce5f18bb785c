"""Learned manifolds, with short trainings."""

import shutil
import subprocess
import zipfile

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.scene.manifold import preferences as setup
from support import cast, measures, session
from support.phase_scores import Recorded, code_histogram, keep_clips, named, score_phase, score_transfers
from support.snapshot import unchanged

VARIABLE = "RESTRIDE_TRAINING_PYTHON"


@pytest.fixture(scope="module")
def trained(tmp_path_factory, training_python):
    """A file with the three sample characters in one manifold, the report, and one result's keys."""
    session.reset()
    person, dog, mesh = api.add_sample_scene()
    person.restride.clips["Turn Right"].action.use_fake_user = True
    person.restride.clips.remove(person.restride.clips.find("Turn Right"))
    bpy.data.batch_remove([*person.children, *dog.children])  # skins make every change of frame slow
    report = api.learn_manifold([person, dog, mesh], steps=150)
    api.transfer(person, dog, "Turn Left")
    path = str(tmp_path_factory.mktemp("manifold") / "trained.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    return path, report, cast.key_values(dog.animation_data.action)


@pytest.fixture
def reopened(trained, monkeypatch):
    """The three characters, on a machine with no torch."""
    monkeypatch.delenv(VARIABLE)
    bpy.ops.wm.open_mainfile(filepath=trained[0])
    return [bpy.data.objects[name] for name in trained[1].usage]


def walking_code(report, name):
    return int(np.argmax(report.usage[name] * np.equal(report.gaits[name], "walk")))


def test_two_rigs_and_a_mesh_share_a_manifold_that_survives_saving(trained, reopened):
    (_, report, keys), (person, dog, mesh) = trained, reopened
    assert report.overlap > 0.4
    assert walking_code(report, dog.name) in report.shared
    assert api.transfer(person, dog, "Turn Left").phase == "LEARNED"
    assert cast.key_values(dog.animation_data.action) == keys
    assert [result.phase for result in api.transfer(mesh, [person, dog], "Run")] == ["LEARNED"] * 2
    assert api.transfer(person, dog, phase="FOOTFALLS").phase == "FOOTFALLS"


def test_a_new_clip_is_encoded_and_transferred_without_torch(reopened):
    person, dog = keep_clips(reopened[0], "Walk", "Start and Stop"), reopened[1]
    api.add_clip(person, bpy.data.actions["Person Turn Right"], name="New")
    source, target = Recorded(person, centimetres=100), Recorded(dog, centimetres=100)
    forward, error = score_phase(source, ["New"])
    assert forward >= 0.98
    assert error <= 0.15
    assert score_transfers(source, target, ["New", "Start and Stop"], phase="LEARNED")["walk lock"] > 0.8
    with pytest.raises(api.RestrideError, match="needs a Python with torch"):
        api.learn_manifold([person, dog])


@pytest.mark.parametrize("frequency", [1.0, 2.0])
def test_retrieval_has_the_frequency_asked_for(trained, reopened, frequency):
    dog = reopened[1]
    result = api.retrieve(dog, walking_code(trained[1], dog.name), frequency, cycles=5)
    motion = cast.motion(result)
    swing = np.linalg.norm((motion.toes[:, 0] - motion.toes[:, 2])[:, :2], axis=1)
    spectrum = np.abs(np.fft.rfft(swing - swing.mean(), 3000))
    assert np.fft.rfftfreq(3000, 1 / 30)[spectrum.argmax()] == pytest.approx(frequency, rel=0.05)
    assert len(motion.hips) == round(5 / frequency * 30) + 1
    assert motion.slide() < 2


def test_retrieval_refuses_what_the_character_cannot_do(trained, reopened):
    dog = reopened[1]
    for arguments, words in (
        ((99, 1.0), "Its codes are"),
        ((walking_code(trained[1], dog.name), 40), "Choose between"),
    ):
        with pytest.raises(api.RestrideError, match=words):
            api.retrieve(dog, *arguments)


def add_bone(obj):
    bpy.context.view_layer.objects.active = obj
    bpy.ops.object.mode_set(mode="EDIT")
    bone = obj.data.edit_bones.new("collar")
    bone.head, bone.tail, bone.parent = (0, -0.3, 0.5), (0, -0.3, 0.6), obj.data.edit_bones["neck"]
    bpy.ops.object.mode_set(mode="OBJECT")


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (add_bone, "bones or faces changed"),
        (lambda obj: setattr(obj.restride_phase, "format", 99), "newer Restride"),
        (lambda obj: setattr(obj.restride_phase.model, "shapes", '{"mean": [3]}'), "damaged"),
    ],
)
def test_a_manifold_that_no_longer_fits_gives_way_to_the_footfalls(reopened, spoil, words):
    person, dog = (keep_clips(each, "Walk") for each in reopened[:2])
    spoil(dog)
    result = api.transfer(person, dog, "Walk")
    assert result.phase == "FOOTFALLS"
    assert words in result.warnings[0]


def test_a_forgotten_manifold_gives_way_to_the_footfalls(reopened):
    person, dog = (keep_clips(each, "Walk") for each in reopened[:2])
    api.forget_manifold(dog)
    assert api.transfer(person, dog, "Walk").phase == "FOOTFALLS"
    with pytest.raises(api.RestrideError, match="No manifold"):
        api.transfer(person, dog, "Walk", phase="LEARNED")


def test_a_cancelled_or_failed_training_keeps_the_manifold(reopened, monkeypatch, training_python):
    pair = [keep_clips(each, "Walk") for each in reopened[:2]]
    bpy.data.batch_remove([*reopened[2:], *(each for each in bpy.data.actions if "Walk" not in each.name)])
    monkeypatch.setenv(VARIABLE, str(training_python))
    with unchanged():
        steps = api.learn_manifold.steps(pair, seed=5)
        while "torch" not in next(steps).label:
            pass
        steps.close()
        monkeypatch.setenv(VARIABLE, "/no/such/python")
        with pytest.raises(api.RestrideError, match="/no/such/python"):
            api.learn_manifold(pair)
    assert api.transfer(*pair).phase == "LEARNED"


def test_the_install_button_needs_online_access_or_a_wheel_folder(tmp_path, monkeypatch, training_python):
    preferences = bpy.context.preferences.addons[session.MODULE].preferences
    assert not bpy.app.online_access
    assert not bpy.ops.restride.install_torch.poll()
    with pytest.raises(api.RestrideError, match="Online Access"):
        api.install_torch()
    with zipfile.ZipFile(tmp_path / "torch-2.13.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("torch/__init__.py", "")
        wheel.writestr(
            "torch-2.13.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: torch\nVersion: 2.13.0\n"
        )
        wheel.writestr("torch-2.13.0.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
        wheel.writestr("torch-2.13.0.dist-info/RECORD", "")
    preferences.wheels = str(tmp_path)
    try:
        assert bpy.ops.restride.install_torch() == {"FINISHED"}
        monkeypatch.delenv(VARIABLE)
        python = setup.training_python()
        assert setup.environments() in python.parents
        subprocess.run([python, "-c", "import torch"], check=True)
    finally:
        preferences.wheels = ""
        shutil.rmtree(setup.environments())


def test_a_captured_human_drives_a_captured_dog_on_clips_left_out_of_training(data):
    files = sorted((data / "accad-male1").glob("*.bvh"))
    trained_on = "A3 B9 B13 B15 B20 B25 C02 C04 C11 C15"
    human = Recorded(api.import_clips(named(files, trained_on)))
    dogs = [
        path
        for start in ("007", "008_KAN01_001", "009", "010")
        for path in sorted(data.glob(f"dog-mann/D1_{start}*"))
    ]
    dog = Recorded(api.import_clips(dogs), tips=True)
    report = api.learn_manifold([human.obj, dog.obj], steps=200)
    held = api.add_clips(human.obj, named(files, "A1 B1 B2 B3 B10 B12 C03 C05"))
    for phase, lock in (("FOOTFALLS", 0.7), ("LEARNED", 0.8)):
        scores = score_transfers(human, dog, held, phase=phase)
        assert scores["walk lock"] >= lock
        assert scores["slide"] <= 3
        assert scores["planted"] >= 0.35
        assert scores["agreement"] >= 0.95
    forward, error = score_phase(human, held)
    assert forward >= 0.98
    assert error <= 0.15
    assert np.minimum(*(code_histogram(each, report.codes) for each in (human, dog))).sum() >= 0.55

    bpy.context.scene.render.fps = 60  # the dog's
    result = api.transfer(dog.obj, human.obj, "D1_008_KAN01_001")
    assert result.quality.slide < 1  # the dog springs up from sitting, much sooner than the person can
    back = cast.motion(result)
    theirs = dog.strides("D1_008_KAN01_001")
    assert (
        measures.stride_lock(theirs, measures.stride_phase(back.planted[:, 0], 60)[::2][: len(theirs)]) > 0.6
    )
    assert back.slide() < 3
