"""The button that makes a crowd."""

from typing import Any

from bpy.types import Context

from ..core.steps import Steps
from ..scene.selection import active_character
from .base import MOST_REPORTED, JobOperator, api, missing, show_all
from .synthesis import sidebar_request


def selected_curves(context: Context) -> list[Any]:
    return sorted(
        (each for each in context.view_layer.objects.selected if each.type == "CURVE"),
        key=lambda each: each.name,
    )


class RESTRIDE_OT_synthesize_crowd(JobOperator):
    """Put a copy of the character on each selected curve, each with a seed of its own"""

    bl_idname = "restride.synthesize_crowd"
    bl_label = "Crowd on Selected Curves"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return missing(context) or (
            None if selected_curves(context) else "Select some curves, and then the character"
        )

    def work(self, context: Context) -> Steps[Any]:
        obj = active_character(context)
        asked = {
            name: value for name, value in sidebar_request(obj).items() if name not in ("curve", "poses")
        }
        return api().synthesize_crowd.steps(obj, selected_curves(context), **asked)

    def done(self, context: Context, result: Any) -> None:
        for each in result:
            show_all(context, each)
        warnings = [f"{each.object.name}: {warning}" for each in result for warning in each.warnings]
        for warning in warnings[:MOST_REPORTED]:
            self.report({"WARNING"}, warning)
