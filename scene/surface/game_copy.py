"""A copy of a mesh that holds loops for a game: shape keys for each, and its travel on the object."""

from dataclasses import replace

import numpy as np
from bpy.types import Object

from ...core.bodies.surface.body import SurfacePerformance
from ...core.motion.clip import Track
from ...core.path.game_loops import GameLoop
from ...core.steps import finish
from ..blocks.strips import add_take
from ..staging import link
from . import shapekeys
from .meshes import set_positions
from .shapekeys import KeyToWrite, named_keys


def add_loops(obj: Object, loops: list[GameLoop]) -> None:
    """Give a new object with no shape keys an NLA track for each loop, and put it in the scene."""
    performances = [each.performance for each in loops if isinstance(each.performance, SurfacePerformance)]
    bases = [each.shapes.base + each.holds.base for each in performances]
    set_positions(obj.data, bases[0])
    shapekeys.add_key(obj, "Basis", bases[0])
    shapes = []
    for number, (performance, base) in enumerate(zip(performances, bases, strict=True), 1):
        keys = [
            KeyToWrite(f"Loop{number} Base", (base - bases[0]).copy, np.ones(1)),
            *named_keys(f"Loop{number} Pose", performance.shapes),
            *named_keys(f"Loop{number} Hold", performance.holds),
        ]
        shapes.append(finish(shapekeys.write_keys(obj, keys)))
    for loop, own in zip(loops, shapes, strict=True):
        unused = [each._replace(values=np.zeros(1)) for other in shapes if other is not own for each in other]
        travel = shapekeys.travel_channels(_shown_track(loop))
        add_take(obj.data.shape_keys, loop.name, [*own, *unused], loop.first_frame, len(loop.glide))
        add_take(obj, loop.name, travel, loop.first_frame, len(loop.glide))
    link(obj)


def _shown_track(loop: GameLoop) -> Track:
    track, glide = loop.performance.plan.track, loop.glide
    if not loop.in_place:
        return track
    position = glide[[0] * len(glide)].to_world(glide.to_local(track.position))
    return replace(track, position=position, yaw=track.yaw - glide.yaw + glide.yaw[0])
