"""The buttons of the Transfer panel."""

from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Object

from ..core.errors import RestrideError
from ..core.steps import Steps
from ..scene.manifold.selection import targets_of
from ..scene.properties.character import selected_clip, settings_of
from ..scene.properties.following import following_of
from ..scene.properties.rows import Groups
from ..scene.properties.transfer import RESTRIDE_PG_phase, phase_of
from ..scene.selection import active_character, ground_of
from .base import CharacterOperator, JobOperator, api, clip_property
from .rows import RemoveRowOperator

if TYPE_CHECKING:
    from ..jobs.transfer import PhaseResult


def panel_property(name: str) -> Any:
    """An operator's copy of one of the panel's settings."""
    setting = RESTRIDE_PG_phase.__annotations__[name]
    shown = {"name", "description", "items", "default", "min", "soft_max"}
    keywords = {key: value for key, value in setting.keywords.items() if key in shown}
    return setting.function(**keywords, options={"SKIP_SAVE"})


class RESTRIDE_OT_transfer(JobOperator):
    """The target performs what this character is playing, with its own motion and in step"""

    bl_idname = "restride.transfer"
    bl_label = "Transfer"

    target: StringProperty(
        description="The name of an object. Empty: the chosen and the selected ones",
        options={"SKIP_SAVE", "HIDDEN"},
    )
    clip: clip_property(description="Empty: what the character is playing")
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
        selected = selected_clip(source) if stored.use_selected_clip else None
        clip = self.clip or (selected.name if selected else None)
        return (yield from api().transfer.steps(source, targets, clip, **options))

    def done(self, context: Context, result: list["PhaseResult"]) -> None:
        for each in result:
            super().done(context, each)
            if each.phase == "LEARNED":
                self.report({"INFO"}, f"'{each.object.name}' follows on the learned manifold")


def _pairs_of(target: str) -> Groups:
    if target not in bpy.data.objects:
        raise RestrideError(f"There is no object '{target}'.")
    return following_of(bpy.data.objects[target]).pairs


class RESTRIDE_OT_add_pair(CharacterOperator):
    """Choose what this target answers a behaviour or a clip of the source with, such as a wave with a bark"""

    bl_idname = "restride.add_pair"
    bl_label = "Pair Behaviours"

    target: StringProperty(description="The name of the character that answers", options={"HIDDEN"})

    def run(self, context: Context) -> None:
        _pairs_of(self.target).add()


class RESTRIDE_OT_remove_pair(RemoveRowOperator):
    """Remove this pair"""

    bl_idname = "restride.remove_pair"
    bl_label = "Remove Pair"
    row_name = "pair"

    target: StringProperty(description="The name of the character that answers", options={"HIDDEN"})

    def edited_list(self, context: Context) -> Groups:
        return _pairs_of(self.target)
