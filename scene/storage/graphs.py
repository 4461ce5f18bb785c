"""The graph as arrays on its character, with a signature of the poses that it was built from."""

import bpy
import numpy as np
from bpy.types import Object

from ...core.analysis.nodes import Nodes
from ...core.arrays import Floats
from ...core.graph.build.edges import Edges
from ...core.graph.build.graph import Graph
from ..blocks.checksums import checksum
from ..properties.graph import graph_settings
from ..properties.rows import store
from . import FORMAT, read_arrays, write_arrays

SAME_POSE = 3e-4  # body sizes: above the rounding that moving or scaling a character brings
LENGTHS = 256  # a transition's two lengths share one number
METHOD = 1  # rises when the same clips would give another graph, so that stored ones are built again


def _layout(nodes: Nodes, alpha: float) -> str:
    """A checksum of all that decides how the nodes are numbered and the edges priced."""
    cyclic = [clip.cyclic for clip in nodes.clips]
    parts = (METHOD, f"{alpha:.5g} {nodes.rate:.3f}", nodes.counts.tolist(), cyclic, nodes.features.shape[1])
    return f"{checksum(*parts):08x}"


def _signature(nodes: Nodes) -> Floats:
    """(2 * nodes,): two projections of each pose. A checksum would change with the least rounding."""
    angles = np.arange(1.0, nodes.features.shape[1] + 1) ** 2
    poses = nodes.features - nodes.features.mean(axis=0, dtype=float)
    return (poses @ np.column_stack([np.sin(angles), np.cos(angles)])).astype(np.float32).ravel()


def stored_graph(obj: Object, nodes: Nodes, alpha: float) -> Graph | None:
    """The character's stored graph; None if there is none, or it is stale or damaged."""
    settings = graph_settings(obj)
    arrays = read_arrays(settings.graph) if settings.graph.layout == _layout(nodes, alpha) else {}
    signature = arrays.get("signature", ())
    if len(signature) != 2 * len(nodes) or np.abs(signature - _signature(nodes)).max() >= SAME_POSE:
        return None
    source, target, lengths = (
        np.array(arrays.get(name, ()), int) for name in ("source", "target", "lengths")
    )
    cost = np.array(arrays.get("cost", ()), np.float32)
    ends = np.concatenate([source, target])
    complete = len(source) == len(target) == len(lengths) == len(cost)
    if not complete or (ends < 0).any() or (ends >= len(nodes)).any():
        return None
    out, into = (each.astype(np.int16) for each in np.divmod(lengths, LENGTHS))
    return Graph(nodes, alpha, Edges(source, target, out, into, cost))


def store_graph(obj: Object, graph: Graph) -> None:
    edges, settings = graph.transitions, graph_settings(obj)
    store(settings, format=FORMAT)
    store(settings.graph, layout=_layout(graph.nodes, graph.alpha))
    lengths = edges.out.astype(int) * LENGTHS + edges.into
    arrays = {"source": edges.source, "target": edges.target, "lengths": lengths, "cost": edges.cost}
    write_arrays(settings.graph, {"signature": _signature(graph.nodes), **arrays})


def copy_graph(obj: Object, copy: Object) -> None:
    """A copy of a character with the same clips need not build its own."""
    stored, own = graph_settings(obj).graph, graph_settings(copy).graph
    store(own, layout=stored.layout)
    write_arrays(own, read_arrays(stored))


def forget_graph(obj: Object) -> None:
    settings = graph_settings(obj)
    write_arrays(settings.graph, {})
    store(settings, image=None)


def store_picture(obj: Object, pixels: Floats) -> None:
    """Make (rows, columns, 4) `pixels`, top row first, the graph's image. It is packed into the file."""
    settings, name = graph_settings(obj), f"{obj.name} Costs"
    image = bpy.data.images.new(name, pixels.shape[1], pixels.shape[0])
    image.pixels.foreach_set(pixels[::-1].ravel())
    image.pack()
    old, settings.image = settings.image, image
    if old and old.name.startswith(name) and not old.library:
        old.user_remap(image)
        bpy.data.images.remove(old)
        image.name = name
