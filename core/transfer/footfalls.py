"""A phase with no training: it passes a whole number each time the left hind foot comes down."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from ..arrays import Flags, Floats
from ..maths.rotations import norm
from ..maths.signals import running_sum, runs, smooth

SHORTEST_SWING = 0.07  # body sizes that a foot gains on the body and loses again
CREEP = 1e-4  # cycles per sample: the least that a phase advances, so that it can be inverted


def leading_foot(places: Floats) -> int:
    """The rearmost foot on the left, from the (feet, 3) mean places in the track's space."""
    left = places[:, 1] >= places[:, 1].mean()
    return int(np.where(left, places[:, 0], np.inf).argmin())


def foot_leads(feet: Floats, body: Floats, rate: float) -> Floats:
    """(samples, feet): how much further each of the (samples, feet, 3) `feet` has gone than `body`.

    It rises in a swing and falls in a plant, whichever way the body goes, and so peaks at a footfall.
    """
    steps = norm(np.diff(feet[..., :2], axis=0))
    pace = norm(np.diff(smooth(body[:, :2], 0.1 * rate), axis=0))
    # Turning on the spot, the feet go somewhere and the body does not.
    usual = gaussian_filter1d(steps.mean(axis=1), 0.6 * rate)
    return running_sum(steps - np.where(pace > 0.5 * usual, pace, 0.5 * usual)[:, None])


def peaks(signal: Floats) -> Floats:
    """The fractional samples of the clear peaks of a signal in body sizes."""
    found = find_peaks(signal, prominence=SHORTEST_SWING)[0]
    before, top, after = signal[found - 1], signal[found], signal[found + 1]
    return found + 0.5 * (before - after) / np.minimum(before - 2 * top + after, -1e-12)


def strides_between(falls: Floats, going: Flags) -> Floats:
    """The samples from each footfall to the next, where the body never stops between them."""
    stops = np.cumsum(~going)[np.rint(falls).astype(int)]
    return np.diff(falls)[np.diff(stops) == 0]


def stride_phase(signals: Floats, going: Flags, usual: float) -> Floats:
    """(samples,) in cycles, always rising, from (samples, feet) `signals` with the leading foot's first.

    While the body is not `going` it ticks on, about once in the `usual` number of samples.
    """
    falls = [peaks(signal) for signal in signals.T]
    samples = np.arange(len(going))
    known, values = np.zeros(0), np.zeros(0)
    for start, stop in runs(going):
        near = [own[(own > start) & (own < stop)] for own in falls]
        own = _bout_phase(near, samples[start:stop], usual)
        if len(known):
            rest = (start - known[-1]) / usual
            own += max(np.rint(values[-1] + rest - own[0]), np.floor(values[-1] - own[0]) + 1)
        known, values = np.append(known, samples[start:stop]), np.append(values, own)
    if not len(known):
        return samples / usual
    return rising(
        np.interp(samples, known, values) + (samples - np.clip(samples, known[0], known[-1])) / usual
    )


def _bout_phase(falls: list[Floats], samples: Floats, usual: float) -> Floats:
    """From each foot's footfalls during one unbroken walk."""
    own = falls[0]
    if len(own) > 1:
        first, last = np.diff(own)[[0, -1]]
        beyond = samples - np.clip(samples, own[0], own[-1])
        return np.interp(samples, own, np.arange(len(own))) + beyond / np.where(beyond < 0, first, last)
    gaps = np.concatenate([np.diff(each) for each in falls])
    period = float(np.median(gaps)) if len(gaps) else usual
    if [len(each) for each in falls] == [1, 1]:
        period = float(np.clip(2 * abs(own[0] - falls[1][0]), usual / 2, 1.5 * usual))
    fall = own[0] if len(own) else samples[0]
    return (samples - fall) / period


def rising(phase: Floats) -> Floats:
    """An unwrapped phase that waits wherever it would go backwards."""
    creep = CREEP * np.arange(len(phase))
    return np.maximum.accumulate(phase - creep) + creep
