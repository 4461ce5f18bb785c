"""The one loader of all a character's clips, for the methods that choose among them."""

from dataclasses import dataclass, field

from ..core.clip import Clip
from ..core.errors import RestrideError
from ..core.graph.behaviours import Tag
from ..core.names import MIRRORED
from ..core.steps import Progress, Steps
from .character import Character
from .checksums import checksum
from .clips import ClipSource
from .properties.graph import graph_settings
from .properties.links import linked_name
from .properties.rows import rows


@dataclass(eq=False)
class Library:
    character: Character
    clips: dict[int, Clip] = field(default_factory=dict)  # by number; filled by `load`
    left_out: dict[int, str] = field(default_factory=dict)  # why each broken clip cannot be read

    def __post_init__(self) -> None:
        self.character.source()

    def load(self) -> Steps[None]:
        """A broken clip is left out, so that it does not block the others."""
        character = self.character
        if self.clips:
            return
        yield from character.load()
        for index, source in enumerate(character.sources):
            yield Progress(f"Reading the clips of '{character.obj.name}'", index / len(character.sources))
            character.source(source.name)  # two clips of one name are refused
            try:
                self.clips[source.number] = yield from character.clip(source)
            except RestrideError as error:
                self.left_out[source.number] = str(error)
        if not self.clips:
            raise RestrideError(next(iter(self.left_out.values())))

    @property
    def notes(self) -> tuple[str, ...]:
        numbered = self.character.numbered
        return tuple(f"Left out '{numbered(number).name}'. {why}" for number, why in self.left_out.items())

    def clip(self, source: ClipSource) -> Clip:
        if source.number in self.left_out:
            raise RestrideError(self.left_out[source.number])
        return self.clips[source.number]

    def source_named(self, name: str) -> ClipSource:
        """The name may be that of a mirror image."""
        is_own = any(source.name == name for source in self.character.sources)
        return self.character.source(name if is_own else name.removesuffix(MIRRORED))

    def identity(self, name: str) -> tuple[int, bool] | str:
        """What a clip's name stands for, which stays the same when the clip is renamed."""
        for mirrored in (False, True):
            for source in self.character.sources:
                if source.name + MIRRORED * mirrored == name:
                    return source.number, mirrored
        return name

    def tags(self) -> tuple[Tag, ...]:
        """The user's labels: those of whole clips, and then those of ranges of frames, which win."""
        obj = self.character.obj
        tags = [Tag(source.name, source.behaviour) for source in self.character.sources]
        for row in rows(graph_settings(obj).labels):
            if name := linked_name(obj, row, "clip"):
                tags.append(Tag(name, row.behaviour, tuple(row.frames)))
        return tuple(tag for tag in tags if tag.label.strip())

    def checksum(self) -> int:
        character = self.character
        labels = [(self.identity(tag.clip), tag.label, tag.frames) for tag in self.tags()]
        return checksum(
            character.body_checksum(), list(map(character.clip_checksum, character.sources)), labels
        )
