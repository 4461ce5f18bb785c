"""Buttons that make a crowd, take a walker out of one, and route a path round its obstacles."""

from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import IntProperty, StringProperty
from bpy.types import Context, Object

from ..core.steps import Steps
from ..scene.blocks.evaluation import exists
from ..scene.crowds import COLLISIONS, member_shown_by
from ..scene.properties.character import settings_of
from ..scene.properties.crowd import crowd_settings
from ..scene.properties.graph import graph_settings
from ..scene.properties.rows import Groups, rows
from ..scene.selection import active_character, characters, is_copy, obstacles_of, owner_of
from .base import (
    MOST_REPORTED,
    CharacterOperator,
    JobOperator,
    activate,
    api,
    lengthen_scene,
    missing,
    no_obstacle,
    no_result,
)
from .rows import RemoveRowOperator
from .synthesis import sidebar_request

if TYPE_CHECKING:  # it brings SciPy with it
    from ..api import Result


def selected_curves(context: Context) -> list[Object]:
    curves = (each for each in context.view_layer.objects.selected if each.type == "CURVE")
    return sorted(curves, key=lambda each: each.name)


def crowd_leader(context: Context) -> Object:
    """The character whose settings the Crowd panel shows. For a walker it is the one that it is a copy of."""
    obj = active_character(context)
    original: Object | None = graph_settings(obj).original if is_copy(obj) else None
    return original if original and exists(original) else obj


def selected_walker(context: Context) -> Object | None:
    """The active object if it is a walker or a part of one, or else the walker that the sidebar shows."""
    candidates = (context.view_layer.objects.active, active_character(context))
    return next(filter(member_shown_by, candidates), None)


def _listed_crowd(leader: Object) -> tuple[list[Object], dict[str, Any]]:
    """The cast, and the keyword arguments that both kinds of crowd take, as the sidebar has them."""
    settings = crowd_settings(leader)
    others = [row for row in rows(settings.cast) if exists(row.character)]
    asked = {name: tuple(sorted(getattr(settings, name))) for name in ("pace", "delay", "size")}
    return [leader, *(row.character for row in others)], {
        **asked,
        "weights": [settings.weight, *(row.weight for row in others)],
        "obstacles": obstacles_of(leader),
        "seed": graph_settings(leader).seed,
        "lock_feet": settings_of(leader).lock_feet,
    }


class _CrowdOperator(JobOperator):
    def done(self, context: Context, result: "list[Result]") -> None:
        lengthen_scene(context, max(each.frame_end for each in result))
        warnings = [f"{each.object.name}: {warning}" for each in result for warning in each.warnings]
        for warning in warnings[:MOST_REPORTED]:
            self.warn(warning)
        if stuck := sum(any(cue.kind in COLLISIONS for cue in each.unmet) for each in result):
            self.warn(f"{stuck} of {len(result)} walkers run into something. The Crowd panel lists where.")


class RESTRIDE_OT_synthesize_crowd(_CrowdOperator):
    """Put a walker on each selected curve. They keep clear of each other, the obstacles and other shots"""

    bl_idname = "restride.synthesize_crowd"
    bl_label = "Crowd on Selected Curves"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        no_curves = None if selected_curves(context) else "Select some curves, and then the character"
        return missing(context) or no_curves

    def work(self, context: Context) -> Steps[object]:
        leader = crowd_leader(context)
        cues, (cast, asked) = sidebar_request(leader), _listed_crowd(leader)
        if cues["speeds"] or cues["facings"]:
            self.warn("A crowd takes no speeds or facings.")
        asked |= {name: cues[name] for name in ("behaviours", "markers", "frames", "ground")}
        return api().synthesize_crowd.steps(cast, selected_curves(context), **asked)


class RESTRIDE_OT_scatter_crowd(_CrowdOperator):
    """Have walkers wander over the area, each on a path of its own"""

    bl_idname = "restride.scatter_crowd"
    bl_label = "Scatter Crowd"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        if reason := missing(context):
            return reason
        return None if exists(crowd_settings(crowd_leader(context)).area) else "Choose a mesh as the Area"

    def work(self, context: Context) -> Steps[object]:
        leader = crowd_leader(context)
        settings, (cast, asked) = crowd_settings(leader), _listed_crowd(leader)
        frames = settings.frames or max(context.scene.frame_end - settings_of(leader).start_frame + 1, 2)
        return api().scatter_crowd.steps(cast, settings.area, settings.count, frames=frames, **asked)


class RESTRIDE_OT_update_crowd(_CrowdOperator):
    """Plan all these walkers together again, round the obstacles and the other shots as they are now"""

    bl_idname = "restride.update_crowd"
    bl_label = "Plan Again"
    obstacle = staticmethod(no_obstacle)

    crowd: StringProperty(description="The name of the crowd's collection", options={"SKIP_SAVE", "HIDDEN"})

    def work(self, context: Context) -> Steps[object]:
        return api().update_crowd.steps(bpy.data.collections.get(self.crowd, self.crowd))


class RESTRIDE_OT_take_out(JobOperator):
    """Make the selected walker a character of its own, with a path and cues that you can edit"""

    bl_idname = "restride.take_out"
    bl_label = "Take Out of Crowd"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return None if selected_walker(context) else "Select a walker of a crowd"

    def work(self, context: Context) -> Steps[object]:
        return api().take_out.steps(selected_walker(context))

    def done(self, context: Context, result: Object) -> None:
        if result.visible_get():
            activate(context, result)


class RESTRIDE_OT_route_round(JobOperator):
    """Follow a new curve that goes round the obstacles. Your own curve stays in the scene as it is"""

    bl_idname = "restride.route_round"
    bl_label = "Route Round"
    obstacle = staticmethod(no_result)

    def work(self, context: Context) -> Steps[object]:
        return api().route_round.steps(active_character(context))


class RESTRIDE_OT_add_to_cast(CharacterOperator):
    """Add the other selected characters to the cast, or else an empty row"""

    bl_idname = "restride.add_to_cast"
    bl_label = "Add to Cast"

    def run(self, context: Context) -> None:
        leader = crowd_leader(context)
        cast, everyone = crowd_settings(leader).cast, characters(context.scene)
        known = {leader, *(row.character for row in rows(cast))}
        selected: list[Object] = list(context.view_layer.objects.selected)
        owners = {owner_of(obj, everyone) for obj in selected if obj.type != "CURVE"}
        new = [
            each for each in everyone if each in owners and each not in known and not member_shown_by(each)
        ]
        for character in new:
            cast.add().character = character
        if not new:
            cast.add()


class RESTRIDE_OT_remove_from_cast(RemoveRowOperator):
    """Take this character out of the cast"""

    bl_idname = "restride.remove_from_cast"
    bl_label = "Remove"
    row_name = "character"

    def edited_list(self, context: Context) -> Groups:
        return crowd_settings(crowd_leader(context)).cast


class RESTRIDE_OT_show_collision(CharacterOperator):
    """Select the walker, and go to the frame"""

    bl_idname = "restride.show_collision"
    bl_label = "Show Collision"
    bl_options = {"UNDO", "INTERNAL"}

    walker: StringProperty(description="The name of its object")
    frame: IntProperty(description="The scene frame")

    def run(self, context: Context) -> None:
        context.scene.frame_set(self.frame)
        obj: Object | None = context.view_layer.objects.get(self.walker)
        if obj and obj.visible_get():
            activate(context, obj)
