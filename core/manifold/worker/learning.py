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
from torch.nn.functional import mse_loss

from .codebook import Codebook, energy_distance
from .network import DIMENSIONS, Autoencoder, through
from .recipes import Recipe

MOST_BAD_STEPS = 20  # in a row, with a loss that is not a number
POSE_LEARNING_RATE = 1e-3  # the paper's, for the pose decoder
LAST_RATE = 1e-3  # of the first learning rate, at the end of its cosine
REST_WEIGHT = 0.1  # of the loss on the frequency at rest, beside 1 while going
PHASE_WEIGHT = 2.0  # of the loss on the phase while going
LOSS_SMOOTHING = 0.1  # the share of each step in the loss that is reported


class Learner:
    """One character's network and its data."""

    def __init__(self, arrays: dict[str, Tensor], recipe: Recipe, device: str) -> None:
        self.recipe, self.signal = recipe, arrays["signal"].to(device)  # (samples, channels)
        self.poses = arrays["poses"].to(device) if recipe.pose_decoder else None
        # For each window: its first sample, its chance of being drawn, and what the footfalls say.
        self.first = arrays["first"].long().to(device)
        self.chance = arrays["chance"].double().cumsum(dim=0)  # on the CPU, since MPS has no doubles
        self.guides = [arrays[name].to(device) for name in ("speed", "going", "phase", "frequency")]
        pose_values = arrays["poses"].shape[1] if recipe.pose_decoder else 0
        self.network = Autoencoder(recipe, self.signal.shape[1], pose_values).to(device)

    def loss(self, codebook: Codebook | None, speed_head: nn.Linear) -> tuple[Tensor, Tensor]:
        """The loss on a random batch, and the batch's (windows, 2 * DIMENSIONS) amplitudes."""
        recipe, network, device = self.recipe, self.network, self.signal.device
        draws = torch.rand(recipe.batch).double() * self.chance[-1]
        drawn = torch.searchsorted(self.chance, draws).to(device)
        samples = self.first[drawn][:, None] + torch.arange(recipe.samples, device=device)
        speed, going, phase, frequency = (guide[drawn] for guide in self.guides)
        windows = self.signal[samples]
        encoded = network.encode(windows, speed)
        code, loss = encoded.amplitude, 0.0
        if codebook is not None:  # WalkTheDog's vector quantisation, with a straight-through gradient
            nearest = codebook.codes[codebook.nearest(code)]
            loss = mse_loss(nearest, code.detach()) + recipe.commitment * mse_loss(code, nearest.detach())
            code = code + (nearest - code).detach()
        embedding = network.embed(encoded, code)
        loss = loss + mse_loss(network.decode(embedding), windows)
        if self.poses is not None:
            wanted = torch.cat([windows, self.poses[samples]], dim=-1)
            loss = loss + mse_loss(through(network.poses, embedding), wanted)
        if recipe.footfalls:
            angle = 2 * math.pi * phase
            lag = 1 - encoded.phase[:, 0] * angle.cos() - encoded.phase[:, 1] * angle.sin()
            drift = ((encoded.frequency + 1e-3) / frequency).log().abs()
            timing = (going + REST_WEIGHT) * drift + PHASE_WEIGHT * going * lag
            loss = loss + recipe.footfalls * timing.mean()
        if recipe.speed:
            loss = loss + recipe.speed * mse_loss(speed_head(code)[:, 0], speed)
        return loss, encoded.amplitude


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
    speed_head = nn.Linear(2 * DIMENSIONS, 1).to(device)
    named = [item for learner in learners for item in learner.network.named_parameters()]
    shared = [*codebook.parameters(), *speed_head.parameters()]
    main = [value for name, value in named if not name.startswith("poses")] + shared
    posing = [value for name, value in named if name.startswith("poses")]
    foreach = device in ("cpu", "cuda")  # updates all tensors in one call, which MPS cannot
    groups = [{"params": main}, {"params": posing, "lr": POSE_LEARNING_RATE}]
    optimiser = torch.optim.Adam(groups, foreach=foreach)

    warm_up, bad_steps, recent, started = int(recipe.warm_up * recipe.steps), 0, math.nan, time.perf_counter()
    for step in range(recipe.steps):
        cosine = (1 + math.cos(math.pi * step / recipe.steps)) / 2
        optimiser.param_groups[0]["lr"] = recipe.learning_rate * (LAST_RATE + (1 - LAST_RATE) * cosine)
        batches = [each.loss(codebook if step >= warm_up else None, speed_head) for each in learners]
        losses, amplitudes = zip(*batches, strict=True)
        loss = torch.stack(losses).mean()
        pairs = list(combinations(amplitudes, 2)) if recipe.mixing else []
        for pair in pairs:
            loss = loss + recipe.mixing * energy_distance(*pair) / len(pairs)
        optimiser.zero_grad()
        loss.backward()
        gradient = nn.utils.clip_grad_norm_(main, recipe.largest_gradient, foreach=foreach)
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

    weights = [each.network.encoder_weights() | {"codebook": codebook.codes.tolist()} for each in learners]
    return {"weights": weights, "loss": recent, "seconds": time.perf_counter() - started}
