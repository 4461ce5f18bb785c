"""The Transfer button."""

from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Object

from ..core.errors import RestrideError
from ..core.steps import Steps
from ..scene.manifold.selection import targets_of
from ..scene.properties.character import settings_of
from ..scene.properties.transfer import RESTRIDE_PG_phase, phase_of
from ..scene.selection import active_character, ground_of
from .base import JobOperator, api, clip_property

if TYPE_CHECKING:
    from ..jobs.transfer import PhaseResult


def panel_property(name: str) -> Any:
    """An operator's copy of one of the panel's settings."""
    setting = RESTRIDE_PG_phase.__annotations__[name]
    shown = {"name", "description", "items", "default", "min", "soft_max"}
    keywords = {key: value for key, value in setting.keywords.items() if key in shown}
    return setting.function(**keywords, options={"SKIP_SAVE"})


class RESTRIDE_OT_transfer(JobOperator):
    """The target performs the selected clip with its own motion, keeping step with this character"""

    bl_idname = "restride.transfer"
    bl_label = "Transfer"

    target: StringProperty(
        description="The name of an object. Empty: the chosen and the selected ones",
        options={"SKIP_SAVE", "HIDDEN"},
    )
    clip: clip_property()
    travel: panel_property("travel")
    swap_sides: panel_property("swap_sides")

    def work(self, context: Context) -> Steps[list["PhaseResult"]]:
        source = active_character(context)
        named = bpy.data.objects.get(self.target, self.target)  # the job refuses a name that is no object's
        targets = [named] if named else targets_of(context, source)
        if not targets:
            raise RestrideError(
                f"Choose a target for '{source.name}' in the Transfer panel, or select one as well."
            )
        objs, stored = [each for each in targets if isinstance(each, Object)], phase_of(source)
        options = self.given(travel=stored.travel, swap_sides=stored.swap_sides)
        options["ground"] = next(filter(None, map(ground_of, [*objs, source])), None)
        options["lock_feet"] = all(settings_of(obj).lock_feet for obj in objs)
        return (yield from api().transfer.steps(source, targets, self.clip or None, **options))

    def done(self, context: Context, result: list["PhaseResult"]) -> None:
        for each in result:
            super().done(context, each)
            if each.phase == "LEARNED":
                self.report({"INFO"}, f"'{each.object.name}' follows on the learned manifold")
