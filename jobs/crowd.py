"""Crowds: many walkers, on lanes or scattered over an area, who keep clear of obstacles and of each other."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from bpy.types import Collection, Object

from ..core.crowd.planning import plan_crowd
from ..core.crowd.variety import Variety
from ..core.crowd.wandering import Area
from ..core.errors import RestrideError
from ..core.graph.search.journey import usual_gait
from ..core.graph.search.request import SearchRequest
from ..core.maths.spline import fit_within
from ..core.motion.route import check_length
from ..core.steps import Progress, Steps, as_part
from ..scene import crowds, session, walkers
from ..scene.blocks.checksums import deep_checksum
from ..scene.blocks.evaluation import describe
from ..scene.crowds import Member
from ..scene.curves import new_curve, read_path
from ..scene.kinds import character_of
from ..scene.obstacles import read_obstacles
from ..scene.properties.crowd import crowd_settings
from ..scene.properties.rows import store
from ..scene.results import Result, why_kept
from ..scene.selection import playing_result
from ..scene.staging import guard, link_into
from ..scene.terrain import Ground, read_terrain, scenery_of
from .casting import Bounds, Cast, Casting
from .crowd_member import CrowdMember
from .cues import Rows, make_request
from .delivery import commit, prepare, read_course, restore
from .graph import GraphSource, OpenGraph
from .job import Job, check_whole

USUAL = Variety()
MOST_WALKERS = 10_000
SPARE_WAY, SHORTEST_WAY = 1.2, 3.0  # of a scattered walker's path: times what it needs, and body sizes more
PATH_FIT = 0.05  # body sizes


@Job
def synthesize_crowd(
    obj: Cast,
    curves: Iterable[Object],
    *,
    obstacles: Ground | None = None,
    weights: Sequence[float] | None = None,
    pace: Bounds = USUAL.paces,
    delay: Bounds = USUAL.delays,
    size: Bounds = USUAL.scales,
    behaviours: Rows = (),
    markers: Rows = (),
    frames: int | None = None,
    seed: int | Sequence[int] = 0,
    lock_feet: bool = True,
    ground: Ground | None = None,
) -> Steps[list[Result]]:
    """A walker on each curve, who keeps clear of the others, of `obstacles` and of the scene's other shots.

    `obj` is a character or a list of them, with `weights` for how often each is cast. They are left alone.
    `pace` and `size`, against the character's, and `delay`, in seconds, are each a least and a most. `seed`
    is one for each curve, or the first of consecutive ones. The cues are those of `synthesize`. Running it
    again updates the walkers on these curves.
    """
    casting = Casting.of(obj, weights, (pace, delay, size), ground, lock_feet, obstacles)
    listed = list(curves) if isinstance(curves, Iterable) else []
    for curve in listed:
        read_path(curve)  # before a long build
    if not listed or len(set(listed)) < len(listed):
        raise RestrideError("A crowd needs a list of curves, with none in it twice.")
    if not isinstance(seed, Iterable):
        seed = range(check_whole("seed", seed), seed + len(listed))
    seeds = [check_whole("seed", each) for each in seed]
    if len(seeds) != len(listed):
        raise RestrideError(f"There are {len(listed)} curves and {len(seeds)} seeds. Give one seed for each.")
    search = make_request(
        casting.sources[0].library.character, behaviours, (), markers, frames, 0, casting.setup, None
    )
    sources = casting.sources_for(seeds)
    graphs = yield from _opened(sources)

    lanes, leaders = set(listed), casting.leaders
    on_lanes = [each for each in crowds.all_members() if each.link.partner in lanes]
    crowd = casting.collection([each for each in on_lanes if each.leader in leaders])
    earlier = [each for each in on_lanes if each.leader in leaders or each.link.crowd == crowd]
    requests = [
        casting.request(source, curve, replace(search, seed=own), crowd, len(listed))
        for source, curve, own in zip(sources, listed, seeds, strict=True)
    ]
    return (yield from _deliver(requests, graphs, earlier))


@Job
def scatter_crowd(
    cast: Cast,
    area: Object,
    count: int,
    *,
    frames: int,
    seed: int = 0,
    obstacles: Ground | None = None,
    weights: Sequence[float] | None = None,
    pace: Bounds = USUAL.paces,
    delay: Bounds = USUAL.delays,
    size: Bounds = USUAL.scales,
    lock_feet: bool = True,
) -> Steps[list[Result]]:
    """`count` walkers who wander over the mesh `area` for so many `frames`, each on a new curve of its own.

    The rest is as in `synthesize_crowd`. Running it again replaces the walkers of this cast on this area,
    but for those that the user has changed.
    """
    if not isinstance(area, Object) or session.is_deleted(area):
        raise RestrideError(f"An area is a mesh object, and {describe(area)} is not.")
    casting = Casting.of(cast, weights, (pace, delay, size), area, lock_feet, obstacles)
    count, frames = check_whole("count", count, 1, MOST_WALKERS), check_whole("frames", frames, 2)
    check_length(frames)
    setup, random = casting.setup, np.random.default_rng(check_whole("seed", seed))
    floor = Area(read_terrain(area, setup.frame), read_obstacles(obstacles, setup.frame))
    seeds = (random.integers(2**30) + np.arange(count)).tolist()
    sources = casting.sources_for(seeds)
    graphs = yield from _opened(sources)

    here = [
        each
        for each in crowds.all_members()
        if each.link.crowd and crowd_settings(each.link.crowd).area == area
    ]
    crowd = casting.collection([each for each in here if each.leader in casting.leaders])
    starts, requests = np.zeros((0, 3)), []
    for index, (source, own) in enumerate(zip(sources, seeds, strict=True)):
        yield Progress("Drawing the paths", index / count)
        graph, traits = graphs[source.library.character.obj].search_graph, casting.variety.traits(own)
        speed = traits.pace * traits.scale * usual_gait(graph).pace * graph.size
        largest = casting.variety.scales[1] * graph.size
        length = SPARE_WAY * speed * frames / setup.fps + SHORTEST_WAY * largest
        path = floor.wander(length, largest, starts, random)
        if path is None:
            raise RestrideError(
                f"'{area.name}' has room for only {index} of {count} walkers whose hips are {largest:.3g} "
                "high. Ask for fewer, or give a larger area."
            )
        starts = np.vstack([starts, path[:1]])
        curve = new_curve(f"{area.name} Path {index + 1}", fit_within(path, PATH_FIT * largest))
        walkers.claim_lane(curve)
        search = SearchRequest(setup.fps, setup.start_frame, seed=own)
        requests.append(replace(casting.request(source, curve, search, crowd, count), cut=frames))
    results = yield from _deliver(requests, graphs, [each for each in here if each.link.crowd == crowd])
    store(crowd_settings(crowd), area=area)
    return results


@Job
def update_crowd(crowd: Collection) -> Steps[list[Result]]:
    """Plan all the walkers of a crowd's collection together again, on their curves as those are now.

    One whose result the user has edited or set to Keep stays as it is, and the others go round it.
    """
    is_collection = isinstance(crowd, Collection) and not session.is_deleted(crowd)
    members = [each for each in crowds.all_members() if is_collection and each.link.crowd == crowd]
    if not members:
        raise RestrideError(f"A crowd is a collection with walkers, and {describe(crowd)} is not.")
    requests, sources = list[CrowdMember](), dict[Object, GraphSource]()
    for member in members:
        character = character_of(member.obj)
        request = restore(CrowdMember, character, member.link)
        is_shown = member.link.object or playing_result(member.obj) == member.result
        if isinstance(request, CrowdMember) and is_shown and not why_kept(character, member.result):
            requests.append(replace(request, graph=sources.setdefault(member.leader, request.graph)))
    if not requests:
        raise RestrideError(
            f"No walker of '{crowd.name}' can be planned again: each is edited or set to Keep, or its curve "
            "or its character is gone. Make a new crowd."
        )
    link_into(crowd)
    return (yield from _deliver(requests, (yield from _opened(sources.values())), []))


def _opened(sources: Iterable[GraphSource]) -> Steps[dict[Object, OpenGraph]]:
    """By their characters. The job holds them, since a large cast does not fit in the session's cache."""
    graphs = {}
    for source in sources:
        if (obj := source.library.character.obj) not in graphs:
            graphs[obj] = yield from source.open()
    return graphs


def _deliver(
    requests: list[CrowdMember], graphs: dict[Object, OpenGraph], earlier: list[Member]
) -> Steps[list[Result]]:
    """Plan them together, and solve each. Those of `earlier` that they do not update are removed."""
    updated = {request.earlier for request in requests}
    left_over = [each for each in earlier if each.result not in updated and walkers.is_untouched(each)]
    scenery = dict.fromkeys(part for each in requests for part in (each.curve, each.setup.obstacles) if part)
    guard("A curve or an obstacle", lambda: [deep_checksum(scenery_of(part)) for part in scenery])
    guard("A clip of the cast", lambda: [opened.source.checksum() for opened in graphs.values()])
    crowd = []
    for request in requests:
        with _on_curve(request):
            course = yield from read_course(request)
        crowd.append(request.walker(graphs[request.cast[0].obj].search_graph, course))
    replaced = [*updated, *(each.result for each in left_over)]
    walks = yield from plan_crowd(crowd, walkers.read_shots(replaced))
    deliveries = []
    for index, (request, walk) in enumerate(zip(requests, walks, strict=True)):
        label, done = f"Solving {index + 1} of {len(requests)}", index / len(requests)
        with _on_curve(request):
            solving = prepare(replace(request, walk=walk))
            deliveries.append((yield from as_part(solving, label, done, done + 1 / len(requests))))
    # A link is a pointer into a list, which adding to that list may move.
    doomed = {each.result for each in left_over}
    results = commit(deliveries)
    for opened in graphs.values():
        opened.save()
    walkers.remove_walkers(
        [each for each in crowds.all_members() if each.result in doomed and walkers.is_untouched(each)]
    )
    crowds.note_shots(requests[0].crowd)
    return results


@contextmanager
def _on_curve(request: CrowdMember) -> Iterator[None]:
    try:
        yield
    except RestrideError as error:
        raise RestrideError(f"On curve '{request.curve.name}': {error}") from error
