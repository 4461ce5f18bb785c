"""Transfer on a manifold: the learned phase takes the footfalls' place, and the codes add a cost."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints
from ..motion.clip import Clip
from ..motion.course import Course
from ..steps import Steps
from ..transfer.footfalls import rising
from ..transfer.phase import PhaseTrack, closed_phase
from ..transfer.planning import TransferOptions, plan_transfer
from ..transfer.repertoire import Repertoire
from ..transfer.sampling import nearest, respaced
from ..transfer.shortfalls import warnings_of
from ..transfer.stitching import MatchedPlan
from .model import Encoding, Model

CODE_WEIGHT = 0.5  # per squared distance between two codes' ellipses
UNUSED = 1e-3  # of a database: a code with a smaller share has no motion to offer


@dataclass(frozen=True)
class LearnedOptions(TransferOptions):
    code_weight: float = CODE_WEIGHT


class LearnedRepertoire(Repertoire):
    """The clips of `footfalls`, with the phase that `model` reads in them."""

    def __init__(self, footfalls: Repertoire, model: Model) -> None:
        super().__init__(footfalls.body, footfalls.styles, footfalls.stats)
        self.footfalls, self.model = footfalls, model
        self._encodings: dict[Clip, Encoding] = {}

    def encoding(self, phase_track: PhaseTrack) -> Steps[Encoding]:
        if phase_track.clip not in self._encodings:
            self._encodings[phase_track.clip] = yield from self.model.encode(self.body, phase_track)
        return self._encodings[phase_track.clip]

    def phase_track(self, clip: Clip) -> Steps[PhaseTrack]:
        footfalls = yield from self.footfalls.phase_track(clip)
        encoding = yield from self.encoding(footfalls)
        phase = rising(np.interp(footfalls.rows, encoding.rows, encoding.phase))
        return replace(footfalls, phase=closed_phase(phase, footfalls.clip))

    def codes(self, phase_tracks: Iterable[PhaseTrack]) -> Steps[Ints]:
        """The code of each sample of these phase tracks, end to end."""
        codes = []
        for each in phase_tracks:
            codes.append(respaced((yield from self.encoding(each)).code, len(each.phase)))
        return np.concatenate(codes)

    def database_codes(self) -> Steps[Ints]:
        """The code of each place in the database."""
        database = yield from self.database()
        return (yield from self.codes(database.phase_tracks))[database.sample]


def plan_learned_transfer(
    source: LearnedRepertoire, clip: Clip, target: LearnedRepertoire, course: Course, options: LearnedOptions
) -> Steps[MatchedPlan]:
    """`plan_transfer` for two characters of one manifold."""
    phase_track, database = (yield from source.phase_track(clip)), (yield from target.database())
    wanted, own = (yield from source.codes([phase_track])), (yield from target.database_codes())
    # WalkTheDog's distance on the manifold: between two ellipses' points at equal phase, as a mean square.
    ellipses = target.model.ellipses
    gaps = ((ellipses[:, None] - ellipses) ** 2).sum(axis=(2, 3)) / 2

    def code_cost(samples: Ints, places: Ints) -> Floats:
        return options.code_weight * gaps[wanted[samples], own[places]]

    matched = yield from plan_transfer(source, clip, target, course, options, code_cost)
    asked = wanted[nearest(np.arange(len(matched.plan)) / course.fps * phase_track.sample_rate, len(wanted))]
    usage = np.bincount(own[database.own_lap], minlength=len(ellipses))
    lacking = usage[asked] < UNUSED * usage.sum()
    listed = ", ".join(map(str, np.unique(asked[lacking])))
    text = f"the source is in a part of the manifold where the target has no motion (code {listed})"
    warnings = warnings_of({text: lacking}, course, source.stats.stride)
    return replace(matched, plan=matched.plan.warned(*warnings))
