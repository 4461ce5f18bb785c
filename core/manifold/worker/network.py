"""WalkTheDog's periodic autoencoder, for one character. `encoder.py` repeats the encoding half in NumPy.

Time runs from -1/2 to 1/2 over a window, and frequencies are cycles per window.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import elu, leaky_relu, linear, pad

from .recipes import AMPLITUDE_LAYERS, FREQUENCY_LAYERS, LEAK, MEASURES, PHASE_RIDGE, Recipe

DIMENSIONS = 10  # of the space that holds the ellipses


class EncodedBatch(NamedTuple):
    phase: Tensor  # (windows, 2): cosine and sine
    frequency: Tensor  # (windows,)
    amplitude: Tensor  # (windows, 2 * DIMENSIONS), before quantising


def layers(*widths: int) -> nn.ModuleList:
    return nn.ModuleList(nn.Linear(a, b) for a, b in pairwise(widths))


def through(stack: nn.ModuleList, values: Tensor) -> Tensor:
    for layer in stack[:-1]:
        values = leaky_relu(layer(values), LEAK)
    return stack[-1](values)


def centred(values: Tensor) -> Tensor:
    return values - values.mean(dim=1, keepdim=True)


class Convolution(nn.Conv1d):
    """Of (windows, samples, channels), as one matrix product. On a CPU, torch's own is slower."""

    def forward(self, values: Tensor) -> Tensor:
        samples, taps = values.shape[1], self.weight.shape[2]
        padded = pad(values, (0, 0, taps // 2, taps // 2))
        shifted = torch.cat([padded[:, tap : tap + samples] for tap in range(taps)], dim=2)
        return linear(shifted, self.weight.transpose(1, 2).flatten(1), self.bias)


class Autoencoder(nn.Module):
    def __init__(self, recipe: Recipe, channels: int) -> None:
        super().__init__()
        hidden, samples = recipe.hidden, recipe.samples
        bins, taps = samples // 2 + 1, recipe.kernel
        self.first, self.second = Convolution(channels, hidden, taps), Convolution(hidden, DIMENSIONS, taps)
        self.timing = Convolution(DIMENSIONS, 1, taps)
        self.frequency = layers(*[bins] * FREQUENCY_LAYERS, 1)
        self.amplitude = layers(DIMENSIONS + MEASURES, *[2 * DIMENSIONS] * AMPLITUDE_LAYERS)
        decoder = Convolution(DIMENSIONS, hidden, taps), Convolution(hidden, channels, taps)
        self.decoder = nn.ModuleList(decoder)
        self.register_buffer("time", torch.linspace(-0.5, 0.5, samples), persistent=False)
        # A matrix rather than `torch.fft`, which not every device has.
        angles = 2 * math.pi * torch.outer(torch.arange(samples), torch.arange(bins)) / samples
        fourier = torch.stack([angles.cos(), angles.sin()]) * 2 / samples
        self.register_buffer("fourier", fourier, persistent=False)

    def encode(self, windows: Tensor, measures: Tensor) -> EncodedBatch:
        """Each of the (windows, samples, channels) `windows`, given its (windows, MEASURES) `measures`."""
        latent = elu(centred(self.second(elu(centred(self.first(windows))))))
        signal = self.timing(latent)[..., 0]
        values = (signal @ self.fourier).square().sum(dim=0)
        for layer in self.frequency[:-1]:
            values = elu(leaky_relu(layer(values), LEAK))
        frequency = elu(self.frequency[-1](values))[:, 0] + 1
        angles = 2 * math.pi * frequency[:, None] * self.time
        waves = torch.stack([centred(angles.cos()), -angles.sin()], dim=1)
        phase = (waves * centred(signal)[:, None]).sum(dim=-1)
        # By least squares. The paper's plain correlation is biased between whole cycles.
        phase = phase / (waves.square().sum(dim=-1) + PHASE_RIDGE)
        phase = phase * (phase.square().sum(dim=1, keepdim=True) + 1e-8).rsqrt()
        pooled = torch.cat([latent.mean(dim=1), measures], dim=1)
        return EncodedBatch(phase, frequency, through(self.amplitude, pooled))

    def embed(self, encoded: EncodedBatch, code: Tensor) -> Tensor:
        """(windows, samples, DIMENSIONS): points that go round the code's ellipse at a steady frequency."""
        angles = 2 * math.pi * encoded.frequency[:, None] * self.time
        cos, sin = encoded.phase[:, :1], encoded.phase[:, 1:]
        first, second = code.view(-1, 1, DIMENSIONS, 2).unbind(dim=3)
        along, across = cos * angles.cos() - sin * angles.sin(), sin * angles.cos() + cos * angles.sin()
        return first * along[..., None] + second * across[..., None]

    def decode(self, embedding: Tensor) -> Tensor:
        return self.decoder[1](elu(centred(self.decoder[0](embedding))))

    def encoder_weights(self) -> dict[str, object]:
        weights = self.state_dict().items()
        return {name: value.tolist() for name, value in weights if not name.startswith("decoder")}
