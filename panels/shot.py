"""The Shot panel: when it starts, its cues, and the director's notes."""

from bpy.types import Context, Menu, Object, UILayout

from ..operators.adding_cues import gesture_choices
from ..operators.live import unmet_cues
from ..operators.shown_cues import KINDS, Cue, cues_of
from ..scene.crowds import is_walker
from ..scene.properties.character import settings_of
from ..scene.properties.notes import has_notes, locked_frame, notes_of
from ..scene.properties.rows import Group, indexed_rows, rows
from ..scene.selection import active_character
from ..scene.units import length_text
from .base import CharacterPanel, paragraph
from .colours import cue_colour, foot_colour


class RESTRIDE_MT_add_gesture(Menu):
    """Stop and play a clip, at the place on the path that you click next"""

    bl_label = "Gesture"
    bl_options = {"SEARCH_ON_KEY_PRESS"}

    def draw(self, context: Context) -> None:
        choices = gesture_choices(active_character(context))
        self.layout.operator_context = "INVOKE_DEFAULT"
        for name, text in choices.items():
            button: Group = self.layout.operator("restride.add_cue", text=text, translate=False)
            button.kind, button.behaviour = "GESTURE", name
        if not choices:
            self.layout.label(text="Add a clip that stays in one place, such as a wave")


class RESTRIDE_PT_shot(CharacterPanel):
    bl_label = "Shot"

    def draw(self, context: Context) -> None:
        layout, obj = self.layout, active_character(context)
        settings = settings_of(obj)
        column = layout.column(align=True)
        column.prop(settings, "start_frame")
        if is_walker(obj):
            paragraph(context, layout, f"'{obj.name}' is in a crowd. Take it out to give it cues.", "INFO")
            layout.operator("restride.take_out", icon="USER")
            return
        _draw_lock(column.row(align=True), obj)
        grid = layout.column(align=True)
        for kinds in (("GAIT", "STOP", "GESTURE"), ("SPEED", "MARKER")):
            row = grid.row(align=True)
            for kind in kinds:
                if kind == "GESTURE":
                    row.menu("RESTRIDE_MT_add_gesture")
                else:
                    row.operator("restride.add_cue", text=KINDS[kind].name, icon=KINDS[kind].icon).kind = kind
        cues = cues_of(context, obj)
        if settings.source == "ONE":
            if settings.timing == "FILL":
                layout.prop(settings, "speed", text="Speed" if settings.speed else "Speed (the clip's own)")
            if cues:
                paragraph(context, layout, "The cues wait until you animate from All Clips.", "INFO")
        column = layout.column(align=True)
        column.active = settings.source == "ALL"
        for cue in cues:
            _draw_cue(column, cue)
        column = layout.column()
        column.alert = True
        for unmet in unmet_cues(obj):
            paragraph(context, column, unmet.message, "ERROR")


def _draw_lock(row: UILayout, obj: Object) -> None:
    if (frame := locked_frame(obj)) is None:
        row.operator("restride.lock_range", icon="UNLOCKED")
    else:
        row.operator("restride.lock_range", text=f"Locked to Frame {frame}", icon="LOCKED", depress=True)
        row.operator("restride.unlock_range", text="", icon="X")


def _draw_cue(layout: UILayout, cue: Cue) -> None:
    def line() -> UILayout:
        row = layout.row(align=True)
        row.alert = cue.is_unmet
        row.template_node_socket(color=cue_colour(cue))
        return row

    row, entry = line(), cue.row
    if cue.kind == "MARKER":
        row.prop(entry, "frame", text="Marker on frame")
    elif cue.kind == "SPEED":
        row.prop(entry, "speed", text="Speed" if entry.speed else "The gait's speed")
    elif cue.kind == "STOP":
        row.prop(entry, "seconds", text="Stop for")
    else:
        row.prop(entry, "behaviour", text="")
        if cue.stands:
            row.prop(entry, "seconds", text="" if entry.seconds else "Once")
    button: Group = row.operator("restride.remove_row", text="", icon="TRASH")
    button.rows, button.index = cue.rows, cue.number
    if cue.stands:
        row = line()
        row.prop(entry, "target", text="", placeholder="Face an object")
        if entry.use_facing_point and not entry.target:
            row.prop(entry, "use_facing_point", text="", icon="FORWARD")


class RESTRIDE_PT_steps(CharacterPanel):
    bl_label = "Steps"
    bl_parent_id = "RESTRIDE_PT_shot"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_header_preset(self, context: Context) -> None:
        obj = active_character(context)
        if moved := has_notes(obj) and rows(notes_of(obj).steps):
            self.layout.label(text=f"{len(moved)} moved  ")

    def draw(self, context: Context) -> None:
        layout, obj = self.layout, active_character(context)
        notes, start = notes_of(obj), settings_of(obj).start_frame
        layout.prop(notes, "no_step")
        column = layout.column(align=True)
        for index, step in indexed_rows(notes.steps):
            row = column.row(align=True)
            row.template_node_socket(color=foot_colour(step.foot, 1.0))
            row.label(text=f"Frame {start + step.frame}, by {length_text(step.offset.length)}")
            row.operator("restride.reset_step", text="", icon="X").index = index
        layout.operator("restride.move_step", text="Move Step...", icon="MOD_DYNAMICPAINT").ask = True
        paragraph(context, layout, "Or drag a footprint in the viewport.")


class RESTRIDE_PT_weight(CharacterPanel):
    bl_label = "Weight"
    bl_parent_id = "RESTRIDE_PT_shot"
    bl_order = 2
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        column = self.layout.column(align=True)
        for name in ("slow_for_turns", "lean", "look_ahead", "spine_and_tail"):
            column.prop(settings_of(active_character(context)), name)
