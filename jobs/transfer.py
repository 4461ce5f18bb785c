"""Transfer and retrieval, and a look at a clip's phase."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Self

import numpy as np
from bpy.types import ID, Object

from ..core.errors import RestrideError
from ..core.motion.course import Course
from ..core.steps import Steps
from ..core.transfer.costs import CODE_WEIGHT
from ..core.transfer.planning import TRAVELS, Matched, TransferOptions, plan_transfer
from ..core.transfer.repertoire import Repertoire
from ..scene.blocks.evaluation import describe, exists
from ..scene.character import Character
from ..scene.kinds import character_list, character_of
from ..scene.library import Library
from ..scene.manifold.performers import Performer, open_performer
from ..scene.properties.transfer import chart_of, manifold_of
from ..scene.results import Result
from ..scene.storage import write_arrays
from ..scene.storage.manifolds import chart, store_chart
from .delivery import Delivery, commit, prepare
from .job import Job, check_choice
from .request import OutputSpec, Request, Setup

PHASES = ("AUTO", "LEARNED", "FOOTFALLS")
MOST_CODE_WEIGHT = 1000


@dataclass(frozen=True)
class PhaseResult(Result):
    phase: str  # which one was used: "LEARNED" or "FOOTFALLS"


def why_unlearned(*performers: Performer) -> str:
    """Why these characters cannot use a manifold together; "" if they can."""
    objs = [each.obj for each in performers]
    if all(each.learned for each in performers) and len({manifold_of(obj) for obj in objs}) == 1:
        return ""
    names = " and ".join(f"'{obj.name}'" for obj in objs)
    return next(
        (each.trouble for each in performers if each.trouble), f"No manifold has been learned for {names}"
    )


def repertoire_of(performer: Performer, learned: bool) -> Repertoire:
    return (learned and performer.learned) or performer.plain


@dataclass(frozen=True)
class PhaseSpec(OutputSpec):
    learned: bool = False


def spec_for(performer: Performer, done: Matched, first_frame: int) -> PhaseSpec:
    plan, library, learned = (
        done.plan.warned(*performer.library.notes),
        performer.library,
        done.code is not None,
    )
    used = {clip.number for clip in plan.clips}

    def store_phase(result: ID) -> None:
        stored = chart_of(result)
        stored.name = manifold_of(performer.obj) if learned else ""
        write_arrays(stored, chart(first_frame + np.arange(len(plan)), done.phase, done.going, done.code))

    return PhaseSpec(
        clips=[
            (source, library.clip(source)) for source in library.character.sources if source.number in used
        ],
        plan=plan,
        finish=store_phase,
        learned=learned,
    )


def commit_with_phase(deliveries: list[Delivery]) -> list[PhaseResult]:
    phases = ("LEARNED" if getattr(each.spec, "learned", False) else "FOOTFALLS" for each in deliveries)
    return [
        PhaseResult(**vars(result), phase=phase)
        for result, phase in zip(commit(deliveries), phases, strict=True)
    ]


@dataclass(frozen=True)
class TransferTo(Request):
    job = "transfer"

    own: Library
    leader: Library  # the source's
    clip: int  # its number there
    wishes: TransferOptions
    phase: str
    manifolds: tuple[str, str]

    @classmethod
    def of(
        cls, character: Character, setup: Setup, source: Character, clip: int, options: dict[str, Any]
    ) -> Self:
        own, leader = Library(character), Library(source)
        start, other = source.origin(), character.origin()
        apart = (other[0] - start[0], other[1] - start[1]) if start and other else (0.0, 0.0)
        wishes = TransferOptions(options["travel"], options["swap_sides"], apart, options["code_weight"])
        return cls(
            character,
            setup,
            own,
            leader,
            clip,
            wishes,
            options["phase"],
            (manifold_of(source.obj), manifold_of(character.obj)),
        )

    @classmethod
    def restore(
        cls, character: Character, setup: Setup, partner: Any, options: dict[str, Any]
    ) -> Self | None:
        return (
            cls.of(character, setup, character_of(partner), options["clip"], options)
            if exists(partner)
            else None
        )

    @property
    def options(self) -> dict[str, Any]:
        wishes = self.wishes
        asked = {"travel": wishes.travel, "swap_sides": wishes.swap_sides, "code_weight": wishes.code_weight}
        return {"clip": self.clip, "phase": self.phase, **asked}

    @property
    def key(self) -> str:
        return f"{self.job}: {self.clip}"

    @property
    def partner(self) -> Object:
        return self.leader.character.obj

    @property
    def name(self) -> str:
        return f"{self.leader.character.numbered(self.clip).name} from {self.partner.name}"

    @property
    def cast(self) -> list[Character]:
        return [self.character, self.leader.character]

    def choose(self, course: Course, *, draft: bool) -> Steps[OutputSpec]:
        leader, follower = (yield from open_performer(self.leader)), (yield from open_performer(self.own))
        played = self.leader.character.numbered(self.clip)
        clip, reason = leader.clip(played), why_unlearned(leader, follower)
        if reason and self.phase == "LEARNED":
            raise RestrideError(f"{reason}. Use Learn Manifold on both together.")
        ours, theirs = (
            repertoire_of(each, not reason and self.phase != "FOOTFALLS") for each in (leader, follower)
        )
        try:
            done = yield from plan_transfer(ours, clip, theirs, course, self.wishes)
        except RestrideError as error:
            raise RestrideError(
                f"'{follower.obj.name}' cannot follow '{leader.obj.name}'. {error}"
            ) from error
        if reason and self.phase == "AUTO":
            note = f"{reason}, so the untrained phase, from the footfalls, was used."
            done = replace(done, plan=replace(done.plan, warnings=(note, *done.plan.warnings)))
        rhythm = yield from repertoire_of(leader, True).rhythm(clip)
        spec = spec_for(follower, done, self.setup.start_frame)

        def finish(result: ID) -> None:
            spec.finish(result)
            self.leader.character.remember(played, clip)
            store_chart(leader.obj, rhythm, leader.learned is not None)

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
    ground: Any = None,
) -> Steps[Any]:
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
    options = {
        "travel": travel,
        "swap_sides": bool(swap_sides),
        "phase": phase,
        "code_weight": float(code_weight),
    }
    number = leader.source(clip).number
    for character in map(character_of, targets):
        request = TransferTo.of(character, Setup.of(character, ground, lock_feet), leader, number, options)
        deliveries.append((yield from prepare(request)))
    results = commit_with_phase(deliveries)
    return results[0] if isinstance(target, Object) else results
