"""The network, its NumPy twin, the worker process and the private environment."""

import os
import signal
import subprocess
import sys
import sysconfig
import tempfile
import time
import zipfile
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest

from restride.core.errors import RestrideError
from restride.core.manifold import processes
from restride.core.manifold.encoder import encode_windows
from restride.core.manifold.model import Model
from restride.core.manifold.recipes import RECIPES
from restride.core.manifold.training import train
from restride.core.manifold.training_set import prepare, taught, trained_models
from restride.core.steps import finish
from restride.scene.manifold.environment import PROGRAM, make_environment, python_in
from support import libraries
from support.libraries import skeleton

posix = pytest.mark.skipif(sys.platform == "win32", reason="uses signals")


@pytest.fixture(scope="module")
def pair():
    bodies = [skeleton(kind) for kind in ("biped", "quadruped")]
    return [
        (libraries.repertoire(body, [clips[name] for name in ("Idle", "Walk", "Run")]))
        for body, clips in bodies
    ]


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """Where the worker's folder goes."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


def under_way(lesson, python, device="cpu"):
    """The steps of a training that has begun to report its loss, and its process."""
    steps = train(lesson, python, device)
    while "loss" not in next(steps).label:
        pass
    return steps, steps.gi_yieldfrom.gi_yieldfrom.gi_frame.f_locals["child"]


@pytest.mark.parametrize("preset", RECIPES)
def test_the_numpy_encoder_equals_torch(preset):
    torch = pytest.importorskip("torch")
    from restride.core.manifold.worker.network import Autoencoder

    recipe = RECIPES[preset]
    torch.manual_seed(1)
    network = Autoencoder(asdict(recipe), 12, 0).double()
    with torch.no_grad():
        for parameter in network.parameters():
            parameter.mul_(2)  # or the outputs would be little but their biases
    windows, speed = torch.randn(40, recipe.samples, 12).double(), torch.rand(40).double()
    theirs = [each.detach().numpy() for each in network.encode(windows, speed)]
    weights = {name: value.numpy() for name, value in network.state_dict().items()}
    ours = encode_windows(weights, windows.numpy(), speed.numpy(), recipe.exact_phase)
    assert np.exp(2j * np.pi * ours.phase) == pytest.approx(theirs[0] @ [1, 1j], abs=1e-3)
    assert ours.frequency == pytest.approx(theirs[1], abs=1e-6)
    assert ours.amplitude == pytest.approx(theirs[2], abs=1e-6)
    assert min(ours.frequency.std(), ours.amplitude.std(axis=0).min()) > 1e-3
    plain = torch.nn.functional.conv1d(windows.mT, network.first.weight, network.first.bias, padding="same")
    assert torch.allclose(network.first(windows), plain.mT)


def test_unused_codes_move_to_where_the_amplitudes_are():
    torch = pytest.importorskip("torch")
    from restride.core.manifold.worker.codebook import Codebook

    torch.manual_seed(0)
    codebook = Codebook(8, 4, characters=2, decay=0.99)
    amplitudes = [torch.randn(256, 4) + 5 for _ in range(2)]
    assert len(codebook.nearest(amplitudes[0]).unique()) < 4
    for _ in range(20):
        codebook.revive(amplitudes)
    assert min(len(codebook.nearest(each).unique()) for each in amplitudes) >= 6


def test_the_same_seed_learns_the_same_and_a_model_survives_as_arrays(pair, training_python):
    lessons = [finish(prepare(pair, "QUICK", seed, 6, None)) for seed in (3, 3, 4)]
    first, again, other = (finish(train(lesson, training_python, "cpu")) for lesson in lessons)
    assert first["encoders"] == again["encoders"] != other["encoders"]
    model = trained_models(lessons[0], first)[0]
    copy = Model.from_arrays({name: np.float32(value) for name, value in model.arrays().items()})
    encodings = [finish(replace(pair[0], model=each).encoding(pair[0].clips[1])) for each in (model, copy)]
    assert np.array_equal(encodings[0].phase, encodings[1].phase)
    assert [copy.fits(each.body) for each in pair] == [True, False]
    assert copy.fits(skeleton("biped", 100.0)[0])


def test_the_papers_settings_train_and_left_is_turned_to_left(pair, training_python):
    lesson = finish(prepare(pair[:1], "PAPER", 0, 3, None))
    [model] = trained_models(lesson, finish(train(lesson, training_python)))
    assert model.weights["first.weight"].shape == (len(model.markers), 3 * len(model.markers), 23)
    learned = finish(taught(pair[0], model, lesson.recipe))
    rhythms = zip(finish(learned.rhythms()), finish(pair[0].rhythms()), strict=True)
    lead = sum(np.exp(2j * np.pi * (a.phase - b.phase))[b.going].sum() for a, b in rhythms)
    assert model.offset != learned.model.offset
    assert np.angle(lead) == pytest.approx(0, abs=0.01)


def test_a_loss_that_is_not_a_number_is_a_refusal(pair, training_python, scratch):
    lesson = finish(prepare(pair, "QUICK", 0, 100, None))
    lesson.arrays[0]["signal"][:] = np.nan
    with pytest.raises(RestrideError, match="not a number"):
        finish(train(lesson, training_python))
    assert not list(scratch.iterdir())


@pytest.fixture(scope="module")
def on_cpu(pair, training_python):
    """A short lesson, and what the CPU learns from it."""
    lesson = finish(prepare(pair, "QUICK", 0, 100, None))
    return lesson, finish(train(lesson, training_python, "cpu"))


def test_a_device_that_does_not_start_gives_way_to_the_cpu(on_cpu, training_python, scratch):
    lesson, expected = on_cpu
    assert (expected["device"], expected["notes"]) == ("cpu", [])
    learned = finish(train(lesson, training_python, "cuda:99"))
    assert (learned["device"], learned["encoders"]) == ("cpu", expected["encoders"])
    [note] = learned["notes"]
    assert note.startswith("Training on 'cuda:99' failed, so it was done on the CPU.")
    assert not list(scratch.iterdir())


def test_a_device_that_crashes_in_mid_training_gives_way_to_the_cpu(on_cpu, training_python):
    lesson, expected = on_cpu
    # torch's numbered name for the CPU stands in for a GPU, whose driver then takes the process down.
    steps, child = under_way(lesson, training_python, "cpu:0")
    child.kill()
    child.wait()
    assert next(steps) == ("Starting torch", 0)
    learned = finish(steps)
    assert (learned["device"], learned["encoders"]) == ("cpu", expected["encoders"])
    assert "'cpu:0' failed" in learned["notes"][0]


@pytest.mark.parametrize("preset", RECIPES)
def test_a_device_without_foreach_gets_as_far_as_the_first_loss(pair, training_python, preset):
    """Like MPS, torch's "meta" device has no foreach. It holds no values, so reading the loss fails."""
    learned = finish(train(finish(prepare(pair, preset, 0, 2, None)), training_python, "meta"))
    assert "item() cannot be called on meta tensors" in learned["notes"][0]
    assert learned["device"] == "cpu"


def test_the_worker_waits_for_its_parent_without_blocking_standard_input(tmp_path):
    code = (
        "import sys; from worker.__main__ import leave_with_parent;"
        "leave_with_parent(sys.argv[1]); sys.stdin.read()"
    )
    command = [sys.executable, "-B", "-c", code, tmp_path]
    with subprocess.Popen(command, cwd=Path(processes.__file__).parent, stdin=subprocess.PIPE) as child:
        assert child.wait(timeout=20) == 0


@posix
def test_cancelling_or_a_killed_worker_leaves_no_process_and_no_file(pair, training_python, scratch):
    lesson = finish(prepare(pair, "QUICK", 0, 10**6, None))
    steps, child = under_way(lesson, training_python)
    steps.close()
    assert child.returncode == -signal.SIGKILL
    steps, child = under_way(lesson, training_python)
    child.kill()
    with pytest.raises(RestrideError, match="signal 9"):
        finish(steps)
    assert not list(scratch.iterdir())


def test_the_worker_leaves_when_its_parent_is_gone(pair, training_python, scratch):
    steps, child = under_way(finish(prepare(pair, "QUICK", 0, 10**6, None)), training_python)
    child.stdin.close()  # as the system does when a process dies
    assert child.wait(timeout=20) == 1
    if sys.platform == "win32":  # which cannot remove a file that is open
        assert {file.name for file in scratch.glob("*/*")} <= {"log", "progress"}
    else:
        assert not list(scratch.iterdir())
    steps.close()


def test_a_python_without_torch_is_named(pair, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    python = tmp_path / PROGRAM
    with pytest.raises(RestrideError, match="no package 'torch'") as refusal:
        finish(train(finish(prepare(pair, "QUICK", 0, 5, None)), python))
    assert str(python) in str(refusal.value)


def small_wheel(folder, body, data="torch/data"):
    """A package called torch that installs in a moment."""
    folder.mkdir(exist_ok=True)
    with zipfile.ZipFile(folder / "torch-2.13.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("torch/__init__.py", body)
        wheel.writestr(data, "")
        wheel.writestr(
            "torch-2.13.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: torch\nVersion: 2.13.0\n"
        )
        wheel.writestr(
            "torch-2.13.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        )
        wheel.writestr("torch-2.13.0.dist-info/RECORD", "")
    return folder


def test_an_environment_comes_from_a_wheel_folder_and_outlives_a_failed_or_cancelled_one(tmp_path):
    home, bases = tmp_path / "home", [Path(sys.executable)]
    home.mkdir()
    with pytest.raises(RestrideError, match="no torch wheel"):
        finish(make_environment(home, bases, tmp_path))
    python = finish(make_environment(home, bases, small_wheel(tmp_path / "good", "WHICH = 'good'")))
    assert (
        subprocess.check_output([python, "-c", "import torch; print(torch.WHICH)"], text=True).strip()
        == "good"
    )
    with pytest.raises(RestrideError, match="wrong processor"):
        finish(
            make_environment(home, bases, small_wheel(tmp_path / "bad", "raise OSError('wrong processor')"))
        )
    steps = make_environment(home, bases, tmp_path / "good")
    while next(steps).share == 0:
        pass
    steps.close()
    assert python_in(home) == python
    assert list(home.iterdir()) == [home / "1"]
    assert not list(home.rglob("torch-*.whl"))
    python = finish(make_environment(home, bases, tmp_path / "good"))
    assert list(home.iterdir()) == [python.parents[1]] == [home / "2"]


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limit on a path in place of Windows'")
def test_a_torch_whose_paths_do_not_fit_is_refused_with_the_remedy(tmp_path):
    home, limit = tmp_path, os.pathconf(tmp_path, "PC_PATH_MAX") - 1
    while len(str(home)) < limit - 230:
        home /= "a deep folder"
    home.mkdir(parents=True)
    room = limit - len(sysconfig.get_path("purelib", "venv", {"base": home / "1"}) + "/")

    def install(length):
        wheels = small_wheel(tmp_path / "wheels", "", "torch/".ljust(length, "x"))
        return finish(make_environment(home, [Path(sys.executable)], wheels))

    with pytest.raises(RestrideError, match=f"{limit + 1} characters.*Turn on Windows' long paths"):
        install(room + 1)
    assert not list(home.iterdir())
    assert install(room) == python_in(home)


@posix
def test_cancelling_ends_a_childs_own_children(tmp_path):
    log = tmp_path / "log"
    steps = processes.watch(
        ["sh", "-c", "(sleep 0.5; touch late) & echo started; wait"], log, lambda: 0, tmp_path
    )
    while not processes.last_line(log):
        next(steps)
    steps.close()
    time.sleep(0.8)
    assert list(tmp_path.iterdir()) == [log]
