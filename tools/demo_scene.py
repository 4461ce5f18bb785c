"""Run every job on the sample characters, stage one shot, and write it and a picture to the folder given."""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from bl_ext.user_default.restride import api

context: Any = bpy.context


def timed(label: str, job: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    start = time.perf_counter()
    result = job(*arguments, **options)
    figures = (
        f"{result.frame_end:4} frames, slide {100 * result.quality.slide:.1f} cm/s"
        if isinstance(result, api.Result)
        else ""
    )
    print(f"{label:32}{time.perf_counter() - start:5.1f} s  {figures}", flush=True)
    return result


def hill_height(x: Any, y: Any) -> Any:
    return 1.3 / (1 + np.exp(0.7 * (x + 4))) + 0.1 * np.sin(0.6 * x + 1) * np.cos(0.5 * y)


def hillside() -> Any:
    """Chequered, so that planted feet can be seen to stay put."""
    count = 141
    x, y = np.meshgrid(np.linspace(-17.5, 17.5, count), np.linspace(-15, 20, count))
    corner = np.arange(count * count).reshape(count, count)[:-1, :-1].ravel()
    mesh: Any = bpy.data.meshes.new("Hillside")
    points = np.stack([x, y, hill_height(x, y)], axis=-1).reshape(-1, 3)
    mesh.from_pydata(points.tolist(), [], (corner[:, None] + [0, 1, count + 1, count]).tolist())
    for colour in ((0.42, 0.58, 0.3, 1), (0.47, 0.63, 0.34, 1)):
        mesh.materials.append(bpy.data.materials.new("Grass"))
        mesh.materials[-1].diffuse_color = colour
    mesh.polygons.foreach_set(
        "material_index", ((corner // count // 4 + corner % count // 4) % 2).astype(np.int32)
    )
    mesh.shade_smooth()
    obj = bpy.data.objects.new("Hillside", mesh)
    context.scene.collection.objects.link(obj)
    return obj


def drawn(obj: Any, x: Any, y: Any, colour: tuple[float, ...]) -> Any:
    """A stroke on the hillside, in place of the character's curve, thick enough to render."""
    bpy.data.objects.remove(obj.restride.curve)
    curve = api.draw_path(obj, np.column_stack([x, y, hill_height(x, y) + 0.01]))
    curve.data.bevel_depth = 0.025
    curve.data.materials.append(bpy.data.materials.new("Path"))
    curve.data.materials[0].diffuse_color = colour
    return curve


def every_job(person: Any, dog: Any, capture: Any) -> None:
    fitted = timed("Fit a path", api.fit_path, person, "Turn Left")
    api.drag_path(fitted, 0.6, (1, 0))
    timed("Follow it, edited", api.follow_path, person, fitted, "Turn Left", timing="KEEP_SPEED")
    timed("Loop the dog's trot in place", api.make_loop, dog, "Run", in_place=True)
    timed("Join walk and run", api.join_clips, person, "Walk", "Run")
    timed("Reduce its keys", api.reduce_keys, person)
    timed("Build the graph", api.build_graph, person)
    timed(
        "Meet two poses on time",
        api.synthesize,
        person,
        poses=[(1, "Idle", 1), (120, "Run", 10), (260, "Crouch", 45)],
    )
    extras = [
        timed("Loop the mesh sequence", api.make_loop, capture, "Run").object,
        timed("Vary the mesh sequence", api.synthesize, capture, frames=150, seed=1).object,
    ]
    extras.append(timed("Blend two mesh poses", api.blend_poses, *extras).object)
    for obj in extras:
        obj.hide_set(True)
        obj.hide_render = True
    timed("The person drives the dog", api.transfer, person, dog, "Walk to Run")
    if "RESTRIDE_TRAINING_PYTHON" in os.environ:
        report = timed("Learn a manifold", api.learn_manifold, [person, dog])
        timed("Retrieve the dog's walk", api.retrieve, dog, report.gaits[dog.name].index("walk"), 1.2)
    else:
        print("No Python with torch, so no manifold is learned. Set RESTRIDE_TRAINING_PYTHON to one.")


def the_shot(person: Any, dog: Any, capture: Any) -> int:
    """Down a hillside, a stop to wave, and a run; a dog alongside, and a capture behind.

    Gives the last frame.
    """
    land, x = hillside(), np.linspace(-7.5, 11, 60)
    y, stop = 1.3 * np.sin(0.42 * x + 2.6), 0.4
    curve = drawn(person, x, y, (1, 0.55, 0.1, 1))
    story = [(0, "walk"), (stop, "wave", 2.5), (stop + 0.01, "run")]
    api.label_clip(person, "Wave", "wave")
    lead = timed("Walk, wave and run on a hill", api.synthesize, person, curve, behaviours=story, ground=land)
    story = [(0, "run"), (stop, "idle", 4), (stop + 0.01, "run")]
    curve = drawn(dog, x + 0.3, y - 1.1, (1, 1, 1, 1))
    timed(
        "The dog alongside", api.synthesize, dog, curve, behaviours=story, frames=lead.frame_end, ground=land
    )
    curve = drawn(capture, 7 - 0.85 * (x + 7.5), 3.6 + 0.9 * np.sin(0.5 * x), (0.2, 0.5, 1, 1))
    timed("The capture crosses behind", api.follow_path, capture, curve, "Walk", ground=land)
    capture.hide_set(True)
    capture.hide_render = True
    return int(lead.frame_end)


def film(scene: Any, person: Any) -> None:
    """A camera that travels with the person."""
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
    offset = Vector((1.2, -8.5, 3.6))
    scene.camera.rotation_euler, scene.camera.data.lens = offset.to_track_quat("Z", "Y").to_euler(), 42
    for frame in range(1, scene.frame_end + 45, 45):
        scene.frame_set(frame)
        scene.camera.location = person.matrix_world @ person.pose.bones[0].head + offset
        scene.camera.keyframe_insert("location", frame=frame)
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.color = (0.6, 0.75, 0.95)
    scene.render.engine, scene.view_settings.view_transform = "BLENDER_WORKBENCH", "Standard"
    scene.display.shading.show_shadows, scene.display.render_aa = True, "5"
    scene.view_settings.exposure, scene.render.dither_intensity = 0.6, 0
    scene.render.resolution_x, scene.render.resolution_y = 1280, 600


def main(out: Path) -> None:
    bpy.data.batch_remove(list(bpy.data.objects))
    scene = context.scene
    scene.render.fps = 30
    cast = timed("Add the sample scene", api.add_sample_scene)
    every_job(*cast)
    scene.frame_end = the_shot(*cast)
    film(scene, cast[0])
    scene.frame_set(scene.frame_end // 2)
    context.view_layer.objects.active = cast[0]
    bpy.ops.wm.save_as_mainfile(filepath=str(out / "demo.blend"), compress=True)
    scene.render.filepath = str(out / "demo.png")
    bpy.ops.render.render(write_still=True)
    print(f"Wrote demo.blend and demo.png to {out}")


main(Path(sys.argv[-1]))
