"""A moving mesh object, as evaluated world-space frames."""

import math
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object

from ...core.arrays import Floats
from ...core.bodies.surface.anatomy import Recording
from ...core.bodies.surface.faces import Faces
from ...core.errors import RestrideError
from ...core.maths.rotations import norm
from ...core.steps import Progress, Steps
from ..blocks.checksums import SIMULATIONS, checksum
from ..clips import ClipSource
from ..kinds import has_vertices
from .imported import is_stored
from .meshes import checked_points, world_frame
from .movers import frame_range_of, modifiers_of, motion_checksum, shows_basis
from .playback import Show, player

MOST_FRAMES = 10**7  # listed for a clip; the size limit refuses it long before
SPOT_CHECK = 0.4  # of the way through a clip: away from its ends and its middle, where poses often repeat
# Times the steps next to it. A step from the Basis is part of the motion if it is within this range.
SHORTEST_STEP, LONGEST_STEP = 0.01, 2


@dataclass(frozen=True)
class MeshReader:
    """A clip's source, and the object through which it is seen."""

    source: ClipSource
    obj: Object
    holder: Object | None  # that of an imported clip, whose mesh `obj` takes on

    @classmethod
    def of(cls, character: Object, source: ClipSource) -> "MeshReader":
        """The reader of a clip. An imported character's transform and modifiers apply to its own clips."""
        if not has_vertices(source.object):
            raise RestrideError(
                f"The mesh of clip '{source.name}' was deleted. Remove the clip from the list."
            )
        is_own = is_stored(source.object) and is_stored(character.data)
        return cls(source, character, source.object) if is_own else cls(source, source.object, None)

    def player(self) -> AbstractContextManager[Show]:
        return player(self.obj, self.source.action, self.holder)

    def frames(self) -> Floats:
        """(rows,): the scene frames to read, about one apart."""
        source = self.source
        whole = frame_range_of(self.holder or self.obj, source.action)
        first, last = source.frames or whole or source.scene_range
        if whole and is_stored(source.object):
            first, last = max(first, whole.first), min(last, whole.last)
        if last < first:
            raise RestrideError(f"Clip '{source.name}' is trimmed to frames that it does not have.")
        return np.linspace(first, last, min(round(last - first), MOST_FRAMES) + 1)

    def checksum(self) -> int:
        source = self.source
        moves = motion_checksum(self.obj, source.action, self.holder)
        return checksum(moves, source.fps, source.floor, self.frames()[[0, -1]])

    def spot_check(self) -> int:
        """A checksum of two evaluated frames: modifiers may read more than settings, such as an image."""
        if not self.obj.modifiers:
            return 0
        frames = self.frames()
        with self.player() as show:
            rows = [0] if modifiers_of(self.obj, *SIMULATIONS) else [0, int(SPOT_CHECK * len(frames))]
            return checksum(*(world_frame(show(frame)).points for frame in frames[rows].tolist()))

    def record(self, faces: Faces, model: str) -> Steps[Recording]:
        """The clip's frames, which must have these faces. A refusal says that they are those of `model`."""
        source, frames = self.source, self.frames()
        points = np.empty((len(frames), faces.vertex_count, 3), np.float32)
        with self.player() as show:
            for simulation in modifiers_of(self.obj, *SIMULATIONS):
                for frame in range(simulation.point_cache.frame_start, math.floor(frames[0])):
                    yield Progress(f"Simulating '{self.obj.name}'", 0)
                    show(frame)
            for row, frame in enumerate(frames.tolist()):
                yield Progress(f"Reading '{source.name}'", row / len(frames))
                what = f"Frame {frame:g} of '{source.name}'"
                points[row] = checked_points(what, world_frame(show(frame)), faces, model)
        step = float(frames[1] - frames[0]) if len(frames) > 1 else 1.0
        recording = Recording(source.name, points, source.fps / step, float(frames[0]), step)
        if source.frames:
            return recording
        if frame_range_of(self.holder or self.obj, source.action) is None:
            return _without_still_ends(recording)
        is_basis = [shows_basis(self.obj, source.action, frame) for frame in (frames[0], frames[-1])]
        return _without_basis_ends(recording, *is_basis)


def _without_basis_ends(recording: Recording, first_is_basis: bool, last_is_basis: bool) -> Recording:
    """The recording, less an end that shows the Basis and does not continue the motion.

    With a key for each frame, the first key fades in from the Basis and the last fades out to it.
    """
    frames = recording.frames
    if len(frames) < 5:
        return recording
    start = 1 if first_is_basis and _first_step_is_odd(frames) else 0
    stop = -1 if last_is_basis and _first_step_is_odd(frames[::-1]) else None
    first_frame = recording.first_frame + start * recording.frame_step
    return replace(recording, frames=frames[start:stop], first_frame=first_frame)


def _first_step_is_odd(frames: Floats) -> bool:
    own, *others = norm(np.diff(frames[:4], axis=0)).mean(axis=1)
    return not SHORTEST_STEP * max(others) < own < LONGEST_STEP * max(others)


def _without_still_ends(recording: Recording) -> Recording:
    """The recording, less the frames on which a cache only holds its first or its last shape."""
    frames, first, last = recording.frames, 0, len(recording.frames) - 1
    while last > 0 and np.array_equal(frames[last - 1], frames[-1]):
        last -= 1
    while first < last and np.array_equal(frames[first + 1], frames[0]):
        first += 1
    return replace(recording, frames=frames[first : last + 1], first_frame=recording.first_frame + first)
