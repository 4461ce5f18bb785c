"""The graph as arrays on its character, with a signature of the poses that it was built from."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.arrays import Floats
from ...core.graph.edges import Edges
from ...core.graph.graph import Graph
from ...core.graph.nodes import Nodes
from ..keys import checksum
from .settings import FORMAT, graph_settings

SAME_POSE = 3e-4  # body sizes: above the rounding that moving or scaling a character brings
LENGTHS = 256  # a transition's two lengths share one number
KEY = "graph"


def _layout(nodes: Nodes, alpha: float) -> str:
    cyclic = [clip.cyclic for clip in nodes.clips]
    parts = (FORMAT, f"{alpha:.5g} {nodes.rate:.3f}", nodes.counts.tolist(), cyclic, nodes.features.shape[1])
    return f"{checksum(*parts):08x}"


def _signature(nodes: Nodes) -> Floats:
    """Two numbers for each node. A checksum would not survive moving the character by a hair."""
    angles = np.arange(1.0, nodes.features.shape[1] + 1) ** 2
    return (nodes.features @ np.column_stack([np.sin(angles), np.cos(angles)])).astype(np.float32).ravel()


def _fits(obj: Object, nodes: Nodes, alpha: float) -> bool:
    stored: Any = graph_settings(obj).get(KEY)
    if not hasattr(stored, "get") or stored.get("layout") != _layout(nodes, alpha):
        return False
    signature = np.array(stored.get("signature", ()))
    return len(signature) == 2 * len(nodes) and bool(np.abs(signature - _signature(nodes)).max() < SAME_POSE)


def stored_graph(obj: Object, nodes: Nodes, alpha: float) -> Graph | None:
    """None if there is none, or it is stale or damaged."""
    if not _fits(obj, nodes, alpha):
        return None
    stored = graph_settings(obj)[KEY]
    source, target, lengths = (
        np.array(stored.get(name, ()), int) for name in ("source", "target", "lengths")
    )
    cost = np.array(stored.get("cost", ()), np.float32)
    ends = np.concatenate([source, target])
    if {len(source), len(target), len(lengths)} != {len(cost)} or ((ends < 0) | (ends >= len(nodes))).any():
        return None
    out, into = (each.astype(np.int16) for each in np.divmod(lengths, LENGTHS))
    return Graph(nodes, alpha, Edges(source, target, out, into, cost))


def store_graph(obj: Object, graph: Graph) -> None:
    edges, settings = graph.transitions, graph_settings(obj)
    settings.format = FORMAT
    settings.pop(KEY, None)
    settings[KEY] = {"layout": _layout(graph.nodes, graph.alpha)}
    arrays = {
        "signature": _signature(graph.nodes),
        "source": edges.source.astype(np.int32),
        "target": edges.target.astype(np.int32),
        "lengths": edges.out.astype(np.int32) * LENGTHS + edges.into,
        "cost": edges.cost.astype(np.float32),
    }
    for name, values in arrays.items():
        if len(values):
            settings[KEY][name] = values


def forget_graph(obj: Object) -> None:
    settings = graph_settings(obj)
    settings.pop(KEY, None)
    settings.image = None


def store_picture(obj: Object, pixels: Floats) -> None:
    """(rows, columns, 4), the top row first. It is packed, so that it is saved with the file."""
    settings, name = graph_settings(obj), f"{obj.name} Costs"
    image = bpy.data.images.new(name, pixels.shape[1], pixels.shape[0])
    image.pixels.foreach_set(pixels[::-1].ravel())
    image.pack()
    old, settings.image = settings.image, image
    if old and old.name.startswith(name) and not old.library:
        old.user_remap(image)
        bpy.data.images.remove(old)
        image.name = name
