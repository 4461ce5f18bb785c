"""The poster's figure: all-pairs costs in the essential graph and in a motion graph, on about 1,500 frames.

The motion graph has the same transitions and costs, but keeps only the local minima under a threshold.
With RESTRIDE_FIGURES set to a folder, the histograms are written there as `graph-costs.png`.
"""

import os
from pathlib import Path

import numpy as np
from scipy.ndimage import minimum_filter
from scipy.sparse.csgraph import dijkstra

import harness
from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.core import samples
from bl_ext.user_default.restride.core.graph.build.edges import joined, recorded_steps
from bl_ext.user_default.restride.core.graph.build.essential import essential
from bl_ext.user_default.restride.core.graph.build.graph import candidate_edges, tick_cost
from bl_ext.user_default.restride.core.graph.build.stages import staged_edges
from bl_ext.user_default.restride.core.steps import finish
from support import cast, graphs, images, session

ACCAD = "A1_", "A7_", "B1_", "B3_", "B9_", "B24_", "C01_", "C03_", "C04_", "C05_"
THRESHOLD = 25  # the percentile of the local minima's costs that the motion graph keeps


def all_pairs(nodes, transitions, alpha):
    edges = joined([recorded_steps(nodes), transitions])
    costs = dijkstra(edges.matrix(edges.weights(tick_cost(nodes, alpha)), len(nodes)))
    return costs[~np.eye(len(nodes), dtype=bool)]


def local_minima(nodes, complete, percentile):
    matrix = np.full((len(nodes), len(nodes)), np.inf, np.float32)
    matrix[complete.source, complete.target] = complete.cost
    minima = complete[complete.cost <= minimum_filter(matrix, 3)[complete.source, complete.target]]
    return minima[minima.cost <= np.percentile(minima.cost, percentile)]


def compare(name, obj, alpha):
    """Gives the all-pairs costs of the essential graph and of the motion graph."""
    graph = graphs.opened(obj, alpha).graph
    nodes = graph.nodes
    complete = finish(candidate_edges(nodes, alpha, complete=True))
    size = f"{name}, {len(nodes):,}, alpha {alpha}"
    rival = local_minima(nodes, complete, THRESHOLD)
    exact = finish(essential(nodes, complete, tick_cost(nodes, alpha)))
    ours, best, theirs = (all_pairs(nodes, each, alpha) for each in (graph.transitions, exact, rival))
    reached, both = np.isfinite(best), np.isfinite(ours) & np.isfinite(theirs)
    excess = 100 * (ours[reached].mean() / best[reached].mean() - 1)
    harness.report("Graph: mean cost over exact", size, excess, unit="%", target="2%", met=excess <= 2)
    # As a large library is built. It may lose the way into a clip's first nodes.
    staged = all_pairs(nodes, finish(staged_edges(nodes, tick_cost(nodes, alpha), {})), alpha)
    kept = np.isfinite(staged)
    excess = 100 * (staged[kept].mean() / best[kept].mean() - 1)
    harness.report(
        "Graph in stages: mean cost over exact", size, excess, unit="%", target="2%", met=excess <= 2
    )
    lost = 100 * (1 - kept.sum() / reached.sum())
    harness.report("Graph in stages: pairs not reached, so not in that mean", size, lost, unit="%")
    over = ours[reached] / best[reached] - 1
    mean, median, worst = over.mean(), np.median(over), np.percentile(over, 99)
    print(f"  per pair over exact: mean {mean:.2%}, median {median:.2%}, 99th percentile {worst:.2%}")
    for what, unit, figures in (
        ("transitions", "", (len(graph.transitions), len(rival))),
        ("reachable pairs", "%", [100 * np.isfinite(each).mean() for each in (ours, theirs)]),
        ("mean cost of pairs that both reach", "", [each[both].mean() for each in (ours, theirs)]),
    ):
        harness.report(f"Graph: {what}", size, figures[0], unit=unit, baseline=("motion graph", figures[1]))
    harness.report(
        "Graph: transitions", size, len(graph.transitions), unit="", baseline=("exact", len(exact))
    )
    return ours, theirs


def histogram(ours, theirs, bins=60, height=200):
    """Pixels: cost to the right, the essential graph in orange and the motion graph in blue."""
    most = max(np.percentile(each[np.isfinite(each)], 99) for each in (ours, theirs))
    counts = [np.histogram(each, bins, (0, most))[0] for each in (ours, theirs)]
    pixels = np.full((height, 8 * bins, 3), 255.0)
    for own, colour in zip(counts, ((1, 0.6, 0.25), (0.6, 0.8, 1)), strict=True):
        filled = np.arange(height, 0, -1)[:, None] <= height * np.repeat(own, 8) / np.max(counts)
        pixels[filled] *= colour
    pixels[-1] = pixels[:, 0] = 0
    print(f"  the cost axis ends at {most:.2f}")
    return np.pad(pixels.astype(np.uint8), ((16, 16), (16, 16), (0, 0)), constant_values=255)


def libraries():
    if data := harness.data():
        yield (
            "skeleton",
            api.import_clips([next((data / "accad-male1").glob(f"Male1_{code}*")) for code in ACCAD]),
        )
        session.reset()
        yield "mesh", graphs.baked(data / "rigs" / graphs.UAL[0], most_frames=1500)
    else:
        made = samples.biped()
        yield "skeleton", cast.person()
        yield (
            "mesh",
            graphs.mesh_library(
                "Mesh", {name: made.skin(own) for name, own in made.clips.items()}, made.faces
            ),
        )


def main():
    session.reset()
    rows = [
        np.hstack([histogram(*compare(name, obj, alpha)) for alpha in (0.01, 0.1)])
        for name, obj in libraries()
    ]
    if folder := os.environ.get("RESTRIDE_FIGURES"):
        images.write_png(Path(folder, "graph-costs.png"), np.vstack(rows))


main()
