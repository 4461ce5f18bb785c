"""A toy of parented boxes with rigid legs, as games without skinning have them."""

import itertools

import bpy
import numpy as np

from . import cast, evaluated, meshes, storing

BOX = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
PERIOD, LEG = 20, 0.4
# Each part's parent, its joint in the world, its size, and whether it hangs down from the joint.
PARTS = {
    "body": ("base", (0, 0, LEG), (0.5, 0.3, 0.6), False),
    "head": ("body", (0, 0, 1), (0.3, 0.3, 0.3), False),
    "arm.L": ("body", (0.32, 0, 0.9), (0.1, 0.1, 0.4), True),
    "arm.R": ("body", (-0.32, 0, 0.9), (-0.1, 0.1, 0.4), True),
    "leg.L": ("base", (0.15, 0, LEG), (0.1, 0.1, LEG), True),
    "leg.R": ("base", (-0.15, 0, LEG), (-0.1, 0.1, LEG), True),
}


def _animations():
    """By name: the keys of each part, as offsets from its rest. The fall alone moves the base sideways."""
    phase = np.linspace(0, 2 * np.pi, PERIOD + 1)[:, None]
    swing, lift = 0.45 * np.sin(phase) * [1, 0, 0], 0.05 * np.cos(phase) * [0, 0, 1]
    fall = np.linspace(0.3, 1, PERIOD + 1)[:, None]
    return {
        "Fall": {"base": {"location": fall * [1, 0, 0], "rotation_euler": fall * [0, 1.5, 0]}},
        "Walk": {
            "base": {"location": LEG * (np.cos(swing[:, :1]) - 1) * [0, 0, 1]},
            "leg.L": {"rotation_euler": swing, "location": np.maximum(-lift, 0)},
            "leg.R": {"rotation_euler": -swing, "location": np.maximum(lift, 0)},
            "arm.L": {"rotation_euler": -swing},
            "arm.R": {"rotation_euler": swing},
        },
        "Nod": {"head": {"rotation_euler": swing, "scale": 0.2 * np.sin(phase) * [1, 0, -1]}},
    }


def toy(sizes="mesh", only=None):
    """Its objects by name, with each animation on muted NLA tracks, or `only` that one playing.

    `sizes` are in the "mesh"; or in the objects' scale, which children undo ("kept") or not ("inherited").
    """
    objects = {name: bpy.data.objects.new(name, None) for name in ("Toy", "base")}
    for obj in objects.values():
        bpy.context.scene.collection.objects.link(obj)
    objects["base"].parent = objects["Toy"]
    for name, (parent, joint, size, hangs) in PARTS.items():
        box = BOX + [0, 0, -0.5 if hangs else 0.5]
        obj = objects[name] = meshes.mesh_object(
            name, box * np.abs(size) if sizes == "mesh" else box, meshes.BOX_FACES
        )
        obj.parent, obj.location, obj.scale = objects[parent], joint, (1, 1, 1) if sizes == "mesh" else size
        bpy.context.view_layer.update()
        undone = obj.parent.matrix_world.inverted()
        if sizes == "kept":
            obj.matrix_parent_inverse = undone
        else:
            obj.matrix_basis = undone @ obj.matrix_basis
    for animation, parts in _animations().items():
        for name, offsets in parts.items() if only in (None, animation) else ():
            obj = objects[name]
            keys = {path: getattr(obj, path)[:] + own for path, own in offsets.items()}
            storing.key(obj, keys, np.arange(PERIOD + 1.0), f"{animation} {name}")
            if not only:
                cast.compat.push_down(obj.animation_data)
                track = obj.animation_data.nla_tracks[-1]
                track.name, track.mute = animation, True
    return objects


def boxes(objects, frames):
    """(frames, parts, 8, 3): the corners of these objects' meshes, in an order that no exporter changes."""
    by_name = {obj.name.removesuffix(".001"): obj for obj in objects}
    corners = []
    for name in PARTS:
        points = evaluated.vertices(by_name[name], frames)
        _, unique = np.unique((points[0] @ [1, 0.37, 0.113]).round(4), return_index=True)
        corners.append(points[:, unique])
    return np.stack(corners, axis=1)
