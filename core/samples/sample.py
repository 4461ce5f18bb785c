"""The plain data of a sample character."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints

Colour = tuple[float, float, float, float]

FPS = 30


@dataclass(frozen=True, eq=False)
class Sample:
    """A skinned character and its clips, in metres, Z up, standing on z = 0 and facing -Y."""

    name: str
    bones: tuple[str, ...]  # parents come before their children
    parents: Ints  # (bones,), -1 for the root
    rest: Floats  # (bones, 4, 4) in armature space: origin at the head, +Y along the bone
    lengths: Floats  # (bones,)
    vertices: Floats  # (vertices, 3)
    faces: list[tuple[int, ...]]  # anticlockwise from outside
    weights: Floats  # (vertices, bones), each row summing to 1
    colours: list[Colour]  # linear RGBA
    face_colours: Ints  # (faces,) into `colours`
    clips: dict[str, Floats]  # each (frames, bones, 4, 4) in armature space
    fps: int = FPS

    def skin(self, poses: Floats) -> Floats:
        """The mesh under linear blend skinning: (..., bones, 4, 4) to (..., vertices, 3)."""
        moves = (poses @ np.linalg.inv(self.rest))[..., :3, :]
        blended = self.weights @ moves.reshape(*moves.shape[:-2], 12)
        blended = blended.reshape(*blended.shape[:-1], 3, 4)
        return np.einsum("...vij,vj->...vi", blended[..., :3], self.vertices) + blended[..., 3]
