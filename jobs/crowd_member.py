"""One walker's request. Live solves it alone, round the others as they are."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from bpy.types import Collection, Object

from ..core.crowd.planning import Walk, plan_crowd
from ..core.crowd.variety import WalkerTraits
from ..core.crowd.walkers import Walker
from ..core.graph.build.search_graph import SearchGraph
from ..core.motion.course import Course
from ..core.steps import Steps
from ..scene import crowds
from ..scene.blocks.evaluation import exists
from ..scene.character import Character
from ..scene.kinds import character_of
from ..scene.obstacles import read_obstacles
from ..scene.properties.rows import store
from ..scene.results import find_link
from ..scene.rig.doubles import note_double
from ..scene.selection import original_of, result_of
from ..scene.walkers import read_shots
from .cues import make_request
from .graph import GraphSource
from .request import OutputSpec, Setup
from .synthesis import Synthesis


@dataclass(frozen=True)
class CrowdMember(Synthesis):
    """Its `character` is a copy of its leader, unless results are objects anyway.

    The others' trails are no part of it. If they were, moving one walker would solve them all again.
    """

    job = crowds.JOB
    takes_notes = False

    traits: WalkerTraits = WalkerTraits()  # noqa: RUF009
    cut: int | None = None  # its frames, if it need not get to its curve's end
    is_many: bool = False  # whether its crowd is so large that it gets fewer keys, and Live passes over it
    crowd: Collection | None = field(default=None, compare=False)
    crowd_start: int = field(default=0, compare=False)  # the start frame that the whole crowd was given
    walk: Walk | None = field(default=None, compare=False)  # if it was planned together with the others

    @classmethod
    def restore(
        cls, character: Character, setup: Setup, partner: Object | None, options: dict[str, Any]
    ) -> Self | None:
        original = original_of(character.obj)
        if not exists(partner) or "traits" not in options or not (original or options["own_clips"]):
            return None
        leader = character_of(original) if original else character
        link = find_link(character.obj, f"{cls.job}:", partner)
        behaviours, markers, frames, seed = options["cues"]
        markers = [(share, setup.start_frame + after) for share, after in markers]
        search = make_request(leader, behaviours, (), markers, frames, seed, setup, None)
        return cls(
            leader.crowd_member(partner, character),
            setup,
            GraphSource.of(leader),
            partner,
            search,
            frames,
            traits=WalkerTraits(*options["traits"]),
            cut=options["cut"],
            is_many=options["many"],
            crowd=link.crowd,
            crowd_start=options["start"],
        )

    @property
    def options(self) -> dict[str, Any]:
        """Markers count from the start frame, so that they move with it."""
        search = self.search
        behaviours = [(each.share, each.label, each.seconds or 0) for each in search.stretches]
        markers = [(each.share, each.frame - search.first_frame) for each in search.markers]
        return {
            "cues": [behaviours, markers, search.frames, search.seed],
            "traits": self.traits,
            "cut": self.cut,
            "many": self.is_many,
            "start": self.crowd_start,
            "own_clips": not self._is_copy,
        }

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

    @property
    def is_watched(self) -> bool:
        return not self.is_many

    @property
    def scale(self) -> float:
        return self.traits.scale

    @property
    def earlier(self) -> Any:
        """Its present result, or None."""
        link = find_link(self.character.obj, self.key, self.partner)
        return link and result_of(link)

    def walker(self, graph: SearchGraph, course: Course) -> Walker:
        """It as the planner sees it. Its character must be loaded."""
        return Walker(
            self._shown_name(),
            self.curve.name,
            self.cast[0].body,
            graph,
            self.search,
            course,
            read_obstacles(self.setup.obstacles, self.setup.frame),
            self.traits,
            self.cut,
        )

    def _shown_name(self) -> str:
        """That of the object that shows it, or that will."""
        if isinstance(earlier := self.earlier, Object):
            return earlier.name
        return self.character.obj.name if self._is_copy else self.name

    def choose(self, course: Course, *, draft: bool) -> Steps[OutputSpec]:
        """A `draft` avoids nothing."""
        library, walk = self.graph.library, self.walk
        if walk is None:
            walker = self.walker((yield from self.graph.open()).search_graph, course)
            others = [] if draft else read_shots([self.earlier])
            walker = replace(walker, obstacles=None) if draft else walker
            [walk] = yield from plan_crowd([walker], others)
        numbers = dict.fromkeys(clip.number for clip in walk.plan.clips)
        speeds = [(each.share, self.scale * each.speed) for each in walk.cues.speeds]
        waits = [
            (each.share, each.seconds) for each in walk.cues.stretches if each not in self.search.stretches
        ]
        return OutputSpec(
            clips=[(library.character.numbered(number), library.clips[number]) for number in numbers],
            plan=walk.plan.warned(*library.notes),
            arrays={
                "speeds": np.reshape(speeds, (-1, 2)),
                "waits": np.reshape(waits, (-1, 2)),
                "outline": np.array(walk.trail.outline),
            },
            first_frame=walk.cues.first_frame,
            collisions=walk.collisions,
            is_sparse=self.is_many,
        )

    def show_in_sidebar(self) -> None:
        obj = self.character.obj
        link = find_link(obj, self.key, self.partner)
        store(link, crowd=self.crowd)
        if self._is_copy:
            store(self.character.settings, curve=self.curve, **self.setup.weight._asdict())
            if not self.character.settings.size:  # it was copied before its leader had been looked at
                self.character.show_body()
            note_double(self.cast[0].obj, self.curve, obj)
