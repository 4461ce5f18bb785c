"""The Advanced panel, which holds each method's own controls, and those of Follow Path."""

from bpy.types import Context

from ..scene.properties.character import settings_of
from ..scene.selection import active_character
from .base import CharacterPanel, paragraph


class RESTRIDE_PT_advanced(CharacterPanel):
    bl_label = "Advanced"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        self.layout.prop(settings_of(active_character(context)), "lock_feet")


class RESTRIDE_PT_fitting(CharacterPanel):
    bl_label = "Path Editing"
    bl_parent_id = "RESTRIDE_PT_advanced"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, settings_of(active_character(context))
        row = layout.row(align=True)
        row.operator("restride.fit_path", icon="CURVE_PATH")
        row.operator("restride.follow_path", icon="PLAY")
        layout.prop(settings, "timing")
        layout.prop(settings.fitting, "smoothness")
        layout.prop(settings.fitting, "tie", text="")
        if settings.curve and settings_of(settings.curve.data).fitted:
            paragraph(context, layout, "A fitted curve keeps the settings that it was fitted with.", "INFO")
