"""An adjusted plan as plain arrays, so that a lock can play it again whatever has changed since."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..arrays import Floats
from ..maths.polyline import floor_distances, path_through
from ..maths.signals import rate_of, runs
from .body import Performance
from .clip import Clip, Track
from .plan import Bending, Plan, Posture

PLAIN = ("weight", "cost", "turn", "lift", "slope", "stride", "stairs")  # fields that are stored as they are
FILLED = ("track", "stepping", "staying", "posture")  # those of `filled_values`
NAMES = (*PLAIN, *FILLED, "clips", "sides", "clip frame", "piece", "pinned", "soles")
# The columns of "track". ON_PATH is the point of the path that the frame belongs to.
POSITION, YAW, TILT, ON_PATH = slice(0, 3), 3, slice(4, 6), slice(6, 9)
OVERHANG = 0.5  # seconds that the plan goes on beyond its lock, so that no new step reaches back into it
ARRIVING = 1.8  # body sizes before a stop, which are too few to find another way into it
PIVOTING, ON_THE_SPOT = 0.5, 0.25  # radians a second, with less than this share of the clips' stride


def filled_values(plan: Plan) -> dict[str, Floats]:
    """What a plan may leave out, with zeros where it does. Each array has a row for each frame."""
    track, zero = plan.track, np.zeros(len(plan))
    pitch, roll = (zero if each is None else each for each in (track.pitch, track.roll))
    on_path = plan.bending.path.at(plan.bending.distance) if plan.bending else track.position
    posture = [getattr(plan.posture, each.name, zero) for each in fields(Posture)]
    return {
        "track": np.column_stack([track.position, track.yaw, pitch, roll, on_path]),
        "stepping": zero if plan.stepping is None else plan.stepping,
        "staying": zero if plan.staying is None else zero + plan.staying,
        "posture": np.column_stack(posture),
    }


def shaped(values: Mapping[str, Floats], stride: Floats, turn: Floats) -> dict[str, Any]:
    """The fields of a `Plan`, from `filled_values`."""
    track, posture = values["track"], values["posture"]
    pitch, roll = track[:, TILT].T if track[:, TILT].any() else (None, None)
    distance = floor_distances(track[:, ON_PATH])
    bending = None
    if len(track) > 2 and distance[-1] > 0:
        path, moving = path_through(track[:, ON_PATH]), np.gradient(distance) > 0
        bending = Bending(path, distance, path, distance, turn, moving, stride, np.inf)
    return {
        "track": Track(track[:, POSITION], track[:, YAW], pitch, roll),
        "stepping": values["stepping"],
        "staying": values["staying"] > 0,
        "posture": Posture(*posture.T) if bending and posture.any() else None,
        "bending": bending,
    }


def plan_arrays(performance: Performance) -> dict[str, Floats]:
    """One for each of `NAMES`. `soles` holds the `landings` that would put the feet where they are."""
    plan, soles = performance.plan, performance.soles.mean(axis=2)
    soles[..., 2] = 0 if plan.landings is None else np.nan_to_num(plan.landings[..., 2])
    return {
        **{name: getattr(plan, name) for name in (*PLAIN, "piece", "pinned")},
        "sides": plan.clip,
        **filled_values(plan),
        "clips": np.array([(clip.number, clip.mirrored, clip.cyclic) for clip in plan.clips]),
        "clip frame": np.column_stack([plan.side(side, Clip.frame_at) for side in (0, 1)]),
        "soles": soles,
    }


@dataclass(frozen=True, eq=False)
class Approved:
    """Motion of which the first `frames` are locked."""

    plan: Plan
    frames: int
    size: float  # the body's

    @classmethod
    def of(
        cls, arrays: Mapping[str, Floats], frames: int, clips: Sequence[Clip], fps: float, size: float
    ) -> "Approved":
        """From `plan_arrays`, and a clip for each row of their `clips`."""
        index = arrays["sides"].astype(int)
        firsts, steps = np.array([(clip.first_frame, clip.frame_step) for clip in clips]).T
        landings = arrays["soles"].astype(float)
        landings[frames:] = np.nan
        values: dict[str, Any] = {name: arrays[name].astype(float) for name in (*PLAIN, *FILLED)}
        plan = Plan(
            fps,
            tuple(clips),
            index,
            (arrays["clip frame"] - firsts[index]) / steps[index],
            piece=arrays["piece"].astype(int),
            pinned=arrays["pinned"] > 0,
            landings=landings,
            **{name: values[name] for name in PLAIN},
            **shaped(values, values["stride"], values["turn"]),
        )
        return cls(plan, frames, size)

    @cached_property
    def join(self) -> int:
        """The frame from which new motion may take over. A blend, a pivot or an arrival is finished first."""
        plan, margin = self.plan, round(OVERHANG * self.plan.fps)
        pivots = (np.abs(rate_of(plan.turn, plan.fps)) > PIVOTING) & (plan.stride < ON_THE_SPOT)
        is_busy = (plan.weight > 0) | maximum_filter1d(pivots, 2 * margin + 1)
        if plan.staying is not None:
            gone = floor_distances(filled_values(plan)["track"][:, ON_PATH])
            for start, _ in runs(plan.staying):
                is_busy[np.searchsorted(gone, gone[start] - ARRIVING * self.size) : start] = True
        earliest, last = self.frames - 1 + margin, max(len(plan) - 2, 0)  # two frames give a speed
        free = earliest + np.flatnonzero(~is_busy[earliest:])
        return int(free.min(initial=last))
