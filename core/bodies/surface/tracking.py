"""From a recording to a clip: its ground track, heading and contacts, all read from the surface."""

from collections.abc import Sequence

import numpy as np

from ...analysis.glitches import glitch_note, opening_glitch
from ...analysis.plants import Footfalls, read_footfalls
from ...arrays import Floats
from ...maths.rotations import norm, turned
from ...maths.sampling import chunks
from ...maths.signals import smooth
from ...motion.clip import Clip, Track
from ...steps import Progress, Steps
from .anatomy import Recording, SurfaceAnatomy
from .heading import Compass, usual_direction
from .holding import bearing
from .space import PoseSpace


def read_clip(
    space: PoseSpace, anatomy: SurfaceAnatomy, compass: Compass, recording: Recording, floor: float | None
) -> Steps[Clip]:
    """Turns `recording.frames` into the clip's poses, in place. `floor` overrides the ground's height."""
    name, fps, first, step = recording.name, recording.fps, recording.first_frame, recording.frame_step
    skipped = opening_glitch(recording.frames[:, compass.probes], fps, anatomy.size)
    notes = (glitch_note(name, first, first + (skipped - 1) * step),) if skipped else ()
    poses = recording.frames[skipped:]
    centre, ground = yield from _read_ground(space, anatomy, name, poses, fps)
    centre[:, 2] = ground.floor if floor is None else floor
    # The trunk swings with each step; the track should not.
    recorded = Track(centre, smooth(compass.yaw(poses), 0.25 * fps))
    for rows in chunks(*poses.shape[:2]):
        yield Progress(f"Reading '{name}'", 0.5 + rows.start / len(poses) / 2)
        poses[rows] = recorded[rows].to_local(poses[rows])
    soles = poses[:, anatomy.soles].astype(float)
    return Clip(
        name=name,
        fps=fps,
        track=Track(recorded.position + ground.travel, recorded.yaw),
        poses=poses,
        feet=np.einsum("nfp,nfpi->nfi", bearing(soles, anatomy.size), soles),
        contacts=ground.contacts,
        first_frame=first + skipped * step,
        frame_step=step,
        on_treadmill=ground.on_treadmill,
        notes=recording.notes + notes,
    )


def forward_of(
    space: PoseSpace, anatomy: SurfaceAnatomy, compass: Compass, recordings: Sequence[Recording]
) -> Steps[float]:
    """The way that the body mostly travels, as seen by `compass`. One that never does faces -Y."""
    steps = []
    for recording in recordings:
        frames, fps = recording.frames, recording.fps
        centre, ground = yield from _read_ground(space, anatomy, recording.name, frames, fps)
        steady = smooth((centre + ground.travel)[:, :2], 0.25 * fps)
        if norm(np.ptp(steady, axis=0)) > 0.3 * anatomy.size:
            steps.append(turned(np.diff(steady, axis=0), -compass.yaw(frames)[:-1]))
    if steps:
        return usual_direction(np.concatenate(steps))
    return -np.pi / 2 - float(compass.yaw(recordings[0].frames[:1])[0])


def _read_ground(
    space: PoseSpace, anatomy: SurfaceAnatomy, name: str, frames: Floats, fps: float
) -> Steps[tuple[Floats, Footfalls]]:
    """The (rows, 3) centre of the surface's area, and what the soles tell."""
    centre = np.empty((len(frames), 3))
    masses = np.bincount(space.topology.vertex, space.masses, frames.shape[1])
    for rows in chunks(*frames.shape[:2]):
        yield Progress(f"Reading '{name}'", rows.start / len(frames) / 2)
        centre[rows] = masses @ frames[rows]
    soles = frames[:, anatomy.soles].astype(float)
    return centre, read_footfalls(soles, centre, fps, anatomy.size, anatomy.floor)
