"""The Result panel: how the playing result turned out."""

import json

from bpy.types import Context, Object, UILayout, UIList

from ..core.analysis.names import short_names
from ..operators.live import unmet_cues
from ..scene.properties.character import settings_of
from ..scene.properties.links import linked_name
from ..scene.properties.result import job_of, record_of
from ..scene.properties.rows import Group
from ..scene.selection import active_character, playing_result
from ..scene.units import length_text
from .base import CharacterPanel, paragraph


class RESTRIDE_UL_spans(UIList):
    def draw_item(
        self, context: Context, layout: UILayout, data: Group, item: Group, icon: int, owner: Group, prop: str
    ) -> None:
        obj, row = active_character(context), layout.split(factor=0.2)
        name, into = (linked_name(obj, item, field) or getattr(item, field) for field in ("name", "into"))
        names = settings_of(obj).clips.keys()
        short = dict(zip(names, short_names(names), strict=True))
        name, into = short.get(name, name), short.get(into, into)
        frame = round(item.frames[0])
        row.operator("restride.jump", text=str(frame), emboss=False).frame = frame
        if item.into:
            row = row.row(align=True)
            row.label(text=f"Blend to {into}", icon="IPO_EASE_IN_OUT", translate=False)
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
            paragraph(context, layout, "No result is playing. Draw a path, or press Animate.")
            return
        record = record_of(result)
        row = layout.row(align=True)
        row.prop(result, "name", text="")
        row.prop(record, "kept", text="", icon="FAKE_USER_ON" if record.kept else "FAKE_USER_OFF")
        column = layout.column(align=True)
        column.label(text=f"Frames {record.frame_start} to {record.frame_end}")
        slide, gap = length_text(record.slide), length_text(record.gap)
        figures = f"On average, planted feet slide {slide} a second, and the hips are {gap} off the path"
        paragraph(context, column, f"{figures}, apart from their sway and the corners that they cut.")
        jump = layout.operator("restride.jump", text=f"Worst Step: Frame {record.worst_frame}", icon="TIME")
        jump.frame = record.worst_frame
        if len(record.choices) > 1:
            _draw_choices(layout, obj, record)
        named = {each.message for each in unmet_cues(obj)}  # the Shot panel has these
        for warning in (each for each in record.warnings if each.name not in named):
            paragraph(context, layout, warning.name, "ERROR")
            if warning.name in record.troubles:
                worst = record.troubles[warning.name].worst
                layout.operator("restride.jump", text=f"Go to Frame {worst}", icon="TIME").frame = worst


def _draw_choices(layout: UILayout, obj: Object, record: Group) -> None:
    """The arrows that step through the clip's loops."""
    names = {each.number: each.name for each in settings_of(obj).clips}
    clip = names.get(record.clip_number, record.clip)
    column = layout.column(align=True)
    row = column.row(align=True)
    row.label(text=f"Loop {record.rank + 1} of {len(record.choices)}")
    at_origin = json.loads(record.options or "{}").get("at_origin", False)
    for step, icon in ((-1, "TRIA_LEFT"), (1, "TRIA_RIGHT")):
        button = row.operator("restride.make_loop", text="", icon=icon)
        button.clip, button.in_place = clip, record.key.endswith(" in place")
        button.at_origin = at_origin
        button.rank = (record.rank + step) % len(record.choices)
    column.label(text=record.choices[record.rank].name)


class RESTRIDE_PT_spans(CharacterPanel):
    bl_label = "Clips Used"
    bl_parent_id = "RESTRIDE_PT_result"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and playing_result(active_character(context)) is not None

    def draw(self, context: Context) -> None:
        record = record_of(playing_result(active_character(context)))
        self.layout.template_list(
            "RESTRIDE_UL_spans", "", record, "spans", record, "span_index", rows=2, maxrows=6
        )
