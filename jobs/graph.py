"""Building a character's essential graph, and labelling its clips."""

import math
from dataclasses import dataclass

from bpy.types import Object

from ..core.body import Body
from ..core.clip import Clip
from ..core.errors import RestrideError
from ..core.graph.behaviours import Tag
from ..core.graph.graph import Ban, Graph, build
from ..core.graph.network import Network
from ..core.graph.nodes import Nodes, sample_nodes
from ..core.graph.report import GraphReport, describe, picture
from ..core.steps import Progress, Steps, finish
from ..scene.cache import cached
from ..scene.character import Character
from ..scene.clips import ClipSource, entry_for
from ..scene.edits import comparing_only
from ..scene.graph import storage
from ..scene.graph.settings import FORMAT, graph_settings, rows_of
from ..scene.graph.tags import tags_of
from ..scene.kinds import character_of
from ..scene.settings import set_lines, store
from .delivery import open_clips
from .graph_requests import is_number
from .job import Job, as_numbers

BAN = ("source", "leaves", "target", "arrives")


@dataclass(frozen=True)
class Library:
    """A character's clips and their graph. Nothing is stored until `keep`."""

    character: Character
    clips: dict[str, tuple[ClipSource, Clip]]  # by name; a mirrored clip's name gives its original
    graph: Graph
    network: Network
    mirror: bool
    notes: tuple[str, ...]

    def keep(self, *, draw: bool = False) -> GraphReport:
        obj, network = self.character.obj, self.network
        settings, report = graph_settings(obj), network.kept("report", lambda: describe(network, self.notes))
        store(settings, alpha=self.graph.alpha, mirror=self.mirror)
        fresh = storage.stored_graph(obj, self.graph.nodes, self.graph.alpha) is None
        if fresh:
            storage.store_graph(obj, self.graph)
        if (fresh and settings.image) or (draw and not settings.image):
            storage.store_picture(obj, picture(network))
        stops = [name for name, each in network.behaviours.named.items() if not each.pace]
        for lines, texts in (
            (settings.summary, report.summary),
            (settings.problems, report.problems),
            (settings.stops, stops),
        ):
            if [line.name for line in lines] != texts:
                set_lines(lines, texts)
        return report


def open_library(
    obj: Object,
    alpha: float | None = None,
    mirror: bool | None = None,
    more_bans: tuple[Ban, ...] = (),
    *,
    thorough: bool = False,
) -> Steps[Library]:
    """From memory, or from the file, or built: whichever is the first to fit the clips and settings.

    If `thorough`, every key of a large library is compared, and not only those that may have been edited.
    """
    character, settings, owner = character_of(obj), graph_settings(obj), obj.session_uid
    if settings.format > FORMAT:
        raise RestrideError(
            f"The graph of '{obj.name}' was set up by a newer Restride. Update the extension."
        )
    alpha = float(f"{settings.alpha if alpha is None else alpha:.5g}")
    mirror = settings.mirror if mirror is None else bool(mirror)
    clips = {}
    with comparing_only(character, None if thorough else ()):
        yield from character.load()
        for index, source in enumerate(character.sources):
            yield Progress("Reading the clips", index / len(character.sources))
            clips[source.name] = (character.source(source.name), (yield from character.clip(source)))
    body, read = character.body, tuple(clip for _, clip in clips.values())
    nodes, twins = yield from cached(owner, "nodes", (body, read, mirror), lambda: _nodes(body, read, mirror))
    lacking = mirror and len(twins) < len(read)
    notes = (f"'{obj.name}' is not symmetric, so its clips were not mirrored.",) if lacking else ()

    def find() -> Steps[Graph]:
        return storage.stored_graph(obj, nodes, alpha) or (yield from build(nodes, alpha))

    graph = yield from cached(owner, "graph", (nodes, alpha), find)
    tags = tags_of(character)
    labels = tags + tuple(
        Tag(twin, tag.label, tag.frames) for tag in tags for twin, name in twins.items() if name == tag.clip
    )
    bans = (*(Ban(*row) for row in rows_of(settings.bans, *BAN)), *more_bans)

    def prepare() -> Steps[Network]:
        # A small graph may have had only the banned way between two clips, and is quick to build again.
        searched = (yield from build(nodes, alpha, bans)) if bans and graph.exact else graph
        yield Progress("Labelling the clips", 0)
        return Network(body, searched, labels, bans)

    network = yield from cached(owner, "network", (graph, labels, bans), prepare)
    clips |= {twin: clips[name] for twin, name in twins.items()}
    return Library(character, clips, graph, network, mirror, notes)


def _nodes(body: Body, clips: tuple[Clip, ...], mirror: bool) -> Steps[tuple[Nodes, dict[str, str]]]:
    """With the name of each mirrored clip's original."""
    everything, twins = list(clips), {}
    for index, clip in enumerate(clips if mirror else ()):
        yield Progress("Mirroring the clips", index / len(clips))
        if twin := body.mirrored(clip):
            everything.append(twin)
            twins[twin.name] = clip.name
    return (yield from sample_nodes(body, everything)), twins


@Job
def build_graph(obj: Object, *, alpha: float | None = None, mirror: bool | None = None) -> Steps[GraphReport]:
    """Build the essential graph of a character's clips, unless it is up to date, and draw its cost matrix.

    A transition costs its deformation plus `alpha` times its duration. `mirror` adds each clip with left
    and right swapped. Both default to the character's settings, which start as 0.1 and False.
    """
    if alpha is not None and not (is_number(alpha) and alpha >= 0):
        raise RestrideError(f"alpha is {alpha!r}, and must be a number from zero up.")
    library = yield from open_library(obj, alpha, mirror, thorough=True)
    yield Progress("Drawing the costs", 0)
    library.character.remember(*library.clips[library.character.source().name])
    return library.keep(draw=True)


def label_clip(
    obj: Object, clip: str | None, behaviour: str, frames: tuple[float, float] | None = None
) -> None:
    """Label a clip, or a first to a last frame of it. That wins over what is detected; "" clears it."""
    source, labels = character_of(obj).source(clip), graph_settings(obj).labels
    if not isinstance(behaviour, str):
        raise RestrideError(f"behaviour is {behaviour!r}, and must be a label such as 'walk'.")
    first, last = (-math.inf, math.inf) if frames is None else as_numbers("frames", frames, (2,)).tolist()
    if first > last:
        raise RestrideError(f"frames is {frames!r}, and must be a first and a last frame.")
    if frames is not None and behaviour:
        _, [(_, motion)] = finish(open_clips(obj, clip))
        start, end = motion.first_frame, motion.last_frame
        if last < start or first > end:
            raise RestrideError(f"frames is {frames!r}, and '{source.name}' plays {start:g} to {end:g}.")
    entry = entry_for(obj, source)
    for index, each in reversed(list(enumerate(labels))):
        if each.clip == source.name and first <= each.frames[0] and each.frames[1] <= last:
            labels.remove(index)
    if frames is None:
        entry.behaviour = behaviour
    elif behaviour:
        store(labels.add(), clip=source.name, behaviour=behaviour, frames=(first, last))
