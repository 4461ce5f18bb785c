"""WalkTheDog's retrieval: motion from one code of the manifold, at a chosen frequency."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Ints
from ..errors import RestrideError
from ..motion.route import check_length
from ..steps import Steps
from ..transfer.costs import FASTEST, SLOWEST
from ..transfer.matching import MatchQuery, match
from ..transfer.stitching import MatchedPlan, stitch
from .learned import LearnedRepertoire

MOST_RETIMING = 4.0  # times the code's usual frequency, either way
RATES = (0.5 / MOST_RETIMING, 2 * MOST_RETIMING)  # the limits on one stride, which may be far from the usual
OTHER_CODE_COST = 4.0  # the same for every other code, so that a neighbour will not do


def plan_retrieval(
    repertoire: LearnedRepertoire, code: int, frequency: float, cycles: float, fps: float
) -> Steps[MatchedPlan]:
    """The matcher's answer to `cycles` turns of one ellipse. The body keeps its own travel."""
    database, codes = (yield from repertoire.database()), (yield from repertoire.database_codes())
    recorded = database.own_lap & (database.owner != database.frozen)
    own = recorded & (codes == code)
    if not own.any():
        listed = ", ".join(map(str, np.unique(codes[recorded])))
        raise RestrideError(f"The character has no motion with code {code}. Its codes are {listed}.")
    strides, beats = (database.keeping_time(beat=beat)[own].mean() > 0.5 for beat in (False, True))
    keeps_time = strides or beats
    usual = float(np.median(database.frequencies()[own]))
    if keeps_time and not usual / MOST_RETIMING <= frequency <= usual * MOST_RETIMING:
        lowest, highest = 1.05 * usual / MOST_RETIMING, 0.95 * usual * MOST_RETIMING  # valid once rounded
        raise RestrideError(
            f"Code {code} was recorded at about {usual:.2g} Hz, too far from {frequency:g} Hz. "
            f"Choose between {lowest:.2g} and {highest:.2g} Hz."
        )
    check_length(cycles / frequency * fps)
    frames = max(3, round(cycles / frequency * fps) + 1)

    def cost(_frames: Ints, places: Ints, _rate: Floats) -> Floats:
        return np.where(codes[places] == code, 0, OTHER_CODE_COST)

    phase = frequency * np.arange(frames) / fps
    query = MatchQuery(fps, phase, np.full(frames, strides), 1 / frequency, cost, RATES, beating=bool(beats))
    matches = yield from match(query, database)
    matched = stitch(matches, database, fps, frames)
    plan = matched.plan
    if not keeps_time:
        plan = plan.warned(f"Code {code} holds no strides or beats, so it plays at its own pace.")
    if not SLOWEST < (rate := np.median([each.rate for each in matches])) < FASTEST:
        plan = plan.warned(f"The motion plays at {rate:.0%} of its recorded pace, to reach {frequency:g} Hz.")
    if (share := (codes[matched.places] == code).mean()) < 0.5:
        plan = plan.warned(f"Code {code} is only passed through: {share:.0%} of the frames have it.")
    return replace(matched, plan=plan)
