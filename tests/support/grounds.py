"""Ground to walk on, with the functions `height(x, y)` that it was made from."""

import bpy
import numpy as np

from .meshes import BOX_FACES, mesh_object


def rolling(unit=1.0):
    """The `height(x, y)` of hills whose steepest grade is 20%."""
    return lambda x, y: 0.2 * unit * np.sin((0.8 * x + 0.6 * y) / (1.5 * unit)) * 1.5


def landscape(height, unit=1.0, count=130):
    x, y = np.meshgrid(np.linspace(-4, 22, count) * unit, np.linspace(-13, 13, count) * unit)
    corner = np.arange(count * count).reshape(count, count)[:-1, :-1].ravel()
    faces = corner[:, None] + [0, 1, count + 1, count]
    return mesh_object(
        "Land", np.stack([x, y, height(x, y)], axis=-1).reshape(-1, 3).tolist(), faces.tolist()
    )


def box(low, high):
    corners = [(x, y, z) for x in (low[0], high[0]) for y in (low[1], high[1]) for z in (low[2], high[2])]
    return mesh_object("Box", corners, BOX_FACES)


def collection(*objects):
    made = bpy.data.collections.new("Scenery")
    bpy.context.scene.collection.children.link(made)
    for obj in objects:
        made.objects.link(obj)
    return made


def stairs(steps, rise, run, unit=1.0):
    """A collection of a floor, solid steps up along +X from the origin and a landing; and their `height`."""
    floor = mesh_object(
        "Floor",
        [(20 * unit * x, 20 * unit * y, 0) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))],
        [(0, 1, 2, 3)],
    )
    ends = [*(run * np.arange(1, steps)), 15 * unit]
    boxes = [box((run * step, -unit, 0), (end, unit, rise * (step + 1))) for step, end in enumerate(ends)]
    return collection(floor, *boxes), lambda x, y: rise * np.clip(np.floor(x / run) + 1, 0, steps)
