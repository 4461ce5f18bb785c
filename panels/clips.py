"""The Character panel: clips, and what was detected in them."""

from bpy.types import Context, Menu, UILayout, UIList

from ..core.analysis.names import short_names
from ..scene.kinds import has_bones, has_vertices
from ..scene.properties.character import selected_clip, settings_of
from ..scene.properties.rows import Group, lines_of
from ..scene.rig.renaming import renamed_bones
from ..scene.rig.trees.finding import needs_rig
from ..scene.selection import active_character, is_part_of
from ..scene.units import speed_text
from .base import CharacterPanel, SidebarPanel, overridable, paragraph


class RESTRIDE_UL_clips(UIList):
    def draw_item(
        self, context: Context, layout: UILayout, data: Group, item: Group, icon: int, owner: Group, prop: str
    ) -> None:
        row, names = layout.split(factor=0.57), data.clips.keys()
        has_source = item.action or item.object or item.folder
        short = short_names(names)[list(data.clips).index(item)]
        icon_name = "NONE" if has_source else "ERROR"
        if short == item.name:
            row.prop(item, "name", text="", emboss=False, icon=icon_name)
        else:
            row.label(text=short, icon=icon_name, translate=False)
        found = row.row()
        found.alignment = "RIGHT"
        speed = speed_text(item.speed) if item.speed else ""
        found.label(text=f"{item.behaviour or item.gait} {speed}".strip(), translate=False)


class RESTRIDE_UL_plants(UIList):
    def draw_item(
        self, context: Context, layout: UILayout, data: Group, item: Group, icon: int, owner: Group, prop: str
    ) -> None:
        row = layout.row(align=True)
        row.enabled = data.use_plants
        for name in ("foot", "start", "end"):
            row.prop(item, name, text="Foot" if name == "foot" else "", emboss=False)

    def filter_items(self, context: Context, data: Group, name: str) -> tuple[list[int], list[int]]:
        return [0 if item.removed else self.bitflag_filter_item for item in getattr(data, name)], []


class RESTRIDE_MT_add_clip(Menu):
    """Add a clip from an action, another object or files"""

    bl_label = "Add Clip"

    def draw(self, context: Context) -> None:
        self.layout.operator("restride.add_actions", icon="ACTION")
        if has_bones(active_character(context)):
            self.layout.operator("restride.add_clip", text="From Action...", icon="ACTION").source = "ACTION"
        self.layout.operator("restride.add_clip", text="From Object...", icon="OBJECT_DATA").source = "OBJECT"
        self.layout.operator("restride.add_clip", text="From Files...", icon="FILE").source = "FILE"
        if has_bones(active_character(context)):
            self.layout.operator("restride.retarget", text="From Character...", icon="OUTLINER_OB_ARMATURE")
            self.layout.operator("restride.add_basic_clips", icon="ARMATURE_DATA")


class RESTRIDE_PT_character(SidebarPanel):
    bl_label = "Character"

    def draw(self, context: Context) -> None:
        layout, obj = self.layout, active_character(context)
        if obj is None or not settings_of(obj).clips:
            column = layout.column(align=True)
            column.operator("restride.import_clips", text="Import Clips...", icon="IMPORT")
            column.operator("restride.add_sample_scene", icon="OUTLINER_OB_ARMATURE")
        if needs_rig(context.view_layer.objects.active):
            layout.operator("restride.rig_objects", icon="ARMATURE_DATA")
            paragraph(context, layout, "A character of parented objects needs an armature.")
        if obj is None:
            paragraph(context, layout, "Or select an animated armature or mesh.")
            return
        settings = settings_of(obj)
        row, active = layout.row(align=True), context.view_layer.objects.active
        row.label(text=obj.name, icon=f"OUTLINER_OB_{obj.type}", translate=False)
        if has_vertices(active) and not is_part_of(active, obj):
            row.operator("restride.choose_character", text="", icon="RESTRICT_SELECT_OFF")
        if settings.clips:
            row.operator("restride.import_clips", text="Import...", icon="IMPORT")
        row = layout.row()
        row.template_list(
            "RESTRIDE_UL_clips", "", settings, "clips", settings, "clip_index", rows=4, maxrows=4
        )
        buttons = row.column(align=True)
        buttons.menu("RESTRIDE_MT_add_clip", text="", icon="ADD")
        buttons.operator("restride.remove_clip", text="", icon="REMOVE")
        buttons.operator("restride.play_clip", text="", icon="PLAY")
        buttons.operator("restride.detect", text="", icon="VIEWZOOM")
        if not all(clip.gait for clip in settings.clips):
            layout.operator("restride.survey_clips", icon="TIME")
        if has_bones(obj) and renamed_bones(obj):
            layout.operator("restride.rename_keys", icon="ERROR")
        if settings.clips and any("Split Takes" in line for line in lines_of(selected_clip(obj).findings)):
            layout.operator("restride.split_takes", icon="ERROR")
        if not settings.clips:
            if has_bones(obj):
                column = layout.column(align=True)
                column.operator("restride.add_actions", icon="ACTION")
                column.operator("restride.add_basic_clips", icon="ARMATURE_DATA")
            paragraph(context, layout, "Until you add clips, the object's own animation is used.")


class RESTRIDE_PT_clip(CharacterPanel):
    bl_label = "Detected in the Clip"
    bl_order = 1
    bl_parent_id = "RESTRIDE_PT_character"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and selected_clip(active_character(context)) is not None

    def draw(self, context: Context) -> None:
        layout, obj = self.layout, active_character(context)
        entry = selected_clip(obj)
        layout.prop(entry, "name", text="")
        if has_bones(obj):
            layout.prop(entry, "action", text="")
        layout.prop(entry, "fps")
        if not entry.findings:
            layout.operator("restride.detect", icon="VIEWZOOM")
            return
        column = layout.column(align=True)
        for line in lines_of(entry.findings):
            paragraph(context, column, line)
        overridable(layout, entry, "frames")
        layout.operator("restride.split_takes", icon="SEQ_STRIP_DUPLICATE")
        overridable(layout, entry, "floor")
        layout.prop(entry, "use_plants")
        row = layout.row()
        row.template_list("RESTRIDE_UL_plants", "", entry, "plants", entry, "plant_index", rows=3, maxrows=5)
        buttons = row.column(align=True)
        buttons.operator("restride.edit_plants", text="", icon="ADD").change = "ADD"
        buttons.operator("restride.edit_plants", text="", icon="REMOVE").change = "REMOVE"
        row = layout.row(align=True)
        for change, text in (("PICK", "Pick"), ("START", "Start Here"), ("END", "End Here")):
            row.operator("restride.edit_plants", text=text).change = change
