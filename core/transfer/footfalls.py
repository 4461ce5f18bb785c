"""A phase with no training: it passes a whole number each time the left hind foot comes down.

A *trip* is a run of samples in which the body is going, with no stop.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from ..arrays import Flags, Floats, Ints
from ..maths.rotations import norm
from ..maths.signals import running_sum, runs, smooth

SHORTEST_SWING = 0.07  # body sizes that a foot gains on the body and loses again
BODY_SMOOTHING = 0.1  # seconds
FEET_SMOOTHING = 0.6  # seconds, which evens out single steps
SLOWEST_BODY = 0.5  # of the feet's mean speed
ONE_STEP_STRIDES = (0.5, 1.5)  # times the usual stride: the limits on one that is judged from a single step
LATEST_LANDING = 0.25  # usual strides between the peak of a foot's lead and the start of its plant
CREEP = 1e-4  # cycles per sample: the least that a phase advances, so that it can be inverted


def left_hind_foot(feet: Floats) -> int:
    """The index of the rearmost foot on the left, from (feet, 3) mean positions in the track's space."""
    left = feet[:, 1] >= feet[:, 1].mean()
    return int(np.where(left, feet[:, 0], np.inf).argmin())


def foot_leads(feet: Floats, body: Floats, sample_rate: float) -> Floats:
    """(samples, feet): how much further each of the (samples, feet, 3) `feet` has gone than `body`.

    It rises in a swing and falls in a plant, whichever way the body goes, and so peaks at a footfall.
    """
    foot_steps = norm(np.diff(feet[..., :2], axis=0))
    body_steps = norm(np.diff(smooth(body[:, :2], BODY_SMOOTHING * sample_rate), axis=0))
    # In a turn on the spot the feet go somewhere and the body does not, so its speed is given a floor.
    least = SLOWEST_BODY * gaussian_filter1d(foot_steps.mean(axis=1), FEET_SMOOTHING * sample_rate)
    return running_sum(foot_steps - np.maximum(body_steps, least)[:, None])


def footfalls(lead: Floats) -> Floats:
    """The fractional samples of the clear peaks of a (samples,) lead in body sizes, by fitting parabolas."""
    found = find_peaks(lead, prominence=SHORTEST_SWING)[0]
    before, top, after = lead[found - 1], lead[found], lead[found + 1]
    return found + 0.5 * (before - after) / np.minimum(before - 2 * top + after, -1e-12)


def strides_between(falls: Floats, going: Flags) -> Floats:
    """The samples from each footfall to the next, where the body never stops between them."""
    stops = np.cumsum(~going)[np.rint(falls).astype(int)]
    return np.diff(falls)[np.diff(stops) == 0]


def on_landings(falls: Floats, landings: Floats, usual: float, row: float) -> Floats:
    """The footfalls, moved to where their plants begin. `usual` is a stride and `row` a row, in samples.

    A foot stops gaining on the body before it lands, and by more in a sharp turn or a stop. Plants begin on
    whole rows, so a footfall keeps its fraction of one.
    """
    if not len(falls) or not len(landings):
        return falls
    late = landings[np.abs(landings - falls[:, None]).argmin(axis=1)] - falls
    lands = np.abs(late) < LATEST_LANDING * usual
    if not lands.any():
        return falls
    usually = np.median(late[lands])
    moved = falls + np.where(lands, np.clip(usually, late - row / 2, late + row / 2), usually)
    return moved if (np.diff(moved) > row).all() else falls + usually


def stride_phase(
    leads: Floats, going: Flags, usual: float, landings: Floats | None = None, row: float = 1
) -> Floats:
    """(samples,) in cycles, always rising, from (samples, feet) `leads` with the left hind foot's first.

    While the body is not `going` the phase runs on, about one cycle in the `usual` number of samples.
    `landings` are the samples at which that foot's plants begin, to within a `row`.
    """
    falls = [footfalls(lead) for lead in leads.T]
    if landings is not None:
        falls[0] = on_landings(falls[0], landings, usual, row)
    samples = np.arange(len(going))
    known, values = np.zeros(0), np.zeros(0)
    for start, stop in runs(going):
        phase = _trip_phase([own[(own > start) & (own < stop)] for own in falls], samples[start:stop], usual)
        if len(known):  # add the whole cycles that fit the rest before this trip, and keep the phase rising
            behind, rest = values[-1] - phase[0], (start - known[-1]) / usual
            phase += max(np.rint(behind + rest), np.floor(behind) + 1)
        known, values = np.append(known, samples[start:stop]), np.append(values, phase)
    if not len(known):
        return samples / usual
    beyond = samples - np.clip(samples, known[0], known[-1])
    return rising(np.interp(samples, known, values) + beyond / usual)


def _trip_phase(falls: list[Floats], samples: Ints, usual: float) -> Floats:
    """The phase at the `samples` of one trip, from each foot's footfalls during it."""
    own = falls[0]
    if len(own) > 1:
        beyond = samples - np.clip(samples, own[0], own[-1])
        stride = np.where(beyond < 0, own[1] - own[0], own[-1] - own[-2])
        return np.interp(samples, own, np.arange(len(own))) + beyond / stride
    strides = np.concatenate([np.diff(each) for each in falls])
    period = float(np.median(strides)) if len(strides) else usual
    if [len(each) for each in falls] == [1, 1]:  # a biped's single step is half a stride
        period = usual * np.clip(2 * abs(own[0] - falls[1][0]) / usual, *ONE_STEP_STRIDES)
    return (samples - (own[0] if len(own) else samples[0])) / period


def rising(phase: Floats) -> Floats:
    """The unwrapped `phase`, waiting wherever it would go backwards."""
    creep = CREEP * np.arange(len(phase))
    return np.maximum.accumulate(phase - creep) + creep
