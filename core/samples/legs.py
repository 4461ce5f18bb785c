"""Put a moving body on its feet."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..arrays import Floats
from ..maths.rotations import apply, from_axes, unit
from .footsteps import FootTrack, SampleLeg, foot_track
from .maths import X, Z, about, envelope, turn
from .paths import MARGIN_FRAMES, SamplePath
from .rig import SampleRig
from .sample import FPS

# Of a leg's full length. Nearer to straight, a knee whips round for the smallest move of the hip.
LONGEST_REACH = 0.992
SINK_SECONDS = 0.1


def animate(
    rig: SampleRig, legs: Sequence[SampleLeg], path: SamplePath, offset: Floats, turns: Mapping[str, Floats]
) -> Floats:
    """A clip (frames, bones, 4, 4) of the body carried along the path, without the path's margins.

    `offset` (frames, 3) moves the hips from rest and `turns` pose the body, as for `SampleRig.pose`.
    Both are relative to the path. The hips sink further wherever a foot would be out of reach.
    """
    facing = about(Z, path.heading)
    root = path.position + apply(facing, rig.heads[0] + offset)
    heads, rotations = rig.pose(root, {**turns, rig.names[0]: facing @ turns[rig.names[0]]})
    tracks = [(leg, foot_track(rig, leg, path)) for leg in legs]
    excess = np.max([_excess_height(rig, leg, track, heads) for leg, track in tracks], axis=0)
    heads[..., 2] -= envelope(np.maximum(excess, 0.0), round(SINK_SECONDS * FPS))[:, None]
    for leg, track in tracks:
        _solve_leg(rig, leg, track, heads, rotations)
    return rig.matrices(heads, rotations)[MARGIN_FRAMES:-MARGIN_FRAMES]


def _excess_height(rig: SampleRig, leg: SampleLeg, track: FootTrack, heads: Floats) -> Floats:
    """How far the top of the leg must come down to reach its ankle: (frames,)."""
    upper, lower = (rig.index[name] for name in leg.bones[:2])
    reach = LONGEST_REACH * (rig.lengths[upper] + rig.lengths[lower])
    x, y, z = (heads[:, upper] - track.ankle).T
    return z - np.sqrt(np.maximum(reach**2 - x**2 - y**2, 0.0))


def _solve_leg(rig: SampleRig, leg: SampleLeg, track: FootTrack, heads: Floats, rotations: Floats) -> None:
    """Two-bone IK, written into `heads` and `rotations`. The knee bends the way it does at rest."""
    upper, lower, foot, toe = (rig.index[name] for name in leg.bones)
    a, b = rig.lengths[upper], rig.lengths[lower]
    hip, line = heads[:, upper], track.ankle - heads[:, upper]
    distance = np.linalg.norm(line, axis=1, keepdims=True)
    # The knee points between the foot and the body, so that neither end of the leg is wrung in a turn.
    sideways = apply(about(Z, track.yaw), X) + rotations[:, rig.parents[upper], :, 0]
    forward = unit(np.cross(line, sideways))
    hinge = np.cross(forward, line)
    bend = np.sign(np.cross(rig.spans[upper], rig.spans[lower])[0])
    along = (a**2 - b**2 + distance**2) / (2 * distance)
    knee = hip + along * line / distance + bend * np.sqrt(np.maximum(a**2 - along**2, 0.0)) * forward

    rotations[:, upper] = from_axes(hinge, knee - hip) @ rig.axes[upper].T
    rotations[:, lower] = from_axes(hinge, track.ankle - knee) @ rig.axes[lower].T
    rotations[:, foot] = turn(track.pitch, yaw=track.yaw)
    rotations[:, toe] = turn(track.toe_pitch, yaw=track.yaw)
    heads[:, lower], heads[:, foot] = knee, track.ankle
    heads[:, toe] = track.ankle + apply(rotations[:, foot], rig.spans[foot])
