"""The Transfer button."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Object

from ..core.errors import RestrideError
from ..core.steps import Steps
from ..scene.manifold.selection import targets_of
from ..scene.properties.character import settings_of
from ..scene.properties.transfer import TRAVELS, phase_of
from ..scene.selection import active_character, ground_of
from .base import JobOperator, api, clip_property


def chosen_targets(context: Context, source: Object, name: str) -> list[Any]:
    targets = [bpy.data.objects.get(name, name)] if name else targets_of(context, source)
    if not targets:
        raise RestrideError(
            f"Choose a target for '{source.name}' in the Transfer panel, or select one as well."
        )
    return targets


class RESTRIDE_OT_transfer(JobOperator):
    """The target performs the selected clip with its own motion, keeping step with this character"""

    bl_idname = "restride.transfer"
    bl_label = "Transfer"

    target: StringProperty(
        description="The name of an object. Empty: the chosen and the selected ones",
        options={"SKIP_SAVE", "HIDDEN"},
    )
    clip: clip_property()
    travel: EnumProperty(
        name="Travel", description="Where the target goes", items=TRAVELS, options={"SKIP_SAVE"}
    )
    swap_sides: BoolProperty(
        name="Swap Sides",
        description="The target's right foot keeps time with the source's left",
        options={"SKIP_SAVE"},
    )

    def work(self, context: Context) -> Steps[Any]:
        source = active_character(context)
        stored, targets = phase_of(source), chosen_targets(context, source, self.target)
        options = self.given(travel=stored.travel, swap_sides=stored.swap_sides)
        grounds = (ground_of(obj) for obj in (*targets, source) if isinstance(obj, Object))
        ground = next(filter(None, grounds), None)
        options |= {
            "ground": ground,
            "lock_feet": all(settings_of(obj).lock_feet for obj in targets if isinstance(obj, Object)),
        }
        return (yield from api().transfer.steps(source, targets, self.clip or None, **options))

    def done(self, context: Context, result: Any) -> None:
        for each in result:
            super().done(context, each)
            if each.phase == "LEARNED":
                self.report({"INFO"}, f"'{each.object.name}' follows on the learned manifold")
