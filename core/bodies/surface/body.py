"""The surface as a `Body`. A clip's poses are its (rows, vertices, 3) in the track's space."""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ...arrays import Flags, Floats, Ints
from ...errors import RestrideError
from ...identity import MIRRORED
from ...maths.rotations import norm, turned
from ...maths.sampling import chunks, scattered
from ...motion.body import Performance
from ...motion.clip import Clip
from ...motion.plan import Plan
from ...steps import Progress, Steps, finish
from .anatomy import Recording, SurfaceAnatomy, read_anatomy
from .descriptor import Descriptor, make_descriptor
from .faces import Faces
from .holding import FootPatches, bearing, bearing_point, foot_patches, hold_feet, sole_points
from .mixture import mixture_of
from .shapes import TOLERANCE, Shapes, compress, normalised
from .space import PoseSpace
from .symmetry import find_partners
from .topology import read_topology
from .tracking import HeadingFit, fit_heading, forward_of, read_clip

SAMPLE_POSES = 16  # that stand for all the clips when the mesh is prepared
FOOT_TOLERANCE = 0.25  # of the tolerance, since errors on the feet look like sliding
BLEND_SOFTNESS = 3  # times `SOLE_SOFTNESS`: in a blend, more of the soles decide the body's height
ROUNDING = 1.01  # times the tolerance: an error up to this is not reported
SKIN_POINTS = 500
MIRROR = np.array([1, -1, 1], np.float32)


@dataclass(frozen=True)
class SurfacePerformance(Performance):
    """The pose on each frame, in the track's space, is the sum of `shapes` and `holds`."""

    shapes: Shapes
    holds: Shapes  # what keeps the plants still
    tolerance: float  # in world units

    def __getitem__(self, frames: slice) -> Self:
        return replace(super().__getitem__(frames), shapes=self.shapes[frames], holds=self.holds[frames])

    def scaled(self, factor: float) -> Self:
        shapes, holds = (
            replace(each, base=factor * each.base, keys=factor * each.keys)
            for each in (self.shapes, self.holds)
        )
        return replace(super().scaled(factor), shapes=shapes, holds=holds)

    @property
    def notes(self) -> tuple[str, ...]:
        note = (
            f"The motion has more detail than {len(self.shapes.keys)} shape keys can hold: vertices are "
            f"up to {self.shapes.error:.2g} units off, and the tolerance is {self.tolerance:.2g}."
        )
        return (note,) if self.shapes.error > ROUNDING * self.tolerance else ()

    def vertices(self, frames: slice = slice(None)) -> Floats:
        """(frames, vertices, 3) in the world."""
        return self.plan.track[frames].to_world(self.shapes.poses(frames) + self.holds.poses(frames))


@dataclass(eq=False)
class Surface:
    space: PoseSpace
    anatomy: SurfaceAnatomy
    heading: HeadingFit
    sample_poses: Floats  # (poses, vertices, 3): a few poses, facing +X
    ignored: Flags  # (vertices,): left out of the pose distance
    rest: Floats | None = None  # (vertices, 3): the undeformed mesh, in any space
    tolerance: float = TOLERANCE  # of the height: how far a result's vertices may be from their true places

    @property
    def size(self) -> float:
        return self.anatomy.size

    def read(self, recording: Recording, floor: float | None = None) -> Steps[Clip]:
        """The recording as a clip. Its frames become the poses in place, so a capture is in memory once."""
        return read_clip(self.space.topology, self.anatomy, self.heading, recording, floor)

    def ignoring(self, vertices: Flags) -> "Surface":
        """The same body, with these vertices left out of the pose distance."""
        if not len(self.space.topology.triangles_without(vertices)):
            raise RestrideError("Every face is left out of the pose distance. Leave out fewer vertices.")
        return replace(self, ignored=vertices)

    @property
    def build(self) -> Floats:
        faces = self.space.topology.faces
        checksum = zlib.crc32(faces.corners.astype("<i4").tobytes()) >> 8  # 24 bits fit a float32 exactly
        return np.array([faces.vertex_count, checksum], float)

    @property
    def markers(self) -> Ints:
        return self._descriptor.markers

    def trace(self, clip: Clip, markers: Ints) -> Floats:
        return clip.poses[:, markers].astype(float)

    def points(self, clip: Clip) -> Floats:
        return self.trace(clip, self.markers)

    def posed_points(self, performance: Performance) -> Floats:
        return self._posed(performance, slice(None), self.markers)

    @property
    def has_skin(self) -> bool:
        return True

    def skin(self, performance: Performance, frames: Ints) -> Floats:
        topology = self.space.topology
        vertices = topology.vertex[topology.masses > 0]
        some = vertices[scattered(len(vertices), SKIN_POINTS)]
        return self._posed(performance, frames, np.append(some, self.anatomy.soles))

    def _posed(self, performance: Performance, frames: slice | Ints, vertices: Ints) -> Floats:
        assert isinstance(performance, SurfacePerformance)
        return performance.shapes.poses(frames, vertices) + performance.holds.poses(frames, vertices)

    def underside(self, clip: Clip) -> Floats:
        return clip.poses[..., 2].min(axis=1)

    def features(self, clip: Clip) -> Floats:
        def describe() -> Floats:
            # Gradients cannot tell a jump from standing.
            height = self.points(clip)[..., 2].mean(axis=1, keepdims=True) / self.size
            return np.hstack([self._descriptor.describe(clip.poses), height], dtype=np.float32)

        return clip.remembered(("features", self._descriptor.corners.tobytes()), describe)

    def airborne(self, clip: Clip, height: float) -> Clip:
        up = np.array([0, 0, height], clip.poses.dtype)
        contacts = np.zeros_like(clip.contacts)
        return replace(clip, poses=clip.poses + up, feet=clip.feet + up, contacts=contacts, flies=True)

    def mirrored(self, clip: Clip) -> Clip | None:
        """The clip with left and right swapped; None unless the mesh is symmetric."""
        if self._partners is None:
            return None
        frames = np.empty_like(clip.poses)
        for rows in chunks(*frames.shape[:2]):
            frames[rows] = clip.track[rows].to_world(clip.poses[rows][:, self._partners]) * MIRROR
        recording = Recording(clip.name + MIRRORED, frames, clip.fps, clip.first_frame, clip.frame_step)
        image = finish(self.read(recording))
        cyclic = clip.cyclic and image.last == clip.last
        return replace(
            image, number=clip.number, mirrored=True, on_treadmill=clip.on_treadmill, cyclic=cyclic
        )

    def perform(self, plan: Plan, *, lock_feet: bool) -> Steps[SurfacePerformance]:
        topology, anatomy, contacts = self.space.topology, self.anatomy, plan.contacts()
        on_foot = np.isin(topology.node, np.concatenate(anatomy.feet))
        tolerances = self.tolerance * anatomy.height * np.where(on_foot, FOOT_TOLERANCE, 1)
        shapes = yield from self._shapes(plan, tolerances)
        yield Progress("Holding the feet", 0)
        holds, wanted = hold_feet(self._foot_patches, anatomy, plan, shapes, contacts & lock_feet)
        if not (lock_feet or plan.holds):
            holds = Shapes(holds.base, holds.keys[:0], holds.weights[:, :0])
        soles = plan.track.to_world(sole_points(anatomy, shapes) + sole_points(anatomy, holds))
        shares = bearing(soles, self.size)
        feet = bearing_point(soles, shares)
        miss = np.where(contacts, norm(feet - bearing_point(wanted, shares)), 0)
        return SurfacePerformance(
            plan, self.size, feet, contacts, soles, shares, miss, shapes, holds, float(tolerances.max())
        )

    def _shapes(self, plan: Plan, tolerances: Floats) -> Steps[Shapes]:
        """The plan's poses, before any foot is held."""
        mixture = mixture_of(plan)

        def part(index: int) -> Floats:
            if index < len(mixture.rows):
                clip, row = mixture.rows[index]
                return plan.clips[clip].poses[row]
            frame = mixture.frames[index - len(mixture.rows)]
            alone = plan[frame : frame + 1]
            return alone.mixed(lambda clip, rows: clip.sample(clip.poses, rows), self._blend)[0]

        count = mixture.shares.shape[1]
        parts = yield from compress(part, count, tolerances / mixture.gain, "Making the poses")
        weights = (mixture.shares @ parts.weights).astype(np.float32)
        return normalised(parts.base, parts.keys, weights, parts.error * mixture.gain)

    def _blend(self, firsts: Floats, seconds: Floats, weights: Floats) -> Floats:
        """(frames, vertices, 3): each pair of poses blended by its weight."""
        poses = []
        for a, b, weight in zip(firsts, seconds, weights.tolist(), strict=True):
            pose = self.space.blend(a, b, weight)
            # Legs keep their length in the blend, so the centre's straight line would sink the feet.
            first, second, own = map(self._sole_height, (a, b, pose))
            pose[:, 2] += first + weight * (second - first) - own
            poses.append(pose)
        return np.array(poses)

    def _sole_height(self, pose: Floats) -> Floats:
        soles = pose[self.anatomy.soles.ravel()]
        return bearing(soles, BLEND_SOFTNESS * self.size) @ np.ascontiguousarray(soles[:, 2])

    @cached_property
    def _descriptor(self) -> Descriptor:
        return make_descriptor(self.space.topology, self.sample_poses, self.ignored)

    @cached_property
    def _foot_patches(self) -> FootPatches:
        return foot_patches(self.space, self.anatomy, self.sample_poses)

    @cached_property
    def _partners(self) -> Ints | None:
        return find_partners(self.space.topology, self.sample_poses, self.rest, self.size)


def make_surface(
    faces: Faces,
    recordings: Sequence[Recording],
    *,
    rest: Floats | None = None,
    size: float | None = None,
    facing: float = 0.0,
) -> Steps[Surface]:
    """One body for all of a character's recordings, so that they share its feet and its forward.

    `size` overrides the hip height, and `facing` turns the forward that is found to the left.
    """
    label, per_clip = "Preparing the mesh", math.ceil(SAMPLE_POSES / len(recordings))
    yield Progress(label, 0)
    some = [recordings[index].frames for index in scattered(len(recordings), SAMPLE_POSES)]
    poses = np.concatenate([frames[scattered(len(frames), per_clip)] for frames in some])
    topology = read_topology(recordings[0].name, faces, poses)
    yield Progress(label, 0.4)
    space = PoseSpace(topology)
    yield Progress(label, 0.8)
    heading = fit_heading(topology, poses)
    anatomy = yield from read_anatomy(topology, recordings, poses[:, topology.vertex], size)
    heading = heading.facing(facing + (yield from forward_of(topology, anatomy, heading, recordings)))
    centres = topology.masses @ poses[:, topology.vertex]
    sample_poses = turned(poses - centres[:, None], -heading.yaw(poses)[:, None]).astype(np.float32)
    return Surface(space, anatomy, heading, sample_poses, np.zeros(faces.vertex_count, bool), rest)
