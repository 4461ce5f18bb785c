"""The skeleton as a `Body`."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from ...analysis.glitches import glitch_note, hold_length, opening_glitch
from ...analysis.plants import read_footfalls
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
from .anatomy import Anatomy, facing
from .legs import SOLE_POINTS
from .mirror import mirror_clip
from .poses import Frames, blend, pack, track_matrices, unpack
from .reaching import hold_limbs, with_carried_targets
from .rig import BoneRecording, Rig

MOST_BONE_FRAMES = 40_000_000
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


def _without_holds(take: BoneRecording, anatomy: Anatomy) -> tuple[BoneRecording, tuple[str, ...]]:
    """Animation on twos, or a capture with doubled frames, as the lower frame rate that it really has."""
    start, length = hold_length(take.matrices[..., :3, 3][:, anatomy.body], take.fps, anatomy.size)
    if length == 1:
        return take, ()
    first, step = take.first_frame + start * take.frame_step, length * take.frame_step
    note = f"'{take.name}' holds each pose for {length} frames. The result moves on every frame."
    return BoneRecording(take.name, take.fps / length, take.matrices[start::length], first, step), (note,)


@dataclass(frozen=True, eq=False)
class Skeleton:
    rig: Rig
    anatomy: Anatomy

    @property
    def size(self) -> float:
        return self.anatomy.size

    def read(self, take: BoneRecording, floor: float | None = None) -> Clip:
        """Split a take into track and poses. `floor` overrides the height of the ground."""
        anatomy = self.anatomy
        take, held = _without_holds(take, anatomy)
        fps = take.fps
        skipped = opening_glitch(take.matrices[..., :3, 3][:, anatomy.body], fps, self.size)
        matrices = take.matrices[skipped:]
        first_frame = take.first_frame + skipped * take.frame_step
        centre = matrices[..., :3, 3][:, list(anatomy.centre)].mean(axis=1, dtype=float)
        soles = (
            np.array([leg.sole(matrices) for leg in anatomy.legs])
            .reshape(-1, len(matrices), SOLE_POINTS, 3)
            .swapaxes(0, 1)
        )
        ground = read_footfalls(soles, centre, fps, self.size, anatomy.floor)
        centre[:, 2] = ground.floor - anatomy.clearance if floor is None else floor
        # The pelvis swings with each step; the track should not.
        track = Track(
            centre, smooth(facing(matrices, anatomy.trunk, anatomy.ahead).astype(float), 0.25 * fps)
        )
        parts = chunks(len(matrices), BONE_AS_POINTS * len(anatomy.parents))
        still = ~anatomy.body & (np.ptp(matrices[..., :3, 3], axis=0).max(axis=1) < 1e-4 * self.size)
        still &= (np.ptp(matrices[..., :3, :3], axis=0) <= 1e-4 * np.abs(matrices[0, :, :3, :3]).max()).all(
            axis=(1, 2)
        )
        return SkeletonClip(
            name=take.name,
            fps=fps,
            track=replace(track, position=centre + ground.travel),
            poses=np.concatenate(
                [pack(matrices[part].astype(float), anatomy.parents, track[part]) for part in parts]
            ),
            feet=track.to_local(soles[:, :, 0]),
            contacts=ground.contacts,
            first_frame=first_frame,
            frame_step=take.frame_step,
            on_treadmill=ground.on_treadmill,
            notes=held
            + (glitch_note(take.name, take.first_frame, first_frame - take.frame_step),) * bool(skipped),
            parked={}
            if ground.on_treadmill
            else {int(bone): matrices[0, bone].copy() for bone in np.flatnonzero(still)},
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

    def features(self, clip: Clip) -> Floats:
        points = self.points(clip)
        return points.reshape(len(points), -1) / (self.size * points.shape[1] ** 0.5)

    def mirrored(self, clip: Clip) -> Clip | None:
        twin = mirror_clip(self.rig, self.anatomy, clip, clip.name + MIRRORED)
        return twin and replace(twin, number=clip.number, mirrored=True)

    def perform(self, plan: Plan, *, lock_feet: bool) -> Steps[Performance]:
        anatomy, bones = self.anatomy, len(self.anatomy.parents)
        check_size("The result", len(plan), bones)
        frames = Frames(*(np.empty((len(plan), bones, *shape), np.float32) for shape in ((3, 3), (3,), (6,))))
        for part in chunks(len(plan), BONE_AS_POINTS * bones):
            yield Progress("Posing", part.start / len(plan))
            poses = plan[part].mixed(lambda clip, rows: clip.sample(clip.poses, rows), blend)
            frames[part] = unpack(poses, anatomy.parents)
        contacts = plan.contacts()
        yield Progress("Planting the feet", 0)
        miss: Floats = np.zeros(contacts.shape)
        if anatomy.legs and (lock_feet or plan.holds):
            miss = locking.lock_feet(
                frames, anatomy, with_carried_targets(frames, plan), contacts & lock_feet
            )
        notes = tuple(
            f"'{self.rig.names[bone]}' cannot reach its target: it misses by up to {short.max():.3g} units."
            for bone, short in hold_limbs(frames, anatomy, with_carried_targets(frames, plan)).items()
            if short.max() > 0.01 * self.size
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
