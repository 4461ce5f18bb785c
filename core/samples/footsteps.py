"""From a course to the motion of one foot: where it lands, how it rolls, and how it swings."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .course import SamplePath
from .maths import X, Z, about, hermite, hump, rotate, turn
from .rig import SampleRig
from .sample import Floats, Ints

# A foot stays where it is rather than shuffle by less than this share of a stride.
SHORTEST_STEP = 0.04


class Footstep(NamedTuple):
    """How a foot moves in one gait. Times are shares of the stride, the stance or the swing."""

    lands: float  # phase of the touch-down
    duty: float  # share of the stride on the ground
    under: float  # when in the stance the foot is where it would be standing
    strike: float  # degrees that the foot is tipped back on landing
    flat: float  # when in the stance that tip is gone
    peel: float  # when in the stance the heel starts to rise
    push: float  # degrees that it has risen on leaving
    lift: float  # metres added to the toe tip's height in the swing
    peak: float  # when in the swing that lift is greatest
    fold: float  # degrees added to the foot's pitch in the swing
    curl: float  # degrees added to the toe's pitch in the swing
    inward: float  # metres nearer to the midline than when standing


@dataclass(frozen=True)
class SampleLeg:
    """Two long bones, a foot and a toe, which lie in one fore-and-aft plane at rest."""

    bones: tuple[str, ...]
    walk: Footstep
    run: Footstep
    heel: float | None = None  # metres behind the ankle; None for an animal that stands on its toes
    splay: float = 0.0  # degrees that the toe points outwards


@dataclass(frozen=True)
class FootTrack:
    """A foot's motion in armature space. Angles are degrees from rest."""

    ankle: Floats  # (frames, 3)
    yaw: Floats  # (frames,)
    pitch: Floats  # (frames,), positive with the heel up
    toe_pitch: Floats  # (frames,)


class _Plants:
    """The places where one foot stands along a course; each array has one row a plant."""

    def __init__(self, rig: SampleRig, leg: SampleLeg, course: SamplePath) -> None:
        self.ankle, self.ball = (rig.heads[rig.index[name]] for name in leg.bones[2:])
        self.tip = self.ball + rig.spans[rig.index[leg.bones[3]]]
        self.tip[2] = 0.0
        self.heel = None if leg.heel is None else np.array([self.ankle[0], self.ankle[1] + leg.heel, 0.0])
        side = np.sign(self.ankle[0])

        shift = leg.walk.lands + course.running * (leg.run.lands - leg.walk.lands)
        phase = course.phase - shift - (0.5 if side < 0 else 0.0)
        strides = np.arange(np.ceil(phase[0]), np.floor(phase[-1]))
        self.down = np.interp(strides, phase, course.time)
        running = np.interp(strides + leg.run.duty / 2, phase, course.running)
        # (fields, plants): each plant has its own blend of the two gaits.
        blend = np.array(leg.walk)[:, None] + np.outer(np.subtract(leg.run, leg.walk), running)
        self.step: dict[str, Floats] = dict(zip(Footstep._fields, blend, strict=True))
        self.up = np.interp(strides + self.step["duty"], phase, course.time)

        when = self.down + self.step["under"] * (self.up - self.down)
        body = np.stack([np.interp(when, course.time, axis) for axis in course.position.T], axis=-1)
        heading = np.interp(when, course.time, course.heading)
        inward = self.step["inward"] * np.interp(when, course.time, course.effort)
        self.place = body + rotate(about(Z, heading), self.ball - side * inward[:, None] * X)  # of the ball
        self.yaw = heading + side * leg.splay

        shortest = SHORTEST_STEP * course.stride
        for end in (0, -1):
            self.place[np.linalg.norm(self.place - self.place[end], axis=1) < shortest] = self.place[end]
        # Short steps are low and barely roll, and those that go nowhere do not happen at all.
        share = np.minimum(np.linalg.norm(np.diff(self.place, axis=0), axis=1) / course.stride, 1.0)
        self.arriving, self.leaving = np.r_[0.0, share], np.r_[share, 0.0]

    def stance(self, plant: Ints, time: Floats) -> Floats:
        """The foot rolling on these plants: (frames, 6) of toe tip, yaw, pitch and toe pitch."""
        strike, flat, peel, push = (self.step[name][plant] for name in ("strike", "flat", "peel", "push"))
        u = (time - self.down[plant]) / (self.up - self.down)[plant]
        back = strike * self.arriving[plant] * np.maximum(1 - u / flat, 0.0) ** 2
        forward = push * self.leaving[plant] * np.maximum((u - peel) / (1 - peel), 0.0) ** 2
        pitch = forward - back
        # The toe lies flat, except while the whole foot rocks down about its heel.
        toe_pitch = np.zeros_like(pitch) if self.heel is None else np.minimum(pitch, 0.0)
        pivot = self.ball if self.heel is None else self.heel
        local = pivot - self.ball + rotate(turn(toe_pitch), self.tip - pivot)
        tip = self.place[plant] + rotate(about(Z, self.yaw[plant]), local)
        return np.column_stack([tip, self.yaw[plant], pitch, toe_pitch])

    def swing(self, plant: Ints, time: Floats) -> Floats:
        """The foot in the air after these plants, leaving and landing at the rolls' own speeds.

        It is the toe's tip that follows the arc, so the foot clears the floor however far it folds.
        """
        up, down = self.up[plant], self.down[plant + 1]
        s, instant = (time - up) / (down - up), 1e-5
        start, stop = self.stance(plant, up), self.stance(plant + 1, down)
        per_swing = (down - up)[:, None] / instant
        start_rate = (start - self.stance(plant, up - instant)) * per_swing
        stop_rate = (self.stance(plant + 1, down + instant) - stop) * per_swing
        state = hermite(s[:, None], start, start_rate, stop, stop_rate)
        # The toe comes up for a heel strike late in the swing; any sooner and the walk is a march.
        state[:, 2] = hermite(s**1.6, start[:, 2], start_rate[:, 2], stop[:, 2], stop_rate[:, 2] / 1.6)

        lift, peak, fold, curl = (self.step[name][plant] for name in ("lift", "peak", "fold", "curl"))
        arc = hump(s, peak)
        state[:, 2] += lift * np.sqrt(self.leaving[plant]) * arc
        state[:, 4] += fold * self.leaving[plant] * arc
        state[:, 5] += curl * self.leaving[plant] * arc
        return state


def foot_track(rig: SampleRig, leg: SampleLeg, course: SamplePath) -> FootTrack:
    """Step along the course. The heel or the ball is exactly still from each touch-down to its lift-off."""
    plants = _Plants(rig, leg, course)
    time = np.clip(course.time, plants.down[0], plants.up[-1])
    plant = np.searchsorted(plants.down, time, side="right") - 1
    flying = time > plants.up[plant]
    state = plants.stance(plant, time)
    state[flying] = plants.swing(plant[flying], time[flying])
    yaw, pitch, toe_pitch = state[:, 3:].T
    ball = state[:, :3] + rotate(turn(toe_pitch, yaw=yaw), plants.ball - plants.tip)
    ankle = ball + rotate(turn(pitch, yaw=yaw), plants.ankle - plants.ball)
    return FootTrack(ankle, yaw, pitch, toe_pitch)
