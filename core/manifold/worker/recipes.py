"""The settings of a training run. Blender reads them too, so this file does not import torch."""

import math
from dataclasses import dataclass, replace

# The encoder's shape, which its torch and NumPy versions share.
FREQUENCY_LAYERS, AMPLITUDE_LAYERS = 7, 5
LEAK = 0.2  # the slope of a leaky ReLU below zero
PHASE_RIDGE = 0.1  # steadies the least-squares phase of a very slow wave


@dataclass(frozen=True)
class Recipe:
    """The defaults are those of WalkTheDog's code."""

    # The input.
    seconds: float | None = 1.0  # of a window; None: each character's usual stride
    samples: int = 61  # in a window; odd
    channels: int | None = None  # principal components; None keeps every channel
    # The networks.
    kernel: int = 23
    hidden: int | None = None  # None: a third of the channels
    codes: int = 32
    exact_phase: bool = False  # by least squares; correlation is biased between whole cycles
    pose_decoder: bool = True
    # The schedule.
    steps: int = 0  # at most; `fit_recipe` works it out
    batch: int = 32
    learning_rate: float = 1e-4
    largest_gradient: float = math.inf
    warm_up: float = 0.0  # the share of the steps before the codebook is used
    balanced: bool = False  # draw each gait equally often
    decay: float = 0.99  # how slowly a code comes to count as unused
    commitment: float = 0.25  # the weight of the loss that draws amplitudes to their codes
    # The weights of the losses that the paper does not have.
    footfalls: float = 0.0  # phase and frequency follow those of the feet
    speed: float = 0.0  # a code tells the speed
    mixing: float = 0.0  # the characters' amplitudes fill the same region


RECIPES = {
    "QUICK": Recipe(
        seconds=None,
        samples=21,
        channels=16,
        kernel=7,
        hidden=16,
        exact_phase=True,
        pose_decoder=False,
        steps=1200,
        batch=128,
        learning_rate=2e-3,
        largest_gradient=1.0,
        warm_up=0.25,
        balanced=True,
        decay=0.9,
        commitment=1.0,
        footfalls=1.0,
        speed=3.0,
        mixing=3.0,
    ),
    "PAPER": Recipe(),
}
PAPER_EPOCHS = 10
FEWEST_STEPS, WINDOWS_PER_STEP = 400, 3  # for the quick recipe, by its largest character
FEWEST_CODES, CODE_GROWTH = 6, 3  # likewise, by its smallest: n codes need (CODE_GROWTH * n) ** 2 windows


def fit_recipe(preset: str, windows: list[int], steps: int | None, codes: int | None) -> Recipe:
    """The preset, fitted to each character's number of `windows` unless `steps` or `codes` are given."""
    recipe = RECIPES[preset]
    if preset == "PAPER":
        steps = steps or max(1, PAPER_EPOCHS * min(windows) // recipe.batch)
    else:
        steps = steps or min(recipe.steps, max(FEWEST_STEPS, max(windows) // WINDOWS_PER_STEP))
        codes = codes or min(recipe.codes, max(FEWEST_CODES, round(min(windows) ** 0.5 / CODE_GROWTH)))
    return replace(recipe, steps=steps, codes=codes or recipe.codes)
