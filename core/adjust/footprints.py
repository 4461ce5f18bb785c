"""Single steps put elsewhere: those that the user has moved, and those that would land where none may."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats
from ..maths.rotations import norm, turned
from ..maths.signals import fade, interpolate, runs, smooth
from ..motion.body import Body, Performance
from ..motion.cues import UnmetCue
from ..motion.plan import Plan
from ..motion.terrain import Terrain
from ..steps import Steps

# Lengths are in body sizes.
SAME_STEP = 0.5  # from where a moved step was, within which a plant is taken for it
LANDED = 0.01  # a step that is further from its place is named
FOOT_MARGIN = 0.05  # around a sole, which must be clear too
UNDERFOOT = 0.5  # above or below a sole, within which a no-step surface counts
DODGES, DIRECTIONS = np.arange(1, 26) * 0.02, 16  # the moves that are tried to get a step clear
CROSSING, OTHER_LEVEL = 1.5, 10.0  # added to a move's length: times its inward part, and times its climb
FOLLOWING = 0.15  # seconds over which the body is eased after its feet
PROBES = np.stack(np.meshgrid(np.linspace(0, 1, 9), np.linspace(0, 1, 5)), axis=-1).reshape(-1, 2)


class MovedStep(NamedTuple):
    foot: int
    frame: int  # the plan's, when it was moved
    place: tuple[float, ...]  # the middle of the sole before that
    offset: tuple[float, ...]

    @property
    def target(self) -> Floats:
        return np.add(self.place, self.offset)

    def is_at(self, place: Floats, within: float) -> bool:
        """Whether a sole with its middle there is where the step was moved to, seen from above."""
        return bool(norm((place - self.target)[:2]) < within)


class Footfall(NamedTuple):
    """One plant of a performance."""

    foot: int
    start: int
    stop: int

    @property
    def middle(self) -> int:
        return (self.start + self.stop) // 2

    def place(self, performance: Performance) -> Floats:
        """(3,): the middle of its sole."""
        return performance.soles[self.middle, self.foot].mean(axis=0)


def footfalls_of(performance: Performance) -> list[Footfall]:
    contacts = performance.contacts.T
    return [Footfall(foot, *run) for foot, planted in enumerate(contacts) for run in runs(planted).tolist()]


def perform_with_steps(
    body: Body,
    plan: Plan,
    steps: Sequence[MovedStep],
    no_step: Terrain | None,
    *,
    locked: int,
    first_frame: int,
    lock_feet: bool,
) -> Steps[Performance]:
    """The plan, performed once to see where its feet land, and again if any belong elsewhere.

    Plants that begin within the first `locked` frames, or hold a pinned pose, stay as they are.
    """
    plain = yield from body.perform(plan, lock_feet=lock_feet)
    if not (steps or no_step):
        return plain
    falls, fixed = footfalls_of(plain), plan.pinned | (np.arange(len(plan)) < locked)
    free = [fall for fall in falls if lock_feet and not fixed[fall.start : fall.stop].any()]
    found = [_fall_for(step, falls, plain) for step in steps]
    moves = {}
    for step, fall in zip(steps, found, strict=True):
        if fall in free:
            moves[fall] = np.append((step.target - fall.place(plain))[:2], step.offset[2])
    for fall in free:
        if no_step and fall not in moves and (dodge := _dodge(plain, fall, no_step)).any():
            moves[fall] = np.append(dodge, 0)
    solved = plain
    if moves:
        solved = yield from body.perform(_moved(plain, falls, moves, fixed), lock_feet=lock_feet)
    unmet = [_judge(solved, step, fall, first_frame) for step, fall in zip(steps, found, strict=True)]
    for fall in falls:
        if no_step and _is_on(no_step, solved, fall, np.zeros((1, 2)), margin=0)[0]:
            message = (
                f"A foot lands where it may not on frame {first_frame + fall.start}. "
                "Move that step, or the path."
            )
            unmet.append(UnmetCue("NO_STEP", message, place=tuple(fall.place(solved).tolist())))
    return replace(solved, plan=solved.plan.missing(*filter(None, unmet)))


def _fall_for(step: MovedStep, falls: list[Footfall], performance: Performance) -> Footfall | None:
    """The plant nearest to where the step was. Where the path passes again, the visit nearest in time."""
    apart = {
        each: float(norm(each.place(performance) - step.place)) for each in falls if each.foot == step.foot
    }
    # Locked frames hold the step as it was moved.
    apart |= {each: 0.0 for each in apart if step.is_at(each.place(performance), LANDED * performance.size)}
    near = [each for each in apart if apart[each] < SAME_STEP * performance.size]
    per_frame = LANDED * performance.size / performance.plan.fps
    return min(near, key=lambda each: apart[each] + per_frame * abs(each.middle - step.frame), default=None)


def _judge(solved: Performance, step: MovedStep, fall: Footfall | None, first_frame: int) -> UnmetCue | None:
    """What to tell the user of a moved step that is not at its target; None if it is there."""
    if fall is None:
        message = (
            f"The foot no longer lands near its moved step of frame {first_frame + step.frame}. "
            "Remove that move, or bring the path back."
        )
    else:
        miss = max(norm((fall.place(solved) - step.target)[:2]), solved.miss[fall.middle, fall.foot])
        if miss <= LANDED * solved.size:
            return None
        message = (
            f"The moved step on frame {first_frame + fall.start} is {miss:.3g} units from its place. "
            "It is out of reach, locked or pinned, or Lock Feet is off."
        )
    return UnmetCue("STEP", message, place=tuple(step.target.tolist()))


def _is_on(no_step: Terrain, performance: Performance, fall: Footfall, moves: Floats, margin: float) -> Flags:
    """(moves,): whether the box round all that the sole covers would touch it, after each of (moves, 2)."""
    yaw, size, place = performance.plan.track.yaw[fall.middle], performance.size, fall.place(performance)
    own = turned((performance.soles[fall.start : fall.stop, fall.foot] - place).reshape(-1, 3)[:, :2], -yaw)
    low, high = own.min(axis=0) - margin * size, own.max(axis=0) + margin * size
    spots = turned(low + PROBES * (high - low), yaw) + moves[:, None]
    heights = no_step.heights(place + np.pad(spots, ((0, 0), (0, 0), (0, 1))), size)
    return (np.abs(heights - place[2]) < UNDERFOOT * size).any(axis=1)


def _dodge(performance: Performance, fall: Footfall, no_step: Terrain) -> Floats:
    """(2,): the easiest move that gets a plant clear. Zero if it is clear, or none does."""
    plan, size, place = performance.plan, performance.size, fall.place(performance)
    if not _is_on(no_step, performance, fall, np.zeros((1, 2)), FOOT_MARGIN)[0]:
        return np.zeros(2)
    angles = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
    own = size * (DODGES[:, None, None] * np.column_stack([np.cos(angles), np.sin(angles)])).reshape(-1, 2)
    side = np.sign(plan.track.to_local(performance.feet)[:, fall.foot, 1].mean())
    moves = turned(own, plan.track.yaw[fall.middle])
    costs = norm(own) + CROSSING * np.maximum(-side * own[:, 1], 0)
    if plan.terrain:
        ground = plan.terrain.heights(place + np.pad(moves, ((1, 0), (0, 1))), size)
        costs += OTHER_LEVEL * np.nan_to_num(np.abs(ground[1:] - ground[0]), nan=size)
    costs[_is_on(no_step, performance, fall, moves, FOOT_MARGIN)] = np.inf
    return moves[costs.argmin()] if np.isfinite(costs.min()) else np.zeros(2)


def _moved(plain: Performance, falls: list[Footfall], moves: dict[Footfall, Floats], fixed: Flags) -> Plan:
    """The plan with a landing for every plant, and with the body kept over the middle of its feet."""
    plan, feet = plain.plan, plain.contacts.shape[1]
    landings = np.full((len(plan), feet, 3), np.nan) if plan.landings is None else plan.landings.copy()
    shift: Floats = np.zeros((len(plan), 2))
    for fall in falls:
        if fall in moves or np.isnan(landings[fall.start : fall.stop, fall.foot]).all():
            landings[fall.middle, fall.foot] = fall.place(plain) * [1, 1, 0] + moves.get(fall, 0)
    for foot in {fall.foot for fall in moves}:
        own = [fall for fall in falls if fall.foot == foot]
        ends = np.ravel([(fall.start, fall.stop - 1) for fall in own])
        offsets = np.repeat([moves.get(fall, np.zeros(3))[:2] for fall in own], 2, axis=0)
        shift += interpolate(np.arange(len(plan)), ends, offsets) / feet
    shift = smooth(shift, FOLLOWING * plan.fps)
    shift -= fade(shift, fixed, FOLLOWING * plan.fps)
    track = replace(plan.track, position=plan.track.position + np.pad(shift, ((0, 0), (0, 1))))
    return replace(plan, track=track, landings=landings).raised((shift * plan.slope).sum(axis=1))
