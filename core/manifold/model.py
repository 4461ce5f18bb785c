"""One character's part of a learned manifold, and reading clips with it."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import gaussian_filter1d

from ..arrays import Floats, Ints
from ..motion.body import Body
from ..motion.transitions import distances
from ..steps import Progress, Steps
from ..transfer.footfalls import rising
from ..transfer.phase import PhaseTrack, lapped
from ..transfer.sampling import respaced
from .encoder import encode_windows
from .inputs import read_signal

CHUNK = 600_000  # convolution taps at a time


@dataclass(frozen=True)
class Encoding:
    """What the network says at evenly spaced rows of a clip."""

    rows: Floats
    phase: Floats  # unwrapped, in cycles
    frequency: Floats  # per second
    code: Ints


@dataclass(frozen=True, eq=False)
class Model:
    build: Floats  # `Body.build` when it was trained
    markers: Ints
    seconds: float  # of a window
    samples: int  # in a window
    exact_phase: bool
    offset: float  # cycles added to the phase, so that it is whole at the left footfall
    mean: Floats
    scaling: Floats
    codebook: Floats  # (codes, 2 * dimensions); the same for every character of the manifold
    weights: dict[str, Floats]

    @property
    def ellipses(self) -> Floats:
        """(codes, dimensions, 2), with a mean square radius of 1."""
        radius = np.sqrt((self.codebook**2).sum(axis=1).mean() / 2)
        return self.codebook.reshape(len(self.codebook), -1, 2) / max(radius, 1e-12)

    def fits(self, body: Body) -> bool:
        return self.build.shape == body.build.shape and np.allclose(self.build, body.build, rtol=0, atol=2e-3)

    def arrays(self) -> dict[str, Floats]:
        own = {
            each.name: np.asarray(getattr(self, each.name)) for each in fields(self) if each.name != "weights"
        }
        return own | self.weights

    @classmethod
    def from_arrays(cls, arrays: dict[str, Floats]) -> "Model":
        own: dict[str, Any] = {each.name: arrays[each.name] for each in fields(cls) if each.name != "weights"}
        own["markers"] = own["markers"].astype(int)
        for name, kind in (("seconds", float), ("samples", int), ("exact_phase", bool), ("offset", float)):
            own[name] = kind(own[name])
        return cls(**own, weights={name: value for name, value in arrays.items() if name not in own})

    def encode(self, body: Body, rhythm: PhaseTrack) -> Steps[Encoding]:
        signal = read_signal(body, self.markers, rhythm, self.seconds, self.samples)
        scaled = ((signal.velocities - self.mean) @ self.scaling).astype(np.float32)
        windows = sliding_window_view(scaled, self.samples, axis=0).swapaxes(1, 2)
        chunk, parts = max(1, CHUNK // (self.samples * self.weights["first.weight"][0].size)), []
        for start in range(0, len(windows), chunk):
            yield Progress(f"Encoding '{rhythm.clip.name}'", start / len(windows))
            at = slice(start, start + chunk)
            parts.append(encode_windows(self.weights, windows[at], signal.speed[at], self.exact_phase))
        phase, frequency, amplitude = (np.concatenate(each) for each in zip(*parts, strict=True))
        # An amplitude wavers with the phase, and would take a steady walk through several codes.
        amplitude = gaussian_filter1d(
            amplitude, self.samples / 5, axis=0, mode="wrap" if rhythm.clip.cyclic else "reflect"
        )
        code = distances(self.codebook, amplitude).argmin(axis=0)
        return Encoding(signal.rows, np.unwrap(phase, period=1) + self.offset, frequency / self.seconds, code)


def encoded_rhythm(rhythm: PhaseTrack, encoding: Encoding) -> PhaseTrack:
    """The same rhythm with the learned phase and codes."""
    phase = rising(np.interp(rhythm.rows, encoding.rows, encoding.phase))
    return replace(rhythm, phase=lapped(phase, rhythm.clip), code=respaced(encoding.code, len(phase)))
