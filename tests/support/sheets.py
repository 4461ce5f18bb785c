"""Contact sheets: one picture that shows how something moves."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

from .figures import figure_of, line_of, rods
from .images import read_image, write_png

_COLOURS = np.array([(0.9, 0.35, 0.08), (0.1, 0.4, 0.9), (0.15, 0.6, 0.2), (0.6, 0.2, 0.7)])
_CURVE, _GRID, _PAPER = (0.8, 0.03, 0.1), (0.55, 0.55, 0.55), (0.9, 0.9, 0.9)


def contact_sheet(
    path, objects, frames, *, strobes=12, close_ups=12, columns=6, width=1500, floor=0.0, sticks=False
):
    """Write a PNG and return its pixels. The file is left as it was.

    On top is the whole move, as `strobes` poses from pale to full colour. Below are `close_ups` frames that
    follow the first character, seen from its side. Both are spread evenly over `frames`. `objects` are
    armatures, meshes and curves; `floor` is the height of the grid.
    """
    frames = list(frames)
    far, near = _spread(frames, strobes), _spread(frames, close_ups)
    shown = sorted({*far, *near})
    figures = [figure_of(obj, shown, sticks=sticks) for obj in objects if obj.type != "CURVE"]
    size = np.ptp(figures[0].vertices, axis=1).max()
    lines = [line_of(obj, 0.008 * size) for obj in objects if obj.type == "CURVE"]
    everything = np.concatenate([figure.vertices.reshape(-1, 3) for figure in (*figures, *lines)])
    scenery = [(_grid(everything, size, floor), 0, _GRID), *((line, 0, _CURVE) for line in lines)]

    def poses(frame, strength=1.0):
        tints = 1 - strength * (1 - _COLOURS)
        return [(figure, shown.index(frame), tints[i % len(tints)]) for i, figure in enumerate(figures)]

    tile = width // columns
    with _studio() as scene:
        strengths = np.linspace(1, 0.45, len(far))[::-1]
        strobe = [
            pose for frame, strength in zip(far, strengths, strict=True) for pose in poses(frame, strength)
        ]
        view = _view(_long_axis(everything), elevation=35)
        label = f"frames {frames[0]:g} to {frames[-1]:g}"
        top = _shoot(
            scene, scenery + strobe, view, *_framing(everything, view), (tile * columns, 2 * tile), label
        )
        tiles = np.full((-(-len(near) // columns), tile, columns, tile, 3), 255, np.uint8)
        for place, frame in enumerate(near):
            index = shown.index(frame)
            view = _view(_travel(figures[0], index, size), elevation=15)
            middle, _ = _framing(figures[0].vertices[index], view)
            picture = _shoot(
                scene, scenery + poses(frame), view, middle, [1.2 * size] * 2, (tile, tile), f"{frame:g}"
            )
            tiles[place // columns, 2:, place % columns, 2:] = picture[2:, 2:]
    pixels = np.concatenate([top, tiles.reshape(-1, tile * columns, 3)])
    write_png(path, pixels)
    return pixels


def _spread(frames, count):
    return [frames[i] for i in np.linspace(0, len(frames) - 1, min(count, len(frames))).round().astype(int)]


def _grid(points, size, floor):
    spacing = 10 ** np.floor(np.log10(size))
    spacing /= 2 if size < 4 * spacing else 1
    low, high = points[:, :2].min(axis=0) - size, points[:, :2].max(axis=0) + size
    xs, ys = (spacing * np.arange(a // spacing, b // spacing + 2) for a, b in zip(low, high, strict=True))
    starts = [*((x, ys[0], floor) for x in xs), *((xs[0], y, floor) for y in ys)]
    ends = [*((x, ys[-1], floor) for x in xs), *((xs[-1], y, floor) for y in ys)]
    return rods(np.array([starts]), np.array([ends]), 0.003 * size)


def _long_axis(points):
    axis = np.linalg.eigh(np.cov(points[:, :2].T))[1][:, -1]
    return axis if axis[np.abs(axis).argmax()] > 0 else -axis


def _travel(figure, index, size):
    """The way the figure is going, or for one that stays put, the way it is longest."""
    around = figure.vertices[max(index - 1, 0) : index + 2, :, :2].mean(axis=1)
    move = around[-1] - around[0]
    return move if np.linalg.norm(move) > 0.05 * size else _long_axis(figure.vertices.reshape(-1, 3))


def _view(rightwards, elevation):
    """A camera's axes, as columns, that show this floor direction running to the right."""
    right = np.append(rightwards / np.linalg.norm(rightwards), 0)
    angle = np.radians(elevation)
    back = np.cos(angle) * np.cross(right, (0, 0, 1)) + (0, 0, np.sin(angle))
    return np.column_stack([right, np.cross(back, right), back])


def _framing(points, view):
    """The middle of the points as the camera sees them, and their width and height."""
    seen = points @ view
    return view @ (seen.min(axis=0) + seen.max(axis=0)) / 2, np.ptp(seen, axis=0)[:2]


@contextmanager
def _studio():
    """A scene of its own to render in."""
    blocks = set(bpy.data.user_map())
    scene = bpy.data.scenes.new("Contact Sheet")
    try:
        scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
        scene.collection.objects.link(scene.camera)
        scene.camera.data.type, scene.camera.data.sensor_fit = "ORTHO", "HORIZONTAL"
        scene.world = bpy.data.worlds.new("Paper")
        scene.world.color = _PAPER
        scene.render.engine, scene.view_settings.view_transform = "BLENDER_WORKBENCH", "Standard"
        scene.display.shading.color_type, scene.display.render_aa = "OBJECT", "5"
        scene.render.dither_intensity, scene.render.stamp_font_size = 0, 14
        scene.render.stamp_foreground, scene.render.stamp_background = (0, 0, 0, 1), (1, 1, 1, 1)
        for field in scene.render.bl_rna.properties:
            if field.identifier.startswith("use_stamp"):
                setattr(scene.render, field.identifier, field.identifier in ("use_stamp", "use_stamp_note"))
        yield scene
    finally:
        bpy.data.batch_remove(set(bpy.data.user_map()) - blocks)


def _shoot(scene, poses, view, middle, extent, resolution, label):
    """Render (figure, frame index, colour) triples. They are scaled to the camera, so any unit will do."""
    span = 1.1 * max(extent[0], extent[1] * resolution[0] / resolution[1])
    camera = scene.camera
    camera.data.ortho_scale, camera.data.clip_end = 1, 20
    camera.location = 3 * view[:, 2]
    camera.rotation_euler = Vector(view[:, 2]).to_track_quat("Z", "Y").to_euler()
    props = []
    for figure, index, colour in poses:
        mesh = bpy.data.meshes.new("Pose")
        mesh.from_pydata(((figure.vertices[index] - middle) / span).tolist(), [], figure.triangles.tolist())
        props.append(bpy.data.objects.new("Pose", mesh))
        props[-1].color = (*colour, 1)
        scene.collection.objects.link(props[-1])
    scene.render.resolution_x, scene.render.resolution_y = resolution
    scene.render.stamp_note_text = label
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder, "shot.png"))
        bpy.ops.render.render(write_still=True, scene=scene.name)
        bpy.data.batch_remove(props)
        return read_image(scene.render.filepath)
