"""Many characters on many curves, from one graph."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any, Self

from bpy.types import Object

from ..core.errors import RestrideError
from ..core.steps import Progress, Steps, T
from ..scene.blocks.evaluation import exists
from ..scene.character import Character
from ..scene.curves import read_path
from ..scene.kinds import character_of
from ..scene.properties.rows import store
from ..scene.results import Result
from ..scene.rig.doubles import note_double, original_of
from ..scene.terrain import Ground
from .cues import Rows, make_request
from .delivery import commit, prepare
from .graph import GraphSource
from .job import Job, check_whole
from .request import Setup
from .synthesis import Synthesis


@dataclass(frozen=True)
class CrowdMember(Synthesis):
    """One curve's request. Its `character` is a copy of the leader, unless results are objects anyway."""

    job = "synthesize_crowd"
    takes_notes = False

    @classmethod
    def restore(
        cls, character: Character, setup: Setup, partner: Object | None, options: dict[str, Any]
    ) -> Self | None:
        original = original_of(character.obj)
        if not exists(partner) or not (original or options["own_clips"]):
            return None
        leader = character_of(original) if original else character
        behaviours, markers, frames, seed = options["cues"]
        search = make_request(leader, behaviours, (), markers, frames, seed, setup, None)
        return cls(leader.crowd_member(partner), setup, GraphSource.of(leader), partner, search, frames)

    @property
    def options(self) -> dict[str, Any]:
        search = self.search
        behaviours = [(each.share, each.label, each.seconds or 0) for each in search.stretches]
        cues = [behaviours, list(map(astuple, search.markers)), search.frames, search.seed]
        return {"cues": cues, "own_clips": not self._is_copy}

    @property
    def _is_copy(self) -> bool:
        return self.character.obj != self.cast[0].obj

    @property
    def partner(self) -> Object | None:
        return self.curve

    @property
    def name(self) -> str:
        return f"{self.cast[0].obj.name} on {self.curve.name}"

    @property
    def is_take(self) -> bool:
        return self._is_copy

    @property
    def follows_sidebar(self) -> bool:
        return self._is_copy

    @property
    def cast(self) -> list[Character]:
        return [self.graph.library.character, self.character]

    def show_in_sidebar(self) -> None:
        if self._is_copy:
            store(self.character.settings, curve=self.curve, **self.setup.weight._asdict())
            note_double(self.cast[0].obj, self.curve, self.character.obj)


@Job
def synthesize_crowd(
    obj: Object,
    curves: Iterable[Object],
    *,
    behaviours: Rows = (),
    markers: Rows = (),
    frames: int | None = None,
    seed: int | Sequence[int] = 0,
    lock_feet: bool = True,
    ground: Ground | None = None,
) -> Steps[list[Result]]:
    """`synthesize` for each curve, each result on an object of its own. The character is left alone.

    `seed` is one for each curve, or the first of consecutive ones. Running it again updates the results.
    """
    leader = character_of(obj)
    listed = list(curves) if isinstance(curves, Iterable) else []
    for curve in listed:
        read_path(curve)  # before a long build
    if not listed or len(set(listed)) < len(listed):
        raise RestrideError("A crowd needs a list of curves, with none in it twice.")
    behaviours, markers = (  # they are read more than once
        list(rows) if isinstance(rows, Iterable) else rows for rows in (behaviours, markers)
    )
    if not isinstance(seed, Iterable):
        seed = range(check_whole("seed", seed), seed + len(listed))
    setup = Setup.of(leader, ground, lock_feet)
    seeds = [make_request(leader, behaviours, (), markers, frames, each, setup, None).seed for each in seed]
    if len(seeds) != len(listed):
        raise RestrideError(f"There are {len(listed)} curves and {len(seeds)} seeds. Give one seed for each.")
    graph = GraphSource.of(leader)
    yield from graph.open()
    members, deliveries = [leader.crowd_member(curve) for curve in listed], []
    for index, (member, curve) in enumerate(zip(members, listed, strict=True)):
        own = replace(Setup.of(member, ground, lock_feet), weight=setup.weight)
        progress = Progress(f"Solving {index + 1} of {len(listed)}", index / len(listed))
        try:
            search = make_request(leader, behaviours, (), markers, frames, seeds[index], own, None)
            request = CrowdMember(member, own, graph, curve, search, frames)
            deliveries.append((yield from _reporting(prepare(request), progress)))
        except RestrideError as error:
            raise RestrideError(f"On curve '{curve.name}': {error}") from error
    return commit(deliveries)


def _reporting(steps: Steps[T], progress: Progress) -> Steps[T]:
    """The same work, with one report in place of its own."""
    try:
        while True:
            next(steps)
            yield progress
    except StopIteration as done:
        result: T = done.value
        return result
    finally:
        steps.close()
