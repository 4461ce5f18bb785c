"""From repertoires to the arrays that the worker trains on, and from its answer to models."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import RestrideError
from ..maths.signals import rate_of, smooth
from ..steps import Progress, Steps
from ..transfer.gaits import OTHER
from ..transfer.repertoire import Repertoire
from ..transfer.sampling import respaced
from .inputs import fit_scaling, read_signal
from .model import Model
from .recipes import RECIPES, Recipe, sized


@dataclass(frozen=True)
class TrainingSet:
    recipe: Recipe
    seed: int
    arrays: list[dict[str, Floats]]  # for each character, as `worker/learning.py` reads them
    models: list[Model]  # complete but for what is to be learned


def gait_odds(gait: Floats) -> Floats:
    """(samples,): weights that make standing, walking and running count alike, and the rest half."""
    counts = np.bincount(gait, minlength=OTHER + 1)
    # A gait that shows for an instant should not fill a quarter of every batch.
    odds = np.where(np.arange(len(counts)) == OTHER, 0.5, 1) / (counts + 0.01 * len(gait))
    return odds[gait] / odds[gait].sum()


def prepare(
    repertoires: Sequence[Repertoire], preset: str, seed: int, steps: int | None, codes: int | None
) -> Steps[TrainingSet]:
    recipe, arrays, models = RECIPES[preset], [], []
    for repertoire in repertoires:
        own, model = yield from _prepare_one(repertoire, recipe)
        arrays.append(own)
        models.append(model)
    return TrainingSet(
        sized(preset, [len(own["windows"]) for own in arrays], steps, codes), seed, arrays, models
    )


def _prepare_one(repertoire: Repertoire, recipe: Recipe) -> Steps[tuple[dict[str, Floats], Model]]:
    body, seconds = repertoire.body, float(np.float32(recipe.seconds or repertoire.habits.stride))
    signals, facts, gaits, count = [], [], [], 0
    for number, clip in enumerate(repertoire.clips):
        yield Progress("Preparing the clips", number / len(repertoire.clips))
        rhythm = repertoire.plain_rhythm(clip)
        signal = read_signal(body, body.markers, rhythm, seconds, recipe.samples)
        frequency = np.clip(rate_of(smooth(rhythm.phase, 3), rhythm.rate) * seconds, 0.3, 4)
        going, phase, frequency = (
            np.interp(signal.rows, rhythm.rows, values) for values in (rhythm.going, rhythm.phase, frequency)
        )
        first = count + np.arange(len(signal.rows))
        facts.append(np.column_stack([first, 0 * first + 1, signal.speed, going, phase % 1, frequency]))
        gaits.append(respaced(rhythm.gait, len(first)))
        signals.append(signal)
        count += len(signal.velocities)
    windows = np.concatenate(facts)
    if recipe.balanced:
        windows[:, 1] = gait_odds(np.concatenate(gaits))
    middles = windows[:, 0].astype(int) + recipe.samples // 2
    velocities = np.concatenate([signal.velocities for signal in signals])
    yield Progress("Preparing the clips", 1)
    mean, scaling = fit_scaling(velocities[middles], windows[:, 1], recipe.channels)
    arrays = {"signal": (velocities - mean) @ scaling, "windows": windows}
    if recipe.pose_decoder:
        points = np.concatenate([signal.points for signal in signals])
        middle, spread = fit_scaling(points[middles], windows[:, 1], None)
        arrays["poses"] = (points - middle) @ spread
    untrained = Model(
        body.build,
        body.markers,
        seconds,
        recipe.samples,
        recipe.exact_phase,
        0.0,
        mean,
        scaling,
        np.zeros(0),
        {},
    )
    return arrays, untrained


def trained_models(lesson: TrainingSet, learned: dict[str, Any]) -> list[Model]:
    """In single precision, as they are stored."""
    models = []
    for model, encoder in zip(lesson.models, learned["encoders"], strict=True):
        arrays = model.arrays() | encoder | {"codebook": learned["codebook"]}
        arrays = {name: np.asarray(value, np.float32) for name, value in arrays.items()}
        if not all(np.isfinite(value).all() for value in arrays.values()):
            raise RestrideError(
                "Training gave weights that are not numbers. Nothing was changed. Try another seed."
            )
        models.append(Model.from_arrays(arrays))
    return models


def taught(repertoire: Repertoire, model: Model, recipe: Recipe) -> Steps[Repertoire]:
    """With its model. An unguided phase may start anywhere, so it is turned to start at the left footfall."""
    trial, lead = replace(repertoire, model=model), 0j
    if recipe.footfalls:
        return trial
    for clip in trial.clips:
        plain, learned = trial.plain_rhythm(clip), (yield from trial.rhythm(clip))
        lead += np.exp(2j * np.pi * (plain.phase - learned.phase))[plain.going].sum()
    return replace(trial, model=replace(model, offset=float(np.float32(np.angle(lead) / (2 * np.pi)))))
