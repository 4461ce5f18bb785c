"""Motion made for another skeleton, with all that it takes to retarget it again when its file is gone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ....analysis.glitches import find_cuts, hold_length
from ....arrays import Floats, Ints
from ....errors import RestrideError
from ....formats.bvh import Bvh
from ....maths.rotations import from_axes, norm
from ....maths.sampling import scattered, spread
from ....motion.clip import Clip
from ....motion.plant import Plant
from ....samples import Sample
from ..anatomy.detection import Overrides, detect
from ..rig import MOMENT, SURVEYED_CLIPS, SURVEYED_POSES, BoneRecording, Rig, Survey
from .figure import Ends, Figure
from .reference import rest_survey
from .standing_up import is_a_person, stood_up

SAME_BUILD = 0.01  # of a bone's length: skeletons that differ more are two builds
TALLER = 1.08  # times the mean height of a body in other takes
SAME_FRAME = 0.01  # frames: rounding in the ends of a trim
ANY_ROLL = np.array([0.53, 0.31, 0.79])  # a direction along which no bone is built


@dataclass(frozen=True, eq=False)
class SourceSkeleton:
    name: str
    rig: Rig  # with no constraints
    survey: Survey
    place: Floats  # (4, 4): the armature in the world
    overrides: Overrides

    def is_like(self, other: "SourceSkeleton") -> bool:
        """Whether a take of one is a take of the other."""
        if (self.rig.names, self.overrides) != (other.rig.names, other.overrides):
            return False
        own, theirs = self._offsets(), other._offsets()
        has_same_parents = np.array_equal(self.rig.parents, other.rig.parents)
        return has_same_parents and bool((norm(own - theirs) <= _tolerance(norm(own))).all())

    def stands_taller(self, other: "SourceSkeleton") -> bool:
        """Whether its takes show better how the body stands than those of another that is like it."""
        bones = np.flatnonzero(self.rig.parents >= 0)  # a root may stay on the floor
        own, theirs = (np.ptp(each.survey.poses[:, bones, 2, 3], axis=1).mean() for each in (self, other))
        return bool(own > TALLER * theirs)

    def _offsets(self) -> Floats:
        """(inner bones, 3): each head in its parent's space, in world units."""
        assert self.rig.rest is not None
        rest, inner = self.rig.rest, _inner_bones(self.rig.parents)
        offsets = (np.linalg.inv(rest[self.rig.parents[inner]]) @ rest[inner])[:, :3, 3]
        return offsets * norm(self.place[:3, 0])

    def figure(self, legs: int, corrections: Mapping[str, Ends]) -> Figure:
        """For a target with so many legs.

        A take that only crouches, crawls or lies does not show how its body stands. Then the rest pose may.
        """
        moving = Figure.of(self.rig, self.survey, self.overrides, corrections)
        if len(moving.legs) == legs and moving.stands_plainly:
            return moving
        resting = Figure.of(self.rig, rest_survey(self.rig, self.place), self.overrides, corrections)
        if len(moving.legs) != legs and not resting.stands_plainly and is_a_person(resting):
            upright = rest_survey(replace(self.rig, rest=stood_up(resting, self.survey)), np.eye(4))
            resting = Figure.of(self.rig, upright, self.overrides, corrections)
        if len(resting.legs) != legs or not resting.stands_plainly:
            return moving
        anatomy = replace(resting.skeleton.anatomy, floor=moving.skeleton.anatomy.floor)
        return replace(resting, skeleton=replace(resting.skeleton, anatomy=anatomy))


def _inner_bones(parents: Ints) -> Ints:
    """Where a root and its children rest says nothing about the build."""
    return np.flatnonzero((parents >= 0) & (parents[parents] >= 0))


def _tolerance(lengths: Floats) -> Floats:
    """A very short bone is judged against the usual one."""
    return SAME_BUILD * np.maximum(lengths, lengths.sum() / max(len(lengths), 1))


def size_ratio(parents: Ints, own: Floats, theirs: Floats, usual: float) -> float | None:
    """What takes one skeleton's (bones, 3) heads to the size of the `own`. None if they are of two builds.

    It is the `usual` one for skeletons with too few bones to tell.
    """
    inner = _inner_bones(parents)
    own, theirs = (norm(each[inner] - each[parents[inner]]) for each in (own, theirs))
    ratio = float(own.sum() / theirs.sum()) if theirs.sum() else usual
    return ratio if (np.abs(own - ratio * theirs) <= _tolerance(own)).all() else None


@dataclass(frozen=True, eq=False)
class Origin:
    """What a retargeted clip is made from. The floor and the plants are the user's own, if any."""

    skeleton: SourceSkeleton
    take: BoneRecording
    floor: float | None = None
    plants: tuple[Plant, ...] | None = None

    def clip(self, figure: Figure) -> Clip:
        return figure.skeleton.read(self.take, self.floor).with_plants(self.plants)

    def trimmed(self, frames: tuple[float, float] | None) -> "Origin":
        """To a first and a last of the source's own frames."""
        if not frames:
            return self
        take = self.take
        own = take.first_frame + take.frame_step * np.arange(len(take.matrices))
        rows = np.flatnonzero((own > frames[0] - SAME_FRAME) & (own < frames[1] + SAME_FRAME))
        if not len(rows):
            raise RestrideError(f"'{take.name}' is trimmed to outside its frames, {own[0]:g} to {own[-1]:g}.")
        return replace(self, take=take[rows[0] : rows[-1] + 1])

    def split(self, figure: Figure) -> list["Origin"]:
        """One for each take between the cuts."""
        body, fps = figure.skeleton.anatomy, self.take.fps
        joints = self.take.matrices[..., :3, 3][:, body.body]
        start, step = hold_length(joints, fps, body.size)
        cuts = start + step * find_cuts(joints[start::step], fps / step, body.size)
        return [replace(self, take=self.take[a:b]) for a, b in pairwise([0, *cuts.tolist(), len(joints)])]


def survey_of(take: BoneRecording, stage: float) -> Survey:
    """Poses from across the take. Its first twentieth is left out, since that is often a calibration pose."""
    count, step = len(take.matrices), max(1, round(MOMENT * take.fps))
    rows = np.arange(count // 20, max(count - step, count // 20 + 1))
    rows = rows[scattered(len(rows), SURVEYED_POSES // 3)]
    poses, later = take.matrices[rows], take.matrices[np.minimum(rows + step, count - 1)]
    return Survey(poses, later, stage, np.zeros(len(rows), int))


def pooled(skeletons: Sequence[SourceSkeleton]) -> SourceSkeleton:
    """One for skeletons that are alike, with poses from across their takes."""
    surveys = [skeletons[pick].survey for pick in spread(len(skeletons), SURVEYED_CLIPS)]
    rows = [scattered(len(each.clip), SURVEYED_POSES // len(surveys)) for each in surveys]
    first_clips = np.cumsum([0, *(each.clip.max() + 1 for each in surveys[:-1])])
    survey = Survey(
        np.concatenate([each.poses[own] for each, own in zip(surveys, rows, strict=True)]),
        np.concatenate([each.later[own] for each, own in zip(surveys, rows, strict=True)]),
        surveys[0].stage,
        np.concatenate([each.clip[own] + n for each, own, n in zip(surveys, rows, first_clips, strict=True)]),
    )
    return replace(skeletons[0], survey=survey)


def without_mechanism(skeleton: SourceSkeleton) -> tuple[SourceSkeleton, Ints]:
    """A control rig's body alone, hung together as it moves. Also gives those bones' numbers."""
    rig, survey = skeleton.rig, skeleton.survey
    anatomy = detect(rig, survey, skeleton.overrides)
    assert rig.rest is not None
    kept = np.flatnonzero(anatomy.body)
    numbers = np.append(np.where(anatomy.body, np.cumsum(anatomy.body) - 1, -1), -1)
    plain = Rig(
        names=tuple(rig.names[bone] for bone in kept),
        parents=numbers[anatomy.parents[kept]],
        lengths=rig.lengths[kept],
        deforms=rig.deforms[kept],
        driven=np.zeros(len(kept), bool),
        skin=tuple(rig.skin[bone] for bone in kept),
        rest=rig.rest[kept],
    )
    survey = replace(survey, poses=survey.poses[:, kept], later=survey.later[:, kept])
    return replace(skeleton, rig=plain, survey=survey), kept


def bvh_origin(bvh: Bvh, upright: Floats) -> Origin:
    """`upright` is the (3, 3) turn from the file's axes to the world's."""
    (heads, tails), count = bvh.rest(), len(bvh.joints)
    along, place = np.tile(np.eye(4), (count, 1, 1)), np.eye(4)
    along[:, :3, :3] = from_axes(np.broadcast_to(ANY_ROLL, heads.shape), tails - heads)
    place[:3, :3] = upright
    rest = along.copy()
    rest[:, :3, 3] = heads
    flags, no_skin = np.ones(count, bool), (np.zeros((0, 3)),) * count
    rig = Rig(bvh.joints, bvh.parents, norm(tails - heads), flags, ~flags, no_skin, rest)
    take = BoneRecording(bvh.name, bvh.fps, (place @ bvh.matrices(slice(None)) @ along).astype(np.float32))
    return Origin(SourceSkeleton(bvh.name, rig, survey_of(take, 0), place, Overrides()), take)


def sample_origins(sample: Sample) -> list[Origin]:
    """One for each of its clips."""
    owners, flags = sample.weights.argmax(axis=1), np.ones(len(sample.bones), bool)
    skin = tuple(
        (sample.vertices[owners == bone] - rest[:3, 3]) @ rest[:3, :3]
        for bone, rest in enumerate(sample.rest)
    )
    rig = Rig(sample.bones, sample.parents, sample.lengths, flags, ~flags, skin, sample.rest)
    takes = [
        BoneRecording(name, sample.fps, poses.astype(np.float32)) for name, poses in sample.clips.items()
    ]
    name = f"Basic {sample.name}"
    return [
        Origin(SourceSkeleton(name, rig, survey_of(each, 0), np.eye(4), Overrides()), each) for each in takes
    ]
