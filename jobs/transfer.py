"""Transfer and retrieval, and a look at a clip's phase."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Self

import numpy as np
from bpy.types import ID, Object

from ..core.arrays import Flags, Floats, Ints
from ..core.errors import RestrideError
from ..core.phase.costs import CODE_WEIGHT
from ..core.phase.repertoire import Repertoire
from ..core.phase.retrieval import plan_retrieval
from ..core.phase.transfer import TRAVELS, Transfer, Wishes, plan_transfer
from ..core.signals import rate_of
from ..core.steps import Steps
from ..scene.character import Character
from ..scene.evaluation import describe, exists
from ..scene.kinds import character_list, character_of
from ..scene.library import Library
from ..scene.manifolds import chart, store_chart
from ..scene.performers import Performer, open_performer
from ..scene.properties.transfer import chart_of, manifold_of
from ..scene.results import Result
from ..scene.storage import write_arrays
from .delivery import Delivery, commit, prepare
from .job import Job, check_choice, check_positive, check_whole
from .request import OutputSpec, Request, Setup

PHASES = ("AUTO", "LEARNED", "FOOTFALLS")
MOST_CODE_WEIGHT = 1000


@dataclass(frozen=True)
class PhaseResult(Result):
    phase: str  # which one was used: "LEARNED" or "FOOTFALLS"


@dataclass(frozen=True)
class ClipPhase:
    """A clip at evenly spaced moments."""

    frames: Floats  # the clip's own numbers
    phase: Floats  # in cycles, unwrapped; whole at the left footfall
    frequency: Floats  # cycles per second
    going: Flags  # travelling or turning, so that the phase counts strides
    code: Ints | None  # None with no manifold


def _unlearned(*performers: Performer) -> str:
    """Why these characters cannot use a manifold together; "" if they can."""
    objs = [each.obj for each in performers]
    if all(each.learned for each in performers) and len({manifold_of(obj) for obj in objs}) == 1:
        return ""
    names = " and ".join(f"'{obj.name}'" for obj in objs)
    return next(
        (each.trouble for each in performers if each.trouble), f"No manifold has been learned for {names}"
    )


def _repertoire(performer: Performer, learned: bool) -> Repertoire:
    return (learned and performer.learned) or performer.plain


@dataclass(frozen=True)
class PhaseSpec(OutputSpec):
    learned: bool = False


def _spec(performer: Performer, done: Transfer, first_frame: int) -> PhaseSpec:
    plan, library, learned = done.escorted.plan, performer.library, done.code is not None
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
        path=done.escorted.path,
        distance=done.escorted.distance,
        warnings=(*done.warnings, *library.notes),
        finish=store_phase,
        learned=learned,
    )


def _commit(deliveries: list[Delivery]) -> list[PhaseResult]:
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
    wishes: Wishes
    phase: str

    @classmethod
    def of(
        cls, character: Character, setup: Setup, source: Character, clip: int, options: dict[str, Any]
    ) -> Self:
        own, leader = Library(character), Library(source)
        start, other = source.origin(), character.origin()
        apart = (other[0] - start[0], other[1] - start[1]) if start and other else (0.0, 0.0)
        wishes = Wishes(options["travel"], options["swap_sides"], apart, options["code_weight"])
        return cls(character, setup, own, leader, clip, wishes, options["phase"])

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

    def inputs(self) -> list[Any]:
        return [*super().inputs(), *(manifold_of(each.obj) for each in self.cast)]

    def choose(self, *, draft: bool) -> Steps[OutputSpec]:
        leader, follower = (yield from open_performer(self.leader)), (yield from open_performer(self.own))
        played = self.leader.character.numbered(self.clip)
        clip, reason = leader.clip(played), _unlearned(leader, follower)
        if reason and self.phase == "LEARNED":
            raise RestrideError(f"{reason}. Use Learn Manifold on both together.")
        ours, theirs = (
            _repertoire(each, not reason and self.phase != "FOOTFALLS") for each in (leader, follower)
        )
        try:
            done = yield from plan_transfer(
                ours, clip, theirs, self.setup.fps, self.setup.start_frame, self.wishes
            )
        except RestrideError as error:
            raise RestrideError(
                f"'{follower.obj.name}' cannot follow '{leader.obj.name}'. {error}"
            ) from error
        if reason and self.phase == "AUTO":
            note = f"{reason}, so the untrained phase, from the footfalls, was used."
            done = replace(done, warnings=(note, *done.warnings))
        rhythm = yield from _repertoire(leader, True).rhythm(clip)
        spec = _spec(follower, done, self.setup.start_frame)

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
    results = _commit(deliveries)
    return results[0] if isinstance(target, Object) else results


@dataclass(frozen=True)
class Retrieval(Request):
    job = "retrieve"

    library: Library
    code: int
    frequency: float
    cycles: float

    @classmethod
    def restore(
        cls, character: Character, setup: Setup, partner: Any, options: dict[str, Any]
    ) -> Self | None:
        """Another manifold has other codes, so the result has nothing to follow."""
        if options["manifold"] != manifold_of(character.obj):
            return None
        return cls(
            character, setup, Library(character), options["code"], options["frequency"], options["cycles"]
        )

    @property
    def options(self) -> dict[str, Any]:
        asked = {"code": self.code, "frequency": self.frequency, "cycles": self.cycles}
        return {"manifold": manifold_of(self.character.obj), **asked}

    @property
    def key(self) -> str:
        return f"{self.job}: {self.code}"

    @property
    def name(self) -> str:
        return f"{self.character.obj.name} Code {self.code}"

    def choose(self, *, draft: bool) -> Steps[OutputSpec]:
        performer = yield from open_performer(self.library)
        if performer.learned is None:
            raise RestrideError(f"{_unlearned(performer)}. Use Learn Manifold first.")
        done = yield from plan_retrieval(
            performer.learned, self.code, self.frequency, self.cycles, self.setup.fps
        )
        return _spec(performer, done, self.setup.start_frame)


@Job
def retrieve(
    obj: Object, code: int, frequency: float, *, cycles: float = 4, lock_feet: bool = True, ground: Any = None
) -> Steps[PhaseResult]:
    """Motion from one component of the manifold, at `frequency` cycles per second."""
    for name, value in (("frequency", frequency), ("cycles", cycles)):
        check_positive(name, 0 if value is None else value)
    code = check_whole("code", code)
    character = character_of(obj)
    setup = Setup.of(character, ground, lock_feet)
    request = Retrieval(character, setup, Library(character), code, float(frequency), float(cycles))
    return _commit([(yield from prepare(request))])[0]


@Job
def read_phase(obj: Object, clip: str | None = None) -> Steps[ClipPhase]:
    """A clip's phase, and with a manifold its codes. It needs no torch, and the viewport can then show it."""
    character = character_of(obj)
    source = character.source(clip)
    performer = yield from open_performer(Library(character))
    read = performer.clip(source)
    rhythm = yield from _repertoire(performer, True).rhythm(read)
    rows, phase, frequency, code = rhythm.rows, rhythm.phase, rate_of(rhythm.phase, rhythm.rate), None
    if performer.learned:
        encoding = yield from performer.learned.encoding(read)
        rows, phase, frequency, code = encoding.rows, encoding.phase, encoding.frequency, encoding.code
    character.remember(source, read)
    store_chart(obj, rhythm, performer.learned is not None)
    going = np.interp(rows, rhythm.rows, rhythm.going) > 0.5
    return ClipPhase(read.frame_at(rows), phase.copy(), frequency.copy(), going, code)
