"""Corners: the places where a zone's gait is too quick for the path, and a recorded turn is wanted."""

import numpy as np
from scipy.signal import find_peaks

from ...analysis.behaviours import Behaviour
from ...analysis.gaits import RUN, WALK
from ...arrays import Flags, Floats
from ...maths.signals import runs, smoothstep
from ...motion.gravity import gravity_from, running
from ...path.limits import braked, curvature_of, usual_ability
from ..build.search_graph import SearchGraph
from .request import Itinerary

SLIGHT, SHARP = 0.95, 0.75  # of a gait's pace: what a path allows where a corner begins, and well into one
LONGEST_TURN, LEAST_TURN = 1.5, 0.3  # seconds, and radians
CORNER_GAP = 1.5  # body sizes from a corner to the next, or to a stop or a marker, at least


def recorded_turns(graph: SearchGraph, gait: Behaviour) -> Flags:
    """(nodes,): the gait's cycles that turn, and the sharp turns that interrupt it in a capture.

    The first are no plain way of doing it, and the second too slow and too sideways to count as it.
    """

    def find() -> Flags:
        nodes = graph.nodes
        whole_turns = np.abs(np.bincount(nodes.clip, graph.kinematics.turn))[nodes.clip]
        turns = gait.members & nodes.cyclic & (whole_turns > LEAST_TURN)
        is_other = graph.behaviours.labelled | graph.kinematics.leaping
        for start, stop in runs(~gait.members).tolist():
            inside = start > 0 and stop < len(nodes) and nodes.clip[start - 1] == nodes.clip[stop]
            if inside and stop - start < LONGEST_TURN * nodes.rate and not is_other[start:stop].any():
                turns[start:stop] = abs(graph.kinematics.turn[start:stop].sum()) > LEAST_TURN
        return turns

    return graph.remembered(("recorded turns", gait.name), find)


def corners_at(graph: SearchGraph, itinerary: Itinerary, places: Floats) -> tuple[Floats, Floats]:
    """How far into a corner each place is, from 0 to 1, and the speed that clips should have there.

    That is more than the corner allows where the layout already expects their strides to be shortened.
    """
    allowed, paces = _allowed(graph, itinerary, places)
    strides = np.gradient(itinerary.layout.distance(places), places) / graph.size
    cornering = itinerary.slowing * smoothstep((SLIGHT - allowed / paces) / (SLIGHT - SHARP))
    return cornering, np.minimum(allowed / np.maximum(strides, 1e-3), paces)


def _allowed(graph: SearchGraph, itinerary: Itinerary, places: Floats) -> tuple[Floats, Floats]:
    """The speed that each place allows, and the pace of its zone."""
    guide, zones = itinerary.layout.way.guide, itinerary.zone_at(places)
    distances, allowed = itinerary.layout.distance(places), np.empty(len(places))
    paces = np.array([zone.behaviour.pace for zone in itinerary.zones])[zones]
    curvature, gravity = curvature_of(guide, graph.size), library_gravity(graph)
    for gait in dict.fromkeys(zone.behaviour for zone in itinerary.zones):
        pace = np.full(len(curvature), gait.pace * graph.size)
        grip, push = usual_ability(running(pace, gravity, graph.size), gravity)
        speeds = braked(np.minimum(np.sqrt(grip / curvature), pace), push, guide) / graph.size
        own = np.array([zone.behaviour is gait for zone in itinerary.zones])[zones]
        allowed[own] = np.interp(distances[own], guide.along, speeds)
    return allowed, paces


def corner_places(graph: SearchGraph, itinerary: Itinerary) -> list[float]:
    """The slowest place of each corner."""
    guide = itinerary.layout.way.guide
    places = np.interp(guide.along, itinerary.layout.distances, itinerary.layout.places)
    allowed, paces = _allowed(graph, itinerary, places)
    gap = max(1, CORNER_GAP * graph.size / guide.spacing)  # in points of the path
    dips, _ = find_peaks(-np.log(allowed), prominence=-np.log(SHARP), distance=gap)
    return [float(places[dip]) for dip in dips if itinerary.slowing and allowed[dip] < SHARP * paces[dip]]


def library_gravity(graph: SearchGraph) -> float:
    """The gravity that the library's steps imply, in world units.

    It is read from all the walks and runs, since the quick steps of a few turns would make it seem stronger.
    """

    def find() -> float:
        nodes, named = graph.nodes, graph.behaviours.named
        votes = np.zeros(len(nodes.clips), int)
        for gait in (named[name] for name in (WALK, RUN) if name in named):
            votes += np.bincount(nodes.clip[gait.members], minlength=len(votes))
        return gravity_from(nodes.clips, votes, graph.size)

    return graph.remembered("gravity", find)
