"""From repertoires to the arrays that the worker trains on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..analysis.gaits import Gait
from ..arrays import Floats, Ints, Numbers
from ..maths.signals import rate_of, smooth
from ..steps import Progress, Steps
from ..transfer.repertoire import Repertoire
from ..transfer.sampling import respaced
from .inputs import fit_scaling, read_signal
from .model import Model
from .worker.recipes import RECIPES, Recipe, fit_recipe

GAIT_SHARES = np.array([1, 1, 1, 0.5])  # of a batch, for each `Gait`
RARE_GAIT = 0.01  # of a character's motion. A gait that shows for an instant should not fill its share
FREQUENCY_SMOOTHING = 3  # samples of a phase track: an eighth of a stride
FREQUENCIES = (0.3, 4)  # cycles per window: the limits on what the footfalls teach


@dataclass(frozen=True)
class TrainingData:
    """One character's part of a training set."""

    arrays: dict[str, Numbers]  # see `Learner` in `worker/learning.py`
    model: Model  # complete but for what is to be learned


@dataclass(frozen=True)
class TrainingSet:
    recipe: Recipe
    seed: int
    characters: list[TrainingData]


def gait_balance(gait: Ints) -> Floats:
    """(samples,), summing to 1: weights that give each gait its share, however rare or common it is."""
    weights = (GAIT_SHARES / (np.bincount(gait, minlength=len(Gait)) + RARE_GAIT * len(gait)))[gait]
    return weights / weights.sum()


def make_training_set(
    repertoires: Sequence[Repertoire], preset: str, seed: int, steps: int | None, codes: int | None
) -> Steps[TrainingSet]:
    characters = []
    for repertoire in repertoires:
        characters.append((yield from _training_data(repertoire, RECIPES[preset])))
    windows = [len(each.arrays["first"]) for each in characters]
    return TrainingSet(fit_recipe(preset, windows, steps, codes), seed, characters)


def _training_data(repertoire: Repertoire, recipe: Recipe) -> Steps[TrainingData]:
    body, phase_tracks = repertoire.body, (yield from repertoire.phase_tracks())
    seconds = float(np.float32(recipe.seconds or repertoire.stats.stride))  # as it will be stored
    signals, windows, count = [], [], 0
    for index, each in enumerate(phase_tracks):
        yield Progress("Preparing the clips", index / len(phase_tracks))
        signal = read_signal(body, body.markers, each, seconds, recipe.samples)
        frequency = rate_of(smooth(each.phase, FREQUENCY_SMOOTHING), each.sample_rate) * seconds
        signals.append(signal)
        windows.append(
            {
                "first": count + np.arange(len(signal.rows)),
                "speed": signal.speed,
                "gait": respaced(each.traits.gait, len(signal.rows)),
                "going": np.interp(signal.rows, each.rows, each.traits.going),
                "phase": np.interp(signal.rows, each.rows, each.phase) % 1,
                "frequency": np.interp(signal.rows, each.rows, np.clip(frequency, *FREQUENCIES)),
            }
        )
        count += len(signal.velocities)
    yield Progress("Preparing the clips", 1)
    arrays = {name: np.concatenate([each[name] for each in windows]) for name in windows[0]}
    gait, middles = arrays.pop("gait"), arrays["first"] + recipe.samples // 2
    arrays["chance"] = gait_balance(gait) if recipe.balanced else np.ones(len(gait))
    velocities = np.concatenate([signal.velocities for signal in signals])
    scaling = fit_scaling(velocities[middles], arrays["chance"], recipe.channels)
    arrays["signal"] = (velocities - scaling.mean) @ scaling.matrix
    if recipe.pose_decoder:
        points = np.concatenate([signal.points for signal in signals])
        pose_scaling = fit_scaling(points[middles], arrays["chance"], None)
        arrays["poses"] = (points - pose_scaling.mean) @ pose_scaling.matrix
    model = Model(body.build, body.markers, seconds, recipe.samples, recipe.exact_phase, *scaling)
    return TrainingData(arrays, model)
