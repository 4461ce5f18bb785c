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
from ..scene.manifold.repertoires import load_repertoires
from ..scene.manifold.sources import load_motion
from ..scene.properties.transfer import manifold_of
from ..scene.storage.manifolds import store_clip_chart
from ..scene.terrain import Ground
from .delivery import prepare
from .job import Job, check_positive, check_whole
from .request import OutputSpec, Request, Setup
from .transfer import PhaseResult, commit_matched, matched_spec


@dataclass(frozen=True)
class ClipPhase:
    """A clip at evenly spaced moments."""

    frames: Floats  # the clip's own numbers
    phase: Floats  # in cycles, unwrapped; whole at the left footfall, or where a beat is lowest
    frequency: Floats  # cycles per second
    going: Flags  # travelling or turning, so that the phase counts strides
    code: Ints | None  # None with no manifold
    beating: Flags  # repeating on the spot, so that the phase counts beats


@dataclass(frozen=True)
class Retrieval(Request):
    job = "retrieve"

    library: Library
    code: int
    frequency: float
    cycles: float

    @classmethod
    def restore(
        cls, character: Character, setup: Setup, partner: None, options: dict[str, Any]
    ) -> Self | None:
        """Another manifold has other codes, so the result has nothing to follow."""
        if options["manifold"] != manifold_of(character.obj):
            return None
        asked = options["code"], options["frequency"], options["cycles"]
        return cls(character, setup, Library(character), *asked)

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
        own = yield from load_repertoires(self.library)
        if own.learned is None:
            reason = own.trouble or f"No manifold has been learned for '{self.character.obj.name}'"
            raise RestrideError(f"{reason}. Use Learn Manifold first.")
        matched = yield from plan_retrieval(own.learned, self.code, self.frequency, self.cycles, course.fps)
        return (yield from matched_spec(self.library, matched, own.learned, self.setup.start_frame))


@Job
def retrieve(
    obj: Object,
    code: int,
    frequency: float,
    *,
    cycles: float = 4,
    lock_feet: bool = True,
    ground: Ground | None = None,
) -> Steps[PhaseResult]:
    """Motion from one code of the manifold, at `frequency` cycles per second."""
    for name, value in (("frequency", frequency), ("cycles", cycles)):
        check_positive(name, 0 if value is None else value)  # neither has a default for None to stand for
    code = check_whole("code", code)
    character = character_of(obj)
    setup = Setup.of(character, ground, lock_feet)
    request = Retrieval(character, setup, Library(character), code, float(frequency), float(cycles))
    return commit_matched([(yield from prepare(request))])[0]


@Job
def read_phase(obj: Object, clip: str | None = None) -> Steps[ClipPhase]:
    """A clip's phase, and with a manifold its codes. It needs no torch, and the viewport can then show it."""
    character = character_of(obj)
    source = character.source(clip)
    own, read = yield from load_motion((yield from load_repertoires(Library(character))), source)
    phase_track = yield from (own.learned or own.footfalls).phase_track(read)
    rows, phase, code, chart_code = phase_track.rows, phase_track.phase, None, None
    frequency = rate_of(phase, phase_track.sample_rate)
    if own.learned:  # the network's own answer, in which the phase may also go backwards
        encoding = yield from own.learned.encoding(phase_track)
        rows, phase, frequency, code = encoding.rows, encoding.phase, encoding.frequency, encoding.code
        chart_code = yield from own.learned.codes([phase_track])
    character.remember(source, read)
    store_clip_chart(obj, phase_track, chart_code)
    going = np.interp(rows, phase_track.rows, phase_track.traits.going) > 0.5
    beating = np.interp(rows, phase_track.rows, phase_track.traits.beating) > 0.5
    return ClipPhase(read.frame_at(rows), phase.copy(), frequency.copy(), going, code, beating)
