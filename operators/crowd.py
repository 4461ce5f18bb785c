"""The button that makes a crowd."""

from typing import TYPE_CHECKING

from bpy.types import Context, Object

from ..core.steps import Steps
from ..scene.selection import active_character
from .base import MOST_REPORTED, JobOperator, api, lengthen_scene, missing
from .synthesis import sidebar_request

if TYPE_CHECKING:  # it brings SciPy with it
    from ..api import Result


def selected_curves(context: Context) -> list[Object]:
    curves = (each for each in context.view_layer.objects.selected if each.type == "CURVE")
    return sorted(curves, key=lambda each: each.name)


class RESTRIDE_OT_synthesize_crowd(JobOperator):
    """Put a copy of the character on each selected curve, each with a seed of its own"""

    bl_idname = "restride.synthesize_crowd"
    bl_label = "Crowd on Selected Curves"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        no_curves = None if selected_curves(context) else "Select some curves, and then the character"
        return missing(context) or no_curves

    def work(self, context: Context) -> Steps[object]:
        obj = active_character(context)
        asked = sidebar_request(obj)
        if asked["speeds"] or asked["facings"]:
            self.warn("A crowd takes no speeds or facings.")
        del asked["curve"], asked["poses"], asked["speeds"], asked["facings"]
        return api().synthesize_crowd.steps(obj, selected_curves(context), **asked)

    def done(self, context: Context, result: "list[Result]") -> None:
        lengthen_scene(context, max(each.frame_end for each in result))
        warnings = [f"{each.object.name}: {warning}" for each in result for warning in each.warnings]
        for warning in warnings[:MOST_REPORTED]:
            self.report({"WARNING"}, warning)
