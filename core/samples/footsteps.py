"""From a path to the motion of one foot: where it lands, how it rolls, and how it swings."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..maths.rotations import apply, norm
from ..maths.signals import interpolate
from .maths import X, Z, about, hermite, hump, turn
from .paths import SamplePath
from .rig import SampleRig

# A foot stays where it is rather than shuffle by less than this share of a stride.
SHORTEST_STEP = 0.04
TIP, HEIGHT, YAW, PITCH, TOE_PITCH = slice(3), 2, 3, 4, 5  # the columns of a foot's state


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
    """The places where one foot stands along a path; each array has one row a plant."""

    def __init__(self, rig: SampleRig, leg: SampleLeg, path: SamplePath) -> None:
        self.ankle, self.ball = (rig.heads[rig.index[name]] for name in leg.bones[2:])
        self.tip = self.ball + rig.spans[rig.index[leg.bones[3]]]
        self.tip[2] = 0.0
        self.heel = None if leg.heel is None else np.array([self.ankle[0], self.ankle[1] + leg.heel, 0.0])
        side = np.sign(self.ankle[0])

        shift = leg.walk.lands + path.running * (leg.run.lands - leg.walk.lands)
        phase = path.phase - shift - (0.5 if side < 0 else 0.0)
        strides = np.arange(np.ceil(phase[0]), np.floor(phase[-1]))
        self.down = np.interp(strides, phase, path.time)
        running = np.interp(strides + leg.run.duty / 2, phase, path.running)
        # (fields, plants): each plant has its own blend of the two gaits.
        blend = np.array(leg.walk)[:, None] + np.outer(np.subtract(leg.run, leg.walk), running)
        self.step: dict[str, Floats] = dict(zip(Footstep._fields, blend, strict=True))
        self.up = np.interp(strides + self.step["duty"], phase, path.time)

        when = self.down + self.step["under"] * (self.up - self.down)
        body = interpolate(when, path.time, path.position)
        heading = np.interp(when, path.time, path.heading)
        inward = self.step["inward"] * np.interp(when, path.time, path.effort)
        self.place = body + apply(about(Z, heading), self.ball - side * inward[:, None] * X)  # of the ball
        self.yaw = heading + side * leg.splay

        shortest = SHORTEST_STEP * path.stride
        for end in (0, -1):
            self.place[norm(self.place - self.place[end]) < shortest] = self.place[end]
        # Short steps are low and barely roll, and those that go nowhere do not happen at all.
        share = np.minimum(norm(np.diff(self.place, axis=0)) / path.stride, 1.0)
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
        local = pivot - self.ball + apply(turn(toe_pitch), self.tip - pivot)
        tip = self.place[plant] + apply(about(Z, self.yaw[plant]), local)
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
        ends = (each[:, HEIGHT] for each in (start, start_rate, stop, stop_rate / 1.6))
        state[:, HEIGHT] = hermite(s**1.6, *ends)

        lift, peak, fold, curl = (self.step[name][plant] for name in ("lift", "peak", "fold", "curl"))
        arc = hump(s, peak)
        state[:, HEIGHT] += lift * np.sqrt(self.leaving[plant]) * arc
        state[:, PITCH] += fold * self.leaving[plant] * arc
        state[:, TOE_PITCH] += curl * self.leaving[plant] * arc
        return state


def foot_track(rig: SampleRig, leg: SampleLeg, path: SamplePath) -> FootTrack:
    """Step along the path. The heel or the ball is exactly still from each touch-down to its lift-off."""
    plants = _Plants(rig, leg, path)
    time = np.clip(path.time, plants.down[0], plants.up[-1])
    plant = np.searchsorted(plants.down, time, side="right") - 1
    flying = time > plants.up[plant]
    state = plants.stance(plant, time)
    state[flying] = plants.swing(plant[flying], time[flying])
    yaw, pitch, toe_pitch = state[:, YAW:].T
    ball = state[:, TIP] + apply(turn(toe_pitch, yaw=yaw), plants.ball - plants.tip)
    ankle = ball + apply(turn(pitch, yaw=yaw), plants.ankle - plants.ball)
    return FootTrack(ankle, yaw, pitch, toe_pitch)
