"""Motion from one component of the manifold, at a chosen frequency."""

import numpy as np

from ..errors import RestrideError
from ..motion.route import check_length, plan_route
from ..steps import Steps
from ..transfer.costs import FASTEST, SLOWEST, MatchQuery
from ..transfer.matching import match
from ..transfer.planning import Matched, played_phase, played_places
from ..transfer.repertoire import Repertoire
from ..transfer.sampling import nearest
from ..transfer.stitching import stitch

MOST_RETIMING = 4.0
CODE_WEIGHT = 4.0  # for any frame of another code


def plan_retrieval(
    repertoire: Repertoire, code: int, frequency: float, cycles: float, fps: float
) -> Steps[Matched]:
    """The matcher's answer to `cycles` turns of one ellipse. The body keeps its own travel."""
    assert repertoire.model is not None
    library = yield from repertoire.library()
    own = (library.code == code) & library.own_lap & (library.owner != library.held)
    if not own.any():
        codes = ", ".join(map(str, np.unique(library.code)))
        raise RestrideError(f"The character has no motion with code {code}. Its codes are {codes}.")
    keeps_time = library.going[own].mean() > 0.5
    frequencies = np.gradient(library.phase) * library.rate[library.owner]
    usual = float(np.median(frequencies[own]))
    if keeps_time and not usual / MOST_RETIMING <= frequency <= usual * MOST_RETIMING:
        raise RestrideError(
            f"Code {code} was recorded at about {usual:.2g} Hz, too far from {frequency:g} Hz. "
            f"Choose between {1.05 * usual / MOST_RETIMING:.2g} and {0.95 * usual * MOST_RETIMING:.2g} Hz."
        )
    check_length(cycles / frequency * fps)
    times = np.arange(max(3, round(cycles / frequency * fps) + 1)) / fps
    request = MatchQuery(
        times=times,
        phase=frequency * times,
        going=np.full(len(times), keeps_time),
        code=np.full(len(times), code),
        gait=None,
        traits=None,
        stride=1 / frequency,
        # Each code is as far from every other as can be, so that a neighbour will not do.
        ellipses=np.eye(len(repertoire.model.codebook))[:, :, None] * np.array([1.0, 0.0]),
        code_weight=CODE_WEIGHT,
        rates=(0.5 / MOST_RETIMING, 2 * MOST_RETIMING),
    )
    matches = yield from match(request, library)
    plan = plan_route(stitch(matches, library), fps, len(times))
    places = played_places(matches, times)
    at = nearest(places, len(library.code))
    played = library.code[at]
    rate = np.median([(each.stop - each.start) / library.rate[each.owner] / each.seconds for each in matches])
    warnings = []
    if not keeps_time:
        warnings.append(f"Code {code} holds no strides, so it plays at its own pace.")
    if not SLOWEST < rate < FASTEST:
        warnings.append(f"The motion plays at {rate:.0%} of its recorded pace, to reach {frequency:g} Hz.")
    if (played == code).mean() < 0.5:
        warnings.append(
            f"Code {code} is only passed through: {(played == code).mean():.0%} of the frames have it."
        )
    return Matched(plan.warned(*warnings), played_phase(library, places), library.going[at], played)
