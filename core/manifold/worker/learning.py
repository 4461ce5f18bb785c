"""The training loop."""

import json
import math
import sys
import time
from collections.abc import Callable
from itertools import combinations
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, mse_loss

from .codebook import Codebook, energy_distance
from .network import DIMENSIONS, Autoencoder
from .recipes import ACTIVITIES, MEASURES, Recipe

MOST_BAD_STEPS = 20  # in a row, with a loss that is not a number
LAST_RATE = 1e-3  # of the first learning rate, at the end of its cosine
REST_WEIGHT = 0.1  # of the loss on the frequency where none was measured, beside 1 where one was
PHASE_WEIGHT = 2.0  # of the loss on the phase
SCORE_GAIN = 8.0  # lets an activity's score grow sure within a few hundred steps
NEVER = -1e4  # the score of an activity that cannot be
LOSS_SMOOTHING = 0.1  # the share of each step in the loss that is reported


class Learner:
    """One character's network and its data."""

    def __init__(self, arrays: dict[str, Tensor], recipe: Recipe, device: str) -> None:
        self.recipe, self.signal = recipe, arrays["signal"].to(device)  # (samples, channels)
        # For each window: its first sample, its chance of being drawn, and what is known about it.
        self.first = arrays["first"].long().to(device)
        self.chance = arrays["chance"].double().cumsum(dim=0)  # on the CPU, since MPS has no doubles
        names = (
            "measures",
            "shared",
            "timed",
            "frequency",
            *(("phase", "activity") if recipe.guided else ()),
        )
        self.known = {name: arrays[name].to(device) for name in names}
        self.network = Autoencoder(recipe, self.signal.shape[1]).to(device)

    def loss(self, codebook: Codebook | None, reader: nn.Linear) -> tuple[Tensor, Tensor, Tensor]:
        """The loss on a random batch, its (windows, 2 * DIMENSIONS) amplitudes, and which are `shared`.

        `reader` tells the measures and the activity from an amplitude. All characters share it, so that a
        code comes to mean the same for each.
        """
        recipe, network, device = self.recipe, self.network, self.signal.device
        draws = torch.rand(recipe.batch).double() * self.chance[-1]
        drawn = torch.searchsorted(self.chance, draws).to(device)
        windows = self.signal[self.first[drawn][:, None] + torch.arange(recipe.samples, device=device)]
        known = {name: values[drawn] for name, values in self.known.items()}
        encoded = network.encode(windows, known["measures"])
        code, loss = encoded.amplitude, 0.0
        if codebook is not None:  # WalkTheDog's vector quantisation, with a straight-through gradient
            nearest = codebook.codes[codebook.nearest(code)]
            loss = mse_loss(nearest, code.detach()) + recipe.commitment * mse_loss(code, nearest.detach())
            code = code + (nearest - code).detach()
        loss = loss + mse_loss(network.decode(network.embed(encoded, code)), windows)
        loss = loss + recipe.measures * MEASURES * mse_loss(reader(code)[:, :MEASURES], known["measures"])
        drift = ((encoded.frequency + 1e-3) / known["frequency"]).log().abs()
        timing = (known["timed"] + REST_WEIGHT) * drift
        if recipe.guided:
            angle = 2 * math.pi * known["phase"]
            lag = 1 - encoded.phase[:, 0] * angle.cos() - encoded.phase[:, 1] * angle.sin()
            timing = timing + PHASE_WEIGHT * known["timed"] * lag
            activity = SCORE_GAIN * reader(encoded.amplitude)[:, MEASURES:]
            loss = loss + recipe.activity * cross_entropy(activity, known["activity"].long())
        return loss + recipe.timing * timing.mean(), encoded.amplitude, known["shared"]

    def weights(self, reader: nn.Linear) -> dict[str, object]:
        """The encoder's and, if guided, those that tell which of this character's activities a window is."""
        weights = self.network.encoder_weights()
        if self.recipe.guided:
            lacking = torch.bincount(self.known["activity"].long().cpu(), minlength=ACTIVITIES) == 0
            weights["activity.weight"] = (SCORE_GAIN * reader.weight[MEASURES:]).tolist()
            weights["activity.bias"] = (
                (SCORE_GAIN * reader.bias[MEASURES:]).cpu().masked_fill(lacking, NEVER).tolist()
            )
        return weights


def read_arrays(folder: Path, index: int, shapes: dict[str, list[int]]) -> dict[str, Tensor]:
    files = {name: bytearray((folder / f"{index}.{name}").read_bytes()) for name in shapes}
    return {name: torch.frombuffer(files[name], dtype=torch.float32).view(shapes[name]) for name in shapes}


def learn(folder: Path, device: str, report: Callable[[int, float], None]) -> dict[str, object]:
    """The `weights` of each character's encoder with the codebook, the last `loss`, and the `seconds`."""
    settings = json.loads((folder / "settings.json").read_text())
    recipe = Recipe(**settings["recipe"])
    torch.manual_seed(settings["seed"])
    torch.set_num_threads(1)  # the tensors are too small to share out, and Blender needs a core
    torch.set_flush_denormal(True)
    data = (read_arrays(folder, index, shapes) for index, shapes in enumerate(settings["shapes"]))
    learners = [Learner(arrays, recipe, device) for arrays in data]
    codebook = Codebook(recipe.codes, 2 * DIMENSIONS, len(learners), recipe.decay).to(device)
    reader = nn.Linear(2 * DIMENSIONS, MEASURES + ACTIVITIES).to(device)
    modules = [*(learner.network for learner in learners), codebook, reader]
    parameters = [parameter for module in modules for parameter in module.parameters()]
    foreach = device in ("cpu", "cuda")  # updates all tensors in one call, which MPS cannot
    optimiser = torch.optim.Adam(parameters, foreach=foreach)

    warm_up, bad_steps, recent, started = int(recipe.warm_up * recipe.steps), 0, math.nan, time.perf_counter()
    for step in range(recipe.steps):
        cosine = (1 + math.cos(math.pi * step / recipe.steps)) / 2
        optimiser.param_groups[0]["lr"] = recipe.learning_rate * (LAST_RATE + (1 - LAST_RATE) * cosine)
        batches = [each.loss(codebook if step >= warm_up else None, reader) for each in learners]
        losses, amplitudes, shared = zip(*batches, strict=True)
        loss = torch.stack(losses).mean()
        pairs = list(combinations(zip(amplitudes, shared, strict=True), 2))
        for pair in pairs:
            loss = loss + recipe.mixing * energy_distance(*pair) / len(pairs)
        optimiser.zero_grad()
        loss.backward()
        gradient = nn.utils.clip_grad_norm_(parameters, recipe.largest_gradient, foreach=foreach)
        value = loss.item()
        bad_steps = 0 if math.isfinite(value + gradient.item()) else bad_steps + 1
        if bad_steps >= min(MOST_BAD_STEPS, recipe.steps):
            sys.exit(f"The loss is not a number at step {step + 1}.")
        if bad_steps:
            continue
        if step >= warm_up > 0:
            codebook.follow(torch.cat(amplitudes))
        if step >= warm_up:
            codebook.reinitialise(list(amplitudes))
        elif step == warm_up - 1:
            codebook.seed(torch.cat(amplitudes))
        optimiser.step()
        recent = value if math.isnan(recent) else recent + LOSS_SMOOTHING * (value - recent)
        report(step + 1, recent)

    weights = [each.weights(reader) | {"codebook": codebook.codes.tolist()} for each in learners]
    return {"weights": weights, "loss": recent, "seconds": time.perf_counter() - started}
