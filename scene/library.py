"""The one loader of all a character's clips, for the methods that choose among them."""

from dataclasses import dataclass, field

from ..core.analysis.behaviours import Tag
from ..core.analysis.library import Analysis, analyse
from ..core.analysis.nodes import sample_nodes
from ..core.errors import RestrideError
from ..core.motion.body import Body
from ..core.motion.clip import Clip
from ..core.steps import Progress, Steps
from .blocks.checksums import checksum
from .character import Character
from .clips import ClipSource
from .properties.graph import graph_settings
from .properties.rows import rows
from .session import cached
from .showing import is_shot


@dataclass(eq=False)
class Library:
    character: Character
    clips: dict[int, Clip] = field(default_factory=dict)  # by number; filled by `load`
    left_out: dict[int, str] = field(default_factory=dict)  # why each broken clip cannot be read
    shots: set[int] = field(default_factory=set)  # the listed results, which only repeat the other clips

    def __post_init__(self) -> None:
        self.character.source()  # it lists what plays if there is no list, and refuses if nothing does

    def load(self) -> Steps[None]:
        """Read the clips, once. A broken one is left out, so that it does not block the others."""
        character = self.character
        if self.clips:
            return
        yield from character.load()
        shots = (each for each in character.sources if is_shot(each.action or each.object))
        self.shots = {source.number for source in shots if not source.behaviour.strip()}
        if len(self.shots) == len(character.sources):
            self.shots.clear()
        for index, source in enumerate(character.sources):
            yield Progress(f"Reading the clips of '{character.obj.name}'", index / len(character.sources))
            character.source(source.name)  # two clips of one name are refused
            if source.number in self.shots:
                continue
            try:
                self.clips[source.number] = yield from character.clip(source)
            except RestrideError as error:
                self.left_out[source.number] = str(error)
        if not self.clips:
            raise RestrideError(next(iter(self.left_out.values())))

    def analysis(self, *, mirror: bool = False) -> Steps[Analysis]:
        """With `mirror`, of the clips and then of their mirror images, if the body is symmetric."""
        yield from self.load()
        obj, body = self.character.obj, self.character.body
        clips, tags = tuple(self.clips.values()), self.tags()
        if mirror:
            clips += yield from cached(obj, "mirror images", (body, clips), lambda: _mirrored(body, clips))
        nodes = yield from cached(obj, ("nodes", mirror), clips, lambda: sample_nodes(body, clips))
        return (
            yield from cached(
                obj, ("analysis", mirror), (nodes, tags), lambda: analyse(body, clips, tags, nodes)
            )
        )

    @property
    def notes(self) -> tuple[str, ...]:
        numbered = self.character.numbered
        return tuple(f"Left out '{numbered(number).name}'. {why}" for number, why in self.left_out.items())

    def clip(self, source: ClipSource) -> Clip:
        if source.number in self.left_out:
            raise RestrideError(self.left_out[source.number])
        if source.number in self.shots:
            raise RestrideError(
                f"Clip '{source.name}' is a result, so no new motion is made from it. "
                "Give it a behaviour label to use it all the same."
            )
        return self.clips[source.number]

    def tags(self) -> tuple[Tag, ...]:
        """The user's labels: those of whole clips, and then those of ranges of frames, which win."""
        tags = [Tag(source.number, source.behaviour) for source in self.character.sources]
        for row in rows(graph_settings(self.character.obj).labels):
            tags.append(Tag(row.clip_link.number, row.behaviour, tuple(row.frames)))
        return tuple(tag for tag in tags if tag.label.strip())

    def checksum(self) -> int:
        character = self.character
        clips = list(map(character.clip_checksum, character.sources))
        return checksum(character.body_checksum(), clips, self.tags())


def _mirrored(body: Body, clips: tuple[Clip, ...]) -> Steps[tuple[Clip, ...]]:
    images = []
    for index, clip in enumerate(clips):
        yield Progress("Mirroring the clips", index / len(clips))
        images.append(body.mirrored(clip))
    return tuple(filter(None, images))
