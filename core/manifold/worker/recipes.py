"""The settings of a training run. Blender reads them too, so this file does not import torch."""

from dataclasses import dataclass, replace

# The encoder's shape, which its torch and NumPy versions share.
FREQUENCY_LAYERS, AMPLITUDE_LAYERS = 7, 5
MEASURES = 4  # see `inputs.py`
LEAK = 0.2  # the slope of a leaky ReLU below zero
PHASE_RIDGE = 0.1  # steadies the least-squares phase of a very slow wave
ACTIVITIES = 7  # see `Activity` in `codebook_stats.py`


@dataclass(frozen=True)
class Recipe:
    guided: bool  # by the footfalls, beats, gaits and postures of the analysis; else by the poses alone
    # The input and the networks.
    samples: int = 21  # in a window, which lasts one usual cycle; odd
    channels: int = 16  # principal components
    kernel: int = 7
    hidden: int = 16
    codes: int = 32  # at most; `fit_recipe` works it out
    # The schedule.
    steps: int = 1200  # likewise
    batch: int = 128
    learning_rate: float = 2e-3
    largest_gradient: float = 1.0
    warm_up: float = 0.25  # the share of the steps before the codebook is used
    decay: float = 0.9  # how slowly a code comes to count as unused
    # The weights of the losses beside WalkTheDog's reconstruction.
    commitment: float = 1.0  # amplitudes are drawn to their codes
    timing: float = 1.0  # the frequency is the one measured and, if guided, so is the phase
    measures: float = 3.0  # a code tells the speed and how low the body is
    activity: float = 0.1  # if guided: an amplitude tells the activity. More drives the characters apart
    mixing: float = 3.0  # the amplitudes of what all characters do fill the same region


RECIPES = {"QUICK": Recipe(guided=True), "PAPER": Recipe(guided=False)}
FEWEST_STEPS, WINDOWS_PER_STEP = 400, 3  # by the largest character
FEWEST_CODES, CODE_GROWTH = 6, 3  # by the smallest: n codes need (CODE_GROWTH * n) ** 2 windows


def fit_recipe(
    preset: str, windows: list[int], activities: int, steps: int | None, codes: int | None
) -> Recipe:
    """The preset, fitted to each character's number of `windows` unless `steps` or `codes` are given.

    Each of the `activities` gets a code. With many to spare, each character would take codes of its own.
    """
    recipe = RECIPES[preset]
    steps = steps or min(recipe.steps, max(FEWEST_STEPS, max(windows) // WINDOWS_PER_STEP))
    fewest = max(FEWEST_CODES, min(activities, ACTIVITIES) + 1)
    codes = codes or min(recipe.codes, max(fewest, round(min(windows) ** 0.5 / CODE_GROWTH)))
    return replace(recipe, steps=steps, codes=codes)
