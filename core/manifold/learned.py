"""Transfer on a manifold: the codes add a cost, and the learned phase keeps time where no other is known.

A footfall or a repeat that was measured is more exact than the network's guess at it. But the network knows
a beat that it has learned from one window, where measuring takes two steady cycles.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ..analysis.acts.beats import Beat
from ..analysis.gaits import Gait
from ..arrays import Floats, Ints
from ..maths.signals import runs
from ..motion.clip import Clip
from ..motion.course import Course
from ..motion.route import as_recorded
from ..steps import Steps
from ..transfer.phase import PhaseTrack, with_beat
from ..transfer.planning import TransferOptions, plan_transfer
from ..transfer.repertoire import Repertoire
from ..transfer.sampling import nearest, respaced
from ..transfer.shortfalls import warnings_of
from ..transfer.stitching import MatchedPlan
from .model import Encoding, Model

CODE_WEIGHT = 0.5  # per squared distance between two codes' ellipses
SHORTEST_KNOWN_BEAT = 0.75  # cycles
UNUSED = 1e-3  # of a database: a code with a smaller share has no motion to offer


@dataclass(frozen=True)
class LearnedOptions(TransferOptions):
    code_weight: float = CODE_WEIGHT


class LearnedRepertoire(Repertoire):
    """The clips of `footfalls`, with the codes and the further beats that `model` reads in them."""

    def __init__(self, footfalls: Repertoire, model: Model) -> None:
        super().__init__(footfalls.body, footfalls.styles, footfalls.stats)
        self.footfalls, self.model = footfalls, model
        self._encodings: dict[Clip, Encoding] = {}

    def encoding(self, phase_track: PhaseTrack) -> Steps[Encoding]:
        if phase_track.clip not in self._encodings:
            self._encodings[phase_track.clip] = yield from self.model.encode(self.body, phase_track)
        return self._encodings[phase_track.clip]

    def phase_track(self, clip: Clip) -> Steps[PhaseTrack]:
        phase_track = yield from self.footfalls.phase_track(clip)
        style = self.styles[clip]
        if style.is_gesture or phase_track.clip.cyclic:
            return phase_track
        encoding, traits = (yield from self.encoding(phase_track)), phase_track.traits
        untimed = respaced(~(traits.going | traits.beating), len(encoding.rows))
        untimed &= respaced(style.may_beat, len(encoding.rows))
        for start, stop in runs(encoding.beating & untimed):
            rows, phase = encoding.rows[start:stop], encoding.phase[start:stop]
            if phase[-1] - phase[0] >= SHORTEST_KNOWN_BEAT:
                phase_track = with_beat(phase_track, Beat(rows, phase))
        return phase_track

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
    delay = len(matched.plan) - len(as_recorded(clip, course.fps))
    at = nearest((np.arange(len(matched.plan)) - delay) / course.fps * phase_track.sample_rate, len(wanted))
    asked, traits = wanted[at], phase_track.traits[at]
    usage = np.bincount(own[database.own_lap], minlength=len(ellipses))
    # A posture, a leap or a beat gets the target's own whatever its code, or else a warning of its own.
    lacking = (usage[asked] < UNUSED * usage.sum()) & traits.going & (traits.gait != Gait.OTHER)
    listed = ", ".join(map(str, np.unique(asked[lacking])))
    text = f"the source is in a part of the manifold where the target has no motion (code {listed})"
    warnings = warnings_of({text: lacking}, course, source.stats.stride)
    return replace(matched, plan=matched.plan.warned(*warnings))
