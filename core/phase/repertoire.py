"""A character's clips with all that is derived from them, worked out once and on demand."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..body import Body
from ..clip import Clip
from ..graph.behaviours import Tag
from ..steps import Progress, Steps
from .gaits import Gaits, read_gaits
from .library import Library, make_library
from .model import Encoding, Model, encoded_rhythm
from .rhythm import Habits, Rhythm, read_habits, read_rhythm


@dataclass(frozen=True, eq=False)
class Repertoire:
    body: Body
    clips: tuple[Clip, ...]
    gaits: dict[Clip, Gaits]
    habits: Habits
    model: Model | None = None  # with none, the phase is that of the footfalls
    _plain: dict[Clip, Rhythm] = field(default_factory=dict, repr=False)
    _encodings: dict[Clip, Encoding] = field(default_factory=dict, init=False, repr=False)
    _library: list[Library] = field(default_factory=list, init=False, repr=False)

    def plain_rhythm(self, clip: Clip) -> Rhythm:
        if clip not in self._plain:
            self._plain[clip] = read_rhythm(self.body, self.habits, clip, self.gaits[clip])
        return self._plain[clip]

    def encoding(self, clip: Clip) -> Steps[Encoding]:
        assert self.model is not None
        if clip not in self._encodings:
            self._encodings[clip] = yield from self.model.encode(self.body, self.plain_rhythm(clip))
        return self._encodings[clip]

    def rhythm(self, clip: Clip) -> Steps[Rhythm]:
        yield Progress("Finding the phase", self.clips.index(clip) / len(self.clips))
        plain = self.plain_rhythm(clip)
        return encoded_rhythm(plain, (yield from self.encoding(clip))) if self.model else plain

    def rhythms(self) -> Steps[list[Rhythm]]:
        found = []
        for clip in self.clips:
            found.append((yield from self.rhythm(clip)))
        return found

    def library(self) -> Steps[Library]:
        if not self._library:
            self._library.append(
                (yield from make_library(self.body, self.habits, (yield from self.rhythms())))
            )
        return self._library[0]


def read_repertoire(body: Body, clips: Sequence[Clip], tags: Sequence[Tag] = ()) -> Steps[Repertoire]:
    """Every clip needs at least two rows."""
    gaits = yield from read_gaits(body, clips, tags)
    return Repertoire(body, tuple(clips), gaits, (yield from read_habits(body, gaits)))
