"""Training in the worker process."""

import signal
import subprocess
import sys
import tempfile
from dataclasses import replace

import numpy as np
import pytest

from restride.core.errors import RestrideError
from restride.core.manifold.learned import LearnedRepertoire
from restride.core.manifold.model import Model
from restride.core.manifold.training import align_to_footfalls, train
from restride.core.manifold.training_set import make_training_set
from restride.core.manifold.worker.recipes import RECIPES
from restride.core.steps import finish
from restride.scene.manifold.environment import PROGRAM
from support import libraries
from support.animals import FLYER
from support.libraries import body_of, skeleton
from support.measures import stride_lock
from support.transfers import repertoire, retimed

posix = pytest.mark.skipif(sys.platform == "win32", reason="uses signals")


@pytest.fixture(scope="module")
def pair():
    return [repertoire(kind, ("Idle", "Walk", "Run")) for kind in ("biped", "quadruped")]


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """Where the worker's folder goes."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


def under_way(training_set, python, device="cpu"):
    """The steps of a training that has begun to report its loss, and its process."""
    steps = train(training_set, python, device)
    while "loss" not in next(steps).label:
        pass
    return steps, steps.gi_yieldfrom.gi_yieldfrom.gi_frame.f_locals["child"]


def learned_values(result):
    return [values.tolist() for model in result.models for values in model.arrays().values()]


def test_the_same_seed_learns_the_same_and_a_model_survives_as_arrays(pair, training_python):
    training_sets = [finish(make_training_set(pair, "QUICK", seed, 6, None)) for seed in (3, 3, 4)]
    first, again, other = (finish(train(each, training_python, "cpu")) for each in training_sets)
    assert learned_values(first) == learned_values(again) != learned_values(other)
    model, walk = first.models[0], finish(pair[0].phase_track(pair[0].clips[1]))
    copy = Model.from_arrays({name: np.float32(value) for name, value in model.arrays().items()})
    assert np.array_equal(*(finish(each.encode(pair[0].body, walk)).phase for each in (model, copy)))
    assert [copy.fits(each.body) for each in pair] == [True, False]
    assert copy.fits(skeleton("biped", 100.0)[0])


def test_the_unsupervised_preset_sees_no_footfalls_or_labels():
    body, clips = skeleton("biped")
    chosen = [clips[name] for name in ("Idle", "Walk", "Run")]
    unplanted = [replace(clip, contacts=np.zeros_like(clip.contacts)) for clip in chosen]
    both = libraries.repertoire(body, chosen), libraries.repertoire(body, unplanted, [("Walk", "sit")])
    for preset, is_same in (("PAPER", True), ("QUICK", False)):
        first, second = (
            each.arrays for each in finish(make_training_set(both, preset, 0, 1, None)).characters
        )
        assert all(np.array_equal(first[name], second[name]) for name in first) == is_same


def test_the_unsupervised_preset_learns_gaits_and_left_is_turned_to_left(pair, training_python):
    models = finish(train(finish(make_training_set(pair, "PAPER", 0, 150, None)), training_python)).models
    codes = {name: [] for name in ("Idle", "Walk", "Run")}
    for own, model in zip(pair, models, strict=True):
        aligned, lead = finish(align_to_footfalls(own, model)), 0
        for known in finish(own.phase_tracks()):
            found = finish(aligned.encode(own.body, known))
            lag = known.phase - np.interp(known.rows, found.rows, found.phase)
            lead += np.exp(2j * np.pi * lag)[known.traits.going].sum()
            codes[known.clip.name].extend(found.code)
        assert aligned.offset != model.offset
        assert np.angle(lead) == pytest.approx(0, abs=0.01)
    shares = np.array(
        [np.bincount(each, minlength=len(model.codebook)) / len(each) for each in codes.values()]
    )
    assert shares.max(axis=0).sum() / len(codes) > 0.9


def test_a_learned_beat_keeps_time_in_a_clip_too_short_to_repeat(training_python):
    body, clips = body_of(FLYER)
    own = libraries.repertoire(body, clips.values())
    [model] = finish(train(finish(make_training_set([own], "QUICK", 0, None, None)), training_python)).models
    short, phase = retimed(body, clips["Wings"], np.full(36, 0.8))
    assert phase[-1] < 1.5
    footfalls = libraries.repertoire(body, [clips["Walk"], short])
    assert not finish(footfalls.phase_track(footfalls.clips[1])).traits.beating.any()
    learned = finish(LearnedRepertoire(footfalls, model).phase_track(footfalls.clips[1]))
    assert learned.traits.beating.mean() > 0.8
    assert stride_lock(np.interp(learned.rows, np.arange(len(phase)), phase), learned.phase) > 0.8


def test_a_loss_that_is_not_a_number_is_a_refusal(pair, training_python, scratch):
    training_set = finish(make_training_set(pair, "QUICK", 0, 100, None))
    training_set.characters[0].arrays["signal"][:] = np.nan
    with pytest.raises(RestrideError, match="not a number"):
        finish(train(training_set, training_python))
    assert not list(scratch.iterdir())


@pytest.fixture(scope="module")
def on_cpu(pair, training_python):
    """A short training set, and what the CPU learns from it."""
    training_set = finish(make_training_set(pair, "QUICK", 0, 100, None))
    return training_set, finish(train(training_set, training_python, "cpu"))


def test_a_device_that_does_not_start_gives_way_to_the_cpu(on_cpu, training_python, scratch):
    training_set, expected = on_cpu
    assert (expected.device, expected.warnings) == ("cpu", ())
    learned = finish(train(training_set, training_python, "cuda:99"))
    assert (learned.device, learned_values(learned)) == ("cpu", learned_values(expected))
    [note] = learned.warnings
    assert note.startswith("Training on 'cuda:99' failed, so it was done on the CPU.")
    assert not list(scratch.iterdir())


def test_a_device_that_crashes_in_mid_training_gives_way_to_the_cpu(on_cpu, training_python):
    training_set, expected = on_cpu
    # torch's numbered name for the CPU stands in for a GPU, whose driver then takes the process down.
    steps, child = under_way(training_set, training_python, "cpu:0")
    child.kill()
    child.wait()
    assert next(steps) == ("Starting torch", 0)
    learned = finish(steps)
    assert (learned.device, learned_values(learned)) == ("cpu", learned_values(expected))
    assert "'cpu:0' failed" in learned.warnings[0]


@pytest.mark.parametrize("preset", RECIPES)
def test_a_device_without_foreach_gets_as_far_as_the_first_loss(pair, training_python, preset):
    """Like MPS, torch's "meta" device has no foreach. It holds no values, so reading the loss fails."""
    learned = finish(train(finish(make_training_set(pair, preset, 0, 2, None)), training_python, "meta"))
    assert "item() cannot be called on meta tensors" in learned.warnings[0]
    assert learned.device == "cpu"


@posix
def test_cancelling_or_a_killed_worker_leaves_no_process_and_no_file(pair, training_python, scratch):
    training_set = finish(make_training_set(pair, "QUICK", 0, 10**6, None))
    steps, child = under_way(training_set, training_python)
    steps.close()
    assert child.returncode == -signal.SIGKILL
    steps, child = under_way(training_set, training_python)
    child.kill()
    with pytest.raises(RestrideError, match="signal 9"):
        finish(steps)
    assert not list(scratch.iterdir())


def test_the_worker_leaves_when_its_parent_is_gone(pair, training_python, scratch):
    steps, child = under_way(finish(make_training_set(pair, "QUICK", 0, 10**6, None)), training_python)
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
        finish(train(finish(make_training_set(pair, "QUICK", 0, 5, None)), python))
    assert str(python) in str(refusal.value)
