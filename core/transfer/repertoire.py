"""A character's clips with all that is derived from them, worked out once and on demand."""

from dataclasses import dataclass, field

from ..analysis.library import Analysis
from ..manifold.model import Encoding, Model, encoded_rhythm
from ..motion.body import Body
from ..motion.clip import Clip
from ..steps import Progress, Steps
from .database import MotionDatabase, make_database
from .gaits import Gaits, read_gaits
from .phase import PhaseTrack, StrideStats, read_habits, read_rhythm


@dataclass(frozen=True, eq=False)
class Repertoire:
    body: Body
    clips: tuple[Clip, ...]
    gaits: dict[Clip, Gaits]
    habits: StrideStats
    model: Model | None = None  # with none, the phase is that of the footfalls
    _plain: dict[Clip, PhaseTrack] = field(default_factory=dict, repr=False)
    _encodings: dict[Clip, Encoding] = field(default_factory=dict, init=False, repr=False)
    _library: list[MotionDatabase] = field(default_factory=list, init=False, repr=False)

    def plain_rhythm(self, clip: Clip) -> PhaseTrack:
        if clip not in self._plain:
            self._plain[clip] = read_rhythm(self.body, self.habits, clip, self.gaits[clip])
        return self._plain[clip]

    def encoding(self, clip: Clip) -> Steps[Encoding]:
        assert self.model is not None
        if clip not in self._encodings:
            self._encodings[clip] = yield from self.model.encode(self.body, self.plain_rhythm(clip))
        return self._encodings[clip]

    def rhythm(self, clip: Clip) -> Steps[PhaseTrack]:
        yield Progress("Finding the phase", self.clips.index(clip) / len(self.clips))
        plain = self.plain_rhythm(clip)
        return encoded_rhythm(plain, (yield from self.encoding(clip))) if self.model else plain

    def rhythms(self) -> Steps[list[PhaseTrack]]:
        found = []
        for clip in self.clips:
            found.append((yield from self.rhythm(clip)))
        return found

    def library(self) -> Steps[MotionDatabase]:
        if not self._library:
            self._library.append(
                (yield from make_database(self.body, self.habits, (yield from self.rhythms())))
            )
        return self._library[0]


def read_repertoire(analysis: Analysis) -> Steps[Repertoire]:
    """Clips of under three rows have no phase, and are left out."""
    gaits = {clip: own for clip, own in read_gaits(analysis).items() if has_phase(clip)}
    return Repertoire(analysis.body, tuple(gaits), gaits, (yield from read_habits(analysis.body, gaits)))


def has_phase(clip: Clip) -> bool:
    return clip.last >= 2
