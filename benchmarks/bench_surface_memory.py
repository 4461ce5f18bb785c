"""A long, dense capture: read from a folder, and steered. It needs 3 GB of temporary disk space."""

import tempfile
import time
from pathlib import Path

import bpy
import numpy as np

import harness
from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.core import samples
from support import curves, evaluated, meshes, session

FRAMES, VERTICES = 2000, 50_000
NOISE = 3e-5  # metres. Noise above the stored clip's tolerance costs more shape keys, up to their limit


def dense_walk():
    """The sample person's walk with every edge cut in six: (frames, vertices, 3), and the faces."""
    import bmesh

    person = samples.biped()
    obj, frames = meshes.mesh_object("Dense", person.vertices, person.faces), []
    for pose in person.skin(person.clips["Walk"]):
        mesh = bmesh.new()
        mesh.from_mesh(obj.data)
        for vertex, place in zip(mesh.verts, pose, strict=True):
            vertex.co = place
        bmesh.ops.subdivide_edges(mesh, edges=mesh.edges, cuts=5, use_grid_fill=True)
        frames.append([vertex.co[:] for vertex in mesh.verts])
        faces = [[vertex.index for vertex in face.verts] for face in mesh.faces]
        mesh.free()
    return np.array(frames, np.float32), faces


def write_capture(folder):
    """The walk over and over, with a little noise so that no two frames are alike."""
    walk, faces = dense_walk()
    assert walk.shape[1] >= VERTICES
    random, stride = np.random.default_rng(0), (walk[-1] - walk[0]).mean(axis=0)
    model = meshes.ply_bytes(walk[0], faces)
    start = model.index(b"end_header\n") + len(b"end_header\n")
    for frame in range(FRAMES):
        lap, row = divmod(frame, len(walk) - 1)
        points = walk[row] + lap * stride + random.uniform(-NOISE, NOISE, walk[0].shape)
        content = model[:start] + points.astype("<f4").tobytes() + model[start + walk[0].nbytes :]
        (folder / f"{frame}.ply").write_bytes(content)
    return walk.shape[1], FRAMES / (len(walk) - 1) * np.linalg.norm(stride)


def blenders_own(folder):
    """The seconds that Blender's importer takes over the same files. Removing its meshes is not counted."""
    total = 0
    for path in folder.iterdir():
        start = time.perf_counter()
        bpy.ops.wm.ply_import(filepath=str(path))
        total += time.perf_counter() - start
        bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes])
    return total


def timed(name, steps, baseline=None):
    times = [time.perf_counter(), *(time.perf_counter() for _ in steps), time.perf_counter()]
    total, wait = times[-1] - times[0], np.diff(times).max()
    if baseline:
        met = total <= 2 * baseline
        harness.report(
            name, size, total, baseline=("wm.ply_import", baseline), target="2 x its time", met=met
        )
    else:
        harness.report(name, size, total)
    harness.report(f"{name}: longest wait for progress", size, wait, target="1 s", met=wait <= 1)


def work(folder, length, baseline):
    timed("Import a capture", api.import_clips.steps(folder), baseline)
    obj = bpy.data.objects[folder.name]
    timed("Steer a capture", api.follow_path.steps(obj, curves.s_curve(length)))
    evaluated.vertices(obj.restride.results[0].object, [100])


with tempfile.TemporaryDirectory() as scratch:
    count, length = write_capture(Path(scratch))
    size = f"{FRAMES:,} frames, {count:,} vertices"
    session.reset()
    theirs = blenders_own(Path(scratch))
    session.reset()
    _, peak = harness.once(lambda: work(Path(scratch), 1.1 * length, theirs))
harness.report(
    "Import and steer a capture",
    size,
    peak,
    unit="MB",
    baseline=("the float32 frames", 12e-6 * FRAMES * count),
    target="4,000 MB",
    met=peak <= 4000,
)
