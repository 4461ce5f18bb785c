"""A moving mesh object, as evaluated world-space frames."""

import math
from dataclasses import dataclass, replace
from typing import Any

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
from .imported import is_stored
from .meshes import check_frame, world_shape
from .movers import modifiers_of, motion_checksum, shows_basis, span_of
from .playback import player


@dataclass(frozen=True)
class MeshSource:
    """A clip's source, and the object through which it is seen."""

    source: ClipSource
    obj: Object
    holder: Object | None

    @classmethod
    def of(cls, character: Object, source: ClipSource) -> "MeshSource":
        """An imported character's own transform and modifiers apply to its stored clips."""
        if source.object is None or source.object.type != "MESH":
            raise RestrideError(
                f"The mesh of clip '{source.name}' was deleted. Remove the clip from the list."
            )
        worn = is_stored(source.object) and is_stored(character.data)
        return cls(source, character, source.object) if worn else cls(source, source.object, None)

    def player(self) -> Any:
        return player(self.obj, self.source.action, self.holder)

    def frames(self) -> Floats:
        source = self.source
        whole = span_of(self.holder or self.obj, source.action)
        first, last = source.frames or whole or source.scene_range
        if whole and is_stored(source.object):
            first, last = max(first, whole[0]), min(last, whole[1])
        if last < first:
            raise RestrideError(f"Clip '{source.name}' is trimmed to frames that it does not have.")
        return np.linspace(first, last, min(round(last - first), 10**7) + 1)

    def checksum(self) -> int:
        source = self.source
        moves = motion_checksum(self.obj, source.action, self.holder)
        return checksum(moves, source.fps, source.floor, self.frames()[[0, -1]])

    def spot_check(self) -> int:
        """Of two evaluated frames, for what modifiers read from beyond their settings, such as an image."""
        if not self.obj.modifiers:
            return 0
        frames = self.frames()
        with self.player() as show:
            rows = [0] if modifiers_of(self.obj, *SIMULATIONS) else [0, 2 * len(frames) // 5]
            return checksum(*(world_shape(show(frame)[0])[0] for frame in frames[rows].tolist()))

    def record(self, faces: Faces, model: str) -> Steps[Recording]:
        source, frames = self.source, self.frames()
        points = np.empty((len(frames), faces.vertex_count, 3), np.float32)
        with self.player() as show:
            for simulation in modifiers_of(self.obj, *SIMULATIONS):
                for frame in range(simulation.point_cache.frame_start, math.floor(frames[0])):
                    yield Progress(f"Simulating '{self.obj.name}'", 0)
                    show(frame)
            for row, frame in enumerate(frames.tolist()):
                yield Progress(f"Reading '{source.name}'", row / len(frames))
                shape, own = world_shape(show(frame)[0])
                check_frame(f"Frame {frame:g} of '{source.name}'", shape, own, faces, model)
                points[row] = shape
        step = float(frames[1] - frames[0]) if len(frames) > 1 else 1.0
        recording = Recording(source.name, points, source.fps / step, float(frames[0]), step)
        if source.frames:
            return recording
        if span_of(self.holder or self.obj, source.action) is None:
            return _without_still_ends(recording)
        return _without_basis_ends(
            recording, [shows_basis(self.obj, source.action, frames[end]) for end in (0, -1)]
        )


def _without_basis_ends(recording: Recording, is_basis: list[bool]) -> Recording:
    """With a key for each frame, the first fades in from the Basis and the last fades out to it.

    Those two frames are no part of the motion, unless they continue it as any other frame would.
    """
    frames = recording.frames
    if len(frames) < 5:
        return recording
    cuts = []
    for ends, basis in zip((frames[:4], frames[:-5:-1]), is_basis, strict=True):
        own, *others = norm(np.diff(ends, axis=0)).mean(axis=1)
        cuts.append(int(basis and not 0.01 * max(others) < own < 2 * max(others)))
    first_frame = recording.first_frame + cuts[0] * recording.frame_step
    return replace(recording, frames=frames[cuts[0] : len(frames) - cuts[1]], first_frame=first_frame)


def _without_still_ends(recording: Recording) -> Recording:
    """A cache holds its first and last shape for the rest of the scene's range."""
    frames, first, last = recording.frames, 0, len(recording.frames) - 1
    while last > 0 and np.array_equal(frames[last - 1], frames[-1]):
        last -= 1
    while first < last and np.array_equal(frames[first + 1], frames[0]):
        first += 1
    return replace(recording, frames=frames[first : last + 1], first_frame=recording.first_frame + first)
