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
    steps: int
    batch: int
    learning_rate: float
    warm_up: float  # the share of the steps before the codebook is used
    balanced: bool  # draw each gait equally often
    # The weights of the losses that the paper does not have.
    footfalls: float  # phase and frequency follow those of the feet
    speed: float  # a code tells the speed
    mixing: float  # the characters' amplitudes fill the same region


RECIPES = {
    "QUICK": Recipe(None, 21, 16, 7, 16, 32, True, False, 1200, 128, 2e-3, 0.25, True, 1.0, 3.0, 1.0),
    "PAPER": Recipe(1.0, 61, None, 23, None, 32, False, True, 0, 32, 1e-4, 0.0, False, 0.0, 0.0, 0.0),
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
