"""The settings of a training run."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Recipe:
    # The input. With no `seconds`, a window is one usual stride of each character.
    seconds: float | None
    samples: int  # in a window; odd
    channels: int | None  # principal components; None keeps every channel
    # The networks.
    kernel: int
    hidden: int | None  # None: a third of the channels
    codes: int
    exact_phase: bool  # by least squares; correlation is biased between whole cycles
    pose_decoder: bool
    # The schedule.
    steps: int  # at most; `sized` works it out
    batch: int
    learning_rate: float
    warm_up: float  # the share of the steps before the codebook is used
    balanced: bool  # draw each gait equally often
    decay: float  # how slowly a code comes to count as unused
    commitment: float  # the weight of the loss that draws amplitudes to their codes
    # The weights of the losses that the paper does not have.
    footfalls: float  # phase and frequency follow those of the feet
    speed: float  # a code tells the speed
    mixing: float  # the characters' amplitudes fill the same region


RECIPES = {
    "QUICK": Recipe(
        seconds=None,
        samples=21,
        channels=16,
        kernel=7,
        hidden=16,
        codes=32,
        exact_phase=True,
        pose_decoder=False,
        steps=1200,
        batch=128,
        learning_rate=2e-3,
        warm_up=0.25,
        balanced=True,
        decay=0.9,
        commitment=1.0,
        footfalls=1.0,
        speed=3.0,
        mixing=3.0,
    ),
    "PAPER": Recipe(
        seconds=1.0,
        samples=61,
        channels=None,
        kernel=23,
        hidden=None,
        codes=32,
        exact_phase=False,
        pose_decoder=True,
        steps=0,
        batch=32,
        learning_rate=1e-4,
        warm_up=0.0,
        balanced=False,
        decay=0.99,
        commitment=0.25,
        footfalls=0.0,
        speed=0.0,
        mixing=0.0,
    ),
}
PAPER_EPOCHS = 10


def sized(preset: str, windows: list[int], steps: int | None, codes: int | None) -> Recipe:
    """A preset fitted to the number of windows that each character has."""
    recipe = RECIPES[preset]
    if preset == "PAPER":
        recipe = replace(recipe, steps=max(1, PAPER_EPOCHS * min(windows) // recipe.batch))
    else:
        recipe = replace(
            recipe,
            steps=min(recipe.steps, max(400, max(windows) // 3)),
            codes=min(recipe.codes, max(6, round(min(windows) ** 0.5 / 3))),
        )
    return replace(recipe, steps=steps or recipe.steps, codes=codes or recipe.codes)
