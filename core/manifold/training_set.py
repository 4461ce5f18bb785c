"""From repertoires to the arrays that the worker trains on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from ..analysis.acts.beats import read_repeats
from ..analysis.acts.postures import PostureKind
from ..arrays import Floats, Ints, Numbers
from ..maths.rotations import norm
from ..maths.signals import rate_of, smooth
from ..motion.body import Body
from ..motion.clip import Clip
from ..steps import Progress, Steps
from ..transfer.phase import PhaseTrack, Traits
from ..transfer.repertoire import Repertoire
from ..transfer.sampling import respaced
from .codebook_stats import Activity
from .inputs import find_hips, fit_scaling, read_signal
from .model import Model
from .worker.recipes import RECIPES, Recipe, fit_recipe

RARE_GROUP = 0.03  # of a character's motion. What shows for an instant should not fill its share of a batch
CELL, CELLS = 1.0, 4  # the width and the number of each measure's bands, which stand in for activities
BEAT_TEMPOS = (0.7, 0.85, 1, 1.2, 1.4)  # at which a keyed beat is shown, since it has only one of its own
FREQUENCY_SMOOTHING = 3  # samples of a phase track: an eighth of a stride
FREQUENCIES = (0.3, 4)  # cycles per window: the limits on what is taught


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


def activities(traits: Traits) -> Ints:
    """(samples,): an `Activity`."""
    cases = [traits.posture == PostureKind.SIT, traits.posture == PostureKind.LIE, traits.beating]
    return np.select(cases, [Activity.SIT, Activity.LIE, Activity.BEAT], traits.gait)


def balance(groups: Ints) -> Floats:
    """(samples,), summing to 1: weights that give each group a like share, however rare or common it is."""
    weights = 1 / (np.bincount(groups) + RARE_GROUP * len(groups))[groups]
    return weights / weights.sum()


def make_training_set(
    repertoires: Sequence[Repertoire], preset: str, seed: int, steps: int | None, codes: int | None
) -> Steps[TrainingSet]:
    characters = []
    for repertoire in repertoires:
        characters.append((yield from _training_data(repertoire, RECIPES[preset])))
    # What only one character does must not be drawn to where the others do something else.
    groups = [each.arrays.pop("group") for each in characters]
    for character, own in zip(characters, groups, strict=True):
        character.arrays["shared"] = np.isin(own, reduce(np.intersect1d, groups))
    windows = [len(each.arrays["first"]) for each in characters]
    recipe = fit_recipe(preset, windows, len(np.unique(np.concatenate(groups))), steps, codes)
    return TrainingSet(recipe, seed, characters)


def _training_data(repertoire: Repertoire, recipe: Recipe) -> Steps[TrainingData]:
    body, phase_tracks = repertoire.body, (yield from repertoire.phase_tracks())
    clips = [each.clip for each in phase_tracks]
    seconds = repertoire.stats.stride if recipe.guided else (yield from _usual_period(body, clips))
    seconds, hips = float(np.float32(seconds)), find_hips(body, clips)  # as they will be stored
    signals, windows, count = [], [], 0
    for index, each in enumerate(phase_tracks):
        yield Progress("Preparing the clips", index / len(phase_tracks))
        tempos = BEAT_TEMPOS if recipe.guided and each.traits.beating.all() else (1,)
        for tempo in tempos:
            signal = read_signal(body, body.markers, hips, each.clip, tempo * seconds, recipe.samples)
            known = _guides(each, signal.rows) if recipe.guided else _own_timing(body, each.clip, signal.rows)
            known["frequency"] = np.clip(known["frequency"] * tempo * seconds, *FREQUENCIES)
            signals.append(signal.velocities)
            first = count + np.arange(len(signal.rows))
            windows.append({"first": first, "measures": signal.measures, **known})
            count += len(signal.velocities)
    yield Progress("Preparing the clips", 1)
    arrays: dict[str, Any] = {name: np.concatenate([each[name] for each in windows]) for name in windows[0]}
    arrays["group"] = arrays["activity"] if recipe.guided else _cells(arrays["measures"])
    arrays["chance"] = balance(arrays["group"])
    velocities = np.concatenate(signals)
    middles = velocities[arrays["first"] + recipe.samples // 2]
    scaling = fit_scaling(middles, arrays["chance"], recipe.channels)
    arrays["signal"] = (velocities - scaling.mean) @ scaling.matrix
    model = Model(body.build, body.markers, seconds, recipe.samples, True, *scaling, hips)
    return TrainingData(arrays, model)


def _guides(phase_track: PhaseTrack, rows: Floats) -> dict[str, Numbers]:
    """What the analysis says at these rows. The frequency is per second."""
    traits, own_rows = phase_track.traits, phase_track.rows
    frequency = rate_of(smooth(phase_track.phase, FREQUENCY_SMOOTHING), phase_track.sample_rate)
    return {
        "timed": np.interp(rows, own_rows, traits.going | traits.beating),
        "frequency": np.interp(rows, own_rows, frequency),
        "phase": np.interp(rows, own_rows, phase_track.phase) % 1,
        "activity": respaced(activities(traits), len(rows)),
    }


def _own_timing(body: Body, clip: Clip, rows: Floats) -> dict[str, Numbers]:
    """Where and how often the poses repeat, at these rows. Where they do not, it is the nearest tempo."""
    repeats = read_repeats(body, clip)
    known = np.isfinite(repeats.period)
    periods = np.interp(rows, repeats.rows[known], repeats.period[known]) if known.any() else None
    return {
        "timed": np.interp(rows, repeats.rows, known),
        "frequency": np.ones(len(rows)) if periods is None else repeats.sample_rate / periods,
    }


def _usual_period(body: Body, clips: Sequence[Clip]) -> Steps[float]:
    """The median seconds after which a pose comes again, counting lively motion most; 1 if none does."""
    periods, weights = [], []
    for index, clip in enumerate(clips):
        yield Progress("Finding the cycles", index / len(clips))
        repeats = read_repeats(body, clip)
        own = np.isfinite(repeats.period) & (repeats.rows >= 0) & (repeats.rows <= clip.last)
        periods.append(repeats.period[own] / repeats.sample_rate)
        weights.append(norm(rate_of(repeats.poses, 1))[own] * repeats.sample_rate)
    period, weight = np.concatenate(periods), np.concatenate(weights)
    if not weight.any():
        return 1.0
    order = period.argsort()
    return float(period[order][np.searchsorted(weight[order].cumsum(), weight.sum() / 2)])


def _cells(measures: Floats) -> Ints:
    """(windows,): a number that is the same for windows with much the same measures, of any character."""
    steps = np.minimum(np.rint(measures / CELL).astype(int), CELLS - 1)
    return steps @ CELLS ** np.arange(measures.shape[1])
