"""Which of a clip's frames play when its upper body is laid over other motion."""

import math

import numpy as np

from ..analysis.loops import Loop, find_loops
from ..analysis.travel import travel_of
from ..arrays import Flags, Floats
from ..maths.signals import runs, smooth
from ..motion.body import Body
from ..motion.clip import Clip
from ..motion.plan import Plan
from ..motion.route import Piece, Play, plan_at, plan_route

LONGEST_STANCE = 2.0  # times the usual plant's length: through a longer one, the body stands
STRIDE_EASING = 0.15  # seconds in which the arms follow a change of pace


def plan_overlay(body: Body, clip: Clip, under: Plan, first: int, frames: range, *, in_step: bool) -> Plan:
    """The clip on these `frames` of the plan `under` it, starting on frame `first`.

    If it is too short it repeats its cycle or, with none, keeps its last pose. With `in_step`, a clip that
    travels repeats its cycle in step with the feet beneath, and rests while they do.
    """
    times = (np.array(frames) - first) / under.fps
    loop = next(iter(find_loops(body, clip)), None)
    if loop and in_step and travel_of(clip, body.size).moving.any() and len(stances := _mid_stances(loop)):
        strides = _strides_of(under.contacts()[:, 0], under.fps)[frames]
        cycles = strides / len(stances)
        times = stances[0] + (cycles - math.floor(cycles[0])) * loop.seconds
        return plan_at(loop.cycle * math.ceil(times[-1] / loop.seconds + 1), under.fps, times)
    route: list[Piece] = [Play(clip, 0, clip.last)]
    if loop and times[-1] > clip.seconds:
        route = [Play(loop.clip, 0, loop.start), *loop.cycle * math.ceil(times[-1] / loop.seconds + 1)]
    return plan_at(route, under.fps, times)


def _mid_stances(loop: Loop) -> Floats:
    """The seconds into the cycle at which its first foot is half way through a plant.

    The arms pass each other there in any gait, which is not so at a landing.
    """
    plan = plan_route(loop.cycle * 3, loop.clip.fps)
    contacts = plan.contacts()
    if not contacts.size or contacts[:, 0].all():
        return np.zeros(0)
    seconds = (runs(contacts[:, 0]).mean(axis=1) - 0.5) / plan.fps - loop.seconds
    return seconds[(seconds >= 0) & (seconds < loop.seconds)]


def _strides_of(planted: Flags, fps: float) -> Floats:
    """(frames,): how many strides a foot has made. It is whole in mid-stance, and all through a stop."""
    plants = runs(planted) - [0.0, 1.0]
    if len(plants) < 3:
        return np.zeros(len(planted))
    half = np.median(np.diff(plants[1:-1])) / 2  # of the usual plant, in frames
    stride = np.median(np.diff(plants[1:, 0]))
    # The first and the last plant may be cut short.
    plants[0, 0] = min(plants[0, 0], plants[0, 1] - 2 * half)
    plants[-1, 1] = max(plants[-1, 1], plants[-1, 0] + 2 * half)
    resting = np.diff(plants) > LONGEST_STANCE * 2 * half
    moments = np.where(resting, plants + [half, -half], plants.mean(axis=1, keepdims=True)).ravel()
    known = [moments[0] - stride, *moments, moments[-1] + stride]
    counts = [-1, *np.repeat(np.arange(len(plants)), 2), len(plants)]
    return smooth(np.interp(np.arange(len(planted)), known, counts), STRIDE_EASING * fps)
