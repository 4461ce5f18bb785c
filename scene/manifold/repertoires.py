"""A character's repertoires, from its clips and its stored model."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core.errors import RestrideError
from ...core.manifold.learned import LearnedRepertoire
from ...core.manifold.model import Model
from ...core.motion.clip import Clip
from ...core.steps import Steps
from ...core.transfer.repertoire import Repertoire, has_phase, read_repertoire
from ..blocks.checksums import checksum
from ..clips import ClipSource
from ..library import Library
from ..properties.transfer import manifold_of, phase_of
from ..session import cached
from ..storage import FORMAT, read_arrays

TOO_SHORT = "Clip '{}' has under three frames, so it has no phase. Choose a longer one."


@dataclass(frozen=True)
class Repertoires:
    library: Library
    footfalls: Repertoire
    learned: LearnedRepertoire | None = None  # if the character has a model that can be used
    trouble: str = ""  # why a stored model cannot be used

    def clip(self, source: ClipSource) -> Clip:
        if not has_phase(clip := self.library.clip(source)):
            raise RestrideError(TOO_SHORT.format(clip.name))
        return clip


def load_repertoires(library: Library) -> Steps[Repertoires]:
    obj, analysis = library.character.obj, (yield from library.analysis())
    if not any(map(has_phase, analysis.clips)):
        raise RestrideError(TOO_SHORT.format(analysis.clips[0].name))
    footfalls = yield from cached(obj, "repertoire", analysis, lambda: read_repertoire(analysis))
    if obj.is_property_set("restride_phase") and phase_of(obj).format > FORMAT:
        trouble = f"The manifold of '{obj.name}' was stored by a newer Restride"
        return Repertoires(library, footfalls, None, trouble)
    if not manifold_of(obj):
        return Repertoires(library, footfalls)
    try:
        model = Model.from_arrays(read_arrays(phase_of(obj).model))
    except (KeyError, TypeError):
        return Repertoires(library, footfalls, None, f"The manifold stored on '{obj.name}' is damaged")
    if not model.fits(footfalls.body):
        trouble = f"'{obj.name}' has had its bones or faces changed since its manifold was learned"
        return Repertoires(library, footfalls, None, trouble)
    learned = yield from keep_learned(obj, LearnedRepertoire(footfalls, model))
    return Repertoires(library, footfalls, learned)


def keep_learned(obj: Object, learned: LearnedRepertoire) -> Steps[LearnedRepertoire]:
    """`learned`, which is then cached, or an equal one from the cache that has encoded its clips already."""

    def make() -> Steps[LearnedRepertoire]:
        yield from ()
        return learned

    model = checksum(*(np.asarray(each, np.float32) for each in learned.model.arrays().values()))
    return cached(obj, "learned repertoire", (learned.footfalls, model), make)
