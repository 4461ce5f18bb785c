"""A character's repertoire and its stored model, from the scene."""

from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object

from ...core.errors import RestrideError
from ...core.manifold.model import Model
from ...core.motion.clip import Clip
from ...core.steps import Progress, Steps
from ...core.transfer.repertoire import Repertoire, has_phase, read_repertoire
from ..blocks.checksums import checksum
from ..clips import ClipSource
from ..library import Library
from ..properties.transfer import manifold_of, phase_of
from ..session import cached
from ..storage import FORMAT, read_arrays


@dataclass(frozen=True)
class Performer:
    """A character with the phase of all its clips."""

    library: Library
    plain: Repertoire  # with the phase of the footfalls
    learned: Repertoire | None  # with its stored model, if that can be used
    trouble: str  # why a stored model cannot

    @property
    def obj(self) -> Object:
        return self.library.character.obj

    def clip(self, source: ClipSource) -> Clip:
        if not has_phase(clip := self.library.clip(source)):
            raise _too_short(clip)
        return clip


def _too_short(clip: Clip) -> RestrideError:
    return RestrideError(
        f"Clip '{clip.name}' has under three frames, so it has no phase. Choose a longer one."
    )


def open_performer(library: Library) -> Steps[Performer]:
    obj, analysis = library.character.obj, (yield from library.analysis())
    if not any(map(has_phase, analysis.clips)):
        raise _too_short(analysis.clips[0])
    plain = yield from cached(obj, "repertoire", analysis, lambda: read_repertoire(analysis))
    learned, trouble = yield from _learned(obj, plain)
    return Performer(library, plain, learned, trouble)


def _learned(obj: Object, plain: Repertoire) -> Steps[tuple[Repertoire | None, str]]:
    if obj.is_property_set("restride_phase") and phase_of(obj).format > FORMAT:
        return None, f"The manifold of '{obj.name}' was stored by a newer Restride"
    if not manifold_of(obj):
        return None, ""
    arrays = read_arrays(phase_of(obj).model)
    try:
        model = Model.from_arrays(arrays)
    except (KeyError, TypeError):
        return None, f"The manifold stored on '{obj.name}' is damaged"
    if not model.fits(plain.body):
        return None, f"'{obj.name}' has had its bones or faces changed since its manifold was learned"
    return (yield from keep_learned(obj, plain, replace(plain, model=model))), ""


def keep_learned(obj: Object, plain: Repertoire, learned: Repertoire) -> Steps[Repertoire]:
    """`learned`, or an equal one that has encoded its clips already."""

    def make() -> Steps[Repertoire]:
        yield Progress("Reading the manifold", 0)
        return learned

    assert learned.model is not None
    inputs = (plain, checksum(*(np.asarray(each, np.float32) for each in learned.model.arrays().values())))
    return (yield from cached(obj, "learned repertoire", inputs, make))
