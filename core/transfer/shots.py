"""A shot as a source: motion that is read from the screen, and is no part of its character's library."""

from collections.abc import Sequence
from copy import deepcopy
from typing import NamedTuple

import numpy as np

from ..analysis.library import analyse
from ..arrays import Flags
from ..motion.body import Body
from ..motion.clip import Clip
from ..steps import Steps
from .repertoire import Repertoire, read_repertoire
from .sampling import nearest


class ShotPart(NamedTuple):
    """Frames of a shot on which a clip of the library plays."""

    frames: tuple[float, float]  # the first and the last
    clip: int  # its number
    clip_frames: tuple[float, float] | None  # its own; None if only its arms and chest play


def read_shot(library: Repertoire, body: Body, shot: Clip, parts: Sequence[ShotPart]) -> Steps[Repertoire]:
    """The repertoire of the one clip `shot`. `body` is the library's, or that of a baked copy.

    Where it plays a part, it does what the library says that those frames do, the user's labels included.
    """
    analysis = yield from analyse(body, [shot])
    # A shot may crouch or fidget from end to end, so the library says how the body usually stands.
    usual = next((style.usual for style in library.styles.values()), None)
    if usual and body is not library.body:
        usual = usual._replace(upright=analysis.upright)
    alone = yield from read_repertoire(analysis, usual)
    own, by_number = deepcopy(alone.styles[shot]), {clip.number: clip for clip in library.clips}
    frames, named = shot.frame_at(np.arange(shot.last + 1.0)), dict[str, Flags]()
    for part in (each for each in parts if each.clip in by_number):
        clip = by_number[part.clip]
        style, rows = library.styles[clip], (frames >= part.frames[0]) & (frames <= part.frames[1])
        if part.clip_frames is None:
            behaviours = {name: np.full(rows.sum(), flags.all()) for name, flags in style.named.items()}
        else:
            played = np.interp(frames[rows], part.frames, list(map(clip.row_at, part.clip_frames)))
            at = nearest(played, clip.last + 1)
            own.gait[rows], own.air[rows] = style.gait[at], style.air[at]
            own.may_beat[rows] = style.called_beat[at] if style.is_gesture else style.may_beat[at]
            own.called_beat[rows] = style.called_beat[at]
            # A tweak or a layer may add a crouch or a wave to what the clip does.
            own.posture[rows] = np.maximum(own.posture[rows], style.posture[at])
            own.restless[rows] |= style.restless[at]
            behaviours = {name: flags[at] for name, flags in style.named.items()}
        for name, flags in behaviours.items():
            named.setdefault(name, np.zeros(len(frames), bool))[rows] |= flags
    stats = library.stats if body is library.body else alone.stats
    return Repertoire(body, {shot: own._replace(named=named)}, stats)
