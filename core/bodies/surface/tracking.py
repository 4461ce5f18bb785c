"""From a recording to a clip: its ground track, heading and contacts, all read from the surface."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...analysis.glitches import glitch_note, opening_glitch
from ...analysis.plants import Footfalls, read_footfalls
from ...analysis.travel import STEP_SWAY
from ...arrays import Floats, Ints
from ...maths.rotations import dot, norm, turned
from ...maths.sampling import chunks, farthest_points, scattered, trajectories
from ...maths.signals import smooth
from ...motion.clip import Clip, Track
from ...steps import Progress, Steps
from .anatomy import Recording, SurfaceAnatomy
from .holding import bearing, bearing_point
from .topology import Topology, extent_of

FIT_VERTICES = 200  # from which the heading is measured
FIT_CANDIDATES = 5000  # vertices, among which those are chosen
FIT_ROUNDS = 3  # of aligning the poses and weighing the vertices anew
LEAST_SWAY = 0.015  # of the mesh's extent: vertices that sway less than this count in full
LEAST_TRAVEL = 0.3  # body sizes: a clip that travels less says nothing about which way is forward
DIRECTIONS = 72  # that are tried as forward
CONCENTRATION = 6  # of the von Mises kernel with which each step votes for the directions near its own
SAME_WAY = 0.7  # the cosine between a step and the winning direction, above which the step refines it


@dataclass(frozen=True)
class HeadingFit:
    """Measures which way a surface faces: the turn about Z that best fits its trunk to a mean pose."""

    vertices: Ints  # spread all over the body
    weights: Floats  # (vertices,), summing to one: large on the trunk, small on what swings
    mean_pose: Floats  # (vertices, 2): from above, centred, facing +X

    def yaw(self, frames: Floats) -> Floats:
        """(rows,), unwrapped, for (rows, vertices, 3). It is the weighted Procrustes fit in the plane."""
        x, y = _from_above(frames, self.vertices, self.weights).transpose(2, 0, 1)
        u, v = self.mean_pose.T * self.weights
        return np.unwrap(np.arctan2(y @ u - x @ v, x @ u + y @ v))

    def facing(self, yaw: float) -> "HeadingFit":
        """The same fit, with what was at `yaw` as its forward."""
        return replace(self, mean_pose=turned(self.mean_pose, -yaw))


def fit_heading(topology: Topology, poses: Floats) -> HeadingFit:
    """The fit to a few (poses, vertices, 3). Its forward is arbitrary until `HeadingFit.facing` sets it."""
    some = scattered(len(topology.vertex), FIT_CANDIDATES)
    chosen, nearest = farthest_points(trajectories(poses[:, topology.vertex[some]]), FIT_VERTICES)
    vertices = topology.vertex[some[chosen]]
    areas = np.bincount(nearest, topology.masses[some]) + 1e-12
    weights, least_sway = areas / areas.sum(), LEAST_SWAY * extent_of(poses)
    fit = HeadingFit(vertices, weights, _from_above(poses[:1], vertices, weights)[0])
    for _ in range(FIT_ROUNDS):
        aligned = turned(_from_above(poses, vertices, weights), -fit.yaw(poses)[:, None])
        mean = aligned.mean(axis=0)
        weights = areas / (dot(aligned - mean, aligned - mean).mean(axis=0) + least_sway**2)
        weights /= weights.sum()
        fit = HeadingFit(vertices, weights, mean - weights @ mean)
    return fit


def _from_above(frames: Floats, vertices: Ints, weights: Floats) -> Floats:
    """(rows, vertices, 2): these vertices around their weighted mean."""
    points = frames[:, vertices, :2].astype(float)
    return points - (weights @ points)[:, None]


def forward_of(
    topology: Topology, anatomy: SurfaceAnatomy, heading: HeadingFit, recordings: Sequence[Recording]
) -> Steps[float]:
    """The angle from the fit's forward at which the body mostly travels. One that never travels faces -Y."""
    steps = []
    for recording in recordings:
        centre, footfalls = yield from _centre_and_footfalls(topology, anatomy, recording)
        steady = smooth((centre + footfalls.travel)[:, :2], STEP_SWAY * recording.fps)
        if norm(np.ptp(steady, axis=0)) > LEAST_TRAVEL * anatomy.size:
            steps.append(turned(np.diff(steady, axis=0), -heading.yaw(recording.frames)[:-1]))
    if steps:
        return usual_direction(np.concatenate(steps))
    return -np.pi / 2 - float(heading.yaw(recordings[0].frames[:1])[0])


def usual_direction(steps: Floats) -> float:
    """The angle that most of (steps, 2) go along. Side-steps and steps back do not pull on it."""
    angles = np.arctan2(steps[:, 1], steps[:, 0])
    tried = np.linspace(-np.pi, np.pi, DIRECTIONS, endpoint=False)
    votes = np.exp(CONCENTRATION * np.cos(tried[:, None] - angles)) @ norm(steps)
    x, y = steps[np.cos(angles - tried[votes.argmax()]) > SAME_WAY].sum(axis=0)
    return float(np.arctan2(y, x))


def read_clip(
    topology: Topology,
    anatomy: SurfaceAnatomy,
    heading: HeadingFit,
    recording: Recording,
    floor: float | None,
) -> Steps[Clip]:
    """The recording as a clip, whose poses overwrite its frames. `floor` overrides the ground's height."""
    name, fps, first, step = recording.name, recording.fps, recording.first_frame, recording.frame_step
    skipped = opening_glitch(recording.frames[:, heading.vertices], fps, anatomy.size)
    poses = recording.frames[skipped:]
    yaw = smooth(heading.yaw(poses), STEP_SWAY * fps)
    centre, footfalls = yield from _centre_and_footfalls(
        topology, anatomy, replace(recording, frames=poses), yaw
    )
    centre[:, 2] = footfalls.floor if floor is None else floor
    recorded = Track(centre, yaw)
    for rows in chunks(*poses.shape[:2]):
        yield Progress(f"Reading '{name}'", 0.5 + rows.start / len(poses) / 2)
        poses[rows] = recorded[rows].to_local(poses[rows])
    soles = poses[:, anatomy.soles].astype(float)
    return Clip(
        name=name,
        fps=fps,
        track=Track(recorded.position + footfalls.travel, recorded.yaw),
        poses=poses,
        feet=bearing_point(soles, bearing(soles, anatomy.size)),
        contacts=footfalls.contacts,
        first_frame=first + skipped * step,
        frame_step=step,
        on_treadmill=footfalls.on_treadmill,
        notes=(glitch_note(name, first, first + (skipped - 1) * step),) if skipped else (),
    )


def _centre_and_footfalls(
    topology: Topology, anatomy: SurfaceAnatomy, recording: Recording, yaw: Floats | None = None
) -> Steps[tuple[Floats, Footfalls]]:
    """The (rows, 3) centre of the surface's area, and what the soles tell about the ground."""
    frames, centre = recording.frames, np.empty((len(recording.frames), 3))
    masses = np.bincount(topology.vertex, topology.masses, frames.shape[1])
    for rows in chunks(*frames.shape[:2]):
        yield Progress(f"Reading '{recording.name}'", rows.start / len(frames) / 2)
        centre[rows] = masses @ frames[rows]
    soles = frames[:, anatomy.soles].astype(float)
    return centre, read_footfalls(soles, centre, recording.fps, anatomy.size, anatomy.floor, yaw)
