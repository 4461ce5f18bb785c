"""A crowd's cast and its ranges, checked, and the request that they give each walker."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from bpy.types import Collection, Object

from ..core.crowd.variety import Variety, cast_for
from ..core.errors import RestrideError
from ..core.graph.search.request import SearchRequest
from ..scene import crowds, walkers
from ..scene.character import Character
from ..scene.crowds import Member
from ..scene.kinds import character_of
from ..scene.obstacles import check_obstacles
from ..scene.properties.result import record_of
from ..scene.selection import original_of
from ..scene.staging import link_into
from .crowd_member import CrowdMember
from .graph import GraphSource
from .job import as_numbers
from .request import Setup

Cast = Object | Iterable[Object]
Bounds = float | Sequence[float]  # the least and the most, or one value for all

MANY = 100  # walkers: with more, their keys would fill the memory, and watching them would stall each edit
FACTORS = (0.1, 10.0)  # the least and the most of a pace or a size
LONGEST_DELAY = 3600.0  # seconds


@dataclass(frozen=True)
class Casting:
    """The checked arguments that all the walkers of a job share."""

    sources: list[GraphSource]  # one for each of the cast
    weights: list[float]
    variety: Variety
    setups: dict[Object, Setup]  # for each of the cast, in its order

    @classmethod
    def of(
        cls,
        cast: Cast,
        weights: Any,
        ranges: tuple[Bounds, Bounds, Bounds],
        ground: Any,
        lock_feet: bool,
        obstacles: Any,
    ) -> Self:
        listed = list(cast) if isinstance(cast, Iterable) and not isinstance(cast, str | Object) else [cast]
        if not listed:
            raise RestrideError("A crowd needs a character, or a list of them.")
        objects = [original_of(each.obj) or each.obj for each in map(character_of, listed)]
        shares = as_numbers("weights", np.ones(len(listed)) if weights is None else weights, (len(listed),))
        if shares.min() < 0 or not shares.any():
            raise RestrideError("No weight of a cast may be below zero, and one must be above it.")
        check_obstacles(obstacles)
        sources = {obj: GraphSource.of(character_of(obj)) for obj in objects}
        pace, delay, size = ranges
        variety = Variety(
            _range("pace", pace, FACTORS),
            _range("delay", delay, (0, LONGEST_DELAY)),
            _range("size", size, FACTORS),
        )
        setups = {
            obj: replace(Setup.of(source.library.character, ground, lock_feet), obstacles=obstacles)
            for obj, source in sources.items()
        }
        return cls([sources[obj] for obj in objects], shares.tolist(), variety, setups)

    @property
    def setup(self) -> Setup:
        """The first character's, which has the crowd's start frame."""
        return self.setups[self.leaders[0]]

    @property
    def leaders(self) -> list[Object]:
        return [source.library.character.obj for source in self.sources]

    def sources_for(self, seeds: list[int]) -> list[GraphSource]:
        """For each walker's seed, that of the character which it is cast as."""
        return [self.sources[index] for index in cast_for(seeds, self.weights)]

    def request(
        self, source: GraphSource, curve: Object, search: SearchRequest, crowd: Collection, count: int
    ) -> CrowdMember:
        """That of the walker on `curve`, in a crowd of `count`. `search` has the crowd's start frame."""
        leader, start = source.library.character, self.setup.start_frame
        member = leader.crowd_member(curve)
        # A mesh character's walkers all share its own start frame.
        first = leader.settings.start_frame if member is leader else start + _moved_by(member)
        setup = replace(
            Setup.of(member, self.setup.ground, self.setup.lock_feet),
            start_frame=first,
            weight=self.setups[leader.obj].weight,
            obstacles=self.setup.obstacles,
        )
        markers = tuple(replace(each, frame=each.frame + first - start) for each in search.markers)
        return CrowdMember(
            member,
            setup,
            source,
            curve,
            replace(search, first_frame=first, markers=markers),
            search.frames,
            traits=self.variety.traits(search.seed),
            is_many=count > MANY,
            crowd=crowd,
            crowd_start=start,
        )

    def collection(self, earlier: list[Member]) -> Collection:
        """That of the walkers who are there already, or a new one. The job's new objects go into it."""
        crowd = next((each.link.crowd for each in earlier if each.link.crowd), None)
        crowd = crowd or walkers.new_crowd(f"{self.leaders[0].name} Crowd")
        link_into(crowd)
        return crowd


def _range(name: str, given: Bounds, limits: tuple[float, float]) -> tuple[float, float]:
    """The least and the most, rounded as the sidebar stores them."""
    least, most = np.broadcast_to(as_numbers(name, given, (), (2,)), 2).astype(np.float32).tolist()
    if not np.float32(limits[0]) <= least <= most <= limits[1]:
        raise RestrideError(
            f"{name} is {least:g} to {most:g}, and must be a least and then a most, "
            f"from {limits[0]:g} to {limits[1]:g}."
        )
    return least, most


def _moved_by(member: Character) -> int:
    """The frames by which the user has moved a walker's start from its crowd's."""
    earlier, own_start = crowds.members_of(member.obj), member.settings.start_frame
    if not earlier:
        return 0
    options = json.loads(record_of(earlier[0].result).options or "{}")
    return int(own_start - options.get("start", own_start))
