"""One character's part of a learned manifold, and reading clips with it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import gaussian_filter1d
from scipy.special import softmax

from ..arrays import Flags, Floats, Ints, Numbers
from ..motion.body import Body
from ..motion.transitions import distances
from ..steps import Progress, Steps
from ..transfer.phase import PhaseTrack
from .codebook_stats import Activity
from .encoder import encode_windows
from .inputs import HipMarker, read_signal

CHUNK = 600_000  # convolution taps at a time
SAME_BUILD = 2e-3  # the most by which a number of `Body.build` may differ
SURE_BEAT = 0.7  # the chance from which a window counts as a beat
AMPLITUDE_SMOOTHING = 0.2  # windows. Unsmoothed, a steady walk would pass through several codes each stride


@dataclass(frozen=True)
class Encoding:
    """What the network says at evenly spaced rows of a clip."""

    rows: Floats
    phase: Floats  # unwrapped, in cycles
    frequency: Floats  # per second
    code: Ints
    beating: Flags | bool = False  # like a beat of the training, if that was guided


@dataclass(frozen=True, eq=False)
class Model:
    """The fields' names are those of the stored arrays."""

    build: Floats  # `Body.build` when it was trained
    markers: Ints
    seconds: float  # of a window
    samples: int  # in a window
    exact_phase: bool  # by least squares. An encoder of format 1 may have used correlation
    mean: Floats  # with `scaling`, see `Scaling`
    scaling: Floats
    hips: HipMarker
    offset: float = 0.0  # cycles added to the phase, so that it is whole at the left footfall
    codebook: Floats = field(default_factory=lambda: np.zeros(0))  # (codes, 2 * dimensions); shared
    weights: dict[str, Floats] = field(default_factory=dict)  # the encoder's, under torch's names

    @property
    def ellipses(self) -> Floats:
        """(codes, dimensions, 2), with a mean square radius of 1."""
        radius = np.sqrt((self.codebook**2).sum(axis=1).mean() / 2)
        return self.codebook.reshape(len(self.codebook), -1, 2) / max(radius, 1e-12)

    def fits(self, body: Body) -> bool:
        return self.build.shape == body.build.shape and np.allclose(self.build, body.build, 0, SAME_BUILD)

    def arrays(self) -> dict[str, Numbers]:
        own = {name: np.asarray(value) for name, value in vars(self).items() if name != "weights"}
        return own | self.weights

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> Self:
        names = {each.name for each in fields(cls)}
        marker, height = arrays.get("hips", (0, 1))  # an encoder of format 1 takes no measure of the hips
        return cls(
            build=arrays["build"],
            markers=arrays["markers"].astype(int),
            seconds=float(arrays["seconds"]),
            samples=int(arrays["samples"]),
            exact_phase=bool(arrays["exact_phase"]),
            mean=arrays["mean"],
            scaling=arrays["scaling"],
            hips=HipMarker(int(marker), float(height)),
            offset=float(arrays["offset"]),
            codebook=arrays["codebook"],
            weights={name: value for name, value in arrays.items() if name not in names},
        )

    def encode(self, body: Body, phase_track: PhaseTrack) -> Steps[Encoding]:
        clip = phase_track.clip
        signal = read_signal(body, self.markers, self.hips, clip, self.seconds, self.samples)
        scaled = ((signal.velocities - self.mean) @ self.scaling).astype(np.float32)
        windows = sliding_window_view(scaled, self.samples, axis=0).swapaxes(1, 2)
        chunk, parts = max(1, CHUNK // (self.samples * self.weights["first.weight"][0].size)), []
        for start in range(0, len(windows), chunk):
            yield Progress(f"Encoding '{clip.name}'", start / len(windows))
            at = slice(start, start + chunk)
            parts.append(encode_windows(self.weights, windows[at], signal.measures[at], self.exact_phase))
        phase, frequency, amplitude = (np.concatenate(each) for each in zip(*parts, strict=True))
        sigma, mode = AMPLITUDE_SMOOTHING * self.samples, "wrap" if clip.cyclic else "reflect"
        amplitude = gaussian_filter1d(amplitude, sigma, axis=0, mode=mode)
        code, phase = distances(self.codebook, amplitude).argmin(axis=0), np.unwrap(phase, period=1)
        return Encoding(
            signal.rows, phase + self.offset, frequency / self.seconds, code, self._beating(amplitude)
        )

    def _beating(self, amplitude: Floats) -> Flags | bool:
        if "activity.weight" not in self.weights:
            return False
        scores = amplitude @ self.weights["activity.weight"].T + self.weights["activity.bias"]
        return softmax(scores, axis=1)[:, Activity.BEAT] > SURE_BEAT
