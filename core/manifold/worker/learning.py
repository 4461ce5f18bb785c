"""The training loop."""

import json
import math
import sys
import time
from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from .codebook import Codebook, energy_distance
from .network import DIMENSIONS, Autoencoder, through

MOST_BAD_STEPS = 20  # in a row, with a loss that is not a number


class Pupil:
    """One character: its network and its data."""

    def __init__(
        self, folder: Path, number: int, shapes: dict[str, list[int]], recipe: Any, device: str
    ) -> None:
        def read(name: str) -> Tensor:
            values = bytearray((folder / f"{number}.{name}").read_bytes())
            return torch.frombuffer(values, dtype=torch.float32).view(shapes[name])

        self.recipe, self.signal = recipe, read("signal").to(device)
        self.poses = read("poses").to(device) if recipe["pose_decoder"] else None
        # For each window: its first sample, how often to draw it, and what its feet say.
        first, odds, *facts = read("windows").T
        self.first, self.facts = first.long().to(device), [fact.contiguous().to(device) for fact in facts]
        self.odds = odds.double().cumsum(dim=0)  # stays on the CPU: MPS has no double precision
        pose_values = shapes["poses"][1] if recipe["pose_decoder"] else 0
        self.network = Autoencoder(recipe, self.signal.shape[1], pose_values).to(device)

    def losses(self, codebook: Codebook | None, speedometer: nn.Linear) -> tuple[Tensor, Tensor]:
        """The loss on a random batch, and its (batch, 2 * DIMENSIONS) amplitudes."""
        recipe, network, device = self.recipe, self.network, self.signal.device
        drawn = torch.searchsorted(self.odds, torch.rand(recipe["batch"]).double() * self.odds[-1]).to(device)
        samples = self.first[drawn][:, None] + torch.arange(recipe["samples"], device=device)
        speed, going, phase, frequency = (fact[drawn] for fact in self.facts)
        windows = self.signal[samples]
        encoded = network.encode(windows, speed)
        code, loss = encoded.amplitude, 0.0
        if codebook is not None:
            nearest = codebook.codes[codebook.nearest(code)]
            loss = mse_loss(nearest, code.detach()) + recipe["commitment"] * mse_loss(code, nearest.detach())
            code = code + (nearest - code).detach()
        embedding = network.embed(encoded, code)
        loss = loss + mse_loss(network.decode(embedding), windows)
        if self.poses is not None:
            wanted = torch.cat([windows, self.poses[samples]], dim=-1)
            loss = loss + mse_loss(through(network.poses, embedding), wanted)
        if recipe["footfalls"]:
            angle = 2 * math.pi * phase
            late = 1 - encoded.phase[:, 0] * angle.cos() - encoded.phase[:, 1] * angle.sin()
            fast = ((encoded.frequency + 1e-3) / frequency).log().abs()
            loss = loss + recipe["footfalls"] * ((going + 0.1) * fast + 2 * going * late).mean()
        if recipe["speed"]:
            loss = loss + recipe["speed"] * mse_loss(speedometer(code)[:, 0], speed)
        return loss, encoded.amplitude


def learn(folder: Path, device: str, report: Callable[[int, float], None]) -> dict[str, Any]:
    lesson = json.loads((folder / "lesson.json").read_text())
    recipe = lesson["recipe"]
    torch.manual_seed(lesson["seed"])
    torch.set_num_threads(1)  # the tensors are too small to share out, and Blender needs a core
    torch.set_flush_denormal(True)
    pupils = [Pupil(folder, number, shapes, recipe, device) for number, shapes in enumerate(lesson["shapes"])]
    codebook = Codebook(recipe["codes"], 2 * DIMENSIONS, len(pupils), recipe["decay"]).to(device)
    speedometer = nn.Linear(2 * DIMENSIONS, 1).to(device)
    named = [item for pupil in pupils for item in pupil.network.named_parameters()]
    shared = [*codebook.parameters(), *speedometer.parameters()]
    main = [value for name, value in named if not name.startswith("poses")] + shared
    posing = [value for name, value in named if name.startswith("poses")]
    foreach = device in ("cpu", "cuda")  # updates all tensors in one call, which MPS cannot
    optimiser = torch.optim.Adam([{"params": main}, {"params": posing, "lr": 1e-3}], foreach=foreach)

    warm_up, bad, recent, started = int(recipe["warm_up"] * recipe["steps"]), 0, math.nan, time.perf_counter()
    for step in range(recipe["steps"]):
        cosine = (1 + math.cos(math.pi * step / recipe["steps"])) / 2
        optimiser.param_groups[0]["lr"] = recipe["learning_rate"] * (1e-3 + 0.999 * cosine)
        losses, amplitudes = zip(
            *(pupil.losses(codebook if step >= warm_up else None, speedometer) for pupil in pupils),
            strict=True,
        )
        loss = torch.stack(losses).mean()
        pairs = list(combinations(amplitudes, 2)) if recipe["mixing"] else []
        for pair in pairs:
            loss = loss + recipe["mixing"] * energy_distance(*pair) / len(pairs)
        optimiser.zero_grad()
        loss.backward()
        size = nn.utils.clip_grad_norm_(main, 1.0 if recipe["balanced"] else math.inf, foreach=foreach)
        value = loss.item()
        bad = 0 if math.isfinite(value + size.item()) else bad + 1
        if bad >= min(MOST_BAD_STEPS, recipe["steps"]):
            sys.exit(f"The loss is not a number at step {step + 1}.")
        if bad:
            continue
        if step >= warm_up > 0:
            codebook.follow(torch.cat(amplitudes))
        if step >= warm_up:
            codebook.revive(list(amplitudes))
        elif step == warm_up - 1:
            codebook.seed(torch.cat(amplitudes))
        optimiser.step()
        recent = value if math.isnan(recent) else 0.9 * recent + 0.1 * value
        report(step + 1, recent)

    encoders = [
        {name: value.tolist() for name, value in pupil.network.state_dict().items() if _encodes(name)}
        for pupil in pupils
    ]
    seconds = time.perf_counter() - started
    return {
        "codebook": codebook.codes.tolist(),
        "encoders": encoders,
        "loss": recent,
        "device": device,
        "seconds": seconds,
    }


def _encodes(name: str) -> bool:
    return not name.startswith(("decoder", "poses"))
