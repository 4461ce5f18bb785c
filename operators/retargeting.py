"""Buttons for clips from other skeletons, and for the bone map."""

import json

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event

from ..core.errors import RestrideError
from ..core.steps import Steps
from ..scene.kinds import has_bones
from ..scene.properties.retarget import own_ends, used_maps
from ..scene.properties.rows import Group
from ..scene.selection import active_character
from .base import JobOperator, api, missing, no_bones, operator_call


class RigOperator(JobOperator):
    """For an armature, which needs no motion of its own."""

    bl_options = {"UNDO"}

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return missing(context, motion=False) or no_bones(context)

    def done(self, context: Context, result: list[str]) -> None:
        self.report({"INFO"}, f"Added {', '.join(result)}")


class RESTRIDE_OT_add_basic_clips(RigOperator):
    """Give a rig with two or four legs an idle, a walk, a run, turns, a start and a stop"""

    bl_idname = "restride.add_basic_clips"
    bl_label = "Add Basic Clips"

    then_draw: BoolProperty(description="Ask first, and go on to Draw Path", options={"HIDDEN", "SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> set[str]:
        if not self.then_draw:
            return super().invoke(context, event)
        title = f"'{active_character(context).name}' has no clips"
        message = "Give it an idle, a walk and a run, and then draw its path?"
        ask = context.window_manager.invoke_confirm
        return set(ask(self, event, title=title, message=message, confirm_text=self.bl_label))

    def work(self, context: Context) -> Steps[object]:
        return api().add_basic_clips.steps(active_character(context))

    def done(self, context: Context, result: list[str]) -> None:
        super().done(context, result)
        if self.then_draw:
            operator_call("draw_path")("INVOKE_DEFAULT", True)


def _other_rigs(_operator: Group, context: Context, _text: str) -> list[str]:
    own = active_character(context)
    return [obj.name for obj in context.scene.objects if has_bones(obj) and obj != own]


class RESTRIDE_OT_retarget(RigOperator):
    """Add all the clips of another rigged character, fitted to this one's bones"""

    bl_idname = "restride.retarget"
    bl_label = "Add Another Character's Clips"

    source: StringProperty(
        name="From", description="The character whose clips to add", search=_other_rigs, options={"SKIP_SAVE"}
    )

    def invoke(self, context: Context, event: Event) -> set[str]:
        if self.source:
            return super().invoke(context, event)
        self.source = next(iter(_other_rigs(self, context, "")), "")
        return set(context.window_manager.invoke_props_dialog(self))

    def work(self, context: Context) -> Steps[object]:
        if self.source not in bpy.data.objects:
            raise RestrideError("Choose the character whose clips to add.")
        return api().retarget.steps(bpy.data.objects[self.source], active_character(context))


class MapOperator(RigOperator):
    skeleton: StringProperty(description="The bone map's name", options={"HIDDEN", "SKIP_SAVE"})

    def done(self, context: Context, result: list[str]) -> None:
        if result:
            self.report({"WARNING"}, f"Not redone, to keep your edits: {', '.join(result)}")


class RESTRIDE_OT_redo_clips(MapOperator):
    """Retarget this map's clips again, as after an edit of the rig. Clips that you have edited are kept"""

    bl_idname = "restride.redo_clips"
    bl_label = "Redo Clips"

    def work(self, context: Context) -> Steps[object]:
        return api().redo_clips.steps(active_character(context), skeleton=self.skeleton or None)


def _map_of(operator: Group, context: Context) -> Group:
    maps = used_maps(active_character(context))
    return next((each for each in maps if operator.skeleton in ("", each.name)), None)


def _source_bones(operator: Group, context: Context, _text: str) -> list[str]:
    entry = _map_of(operator, context)
    return list(json.loads(entry.skeleton.restride_skeleton.bones)) if entry else []


def _own_bones(_operator: Group, context: Context, _text: str) -> list[str]:
    return list(active_character(context).pose.bones.keys())


SOURCE_FIELDS = ("use_source", "source_top", "source_end")
OWN_FIELDS = ("use_own", "top", "end")


class RESTRIDE_OT_map_chain(MapOperator):
    """Choose the bones of this chain, and redo the clips"""

    bl_idname = "restride.map_chain"
    bl_label = "Correct Chain"

    chain: StringProperty(description="The row's name", options={"HIDDEN", "SKIP_SAVE"})
    use_source: BoolProperty(name="Choose the Source's Bones", description="Off: use those detected")
    source_top: StringProperty(name="First", description="Empty: no such chain", search=_source_bones)
    source_end: StringProperty(name="Last", description="Empty: no such chain", search=_source_bones)
    use_own: BoolProperty(name="Choose the Character's Bones", description="Off: use those detected")
    top: StringProperty(name="First", description="Empty: no such chain", search=_own_bones)
    end: StringProperty(name="Last", description="Empty: no such chain", search=_own_bones)

    def invoke(self, context: Context, event: Event) -> set[str]:
        entry = _map_of(self, context)
        if not entry or self.chain not in entry.chains:
            return super().invoke(context, event)
        for name in (*SOURCE_FIELDS, *OWN_FIELDS):
            setattr(self, name, getattr(entry.chains[self.chain], name))
        self.top, self.end = own_ends(entry, entry.chains[self.chain])
        return set(context.window_manager.invoke_props_dialog(self, title=self.chain))

    def draw(self, context: Context) -> None:
        for use, *names in (SOURCE_FIELDS, OWN_FIELDS):
            self.layout.prop(self, use)
            column = self.layout.column(align=True)
            column.enabled = getattr(self, use)
            for name in names:
                column.prop(self, name)

    def work(self, context: Context) -> Steps[object]:
        return api().map_chain.steps(
            active_character(context),
            self.chain,
            source=(self.source_top, self.source_end) if self.use_source else None,
            target=(self.top, self.end) if self.use_own else None,
            skeleton=self.skeleton or None,
        )
