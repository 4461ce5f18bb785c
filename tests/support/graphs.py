"""Libraries for the graph's tests and benchmarks, and its results as the evaluated scene shows them."""

from dataclasses import dataclass

import bpy
import numpy as np
from scipy.ndimage import uniform_filter1d

from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.core.graph.build.graph import Graph, build
from bl_ext.user_default.restride.core.steps import finish
from bl_ext.user_default.restride.jobs.graph import GraphSource
from bl_ext.user_default.restride.jobs.job import Job
from bl_ext.user_default.restride.scene.clips import entry_for
from bl_ext.user_default.restride.scene.kinds import character_of
from bl_ext.user_default.restride.scene.surface import imported

from . import curves, evaluated, measures, meshes, rigs
from .phase_scores import keep_clips

WALK_RUN_WALK = [(0, "walk"), (1 / 3, "run"), (2 / 3, "walk")]
UAL = ("AnimationLibrary_Godot_Standard.gltf", ("Idle_Loop", "Walk_Loop", "Jog_Fwd_Loop"))
HORSE = ("horse-animations.glb", ("Idle", "Walk", "Run"))

_built = {}


def remembered_build(nodes, alpha, bans=(), **options):
    """`build`, which for poses that it has met replays its progress and gives the edges found before."""
    cyclic = tuple(clip.cyclic for clip in nodes.clips)
    known = _built.setdefault((nodes.features.shape, *nodes.counts, cyclic, nodes.rate, alpha, *bans), [])
    found = next((each for each in known if np.abs(each[0] - nodes.features).max() < 1e-5), None)
    if found is None:
        steps, reports = build(nodes, alpha, bans, **options), []
        try:
            while True:
                reports.append(next(steps))
        except StopIteration as done:
            known.append(found := (nodes.features, reports, done.value.transitions))
    _, reports, transitions = found
    yield from reports
    return Graph(nodes, alpha, transitions)


def only(obj, *names):
    """Cut a character's list down to these clips, which makes its graph quick to build."""
    keep_clips(obj, *names)
    obj.restride.clip_index = obj.restride.clips.find("Walk")
    return obj


def mesh_library(name, takes, faces, fps=30):
    """A mesh character from {clip name: (frames, vertices, 3)}."""
    obj = meshes.mesh_object(name, next(iter(takes.values()))[0], faces)
    obj.data[imported.MARK] = 0
    for clip, frames in takes.items():
        entry_for(
            obj, finish(imported.store_frames(clip, obj.data.copy(), frames.__getitem__, len(frames), fps))
        )
    return obj


def baked(path, names=None, most_frames=np.inf):
    """A downloaded rig's clips as a mesh character. The rig is removed."""
    before = set(bpy.data.objects)
    rig, takes, faces, count = rigs.download(path), {}, [], 0
    for skin in rigs.skins(rig):
        faces += [[count + index for index in face.vertices] for face in skin.data.polygons]
        count += len(skin.data.vertices)
    for action in [rigs.action_like(name) for name in names] if names else list(bpy.data.actions):
        first, last = action.frame_range
        if sum(map(len, takes.values())) + last - first < most_frames:
            api.add_clip(rig, action)
            takes[action.name] = rigs.skin(rig, np.linspace(first, last, round(last - first) + 1)).astype(
                np.float32
            )
    bpy.data.batch_remove(set(bpy.data.objects) - before)
    return mesh_library(path.stem, takes, faces)


def speeds(hips, size, fps=30):
    """(frames - 1,): the hips' speed over the floor in hip heights a second, averaged over half a second."""
    return (
        np.linalg.norm(uniform_filter1d(np.diff(hips[:, :2], axis=0), round(fps / 2), axis=0), axis=1)
        * fps
        / size
    )


def shares(hips, curve):
    """(frames,): how far along the curve the hips are, from 0 to 1. It must never come near itself."""
    dense = curves.dense_points(curve)
    return np.linalg.norm(hips[:, None, :2] - dense[None, :, :2], axis=-1).argmin(axis=1) / (len(dense) - 1)


@dataclass
class Figures:
    """Of walk, run, walk. Lengths are in hundredths of the hip height, which for a person is about cm."""

    right: list  # the share of each stretch's length at its own gait's speed
    gap: float  # the hips' mean distance from the curve
    ends: float  # the hips' distance from its start or from its end, whichever is greater
    slide: float  # how far planted toes move in a second
    planted: float  # the share of the walking time for which a toe is planted
    pop: float  # world units a second squared


def walk_run_walk(joints, hips, toes, size, curve, running_from=2.2):
    """The `Figures` at 30 fps. `running_from` is the speed that parts the gaits, in hip heights a second."""
    along, dense = shares(hips, curve), curves.dense_points(curve)
    stretch, gone = np.minimum(3 * along[1:], 2).astype(int), np.diff(along)
    right = (speeds(hips, size) > running_from) == (stretch == 1)
    planted = measures.plants(toes, hips, 30, size)
    return Figures(
        right=[float(np.average(right[stretch == each], weights=gone[stretch == each])) for each in range(3)],
        gap=100 * measures.curve_gap(hips, dense, 30) / size,
        ends=100 * float(np.linalg.norm((hips[[0, -1]] - dense[[0, -1]])[:, :2], axis=1).max()) / size,
        slide=100 * measures.slide(toes, planted, 30) / size,
        planted=float(planted[stretch != 1].mean()),
        pop=measures.pop(joints, hips, 30),
    )


def mesh_points(obj, frames):
    """The vertices (frames, vertices, 3) in the world, and their centre by area (frames, 3)."""
    vertices = evaluated.vertices(obj, frames)
    corners = meshes.triangles([list(face.vertices) for face in obj.data.polygons])
    a, b, c = vertices[0][corners].swapaxes(0, 1)
    weights = np.bincount(
        corners.ravel(), np.repeat(np.linalg.norm(np.cross(b - a, c - a), axis=1), 3), vertices.shape[1]
    )
    return vertices, np.einsum("v,fvi->fi", weights / weights.sum(), vertices)


def sole_vertices(vertices, centre, feet):
    """For each foot, the index of the vertex that is on the floor the most."""
    way = np.gradient(uniform_filter1d(centre[:, :2], 15, axis=0), axis=0)
    way /= np.linalg.norm(way, axis=1, keepdims=True)
    offset = vertices[..., :2] - centre[:, None, :2]
    ahead = np.einsum("fvi,fi->v", offset, way)
    left = np.einsum("fvi,fi->v", offset, way[:, ::-1] * [-1, 1])
    height = np.percentile(vertices[..., 2], 40, axis=0)
    low = height < height.min() + 0.1 * np.ptp(height)
    foot = np.where(left > left[low].mean(), 1, 0)  # 0 is the right foot, and 1 the left
    if feet > 2:
        foot[ahead > ahead[low].mean()] += 2  # the front pair
    return [int(np.where(foot == each, height, np.inf).argmin()) for each in range(feet)]


def pose_error(obj, clip, clip_frame, joints):
    """The mean distance between (joints, 3) and a clip's own pose, in world units.

    It is taken after the best shift and turn about Z. The clip plays afterwards.
    """
    api.play_clip(obj, clip)
    wanted = evaluated.heads(obj, [clip_frame])[0]
    a, b = joints - joints.mean(axis=0), wanted - wanted.mean(axis=0)
    flat = [each[:, 0] + 1j * each[:, 1] for each in (a, b)]
    turned = flat[0] * np.exp(1j * np.angle(np.vdot(*flat)))
    return float(np.hypot(np.abs(turned - flat[1]), a[:, 2] - b[:, 2]).mean())


def opened(obj, alpha=None):
    """The character's graph, opened as a job gets it."""
    return Job(lambda: GraphSource.of(character_of(obj), alpha).open())()


def builds(steps):
    """Whether a job warps any transitions, as only building does."""
    return any(progress.label.startswith("Warping") for progress in list(steps))
