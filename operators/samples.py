"""The button that adds the sample scene."""

import numpy as np
from bpy.types import Context, Object

from ..core.arrays import Floats
from ..core.steps import Steps
from ..scene.kinds import has_vertices
from .base import JobOperator, activate, api, no_obstacle, survey_next

# In metres: the corners of the room that the samples take up, from the knees to the heads; and the places
# that are tried for them, each further in front of Blender's first view.
ROOM = np.array([[-1.3, -0.7, 0.3], [2.9, 0.7, 1.8]])
PLACES = np.array([[0.0, y, 0.0] for y in (0, -2.5, -5)])


def _corners(obj: Object) -> Floats:
    """(8, 3): those of its bounding box, in the world."""
    matrix = np.array(obj.matrix_world)
    return np.array(obj.bound_box) @ matrix[:3, :3].T + matrix[:3, 3]


def _clear_place(context: Context) -> Floats:
    """(3,): the first place where no mesh, such as the default cube, would hide them. Else the origin."""
    scale = 1 / context.scene.unit_settings.scale_length
    boxes = [_corners(obj) for obj in context.view_layer.objects if has_vertices(obj) and obj.visible_get()]
    for place in PLACES:
        low, high = scale * (place + ROOM)
        if not any((box.min(axis=0) < high).all() and (box.max(axis=0) > low).all() for box in boxes):
            return scale * place
    return np.zeros(3)


class RESTRIDE_OT_add_sample_scene(JobOperator):
    """Add sample characters, each with idle, walk, run and turn clips, and a curve to follow"""

    bl_idname = "restride.add_sample_scene"
    bl_label = "Add Sample Scene"
    obstacle = staticmethod(no_obstacle)

    def work(self, context: Context) -> Steps[object]:
        return api().add_sample_scene.steps(at=_clear_place(context))

    def done(self, context: Context, result: list[Object]) -> None:
        activate(context, result[0])
        survey_next()
