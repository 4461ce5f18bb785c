"""Building a character's essential graph, and labelling its clips."""

import math
from dataclasses import dataclass
from typing import Self

from bpy.types import Object

from ..core.analysis.library import Analysis
from ..core.errors import RestrideError
from ..core.graph.build.graph import Ban, Graph, build
from ..core.graph.build.report import GraphReport, describe, picture
from ..core.graph.build.search_graph import SearchGraph
from ..core.graph.build.stages import KnownStages
from ..core.steps import Progress, Steps, finish
from ..scene.blocks.checksums import checksum
from ..scene.character import Character
from ..scene.clips import entry_for
from ..scene.kinds import character_of
from ..scene.library import Library
from ..scene.properties.graph import graph_settings
from ..scene.properties.links import linked_id
from ..scene.properties.rows import remove_row, rows, set_lines, store
from ..scene.session import cached, memo
from ..scene.storage import FORMAT, graphs
from .cues import is_number
from .delivery import read_clips
from .job import Job, as_clip_frames, in_one_step
from .survey import store_gaits


def _rounded(alpha: float) -> float:
    """To five digits, so that it is the same after a .blend has stored it in single precision."""
    return float(f"{alpha:.5g}")


@dataclass(frozen=True)
class GraphSource:
    """All that a character's graph is made from."""

    library: Library
    alpha: float
    mirror: bool
    bans: tuple[Ban, ...]

    @classmethod
    def of(cls, character: Character, alpha: float | None = None, mirror: bool | None = None) -> Self:
        obj, settings = character.obj, graph_settings(character.obj)
        if settings.format > FORMAT:
            raise RestrideError(
                f"The graph of '{obj.name}' was set up by a newer Restride. Update the extension."
            )
        bans = [
            Ban(linked_id(row, "source"), row.leaves, linked_id(row, "target"), row.arrives)
            for row in rows(settings.bans)
        ]
        alpha = _rounded(settings.alpha if alpha is None else alpha)
        mirror = settings.mirror if mirror is None else bool(mirror)
        return cls(Library(character), alpha, mirror, tuple(bans))

    def checksum(self) -> int:
        return checksum(self.library.checksum(), self.alpha, self.mirror, self.bans)

    def open(self) -> Steps["OpenGraph"]:
        """The graph from memory, or else from the file, or else newly built. A stale one is passed over."""
        library, alpha, bans = self.library, self.alpha, self.bans
        analysis = yield from library.analysis(mirror=self.mirror)
        obj, nodes, notes = library.character.obj, analysis.nodes, library.notes
        if self.mirror and len(analysis.clips) < 2 * len(library.clips):
            notes += (f"'{obj.name}' is not symmetric, so its clips were not mirrored.",)

        def find() -> Steps[Graph]:
            stages: KnownStages = memo(obj, "graph stages")
            return graphs.stored_graph(obj, nodes, alpha) or (yield from build(nodes, alpha, known=stages))

        graph = yield from cached(obj, "graph", (nodes, alpha), find)

        def prepare() -> Steps[SearchGraph]:
            # A small graph may have had only the banned way between two clips, and is quick to build again.
            searched = (yield from build(nodes, alpha, bans)) if bans and graph.exact else graph
            yield Progress("Preparing the search", 0)
            return SearchGraph(analysis, searched, bans)

        search_graph = yield from cached(obj, "search graph", (graph, analysis, bans), prepare)
        return OpenGraph(self, analysis, graph, search_graph, notes)


@dataclass(frozen=True)
class OpenGraph:
    """A graph that is ready for searching. The file does not change until `save`."""

    source: GraphSource
    analysis: Analysis
    graph: Graph  # with no bans, as it is stored
    search_graph: SearchGraph
    notes: tuple[str, ...]

    def save(self, *, draw: bool = False) -> GraphReport:
        """Store it on the character with its settings and report. With `draw`, it gets a picture too."""
        obj, searched = self.source.library.character.obj, self.search_graph
        settings = graph_settings(obj)
        report = searched.remembered(("report", self.notes), lambda: describe(searched, self.notes))
        if _rounded(settings.alpha) != self.source.alpha:
            settings.alpha = self.source.alpha
        store(settings, mirror=self.source.mirror)
        is_new = graphs.stored_graph(obj, self.graph.nodes, self.graph.alpha) is None
        if is_new:
            graphs.store_graph(obj, self.graph)
        needs_picture = is_new if settings.image else draw
        if needs_picture:
            graphs.store_picture(obj, picture(searched))
        set_lines(settings.summary, report.summary)
        set_lines(settings.problems, report.problems)
        set_lines(settings.stops, (name for name, each in searched.behaviours.named.items() if not each.pace))
        store_gaits(obj, self.analysis)
        return report


@Job
def build_graph(obj: Object, *, alpha: float | None = None, mirror: bool | None = None) -> Steps[GraphReport]:
    """Build the essential graph of a character's clips, unless it is up to date, and draw its cost matrix.

    A transition costs its deformation plus `alpha` times its duration. `mirror` adds each clip with left
    and right swapped. Both default to the character's settings, which start as 0.1 and False.
    """
    if alpha is not None and not (is_number(alpha) and alpha >= 0):
        raise RestrideError(f"alpha is {alpha!r}, and must be a number from zero up.")
    character = character_of(obj)
    opened = yield from GraphSource.of(character, alpha, mirror).open()
    yield Progress("Drawing the costs", 0)
    selected = character.source()
    if clip := opened.source.library.clips.get(selected.number):
        character.remember(selected, clip)
    return opened.save(draw=True)


@in_one_step
def label_clip(
    obj: Object, clip: str | None, behaviour: str, frames: tuple[float, float] | None = None
) -> None:
    """Label a clip, or a first to a last frame of it. That wins over what is detected; "" clears it."""
    character = character_of(obj)
    source, labels = character.source(clip), graph_settings(obj).labels
    if not isinstance(behaviour, str):
        raise RestrideError(f"behaviour is {behaviour!r}, and must be a label such as 'walk'.")
    first, last = (-math.inf, math.inf) if frames is None else as_clip_frames(frames)
    if frames is not None and behaviour:
        [(_, recorded)] = finish(read_clips(character, source))
        start, end = recorded.first_frame, recorded.last_frame
        if last < start or first > end:
            raise RestrideError(f"frames is {frames!r}, and '{source.name}' plays {start:g} to {end:g}.")
    entry = entry_for(obj, source)
    for index, each in reversed(list(enumerate(labels))):
        if each.clip_link.number == entry.number and first <= each.frames[0] and each.frames[1] <= last:
            remove_row(labels, index)
    if frames is None:
        entry.behaviour = behaviour
    elif behaviour:
        store(labels.add(), clip=source.name, behaviour=behaviour, frames=(first, last))
