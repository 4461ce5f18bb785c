"""The skeleton as a `Body`."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Self

import numpy as np

from ...analysis.plants import read_footfalls
from ...analysis.travel import STEP_SWAY
from ...arrays import Floats, Ints
from ...errors import RestrideError
from ...identity import MIRRORED
from ...maths.rotations import transposed
from ...maths.sampling import chunks
from ...maths.signals import smooth
from ...motion.body import Performance
from ...motion.clip import Clip, Track
from ...motion.plan import Plan
from ...steps import Progress, Steps
from . import locking
from .anatomy.detection import Anatomy, Overrides, facing
from .anatomy.legs import SOLE_POINTS
from .anatomy.parts import Parts, find_parts
from .anatomy.symmetry import Symmetry, find_symmetry
from .cleaning import cleaned, fall_row
from .floor import lift_off_the_floor, trailing_limbs
from .layering import play_upper_body, take_looks
from .mirror import mirror_clip
from .poses import ORIGIN, Frames, blend, pack, track_matrices, unpack
from .posture import step_on_stairs, take_posture
from .reaching import hold_limbs, with_carried_targets
from .rig import BoneRecording, Rig

MOST_BONE_FRAMES = 40_000_000
# Towards the faces and the corners of a cube.
DIRECTIONS = np.array([each for each in product((-1, 0, 1), repeat=3) if sum(map(abs, each)) in (1, 3)])
STILL = 1e-4  # body sizes or radians: a bone that moves less is parked
NOTICED_MISS = 0.01  # body sizes by which a held limb may fall short with no warning
BONE_AS_POINTS = 16  # work on one bone takes the memory of so many points


@dataclass(frozen=True, eq=False)
class SkeletonClip(Clip):
    # World matrices of the bones that stay behind while the body travels, such as a root with no keys.
    parked: dict[int, Floats] = field(default_factory=dict)


@dataclass(frozen=True)
class SkeletonPerformance(Performance):
    frames: Frames
    parked: dict[int, Floats]
    shortfalls: tuple[str, ...]

    def __getitem__(self, frames: slice) -> Self:
        return replace(super().__getitem__(frames), frames=self.frames[frames])

    def scaled(self, factor: float) -> Self:
        frames = Frames(self.frames.axes, factor * self.frames.heads, factor * self.frames.stretch)
        parked = {bone: np.diag([factor, factor, factor, 1]) @ each for bone, each in self.parked.items()}
        return replace(super().scaled(factor), frames=frames, parked=parked)

    @property
    def notes(self) -> tuple[str, ...]:
        return self.shortfalls

    def matrices(self, frames: slice, into: Floats) -> Floats:
        """(frames, bones, 4, 4) in the space that the (frames, 4, 4) matrices `into` take the world to."""
        own, outer = self.frames[frames].matrices(), into @ track_matrices(self.plan.track[frames])
        columns = transposed(own).reshape(len(own), 4 * own.shape[1], 4)  # one product for each frame
        matrices = transposed((columns @ transposed(outer)).reshape(own.shape))
        for bone, matrix in self.parked.items():
            matrices[:, bone] = into @ matrix
        return matrices


def check_size(name: str, frames: int, bones: int) -> None:
    if frames * bones > MOST_BONE_FRAMES:
        raise RestrideError(
            f"{name} has {frames:,} frames of {bones} bones, and the limit is {MOST_BONE_FRAMES:,} "
            "frames times bones. Work in shorter parts."
        )


@dataclass(frozen=True, eq=False)
class Skeleton:
    rig: Rig
    anatomy: Anatomy
    overrides: Overrides = field(default_factory=Overrides)

    @property
    def size(self) -> float:
        return self.anatomy.size

    @cached_property
    def symmetry(self) -> Symmetry | None:
        return find_symmetry(self.rig, self.anatomy)

    @cached_property
    def parts(self) -> Parts:
        return find_parts(self.rig, self.anatomy, self.symmetry, self.overrides)

    def read(self, take: BoneRecording, floor: float | None = None) -> Clip:
        """Split a take into track and poses. `floor` overrides the height of the ground."""
        anatomy, size = self.anatomy, self.size
        take, notes = cleaned(take, self.rig, anatomy, self.parts)
        matrices, fps = take.matrices, take.fps
        centre = matrices[..., :3, 3][:, list(anatomy.centre)].mean(axis=1, dtype=float)
        soles = np.zeros((len(matrices), len(anatomy.legs), SOLE_POINTS, 3))
        for index, leg in enumerate(anatomy.legs):
            soles[:, index] = leg.sole(matrices)
        # The pelvis swings with each step; the track should not.
        yaw = smooth(facing(matrices, anatomy.trunk, anatomy.ahead).astype(float), STEP_SWAY * fps)
        underside = self.rig.lowest(matrices, self.parts.spine).min(axis=1)
        footfalls = read_footfalls(soles, centre, fps, size, anatomy.floor, yaw, underside)
        if (fall := fall_row(take, anatomy)) is not None:  # to hold its feet would drag the body under
            footfalls.contacts[fall:] = False
        centre[:, 2] = footfalls.floor - anatomy.clearance if floor is None else floor
        track, parts = Track(centre, yaw), chunks(len(matrices), BONE_AS_POINTS * len(anatomy.parents))
        moves = np.ptp(matrices, axis=0)
        still = ~anatomy.body & (moves[:, :3, 3].max(axis=1) < STILL * size) & (not footfalls.on_treadmill)
        still &= moves[:, :3, :3].max(axis=(1, 2)) <= STILL * np.abs(matrices[0, :, :3, :3]).max()
        return SkeletonClip(
            name=take.name,
            first_name=take.first_name,
            fps=fps,
            track=replace(track, position=centre + footfalls.travel),
            poses=np.concatenate(
                [pack(matrices[at].astype(float), anatomy.parents, track[at]) for at in parts]
            ),
            feet=track.to_local(soles[:, :, 0]),
            contacts=footfalls.contacts,
            first_frame=take.first_frame,
            frame_step=take.frame_step,
            on_treadmill=footfalls.on_treadmill,
            notes=notes,
            parked={int(bone): matrices[0, bone].copy() for bone in np.flatnonzero(still)},
        )

    @property
    def build(self) -> Floats:
        return np.concatenate([self.rig.parents, self.rig.lengths / self.rig.lengths.mean()])

    @property
    def markers(self) -> Ints:
        return self.anatomy.markers

    def trace(self, clip: Clip, markers: Ints) -> Floats:
        parents = self.anatomy.parents
        parts = chunks(clip.last + 1, BONE_AS_POINTS * len(parents))
        return np.concatenate([unpack(clip.poses[part], parents).heads[:, markers] for part in parts])

    def points(self, clip: Clip) -> Floats:
        def trace() -> Floats:
            return np.concatenate([self.trace(clip, self.markers), clip.feet], axis=1, dtype=np.float32)

        return clip.remembered("points", trace)

    def posed_points(self, performance: Performance) -> Floats:
        assert isinstance(performance, SkeletonPerformance)
        feet = performance.plan.track.to_local(performance.feet)
        return np.concatenate([performance.frames.heads[:, self.markers], feet], axis=1)

    @property
    def has_skin(self) -> bool:
        return all(leg.skinned for leg in self.anatomy.legs) and not self.rig.is_bare

    @cached_property
    def outline(self) -> tuple[Ints, Floats]:
        """Bones, and (points, 3) in their spaces: the soles, and the skin's furthest in each direction."""
        bones = [leg.sole_bones for leg in self.anatomy.legs]
        points = [leg.sole_points for leg in self.anatomy.legs]
        for bone in np.flatnonzero(self.anatomy.body):
            skin = self.rig.skin[bone] if self.has_skin else np.zeros((1, 3))
            points.append(skin[np.unique((skin @ DIRECTIONS.T).argmax(axis=0))] if len(skin) else skin)
            bones.append(np.full(len(points[-1]), bone))
        return np.concatenate(bones), np.concatenate(points)

    def skin(self, performance: Performance, frames: Ints) -> Floats:
        assert isinstance(performance, SkeletonPerformance)
        return performance.frames[frames].carried(*self.outline)

    def underside(self, clip: Clip) -> Floats:
        parts = chunks(clip.last + 1, BONE_AS_POINTS * len(self.outline[0]))
        skins = (unpack(clip.poses[part], self.anatomy.parents).carried(*self.outline) for part in parts)
        return np.concatenate([skin[..., 2].min(axis=1) for skin in skins])

    def features(self, clip: Clip) -> Floats:
        points = self.points(clip)
        return points.reshape(len(points), -1) / (self.size * points.shape[1] ** 0.5)

    def airborne(self, clip: Clip, height: float) -> Clip:
        poses, up = clip.poses.copy(), np.array([0, 0, height])
        poses[:, self.anatomy.parents < 0, ORIGIN] += up
        contacts = np.zeros_like(clip.contacts)
        return replace(clip, poses=poses, feet=clip.feet + up, contacts=contacts, flies=True)

    def mirrored(self, clip: Clip) -> Clip | None:
        if self.symmetry is None:
            return None
        twin = mirror_clip(self.anatomy, self.symmetry, clip, clip.name + MIRRORED)
        return None if twin is None else replace(twin, number=clip.number, mirrored=True)

    def perform(self, plan: Plan, *, lock_feet: bool) -> Steps[Performance]:
        anatomy, bones = self.anatomy, len(self.anatomy.parents)
        check_size("The result", len(plan), bones)
        frames = Frames(*(np.empty((len(plan), bones, *shape), np.float32) for shape in ((3, 3), (3,), (6,))))
        for part in chunks(len(plan), BONE_AS_POINTS * bones):
            yield Progress("Posing", part.start / len(plan))
            poses = plan[part].mixed(lambda clip, rows: clip.sample(clip.poses, rows), blend)
            frames[part] = unpack(poses, anatomy.parents)
        contacts = plan.contacts()
        for layer in plan.upper_bodies:
            play_upper_body(frames, anatomy, self.parts, plan, layer)
        take_posture(frames, anatomy, self.parts, plan)
        step_on_stairs(frames, anatomy, plan)
        yield Progress("Planting the feet", 0)
        miss: Floats = np.zeros(contacts.shape)
        if anatomy.legs and (lock_feet or plan.holds):
            miss = locking.lock_feet(
                frames, anatomy, with_carried_targets(frames, plan), contacts & lock_feet
            )
        if anatomy.legs and lock_feet:
            lift_off_the_floor(frames, anatomy, trailing_limbs(self.parts), plan, self.outline)
        notes = tuple(take_looks(frames, anatomy, self.parts, plan))
        notes += tuple(
            f"'{self.rig.names[bone]}' cannot reach its target: it misses by up to {short.max():.3g} units."
            for bone, short in hold_limbs(frames, anatomy, with_carried_targets(frames, plan)).items()
            if short.max() > NOTICED_MISS * self.size
        )
        soles = np.zeros((*contacts.shape, SOLE_POINTS, 3))
        bearing = np.zeros(soles.shape[:-1])
        for index, leg in enumerate(anatomy.legs):
            soles[:, index] = plan.track.to_world(locking.sole_of(frames, leg))
            bearing[:, index] = locking.bearing_of(soles[:, index], leg, self.size)
        left = [clip.parked for clip in plan.clips if isinstance(clip, SkeletonClip)]
        parked = {bone: matrix for bone, matrix in left[0].items() if all(bone in other for other in left)}
        return SkeletonPerformance(
            plan, self.size, soles[:, :, 0], contacts, soles, bearing, miss, frames, parked, notes
        )
