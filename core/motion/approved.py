"""An adjusted plan as plain arrays, so that a lock can play it again whatever has changed since."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields

import numpy as np

from ..arrays import Floats
from ..maths.polyline import floor_distances, path_through
from .body import Performance
from .clip import Clip, Track
from .plan import Bending, Plan, Posture

PLAIN = ("weight", "cost", "turn", "lift", "slope", "stride", "stairs")  # fields that are stored as they are
NAMES = (*PLAIN, "clips", "sides", "clip frame", "piece", "pinned", "track", "stepping", "posture", "soles")
OVERHANG = 0.5  # seconds that the plan goes on beyond its lock, so that no new step reaches back into it


def smooth_values(plan: Plan) -> dict[str, Floats]:
    """What a plan may leave out, with zeros where it does. `track` ends with the place on the path."""
    track, zero = plan.track, np.zeros(len(plan))
    pitch, roll = (zero if each is None else each for each in (track.pitch, track.roll))
    on_path = plan.bending.path.at(plan.bending.distance) if plan.bending else track.position
    posture = [getattr(plan.posture, each.name, zero) for each in fields(Posture)]
    return {
        "track": np.column_stack([track.position, track.yaw, pitch, roll, on_path]),
        "stepping": zero if plan.stepping is None else plan.stepping,
        "posture": np.column_stack(posture),
    }


def shaped(values: Mapping[str, Floats], stride: Floats, turn: Floats) -> dict[str, object]:
    """The fields of a `Plan`, from `smooth_values`."""
    track, posture = values["track"], values["posture"]
    is_tilted, distance = track[:, 4:6].any(), floor_distances(track[:, 6:])
    bending = None
    if len(track) > 2 and distance[-1] > 0:
        path, moving = path_through(track[:, 6:]), np.gradient(distance) > 0
        bending = Bending(path, distance, path, distance, turn, moving, stride, np.inf)
    return {
        "track": Track(track[:, :3], track[:, 3], *(track[:, 4:6].T if is_tilted else ())),
        "stepping": values["stepping"],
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
        **smooth_values(plan),
        "clips": np.array([(clip.number, clip.mirrored, clip.cyclic) for clip in plan.clips]),
        "clip frame": np.column_stack([plan.side(side, Clip.frame_at) for side in (0, 1)]),
        "soles": soles,
    }


@dataclass(frozen=True, eq=False)
class Approved:
    """Motion of which the first `frames` are locked."""

    plan: Plan
    frames: int

    @classmethod
    def of(cls, arrays: Mapping[str, Floats], frames: int, clips: Sequence[Clip], fps: float) -> "Approved":
        """From `plan_arrays`, and a clip for each row of their `clips`."""
        index = arrays["sides"].astype(int)
        firsts, steps = np.array([(clip.first_frame, clip.frame_step) for clip in clips]).T
        landings = arrays["soles"].astype(float)
        landings[frames:] = np.nan
        values = {name: arrays[name].astype(float) for name in (*PLAIN, "track", "stepping", "posture")}
        plan = Plan(
            fps,
            tuple(clips),
            index,
            (arrays["clip frame"] - firsts[index]) / steps[index],
            piece=arrays["piece"].astype(int),
            pinned=arrays["pinned"] > 0,
            landings=landings,
            **{name: values[name] for name in PLAIN},
            **shaped(values, values["stride"], values["turn"]),  # type: ignore[arg-type]
        )
        return cls(plan, frames)

    @property
    def join(self) -> int:
        """The frame from which new motion may take over. It is in no blend, unless the plan ends in one."""
        earliest = self.frames - 1 + round(OVERHANG * self.plan.fps)
        plain = earliest + np.flatnonzero(self.plan.weight[earliest:] == 0)
        return int(plain[0]) if len(plain) else len(self.plan) - 1
