"""The main button."""

from bpy.types import Context

from ..core.errors import RestrideError
from ..core.steps import Steps
from ..scene.properties.character import settings_of
from ..scene.selection import active_character
from .base import JobOperator, api, missing
from .live import note_refusal


class RESTRIDE_OT_animate(JobOperator):
    """Make the character's motion along its path, from the selected clip or from all of them"""

    bl_idname = "restride.animate"
    bl_label = "Animate"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        obj = active_character(context)
        return missing(context, curve=obj is not None and settings_of(obj).source == "ONE")

    def work(self, context: Context) -> Steps[object]:
        obj = active_character(context)
        try:
            return (yield from api().animate.steps(obj))
        except RestrideError as error:
            note_refusal(obj, error)
            raise
