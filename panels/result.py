"""The Result panel: how the playing result turned out."""

from typing import Any

import bpy
from bpy.types import Context, UIList

from ..scene.selection import active_character, live_refusals
from ..scene.settings import playing_result, record_of
from .base import CharacterPanel, paragraph


def length_text(context: Context, value: float) -> str:
    units = context.scene.unit_settings
    return bpy.utils.units.to_string(
        units.system, "LENGTH", value * units.scale_length, precision=2, split_unit=False
    )


class RESTRIDE_UL_spans(UIList):
    def draw_item(
        self, context: Context, layout: Any, data: Any, item: Any, icon: int, owner: Any, prop: str
    ) -> None:
        row = layout.split(factor=0.2)
        row.operator("restride.jump", text=f"{item.frames[0]:.0f}", emboss=False).frame = round(
            item.frames[0]
        )
        if item.into:
            row = row.row(align=True)
            row.label(text=f"{item.cost:.3f} into {item.into}", icon="IPO_EASE_IN_OUT", translate=False)
            if data.key.startswith("synthesize:"):
                ban = row.operator("restride.ban_transition", text="", icon="CANCEL", emboss=False)
                ban.frame = round(item.frames[0])
        else:
            row.label(
                text=f"{item.name} {item.clip_frames[0]:.0f}-{item.clip_frames[1]:.0f}", translate=False
            )


class RESTRIDE_PT_result(CharacterPanel):
    bl_label = "Result"

    def draw_header_preset(self, context: Context) -> None:
        self.layout.prop(active_character(context).restride, "show_overlay", text="", icon="OVERLAY")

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
        if obj.session_uid in live_refusals:
            box = layout.box()
            box.alert = True
            paragraph(context, box, live_refusals[obj.session_uid], "CANCEL")
        column = layout.column(align=True)
        column.label(text=f"Frames {record.frame_start} to {record.frame_end}")
        column.label(
            text=f"Slide {length_text(context, record.slide)}/s, gap {length_text(context, record.gap)}"
        )
        jump = layout.operator("restride.jump", text=f"Worst Frame: {record.worst_frame}", icon="TIME")
        jump.frame = record.worst_frame
        for warning in record.warnings:
            paragraph(context, layout, warning.name, "ERROR")
        layout.template_list(
            "RESTRIDE_UL_spans", "", record, "spans", record, "span_index", rows=2, maxrows=6
        )


CLASSES = (RESTRIDE_UL_spans, RESTRIDE_PT_result)
