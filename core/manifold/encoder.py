"""The trained encoder in NumPy, step for step as `worker/network.py` has it in torch."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Floats
from .worker.recipes import AMPLITUDE_LAYERS, FREQUENCY_LAYERS, LEAK, PHASE_RIDGE


class EncodedWindows(NamedTuple):
    phase: Floats  # (windows,) from -1/2 to 1/2
    frequency: Floats  # (windows,) in cycles per window
    amplitude: Floats  # (windows, 2 * dimensions), before quantising


def _elu(values: Floats) -> Floats:
    return np.maximum(values, np.exp(np.minimum(values, 0)) - 1)


def _leaky(values: Floats) -> Floats:
    return np.maximum(values, LEAK * values)


def _centred(values: Floats) -> Floats:
    return values - values.mean(axis=1, keepdims=True)


def encode_windows(
    weights: Mapping[str, Floats], windows: Floats, measures: Floats, exact_phase: bool
) -> EncodedWindows:
    """Each of the (windows, samples, channels) `windows`, given the body's (windows, MEASURES) `measures`."""

    def convolved(name: str, values: Floats) -> Floats:
        kernel = weights[f"{name}.weight"]  # (outputs, inputs, taps)
        padded = np.pad(values, [(0, 0), (kernel.shape[2] // 2,) * 2, (0, 0)])
        taps = sliding_window_view(padded, kernel.shape[2], axis=1).swapaxes(2, 3)  # the quickest to copy
        return np.tensordot(taps, kernel, ([2, 3], [2, 1])) + weights[f"{name}.bias"]

    def linear(name: str, layer: int, values: Floats) -> Floats:
        return values @ weights[f"{name}.{layer}.weight"].T + weights[f"{name}.{layer}.bias"]

    latent = _elu(_centred(convolved("second", _elu(_centred(convolved("first", windows))))))
    signal = convolved("timing", latent)[..., 0]
    samples = signal.shape[1]
    values = np.abs(np.fft.rfft(signal) * 2 / samples) ** 2
    for layer in range(FREQUENCY_LAYERS - 1):
        values = _elu(_leaky(linear("frequency", layer, values)))
    frequency = _elu(linear("frequency", FREQUENCY_LAYERS - 1, values))[:, 0] + 1
    angles = 2 * np.pi * frequency[:, None] * np.linspace(-0.5, 0.5, samples)
    waves = np.stack([_centred(np.cos(angles)), -np.sin(angles)])
    energy = (waves**2).sum(axis=-1) + PHASE_RIDGE if exact_phase else 1
    cos, sin = (waves * _centred(signal)).sum(axis=-1) / energy
    # An encoder of format 1 takes only the first measure, or none.
    values = np.column_stack([latent.mean(axis=1), measures])[:, : weights["amplitude.0.weight"].shape[1]]
    for layer in range(AMPLITUDE_LAYERS - 1):
        values = _leaky(linear("amplitude", layer, values))
    amplitude = linear("amplitude", AMPLITUDE_LAYERS - 1, values)
    return EncodedWindows(np.arctan2(sin, cos) / (2 * np.pi), frequency, amplitude)
