"""Transfer: a target performs a source's clip. Retrieval shares the way that its result is stored."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Self

import numpy as np
from bpy.types import ID, Object

from ..core.errors import RestrideError
from ..core.manifold.learned import CODE_WEIGHT, LearnedOptions, LearnedRepertoire, plan_learned_transfer
from ..core.motion.course import Course
from ..core.steps import Steps
from ..core.transfer.planning import TRAVELS, plan_transfer
from ..core.transfer.stitching import MatchedPlan
from ..scene.blocks.evaluation import describe, exists
from ..scene.character import Character
from ..scene.kinds import character_list, character_of
from ..scene.library import Library
from ..scene.manifold.repertoires import load_repertoires
from ..scene.properties.transfer import chart_of, manifold_of
from ..scene.results import Result
from ..scene.storage.manifolds import store_clip_chart, write_chart
from ..scene.terrain import Ground
from .delivery import Delivery, commit, prepare
from .job import Job, check_choice
from .request import OutputSpec, Request, Setup

PHASES = ("AUTO", "LEARNED", "FOOTFALLS")
MOST_CODE_WEIGHT = 1000


@dataclass(frozen=True)
class PhaseResult(Result):
    phase: str  # which one was used: "LEARNED" or "FOOTFALLS"


def matched_spec(
    library: Library, matched: MatchedPlan, learned: LearnedRepertoire | None, first_frame: int
) -> Steps[OutputSpec]:
    """The plan, to be stored with its chart. If it was matched on a manifold, the chart has the codes."""
    code = (yield from learned.database_codes())[matched.places] if learned else None
    used = {clip.number for clip in matched.plan.clips}
    clips = [(source, library.clip(source)) for source in library.character.sources if source.number in used]

    def store_chart(result: ID) -> None:
        chart_of(result).name = manifold_of(library.character.obj) if learned else ""
        frames = first_frame + np.arange(len(matched.plan))
        write_chart(chart_of(result), frames, matched.phase, matched.going, code)

    return OutputSpec(clips, matched.plan.warned(*library.notes), finish=store_chart)


def commit_matched(deliveries: list[Delivery]) -> list[PhaseResult]:
    results = commit(deliveries)
    phases = ["LEARNED" if chart_of(each.output.result).name else "FOOTFALLS" for each in deliveries]
    return [PhaseResult(**vars(result), phase=phase) for result, phase in zip(results, phases, strict=True)]


@dataclass(frozen=True)
class TransferTo(Request):
    job = "transfer"

    target: Library
    source: Library
    clip: int  # its number in the source
    settings: LearnedOptions
    phase: str
    manifolds: tuple[str, str]  # the source's and the target's

    @classmethod
    def restore(
        cls, character: Character, setup: Setup, partner: Object, options: dict[str, Any]
    ) -> Self | None:
        return cls.of(character, setup, character_of(partner), options) if exists(partner) else None

    @classmethod
    def of(cls, target: Character, setup: Setup, source: Character, options: dict[str, Any]) -> Self:
        start, other = source.origin(), target.origin()
        apart = (other[0] - start[0], other[1] - start[1]) if start and other else (0.0, 0.0)
        settings = LearnedOptions(
            options["travel"], options["swap_sides"], apart, code_weight=options["code_weight"]
        )
        manifolds = manifold_of(source.obj), manifold_of(target.obj)
        clip, phase = options["clip"], options["phase"]
        return cls(target, setup, Library(target), Library(source), clip, settings, phase, manifolds)

    @property
    def options(self) -> dict[str, Any]:
        asked = {name: getattr(self.settings, name) for name in ("travel", "swap_sides", "code_weight")}
        return {"clip": self.clip, "phase": self.phase, **asked}

    @property
    def key(self) -> str:
        return f"{self.job}: {self.clip}"

    @property
    def partner(self) -> Object:
        return self.source.character.obj

    @property
    def name(self) -> str:
        return f"{self.source.character.numbered(self.clip).name} from {self.partner.name}"

    @property
    def cast(self) -> list[Character]:
        return [self.character, self.source.character]

    def choose(self, course: Course, *, draft: bool) -> Steps[OutputSpec]:
        source = yield from load_repertoires(self.source)
        target = yield from load_repertoires(self.target)
        leader, follower = f"'{self.partner.name}'", f"'{self.character.obj.name}'"
        entry = self.source.character.numbered(self.clip)
        clip = source.clip(entry)
        shared = source.learned and target.learned and len(set(self.manifolds)) == 1
        unlearned = f"No manifold has been learned for {leader} and {follower}"
        reason = source.trouble or target.trouble or unlearned
        if not shared and self.phase == "LEARNED":
            raise RestrideError(f"{reason}. Use Learn Manifold on both together.")
        learned = target.learned if shared and self.phase != "FOOTFALLS" else None
        if learned:
            planning = plan_learned_transfer(source.learned, clip, learned, course, self.settings)
        else:
            planning = plan_transfer(source.footfalls, clip, target.footfalls, course, self.settings)
        try:
            matched = yield from planning
        except RestrideError as error:
            raise RestrideError(f"{follower} cannot follow {leader}. {error}") from error
        spec = yield from matched_spec(self.target, matched, learned, self.setup.start_frame)
        if not shared and self.phase == "AUTO":
            note = f"{reason}, so the untrained phase, from the footfalls, was used."
            spec = replace(spec, plan=replace(spec.plan, warnings=(note, *spec.plan.warnings)))
        phase_track = yield from (source.learned or source.footfalls).phase_track(clip)
        code = source.learned and (yield from source.learned.codes([phase_track]))

        def finish(result: ID) -> None:
            spec.finish(result)
            self.source.character.remember(entry, clip)
            store_clip_chart(self.partner, phase_track, code)

        return replace(spec, finish=finish)


@Job
def transfer(
    source: Object,
    target: Object | Iterable[Object],
    clip: str | None = None,
    *,
    travel: str = "SCALED",
    swap_sides: bool = False,
    phase: str = "AUTO",
    code_weight: float = CODE_WEIGHT,
    lock_feet: bool = True,
    ground: Ground | None = None,
) -> Steps[PhaseResult | list[PhaseResult]]:
    """The target performs the source's clip with its own motion. A list of targets gives a list of results.

    `travel`: "SCALED" is the source's path at the target's size, "SAME" the very same path. `phase`: "AUTO"
    uses a manifold if the two share one and else their footfalls; "LEARNED" and "FOOTFALLS" insist.
    `code_weight` is how much a manifold's codes count beside its phase; 0 leaves them out.
    """
    check_choice("travel", travel, TRAVELS)
    check_choice("phase", phase, PHASES)
    if not isinstance(code_weight, Real) or not 0 <= float(code_weight) <= MOST_CODE_WEIGHT:
        raise RestrideError(f"code_weight is {code_weight!r}, and must be from 0 to {MOST_CODE_WEIGHT}.")
    targets = character_list(target)
    if not targets or source in targets:
        raise RestrideError(f"{describe(source)} needs another character as its target.")
    leader, deliveries = character_of(source), []
    asked = {"travel": travel, "swap_sides": bool(swap_sides), "code_weight": float(code_weight)}
    options = {"clip": leader.source(clip).number, "phase": phase, **asked}
    for character in map(character_of, targets):
        request = TransferTo.of(character, Setup.of(character, ground, lock_feet), leader, options)
        deliveries.append((yield from prepare(request)))
    results = commit_matched(deliveries)
    return results[0] if isinstance(target, Object) else results
