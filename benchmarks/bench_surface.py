"""One blended frame, beside its own back-substitution, the same blend from library calls, and ARAP."""

import timeit

import igl
import numpy as np
from scipy.spatial.transform import Rotation

import harness
from bl_ext.user_default.restride.core.bodies.surface.faces import Faces
from bl_ext.user_default.restride.core.bodies.surface.space import PoseSpace
from bl_ext.user_default.restride.core.bodies.surface.topology import read_topology
from support import meshes


def library_blend(space, a, b, weight):
    """The same steps with `numpy.linalg.svd` and SciPy's `Rotation`, less the care past 180 degrees."""
    topology = space.topology
    base, along, height = topology.rest

    def split(pose):
        first, second, third = pose[topology.vertex[topology.triangles]].swapaxes(0, 1)
        x = (second - first) / base[:, None]
        y = (third - first - along[:, None] * x) / height[:, None]
        normal = np.cross(x, y)
        u, scales, v = np.linalg.svd(
            np.stack([x, y, normal / np.linalg.norm(normal, axis=1)[:, None]], axis=2)
        )
        return Rotation.from_matrix(u @ v), (v.swapaxes(1, 2) * scales[:, None]) @ v

    (turn_a, stretch_a), (turn_b, stretch_b) = split(a), split(b)
    turn = Rotation.from_rotvec(weight * (turn_b * turn_a.inv()).as_rotvec()) * turn_a
    gradient = turn.as_matrix() @ (stretch_a + weight * (stretch_b - stretch_a))
    return space.poisson.solve(np.vstack([gradient[..., 0], gradient[..., 1]]).T.astype(np.float32))


def arap(a, b, triangles):
    """Five iterations from `a`, with the lowest vertices held half way to `b`."""
    held, solver = np.argsort(a[:, 2])[:200].astype(np.int32), igl.ARAPData()
    solver.max_iter = 5
    igl.arap_precomputation(a, triangles, 3, held, solver)
    return lambda: igl.arap_solve((a[held] + b[held]) / 2, solver, a)


def least(call, repeats):
    """The quickest of many runs: a frame is so short that other work on the machine would swamp a median."""
    return min(timeit.repeat(call, number=1, repeat=repeats))


def measure(name, a, b, triangles):
    faces = Faces(len(a), triangles.ravel(), np.full(len(triangles), 3))
    space = PoseSpace(read_topology(name, faces, np.array([a, b])))
    first, second, right = a.astype(np.float32), b.astype(np.float32), np.asfortranarray(a)

    ours = least(lambda: space.blend(first, second, 0.5), 200)
    bare = least(lambda: space.poisson.factors.solve(right), 200)
    library = least(lambda: library_blend(space, a, b, 0.5), 8)
    row = ("Blended mesh frame", f"{name}, {len(a):,} vertices", ours)
    harness.report(*row, baseline=("back-substitution", bare), target="5 x its time", met=ours <= 5 * bare)
    harness.report(*row, baseline=("svd and Rotation", library), target="10 x", met=library >= 10 * ours)
    harness.report(*row, baseline=("libigl ARAP, 5 iterations", least(arap(a, b, triangles), 20)))


if data := harness.data():
    for pair in ((117, 162), (72, 141)):
        (a, triangles), (b, _) = (
            meshes.read_obj(data / "crane" / f"mesh_{number:04}.obj") for number in pair
        )
        measure("crane {} and {}".format(*pair), a, b, triangles)
else:
    bar, faces = meshes.tube(rings=250, sides=40)
    measure("bent bar", bar, meshes.bent(bar, 90), meshes.triangles(faces))
