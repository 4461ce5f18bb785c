"""A clip of one figure as a recording of another, with its own bone lengths and its feet planted."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from ....adjust.heights import level
from ....analysis.loops import whole_loop
from ....arrays import Flags, Floats
from ....errors import RestrideError
from ....maths.rotations import about_axis, norm, turned
from ....maths.sampling import chunks
from ....motion.clip import Clip, Track
from ....motion.route import Play, plan_route
from ....steps import Progress, Steps
from ..anatomy.detection import Anatomy
from ..body import BONE_AS_POINTS, check_size
from ..floor import Trailing, lift_off_the_floor
from ..ik import flatten, reach_for
from ..locking import lock_feet, sole_of
from ..poses import LEFT, STRETCH_CELLS, Frames, move_chain, track_matrices, unpack
from ..rig import BoneRecording, hanging_from, top_down
from .clearing import clear_limbs
from .figure import Figure
from .floor import long_limbs, settle_trunk
from .placing import kept_up, stepping, within_reach
from .turning import turns_of

SETTLING, MOST_SETTLING = 0.08, 0.15  # seconds, and body sizes
POSTURE = 0.15  # seconds: what is quicker belongs to the steps
SETTLING_ROUNDS = 4  # folding a leg again may press its knee into the floor
MOST_TOE_BEND, TOE_EASING = 1.0, 0.05  # radians, and seconds
KNEE = 0.5  # radians: the usual bend that a straight leg is given
LEAST_BEND = 0.15  # radians, from which a rest pose shows how a leg folds
MOST_STRAIGHT = 0.96  # of a leg's length: one that is built otherwise than the source's needs slack to step


@dataclass(frozen=True, eq=False)
class Retargeting:
    source: Figure
    target: Figure

    def check(self, source_name: str, target_name: str) -> None:
        """Refuse bodies that cannot be made out, or that are of different kinds."""
        theirs, own = len(self.source.legs), len(self.target.legs)
        names = set(self.source.skeleton.rig.names)
        if theirs == own and (own or names >= set(self.target.skeleton.rig.names)):
            return
        for name, figure in ((source_name, self.source), (target_name, self.target)):
            if not figure.legs:
                found = ", ".join(figure.chains).lower()
                raise RestrideError(
                    f"The body of '{name}' cannot be made out: of its {len(figure.skeleton.rig.names)} bones "
                    f"there are no legs, only {found}. It must stand on its legs, at rest or in its clips."
                )
        raise RestrideError(
            f"'{source_name}' has {theirs} legs and '{target_name}' has {own}. Import it as a character of "
            "its own, and use Transfer, which moves one kind of body like another. If a count is wrong, "
            "correct the legs in the Character panel."
        )

    @cached_property
    def names(self) -> list[str]:
        """Of the chains that both have."""
        return [name for name in self.target.chains if name in self.source.chains]

    @cached_property
    def _by_direction(self) -> bool:
        """Whether the legs point as the source's do. If not, only the feet go where the source's go."""
        return all(name in self.source.hinged and name in self.target.hinged for name in self.target.legs)

    @cached_property
    def scale(self) -> float:
        """From the source's lengths to the target's. Travel goes with the legs."""

        def legs(figure: Figure) -> Floats:
            if self._by_direction:
                return np.array([figure.limb_length(name) for name in figure.legs])
            return _standing(figure)[[leg.chain[0] for leg in figure.legs.values()], 2]

        if not self.target.legs:
            return self.target.skeleton.size / self.source.skeleton.size
        return float((legs(self.target) / legs(self.source)).mean())

    @cached_property
    def anatomy(self) -> Anatomy:
        """The target's. A leg that is straight at rest does not show how it folds, so it is told."""
        target, legs = self.target, []
        for name, leg in target.legs.items():
            bends, to_bone = np.zeros(len(leg.bends)), target.reference.axes[leg.chain[0]].T
            if limb := target.hinged.get(name):
                bends[len(limb.upper) - 1] = KNEE
                legs.append(replace(leg, hinge=to_bone @ target.hinge(limb), bends=bends))
            elif len(bends) and np.abs(leg.bends).max() < LEAST_BEND:
                bends[len(bends) // 2] = KNEE
                legs.append(replace(leg, hinge=to_bone @ LEFT, bends=bends))
            else:
                legs.append(leg)
        return replace(target.skeleton.anatomy, legs=tuple(legs))

    @cached_property
    def _long_limbs(self) -> list[Trailing]:
        return long_limbs(self.target)

    def recording(self, clip: Clip, shift: Floats, turn: float = 0.0) -> Steps[BoneRecording]:
        """The target's world matrices for the clip. The source's origin goes to the (3,) `shift`.

        `turn` is the yaw about that place. Bones that are no part of the body are left to the caller.
        """
        check_size(f"'{clip.name}'", clip.last + 1, len(self.anatomy.parents))
        # A cycle is solved among its neighbours, so that it still closes.
        loop, rows = whole_loop(self.source.skeleton, clip), clip.last + 1
        cycle = loop.clip if loop and clip.contacts.any() and not clip.contacts.all() else None
        route = Play(cycle, 0, 3 * cycle.last) if cycle else Play(clip, 0, clip.last)
        plan = plan_route([route], clip.fps)
        kept = slice(cycle.last, cycle.last + rows) if cycle else slice(None)
        plan = level(plan).raised(np.full(len(plan), -plan.track.position[0, 2]))
        scaled = Track(self.scale * plan.track.position, plan.track.yaw)
        plan = replace(plan, track=scaled, lift=np.zeros_like(plan.lift))
        yield Progress(f"Retargeting '{clip.name}'", 0)
        poses = plan.mixed(lambda own, at: own.sample(own.poses, at))
        theirs = unpack(poses, self.source.skeleton.anatomy.parents)
        frames = self._posed(theirs)
        misses = self._step_all(frames, theirs, plan.contacts(), clip.fps)
        yield Progress(f"Retargeting '{clip.name}'", 0.5)
        clear_limbs(self.target, frames, clip.fps)
        if self.anatomy.legs:
            self._lay_toes(frames, plan.contacts(), clip.fps)
            self._set_down(frames, theirs, plan.contacts(), clip.fps)
            for _ in range(SETTLING_ROUNDS):
                if not settle_trunk(self.target, frames, misses, clip.fps):
                    break
                misses = self._step_all(frames, theirs, plan.contacts(), clip.fps)
            place = within_reach if self._by_direction else kept_up  # other legs were given slack to step in
            lock_feet(frames, self.anatomy, plan, plan.contacts(), place)
            lift_off_the_floor(frames, self.anatomy, self._long_limbs, plan, self.target.skeleton.outline)
        position = np.column_stack([self.scale * clip.track.position[:, :2], plan.track.position[:rows, 2]])
        if clip.on_treadmill and cycle:
            lap = self.scale * (cycle.track.position[-1] - cycle.track.position[0])
            position -= np.arange(rows)[:, None] / cycle.last * lap
        track = Track(turned(position, turn) + shift, clip.track.yaw + turn)
        into, frames = track_matrices(track)[:, None], frames[kept]
        parts = chunks(rows, BONE_AS_POINTS * len(self.anatomy.parents))
        matrices = np.concatenate([into[part] @ frames[part].matrices() for part in parts])
        return BoneRecording(clip.name, clip.fps, matrices, clip.first_frame, clip.frame_step)

    def _posed(self, theirs: Frames) -> Frames:
        """The target's bones in the track's space, before its feet are held."""
        reference, parents = self.target.reference, self.anatomy.parents
        count, turns = len(theirs.heads), turns_of(self.source, self.target, theirs, self.names)
        axes = np.empty((count, len(parents), 3, 3), np.float32)
        heads = np.empty((count, len(parents), 3), np.float32)
        still = np.tile(np.eye(3), (count, 1, 1))
        for bone in top_down(parents):
            parent = parents[bone]
            turn = turns.setdefault(bone, turns[parent] if parent >= 0 else still)
            axes[:, bone], heads[:, bone] = turn @ reference.axes[bone], reference.heads[bone]
            if parent >= 0:
                offset = reference.heads[bone] - reference.heads[parent]
                heads[:, bone] = heads[:, parent] + turns[parent] @ offset
        to_the_hips = self._hips(theirs) - heads[:, self._tops(self.target)].mean(axis=1)
        heads[:, hanging_from(parents, self.anatomy.body)] += to_the_hips[:, None]
        stretch = reference.stretch[:, STRETCH_CELLS[0], STRETCH_CELLS[1]]
        return Frames(axes, heads, np.broadcast_to(stretch, (count, *stretch.shape)).astype(np.float32))

    def _step_all(self, frames: Frames, theirs: Frames, contacts: Flags, fps: float) -> Floats:
        """Gives (frames, legs): how far each foot ends up above its place."""
        if self._by_direction:
            return np.zeros((len(frames.heads), len(self.target.legs)))
        return np.column_stack(
            [
                self._step(frames, theirs, name, planted, fps)
                for name, planted in zip(self.target.legs, contacts.T, strict=True)
            ]
        )

    def _lay_toes(self, frames: Frames, contacts: Flags, fps: float) -> None:
        """A planted foot's toes stay flat while its heel rises, whether or not the source's do."""
        for (name, leg), planted in zip(self.target.legs.items(), contacts.T, strict=True):
            chain = self.target.chains[name]
            if name in self.target.hinged and chain[-1] != leg.foot:
                toe = chain[chain.index(leg.foot) + 1]
                turn = frames.axes[:, toe] @ self.target.reference.axes[toe].T
                dip = np.clip(np.arctan2(-turn[:, 2, 0], turn[:, 2, 2]), 0, MOST_TOE_BEND)
                near_plant = maximum_filter1d(planted.astype(float), 2 * round(TOE_EASING * fps) + 1)
                weight = gaussian_filter1d(near_plant, TOE_EASING * fps)
                flatten_toe = about_axis(turn[..., 1], -dip * weight)
                move_chain(frames, self.anatomy.parents, [toe], [flatten_toe], frames.heads[:, [toe]])

    def _set_down(self, frames: Frames, theirs: Frames, contacts: Flags, fps: float) -> None:
        """Move the body until its planted feet are on the floor, so that the legs have least to make up."""
        heights = np.column_stack([sole_of(frames, leg)[..., 2].min(axis=1) for leg in self.anatomy.legs])
        # A plant starts before the sole is down, and lasts until it has begun to rise. That is no hover.
        source = self.source.skeleton.anatomy
        lifted = np.column_stack([sole_of(theirs, leg)[..., 2].min(axis=1) for leg in source.legs])
        heights -= self.scale * np.maximum(lifted - source.clearance, 0)
        down = np.flatnonzero(contacts.any(axis=1))
        if len(down) and self._by_direction:
            gaps = np.where(contacts, heights, np.inf).min(axis=1)[down] - self.anatomy.clearance
            gaps = np.clip(gaps, -MOST_SETTLING * self.anatomy.size, MOST_SETTLING * self.anatomy.size)
            eased = gaussian_filter1d(
                np.interp(np.arange(len(heights)), down, gaps), SETTLING * fps, mode="nearest"
            )
            frames.heads[:, hanging_from(self.anatomy.parents, self.anatomy.body), 2] -= eased[:, None]

    def _tops(self, figure: Figure) -> list[int]:
        """The bones whose middle is the hips' place: the tops of the hind legs."""
        anatomy = figure.skeleton.anatomy
        return [leg.chain[0] for leg in anatomy.legs[:2]] or [anatomy.hips]

    def _hips(self, theirs: Frames) -> Floats:
        """(frames, 3). Where the legs point alike, they are as far above the ankles, scaled."""
        moved = theirs.heads[:, self._tops(self.source)].mean(axis=1)
        if self._by_direction and self.target.legs:
            ankles = [
                min(figure.joints(figure.hinged[name])[2, 2] for name in figure.legs)
                for figure in (self.source, self.target)
            ]
            return self.scale * (moved - [0, 0, ankles[0]]) + [0, 0, ankles[1]]
        own, usual = (
            _standing(figure)[self._tops(figure)].mean(axis=0) for figure in (self.target, self.source)
        )
        return own + self.scale * (moved - usual) - [0, 0, self._crouch]

    @cached_property
    def _crouch(self) -> float:
        """How far the hips come down, so that no leg stands straighter than `MOST_STRAIGHT`."""
        heads, drops = self.target.reference.heads, [0.0]
        for bones in ([*leg.chain, leg.foot] for leg in self.target.legs.values() if leg.foot is not None):
            joints = heads[bones]
            drops.append(
                float(norm(joints[-1] - joints[0]) - MOST_STRAIGHT * norm(np.diff(joints, axis=0)).sum())
            )
        return max(drops)

    def _step(self, frames: Frames, theirs: Frames, name: str, planted: Flags, fps: float) -> Floats:
        """Move a foot as far from where it stands as the source's goes. The leg keeps its own shape.

        Gives (frames,): how far the foot ends up above its place.
        """
        leg, their_leg = self.anatomy.legs[list(self.target.legs).index(name)], self.source.legs[name]
        their_toe = theirs.carried(their_leg.sole_bones[:1], their_leg.sole_points[:1])[:, 0]
        usual = their_leg.sole(self.source.skeleton.anatomy.stand[None])[0, 0]
        usual[2] = their_leg.toe_height + self.source.skeleton.anatomy.clearance
        own = self.target.reference.carried(leg.sole_bones[0], leg.sole_points[0])
        own[2] = leg.toe_height + self.anatomy.clearance
        toe = frames.carried(leg.sole_bones[:1], leg.sole_points[:1])
        end = toe if leg.foot is None else frames.heads[:, [leg.foot]]
        joints = np.concatenate([frames.heads[:, list(leg.chain)], end], axis=1, dtype=float)
        limb = flatten(joints, frames.axes[:, leg.chain[0]] @ leg.hinge, leg.bends)
        wanted = own + self.scale * (their_toe - usual)
        # A back that is shorter for its legs takes the shoulders less far when it sits, bends or rears.
        top, their_top = leg.chain[0], their_leg.chain[0]
        gone = frames.heads[:, top] - _standing(self.target)[top]
        their_gone = theirs.heads[:, their_top] - _standing(self.source)[their_top]
        wanted[:, :2] += gaussian_filter1d((gone - self.scale * their_gone)[:, :2], POSTURE * fps, axis=0)
        # A long foot that points down is lifted until its tip clears the floor as the source's does.
        clear = sole_of(theirs, their_leg)[..., 2].min(axis=1) - self.source.skeleton.anatomy.clearance
        dip = toe[:, 0, 2] - sole_of(frames, leg)[..., 2].min(axis=1) + self.anatomy.clearance
        heights = np.maximum(wanted[:, 2] - dip, self.scale * clear)
        wanted[:, 2] = dip + stepping(heights, planted, self.anatomy.size, fps)
        goal = wanted + (end - toe)[:, 0]
        swings, moved = reach_for(limb, goal)
        bones, turns = list(leg.chain), list(swings.swapaxes(0, 1))
        if leg.foot is not None:
            bones, turns = [*bones, leg.foot], [*turns, np.tile(np.eye(3), (len(toe), 1, 1))]
        move_chain(frames, self.anatomy.parents, bones, turns, moved)
        return moved[:, -1, 2] - goal[:, 2]


def _standing(figure: Figure) -> Floats:
    """(bones, 3): the heads as the body stands. A source's rest pose may be taller than it ever is."""
    anatomy = figure.skeleton.anatomy
    moves = anatomy.turning.max() > 0
    return anatomy.stand[:, :3, 3] + [0, 0, anatomy.clearance] if moves else figure.reference.heads
