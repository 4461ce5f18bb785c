"""How the body moves at each node. Lengths are in body sizes."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats
from ..maths.rotations import norm, turned
from ..maths.signals import runs
from ..motion.body import Body
from ..motion.clip import Clip
from .nodes import Nodes

STEADY = 0.6  # seconds, which evens out the sway of single steps
STRIDE = 1.0  # seconds
CLEARANCE = 0.2  # feet all higher than this have jumped, and not just run
JOLT_RATE = 30  # samples a second, at which accelerations are measured
SWAYING = 0.1  # a second: half of a body's advance counts at this speed, and none at half of it


@dataclass(frozen=True)
class Kinematics:
    velocity: Floats  # (nodes, 2) per second: forwards, and to the left
    advance: Floats  # (nodes,) in the tick that follows; nothing while the body only sways
    turn: Floats  # (nodes,) likewise, in radians
    rise: Floats  # (nodes,) likewise: of the floor, or of the body in a jump
    leaping: Flags  # (nodes,): in a jump, or about to take off, or just landed
    clearance: Floats  # (nodes,): the mean height of the lowest foot, over a stride
    height: Floats  # (nodes,): the mean of those of the body's points, above its floor
    stature: Floats  # (nodes,): likewise, above its lowest point, and averaged over a step
    contacts: Flags  # (nodes, feet)
    jolt: Floats  # (nodes,): the largest acceleration of a point, per square second

    @property
    def speed(self) -> Floats:
        return norm(self.velocity)


def _lowest(clip: Clip, size: float) -> Floats:
    """(rows,): the height of the lowest foot."""
    return clip.feet[..., 2].min(axis=1) / size if clip.contacts.any() else np.zeros(clip.last + 1)


def _jumps(clip: Clip, size: float) -> Floats:
    """(rows,): the height of the lowest foot during a jump. A gait's flight is no jump."""
    air, lowest = np.zeros(clip.last + 1), _lowest(clip, size)
    if not clip.cyclic:
        for start, stop in runs(clip.contacts.sum(axis=1) == 0):
            air[start:stop] = lowest[start:stop] * (lowest[start:stop].max() > CLEARANCE)
    return air


def read_kinematics(body: Body, nodes: Nodes) -> Kinematics:
    spacing = dict(zip(nodes.clips, nodes.spacing, strict=True))

    def steps(clip: Clip, rows: Floats) -> Floats:
        """(rows, 5): forwards, left, up, turn, jump height. A clip's last node repeats the step before."""
        rows = rows if clip.cyclic else np.clip(rows, 0, max(clip.last - spacing[clip], 0))
        rows = np.append(rows, rows + spacing[clip])
        track = clip.track_at(rows)
        now, then = track[: len(rows) // 2], track[len(rows) // 2 :]
        moved = turned(then.position - now.position, -now.yaw) / body.size
        air = clip.sample(_jumps(clip, body.size), rows).reshape(2, -1)
        moved[:, 2] += air[1] - air[0]
        return np.column_stack([moved, then.yaw - now.yaw, air[0]])

    def shape(clip: Clip, rows: Floats) -> Floats:
        """(rows, 3): height, stature and jolt."""
        points = body.points(clip)
        apart = clip.fps / JOLT_RATE
        around = rows if clip.cyclic else np.clip(rows, apart, max(clip.last - apart, 0))
        before, now, after = (clip.sample(points, around + side * apart) for side in (-1, 0, 1))
        height = now[..., 2].mean(axis=1)
        jolt = norm(before + after - 2 * now).max(axis=1) * JOLT_RATE**2
        return np.column_stack([height, height - np.maximum(now[..., 2].min(axis=1), 0), jolt]) / body.size

    step = nodes.each(steps)
    rise, turn, jump_height = step[:, 2:].T
    height, stature, jolt = nodes.each(shape).T
    lowest = nodes.each(lambda clip, rows: clip.sample(_lowest(clip, body.size), rows))
    velocity = nodes.averaged(step[:, :2], STEADY).astype(float) * nodes.rate
    speed = norm(velocity)
    return Kinematics(
        velocity=velocity,
        advance=speed / nodes.rate * np.clip(speed / SWAYING - 0.5, 0, 1),
        turn=nodes.averaged(turn, STEADY),
        rise=nodes.averaged(rise, STEADY / 3),
        leaping=nodes.averaged(jump_height, STRIDE) > 1e-4,
        clearance=nodes.averaged(lowest, STRIDE),
        height=height,
        stature=nodes.averaged(stature, STEADY / 2),
        contacts=nodes.each(Clip.contacts_at) >= 0.5,
        jolt=jolt,
    )
