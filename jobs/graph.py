"""Building a character's essential graph, and labelling its clips."""

import math
from dataclasses import dataclass, replace
from typing import Self

from bpy.types import Object

from ..core.body import Body
from ..core.clip import Clip
from ..core.errors import RestrideError
from ..core.graph.graph import Ban, Graph, build
from ..core.graph.network import Network
from ..core.graph.nodes import Nodes, sample_nodes
from ..core.graph.report import GraphReport, describe, picture
from ..core.names import MIRRORED
from ..core.steps import Progress, Steps, finish
from ..scene import graphs
from ..scene.character import Character
from ..scene.checksums import checksum
from ..scene.clips import entry_for
from ..scene.kinds import character_of
from ..scene.library import Library
from ..scene.properties.graph import graph_settings
from ..scene.properties.links import linked_name
from ..scene.properties.rows import remove_row, rows, set_lines, store
from ..scene.session import cached
from ..scene.storage import FORMAT
from .delivery import read_clips
from .graph_requests import is_number
from .job import Job, as_numbers, in_one_step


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
        bans = []
        for row in rows(settings.bans):
            source, target = linked_name(obj, row, "source"), linked_name(obj, row, "target")
            if source and target:
                bans.append(Ban(source, row.leaves, target, row.arrives))
        alpha = float(f"{settings.alpha if alpha is None else alpha:.5g}")
        return cls(
            Library(character), alpha, settings.mirror if mirror is None else bool(mirror), tuple(bans)
        )

    def checksum(self) -> int:
        identity = self.library.identity
        bans = [
            (identity(each.source), each.leaves, identity(each.target), each.arrives) for each in self.bans
        ]
        return checksum(self.library.checksum(), self.alpha, self.mirror, bans)

    def open(self) -> Steps["OpenGraph"]:
        """From memory, or from the file, or built: whichever is the first to fit the clips and settings."""
        library, alpha, bans = self.library, self.alpha, self.bans
        yield from library.load()
        obj, body, clips = library.character.obj, library.character.body, tuple(library.clips.values())
        nodes = yield from cached(
            obj, "nodes", (body, clips, self.mirror), lambda: _nodes(body, clips, self.mirror)
        )
        notes = library.notes
        if self.mirror and len(nodes.clips) < 2 * len(clips):
            notes += (f"'{obj.name}' is not symmetric, so its clips were not mirrored.",)

        def find() -> Steps[Graph]:
            return graphs.stored_graph(obj, nodes, alpha) or (yield from build(nodes, alpha))

        graph = yield from cached(obj, "graph", (nodes, alpha), find)
        tags = library.tags()
        if len(nodes.clips) > len(clips):
            tags += tuple(replace(tag, clip=tag.clip + MIRRORED) for tag in tags)

        def prepare() -> Steps[Network]:
            # A small graph may have had only the banned way between two clips, and is quick to build again.
            searched = (yield from build(nodes, alpha, bans)) if bans and graph.exact else graph
            yield Progress("Labelling the clips", 0)
            return Network(body, searched, tags, bans)

        network = yield from cached(obj, "network", (graph, tags, bans), prepare)
        return OpenGraph(self, graph, network, notes)


@dataclass(frozen=True)
class OpenGraph:
    """Nothing is stored until `keep`."""

    source: GraphSource
    graph: Graph
    network: Network
    notes: tuple[str, ...]

    def keep(self, *, draw: bool = False) -> GraphReport:
        obj, network = self.source.library.character.obj, self.network
        settings = graph_settings(obj)
        report = network.kept(("report", self.notes), lambda: describe(network, self.notes))
        if f"{settings.alpha:.5g}" != f"{self.source.alpha:.5g}":
            settings.alpha = self.source.alpha
        store(settings, mirror=self.source.mirror)
        fresh = graphs.stored_graph(obj, self.graph.nodes, self.graph.alpha) is None
        if fresh:
            graphs.store_graph(obj, self.graph)
        if (fresh and settings.image) or (draw and not settings.image):
            graphs.store_picture(obj, picture(network))
        set_lines(settings.summary, report.summary)
        set_lines(settings.problems, report.problems)
        set_lines(settings.stops, (name for name, each in network.behaviours.named.items() if not each.pace))
        return report


def _nodes(body: Body, clips: tuple[Clip, ...], mirror: bool) -> Steps[Nodes]:
    everything = list(clips)
    for index, clip in enumerate(clips if mirror else ()):
        yield Progress("Mirroring the clips", index / len(clips))
        if twin := body.mirrored(clip):
            everything.append(twin)
    return (yield from sample_nodes(body, everything))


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
    return opened.keep(draw=True)


@in_one_step
def label_clip(
    obj: Object, clip: str | None, behaviour: str, frames: tuple[float, float] | None = None
) -> None:
    """Label a clip, or a first to a last frame of it. That wins over what is detected; "" clears it."""
    character = character_of(obj)
    source, labels = character.source(clip), graph_settings(obj).labels
    if not isinstance(behaviour, str):
        raise RestrideError(f"behaviour is {behaviour!r}, and must be a label such as 'walk'.")
    first, last = (-math.inf, math.inf) if frames is None else as_numbers("frames", frames, (2,)).tolist()
    if first > last:
        raise RestrideError(f"frames is {frames!r}, and must be a first and a last frame.")
    if frames is not None and behaviour:
        [(_, motion)] = finish(read_clips(character, source))
        start, end = motion.first_frame, motion.last_frame
        if last < start or first > end:
            raise RestrideError(f"frames is {frames!r}, and '{source.name}' plays {start:g} to {end:g}.")
    entry = entry_for(obj, source)
    for index, each in reversed(list(enumerate(labels))):
        if (
            linked_name(obj, each, "clip") == source.name
            and first <= each.frames[0]
            and each.frames[1] <= last
        ):
            remove_row(labels, index)
    if frames is None:
        entry.behaviour = behaviour
    elif behaviour:
        store(labels.add(), clip=source.name, behaviour=behaviour, frames=(first, last))
