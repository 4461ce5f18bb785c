"""Loops and joins."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from bpy.types import ID, Object

from ..core.analysis.loops import Loop, find_loops
from ..core.errors import RestrideError
from ..core.motion.course import Course
from ..core.motion.route import plan_route
from ..core.path.joins import join
from ..core.path.laps import plan_laps, without_travel
from ..core.steps import Steps
from ..scene.character import Character
from ..scene.clips import ClipSource
from ..scene.kinds import character_of
from ..scene.properties.result import record_of
from ..scene.properties.rows import set_lines, store
from ..scene.results import Result
from ..scene.terrain import Ground
from .delivery import deliver, open_clips, read_clips
from .job import Job, check_whole
from .request import OutputSpec, Request, Setup


class LoopChoice(NamedTuple):
    frame: float  # the clip's own, at which the cycle starts
    seconds: float
    error: float  # the root mean square gap between the poses across the seam, in world units


def _choices(character: Character, loops: list[Loop]) -> list[LoopChoice]:
    size = character.body.size
    return [
        LoopChoice(float(each.clip.frame_at(np.array(each.start))), each.seconds, each.error * size)
        for each in loops
    ]


def _describe(choice: LoopChoice) -> str:
    return f"From frame {choice.frame:.0f}, {choice.seconds:.2f} s, seam {choice.error:.3g}"


@Job
def list_loops(obj: Object, clip: str | None = None) -> Steps[list[LoopChoice]]:
    """The clip's cycles, best first. An entry's index is its `rank` for `make_loop`."""
    character, [(_, read)] = yield from open_clips(obj, clip)
    return _choices(character, find_loops(character.body, read))


@dataclass(frozen=True)
class MakeLoop(Request):
    job = "make_loop"

    source: ClipSource
    in_place: bool
    rank: int

    @classmethod
    def restore(
        cls, character: Character, setup: Setup, partner: Object | None, options: dict[str, Any]
    ) -> Self:
        source = character.numbered(options["clip"])
        return cls.of(character, setup, source, options["in_place"], options["rank"])

    @classmethod
    def of(cls, character: Character, setup: Setup, source: ClipSource, in_place: bool, rank: int) -> Self:
        """The request, without the holds: a cycle is at no particular time of the shot."""
        return cls(character, replace(setup, holds=()), source, in_place, rank)

    @property
    def options(self) -> dict[str, Any]:
        return {"clip": self.source.number, "in_place": self.in_place, "rank": self.rank}

    @property
    def key(self) -> str:
        return f"{self.job}: {self.source.number}{' in place' if self.in_place else ''}"

    @property
    def name(self) -> str:
        return f"{self.source.name} Loop{' in Place' if self.in_place else ''}"

    @property
    def follows_sidebar(self) -> bool:
        return False

    def choose(self, course: Course, *, draft: bool) -> Steps[OutputSpec]:
        clips = yield from read_clips(self.character, self.source)
        body, [(_, clip)] = self.character.body, clips
        loops = find_loops(body, clip)
        if not loops:
            raise RestrideError(
                f"Clip '{clip.name}' never comes back to an earlier pose, so it holds no cycle."
            )
        if self.rank >= len(loops):
            raise RestrideError(
                f"Clip '{clip.name}' has loops of rank 0 to {len(loops) - 1}, and none of rank {self.rank}."
            )

        def list_choices(result: ID) -> None:
            store(record_of(result), rank=self.rank)
            set_lines(record_of(result).choices, map(_describe, _choices(self.character, loops)))

        laps = plan_laps(loops[self.rank], self.setup.fps, body.size)
        shown_track = without_travel(laps, clip.track) if self.in_place else None
        return OutputSpec(clips, laps.plan, laps.kept, shown_track, finish=list_choices)


@Job
def make_loop(
    obj: Object,
    clip: str | None = None,
    *,
    in_place: bool = False,
    rank: int = 0,
    ground: Ground | None = None,
) -> Steps[Result]:
    """One seamless cycle, straight and level, with no doubled frame.

    `rank` 0 is the best, 1 the next, and so on.
    """
    character = character_of(obj)
    setup, source = Setup.of(character, ground), character.source(clip)
    request = MakeLoop.of(character, setup, source, bool(in_place), check_whole("rank", rank))
    return (yield from deliver(request))


@dataclass(frozen=True)
class JoinClips(Request):
    job = "join_clips"

    first: ClipSource
    second: ClipSource

    @classmethod
    def restore(
        cls, character: Character, setup: Setup, partner: Object | None, options: dict[str, Any]
    ) -> Self:
        return cls(character, setup, *map(character.numbered, options["clips"]))

    @property
    def options(self) -> dict[str, Any]:
        return {"clips": [self.first.number, self.second.number]}

    @property
    def key(self) -> str:
        return f"{self.job}: {self.first.number} {self.second.number}"

    @property
    def name(self) -> str:
        return f"{self.first.name} to {self.second.name}"

    def choose(self, course: Course, *, draft: bool) -> Steps[OutputSpec]:
        clips = yield from read_clips(self.character, self.first, self.second)
        (_, first), (_, second) = clips
        return OutputSpec(clips, plan_route(join(self.character.body, first, second), self.setup.fps))


@Job
def join_clips(
    obj: Object, first: str, second: str, *, lock_feet: bool = True, ground: Ground | None = None
) -> Steps[Result]:
    """One clip into the other, through the transition that deforms the body least."""
    character = character_of(obj)
    setup = Setup.of(character, ground, lock_feet)
    request = JoinClips(character, setup, character.source(first), character.source(second))
    return (yield from deliver(request))
