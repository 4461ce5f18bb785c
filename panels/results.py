"""The Result panel: how the playing result turned out."""

import bpy
from bpy.types import Context, Object, UILayout, UIList

from ..operators.live import why_out_of_date
from ..scene.kinds import has_bones
from ..scene.properties.character import settings_of
from ..scene.properties.links import linked_name
from ..scene.properties.result import job_of, record_of
from ..scene.properties.rows import Group
from ..scene.selection import active_character, playing_result
from .base import CharacterPanel, paragraph


def length_text(context: Context, value: float) -> str:
    units = context.scene.unit_settings
    return bpy.utils.units.to_string(
        units.system, "LENGTH", round(value * units.scale_length, 4), precision=2, split_unit=False
    )


class RESTRIDE_UL_spans(UIList):
    def draw_item(
        self, context: Context, layout: UILayout, data: Group, item: Group, icon: int, owner: Group, prop: str
    ) -> None:
        obj, row = active_character(context), layout.split(factor=0.2)
        name, into = (linked_name(obj, item, field) or getattr(item, field) for field in ("name", "into"))
        frame = round(item.frames[0])
        row.operator("restride.jump", text=str(frame), emboss=False).frame = frame
        if item.into:
            row = row.row(align=True)
            row.label(text=f"{item.cost:.3f} into {into}", icon="IPO_EASE_IN_OUT", translate=False)
            if job_of(data) == "synthesize":
                row.operator("restride.ban_transition", text="", icon="CANCEL", emboss=False).frame = frame
        else:
            row.label(text=f"{name} {item.clip_frames[0]:.0f}-{item.clip_frames[1]:.0f}", translate=False)


class RESTRIDE_PT_result(CharacterPanel):
    bl_label = "Result"

    def draw_header_preset(self, context: Context) -> None:
        self.layout.prop(settings_of(active_character(context)), "show_overlay", text="", icon="OVERLAY")

    def draw(self, context: Context) -> None:
        layout, obj = self.layout, active_character(context)
        result = playing_result(obj)
        if result is None:
            paragraph(context, layout, "No result is playing. Follow a path, or make a loop.")
            return
        record = record_of(result)
        row = layout.row(align=True)
        row.prop(result, "name", text="")
        row.prop(record, "kept", text="", icon="PINNED" if record.kept else "UNPINNED")
        if reason := why_out_of_date(obj):
            box = layout.box()
            paragraph(context, box, f"The result is out of date: {reason}.", "ERROR")
            box.operator("restride.new_take", icon="FILE_REFRESH")
        column = layout.column(align=True)
        column.label(text=f"Frames {record.frame_start} to {record.frame_end}")
        if record.frame_end > context.scene.frame_end:
            column.operator("restride.fit_range", icon="PREVIEW_RANGE")
        slide, gap = length_text(context, record.slide), length_text(context, record.gap)
        column.label(text=f"Slide {slide}/s, gap {gap}")
        jump = layout.operator("restride.jump", text=f"Worst Frame: {record.worst_frame}", icon="TIME")
        jump.frame = record.worst_frame
        if len(record.choices) > 1:
            _draw_choices(layout, obj, record)
        for warning in record.warnings:
            paragraph(context, layout, warning.name, "ERROR")
            if warning.name in record.troubles:
                worst = record.troubles[warning.name].worst
                layout.operator("restride.jump", text=f"Go to Frame {worst}", icon="TIME").frame = worst
        layout.template_list(
            "RESTRIDE_UL_spans", "", record, "spans", record, "span_index", rows=2, maxrows=6
        )
        row = layout.row(align=True)
        row.operator("restride.keep_as_strip", text="To NLA", icon="NLA_PUSHDOWN")
        row.operator("restride.reduce_keys", text="Reduce", icon="IPO_BEZIER")
        row.operator("restride.export_result", icon="EXPORT")


def _draw_choices(layout: UILayout, obj: Object, record: Group) -> None:
    """The arrows that step through the clip's loops."""
    names = {each.number: each.name for each in settings_of(obj).clips}
    clip = names.get(record.clip_number, record.clip)
    column = layout.column(align=True)
    row = column.row(align=True)
    row.label(text=f"Loop {record.rank + 1} of {len(record.choices)}")
    for step, icon in ((-1, "TRIA_LEFT"), (1, "TRIA_RIGHT")):
        button = row.operator("restride.make_loop", text="", icon=icon)
        button.clip, button.in_place = clip, record.key.endswith(" in place")
        button.rank = (record.rank + step) % len(record.choices)
    column.label(text=record.choices[record.rank].name)


class RESTRIDE_PT_keys(CharacterPanel):
    bl_label = "Keys"
    bl_parent_id = "RESTRIDE_PT_result"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and has_bones(active_character(context))

    def draw(self, context: Context) -> None:
        settings = settings_of(active_character(context))
        self.layout.prop(settings, "travel")
        if settings.travel == "ROOT":
            self.layout.operator("restride.add_root_bone", icon="BONE_DATA")
        self.layout.prop(settings, "bake_copy")
