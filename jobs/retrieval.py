"""Looking into a manifold: motion from one code, and a clip's phase."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from bpy.types import Object

from ..core.arrays import Flags, Floats, Ints
from ..core.errors import RestrideError
from ..core.manifold.retrieval import plan_retrieval
from ..core.maths.signals import rate_of
from ..core.motion.course import Course
from ..core.steps import Steps
from ..scene.character import Character
from ..scene.kinds import character_of
from ..scene.library import Library
from ..scene.manifold.performers import open_performer
from ..scene.properties.transfer import manifold_of
from ..scene.storage.manifolds import store_chart
from .delivery import prepare
from .job import Job, check_positive, check_whole
from .request import OutputSpec, Request, Setup
from .transfer import PhaseResult, commit_with_phase, repertoire_of, spec_for, why_unlearned


@dataclass(frozen=True)
class ClipPhase:
    """A clip at evenly spaced moments."""

    frames: Floats  # the clip's own numbers
    phase: Floats  # in cycles, unwrapped; whole at the left footfall
    frequency: Floats  # cycles per second
    going: Flags  # travelling or turning, so that the phase counts strides
    code: Ints | None  # None with no manifold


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

    def choose(self, course: Course, *, draft: bool) -> Steps[OutputSpec]:
        performer = yield from open_performer(self.library)
        if performer.learned is None:
            raise RestrideError(f"{why_unlearned(performer)}. Use Learn Manifold first.")
        done = yield from plan_retrieval(
            performer.learned, self.code, self.frequency, self.cycles, self.setup.fps
        )
        return spec_for(performer, done, self.setup.start_frame)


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
    return commit_with_phase([(yield from prepare(request))])[0]


@Job
def read_phase(obj: Object, clip: str | None = None) -> Steps[ClipPhase]:
    """A clip's phase, and with a manifold its codes. It needs no torch, and the viewport can then show it."""
    character = character_of(obj)
    source = character.source(clip)
    performer = yield from open_performer(Library(character))
    read = performer.clip(source)
    rhythm = yield from repertoire_of(performer, True).rhythm(read)
    rows, phase, frequency, code = rhythm.rows, rhythm.phase, rate_of(rhythm.phase, rhythm.rate), None
    if performer.learned:
        encoding = yield from performer.learned.encoding(read)
        rows, phase, frequency, code = encoding.rows, encoding.phase, encoding.frequency, encoding.code
    character.remember(source, read)
    store_chart(obj, rhythm, performer.learned is not None)
    going = np.interp(rows, rhythm.rows, rhythm.going) > 0.5
    return ClipPhase(read.frame_at(rows), phase.copy(), frequency.copy(), going, code)
