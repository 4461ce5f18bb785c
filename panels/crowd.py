"""The Crowd panel, and the marks of what a crowd could not avoid."""

import bpy
import numpy as np
from bpy.types import Collection, Context, Object, UILayout

from ..operators.crowd import crowd_leader, selected_walker
from ..operators.handles import shown_character
from ..scene.crowds import crowds_led_by, report_on
from ..scene.properties.character import settings_of
from ..scene.properties.crowd import crowd_settings
from ..scene.properties.graph import graph_settings
from ..scene.properties.rows import Group, indexed_rows
from .base import CharacterPanel, paragraph
from .colours import RED
from .shapes import draw_rings, overlays_are_on

MOST_LISTED = 8  # marks
MARK_RING = 0.6  # body sizes


def draw_obstacles(layout: UILayout, obj: Object) -> None:
    settings, row = crowd_settings(obj), layout.row(align=True)
    field = "obstacle_collection" if settings.use_obstacle_collection else "obstacle"
    row.prop(settings, field, text="", placeholder="Obstacles")
    row.prop(settings, "use_obstacle_collection", text="", icon="OUTLINER_COLLECTION")


class RESTRIDE_PT_crowd(CharacterPanel):
    bl_label = "Crowd"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, leader = self.layout, crowd_leader(context)
        settings = crowd_settings(leader)
        if selected_walker(context):
            layout.operator("restride.take_out", icon="USER")
        _draw_cast(layout.column(align=True), leader)
        column = layout.column(align=True)
        for name, text in (("pace", "Pace"), ("delay", "Delay (s)"), ("size", "Size")):
            row = column.split(factor=0.33, align=True)
            row.label(text=text)
            row.row(align=True).prop(settings, name, text="")
        column = layout.column(align=True)
        draw_obstacles(column, leader)
        column.prop(graph_settings(leader), "seed")
        column = layout.column(align=True)
        column.operator("restride.draw_lane", icon="GREASEPENCIL")
        column.operator("restride.synthesize_crowd", icon="COMMUNITY")
        column = layout.column(align=True)
        column.prop(settings, "area", text="", placeholder="Area")
        column.prop(settings, "count")
        column.prop(settings, "frames", text="Frames" if settings.frames else "Frames (the scene's)")
        column.operator("restride.scatter_crowd", icon="OUTLINER_OB_POINTCLOUD")
        for crowd in crowds_led_by(leader):
            _draw_crowd(context, layout.box(), crowd)


def _draw_cast(layout: UILayout, leader: Object) -> None:
    settings, row = crowd_settings(leader), layout.split(factor=0.6, align=True)
    row.label(text=leader.name, icon="USER", translate=False)
    row = row.row(align=True)
    row.prop(settings, "weight", text="")
    row.operator("restride.add_to_cast", text="", icon="ADD")
    for index, entry in indexed_rows(settings.cast):
        row = layout.split(factor=0.6, align=True)
        row.prop(entry, "character", text="", placeholder="Character")
        row = row.row(align=True)
        row.prop(entry, "weight", text="")
        row.operator("restride.remove_from_cast", text="", icon="REMOVE").index = index


def _draw_crowd(context: Context, layout: UILayout, crowd: Collection) -> None:
    report = report_on(crowd)
    layout.label(text=f"{crowd.name}: {report.walkers}", icon="COMMUNITY", translate=False)
    if report.changed:
        message = f"'{report.changed[0]}' was animated after this crowd was planned. Press Plan Again."
        paragraph(context, layout, message, "ERROR")
    column = layout.column(align=True)
    column.alert = True
    for mark in report.marks[:MOST_LISTED]:
        button: Group = column.operator(
            "restride.show_collision", text=f"{mark.frame}: {mark.walker}", icon="ERROR", translate=False
        )
        button.walker, button.frame = mark.walker, mark.frame
    if len(report.marks) > MOST_LISTED:
        column.label(text=f"and {len(report.marks) - MOST_LISTED} more collisions")
    layout.operator("restride.update_crowd", icon="FILE_REFRESH").crowd = crowd.name


def draw_marks() -> None:
    context = bpy.context
    if overlays_are_on() and shown_character(context):
        leader = crowd_leader(context)
        if places := [mark.place for crowd in crowds_led_by(leader) for mark in report_on(crowd).marks]:
            draw_rings(np.array(places), MARK_RING * settings_of(leader).size, RED, 4)


DRAWINGS = ((bpy.types.SpaceView3D, draw_marks, "POST_VIEW"),)
