"""Loops and joins."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from bpy.types import ID, Object

from ..core.adjust.pipeline import adjust
from ..core.analysis.loops import Loop, find_loops
from ..core.errors import RestrideError
from ..core.maths.rotations import norm
from ..core.motion.clip import Clip
from ..core.motion.course import Course
from ..core.motion.review import review
from ..core.motion.route import plan_route
from ..core.path import game_loops
from ..core.path.game_loops import GameLoop
from ..core.path.joins import join
from ..core.path.laps import plan_laps, without_travel
from ..core.steps import Steps
from ..scene.character import Character
from ..scene.clips import ClipSource
from ..scene.kinds import character_of
from ..scene.layers import LayerSettings
from ..scene.models import export_path, export_tracks
from ..scene.properties.result import record_of
from ..scene.properties.rows import set_lines, store
from ..scene.results import Result, find_link
from ..scene.selection import result_of
from ..scene.staging import check_guards, temporarily
from ..scene.terrain import Ground
from .delivery import deliver, open_clips, read_clips
from .job import Job, as_list, check_whole
from .request import OutputSpec, Request, Setup

LOOP_GAP = 2  # frames between the loops of one file, while they are exported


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


def _loops_up_to(character: Character, clip: Clip, rank: int) -> list[Loop]:
    """All of the clip's loops, if it has one of this rank."""
    loops = find_loops(character.body, clip)
    if not loops:
        raise RestrideError(f"Clip '{clip.name}' never comes back to an earlier pose, so it holds no cycle.")
    if rank >= len(loops):
        raise RestrideError(
            f"Clip '{clip.name}' has loops of rank 0 to {len(loops) - 1}, and none of rank {rank}."
        )
    return loops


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
    at_origin: bool

    @classmethod
    def restore(
        cls, character: Character, setup: Setup, partner: Object | None, options: dict[str, Any]
    ) -> Self:
        source = character.numbered(options["clip"])
        return cls.of(
            character, setup, source, options["in_place"], options["rank"], options.get("at_origin", False)
        )

    @classmethod
    def of(
        cls,
        character: Character,
        setup: Setup,
        source: ClipSource,
        in_place: bool,
        rank: int,
        at_origin: bool,
    ) -> Self:
        """The request, without holds and layers: a cycle is at no particular time of the shot."""
        return cls(
            character, replace(setup, holds=(), layers=LayerSettings()), source, in_place, rank, at_origin
        )

    @property
    def options(self) -> dict[str, Any]:
        return {
            "clip": self.source.number,
            "in_place": self.in_place,
            "rank": self.rank,
            "at_origin": self.at_origin,
        }

    @property
    def key(self) -> str:
        return f"{self.job}: {self.source.number}{' in place' if self.in_place else ''}"

    @property
    def name(self) -> str:
        return f"{self.source.name} Loop{' in Place' if self.in_place else ''}"

    @property
    def takes_tweaks(self) -> bool:
        return False

    @property
    def follows_sidebar(self) -> bool:
        return False

    def choose(self, course: Course, *, draft: bool) -> Steps[OutputSpec]:
        clips = yield from read_clips(self.character, self.source)
        body, [(_, clip)] = self.character.body, clips
        loops = _loops_up_to(self.character, clip, self.rank)

        def list_choices(result: ID) -> None:
            store(record_of(result), rank=self.rank)
            set_lines(record_of(result).choices, map(_describe, _choices(self.character, loops)))

        laps, home = plan_laps(loops[self.rank], self.setup.fps, body.size), clip.track
        if self.at_origin:
            laps = game_loops.at_origin(laps, body.size)
            home = game_loops.glide_of(laps)[laps.kept]
        shown_track = without_travel(laps, home) if self.in_place else None
        return OutputSpec(clips, laps.plan, laps.kept, shown_track, finish=list_choices)


@Job
def make_loop(
    obj: Object,
    clip: str | None = None,
    *,
    in_place: bool = False,
    rank: int = 0,
    at_origin: bool = False,
    ground: Ground | None = None,
) -> Steps[Result]:
    """One seamless cycle, straight and level, with no doubled frame.

    `rank` 0 is the best, 1 the next, and so on. It stands where the clip does or, with `at_origin`, as
    `export_loops` places it.
    """
    character = character_of(obj)
    setup, source = Setup.of(character, ground, layers=False), character.source(clip)
    request = MakeLoop.of(
        character, setup, source, bool(in_place), check_whole("rank", rank), bool(at_origin)
    )
    return (yield from deliver(request))


class ExportedLoop(NamedTuple):
    name: str
    seconds: float
    speed: float  # world units a second: how quickly a game must move it if it is in place
    warnings: tuple[str, ...]


def _named_sources(character: Character, clips: Any) -> dict[str, ClipSource]:
    """The clips to export, by the names that their loops get."""
    clips = character.source().name if clips is None else clips
    listed = as_list(clips)
    if not listed or not all(isinstance(name, str) and name for name in listed):
        raise RestrideError("Name at least one clip to export.")
    return {name: character.source(clips[name] if isinstance(clips, Mapping) else name) for name in listed}


def _chosen_rank(character: Character, source: ClipSource) -> int:
    """The rank of the last loop that the user made of this clip, or else the best."""
    keys = (f"{MakeLoop.job}: {source.number}{suffix}" for suffix in ("", " in place"))
    links = [link for key in keys if (link := find_link(character.obj, key)) and result_of(link)]
    if not links:
        return 0
    latest = max(links, key=lambda link: link.serial)
    return int(record_of(result_of(latest)).rank)


@Job
def export_loops(
    obj: Object,
    path: str | os.PathLike[str],
    clips: Iterable[str] | Mapping[str, str] | None,
    *,
    in_place: bool = False,
) -> Steps[list[ExportedLoop]]:
    """Write a loop of each clip to one .glb, .gltf or .fbx file. A mapping gives clips by their new names.

    Each starts at time zero and at the origin, as the first foot lands, faces -Y, and has a closing key. Its
    travel is on a root bone, unless it is `in_place`. Nothing in the open file changes.
    """
    character, target = character_of(obj), export_path(path)
    sources, setup = _named_sources(character, clips), Setup.of(character, None, layers=False)
    read = yield from read_clips(character, *sources.values())
    body, loops, reports, first_frame = character.body, [], [], 1
    course = Course(body.size, setup.fps, 0, None, weight=setup.weight)
    for name, (source, clip) in zip(sources, read, strict=True):
        rank, found = _chosen_rank(character, source), _loops_up_to(character, clip, 0)
        laps = plan_laps(found[rank if rank < len(found) else 0], setup.fps, body.size)
        laps = game_loops.at_origin(laps, body.size)
        closed = slice(laps.kept.start, laps.kept.stop + 1)
        solved = (yield from body.perform(adjust(laps.plan, course), lock_feet=True))[closed]
        glide = game_loops.from_origin(laps)[closed]
        loops.append(GameLoop(name, solved, glide, bool(in_place), first_frame))
        first_frame += len(glide) + LOOP_GAP
        seconds = (len(glide) - 1) / setup.fps
        warnings = (*clip.notes, *solved.notes, *(each.message for each in review(body, solved, 0)))
        reports.append(ExportedLoop(name, seconds, float(norm(glide.position[-1])) / seconds, warnings))
    check_guards()
    with temporarily():
        export_tracks(character.game_copy(loops), target)
    return reports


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
