"""Buttons of the Detected Body panel, and the tool that corrects it by clicking bones."""

from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event, Menu

from ..core.steps import Steps
from ..panels.anatomy_overlay import choosing
from ..scene.diagram import bone_lines
from ..scene.kinds import has_bones
from ..scene.properties.character import settings_of
from ..scene.properties.rows import Group, Groups, store
from ..scene.selection import active_character
from .base import NAVIGATION, CharacterOperator, JobOperator, api, missing, no_bones
from .pointer import Pointer, is_left_mouse, outside_viewport
from .rows import AddOrRemoveRowOperator

PARTS = (
    ("HIPS", "Hips", "The bone that follows the curve"),
    ("FOOT", "A Foot", "Add the leg that it is on"),
    ("NOT_LEG", "Not a Leg", "Remove the leg that it is on"),
    ("CHEST", "Chest", "The last bone of the spine, between the shoulders"),
    ("HEAD", "Head", "The bones between it and the chest are the neck"),
    ("HAND", "A Hand", "The limb that it is on is an arm"),
    ("TAIL", "Tip of the Tail", "The bones between it and the hips are the tail"),
)


class BodyOperator(JobOperator):
    bl_options = {"UNDO"}

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return missing(context) or no_bones(context)

    def done(self, context: Context, result: None) -> None:
        store(settings_of(active_character(context)), show_anatomy=True)


class RESTRIDE_OT_set_part(BodyOperator):
    """Say what a bone is"""

    bl_idname = "restride.set_part"
    bl_label = "Correct the Body"

    bone: StringProperty(name="Bone", description="The bone's name")
    part: EnumProperty(name="Part", description="What it is", items=PARTS)

    @classmethod
    def description(cls, context: Context, properties: Group) -> str:
        return next(text for name, _, text in PARTS if name == properties.part)

    def work(self, context: Context) -> Steps[object]:
        return api().set_part.steps(active_character(context), self.bone, self.part)


class RESTRIDE_OT_reset_parts(BodyOperator):
    """Drop your own hips, legs, chest, head, hands and tail, and detect them again"""

    bl_idname = "restride.reset_parts"
    bl_label = "Back to Detected"

    def work(self, context: Context) -> Steps[object]:
        return api().reset_parts.steps(active_character(context))


class RESTRIDE_OT_pick_parts(CharacterOperator):
    """Click bones in the viewport, also through the skin, and say what each one is"""

    bl_idname = "restride.pick_parts"
    bl_label = "Click to Correct"
    bl_options = set()  # each correction is an undo step of its own

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        if reason := missing(context) or no_bones(context) or outside_viewport(context):
            return reason
        if choosing.is_on:
            return "Click a bone in the viewport, or press Esc"
        return None if settings_of(active_character(context)).diagram else "Press Detect first"

    def invoke(self, context: Context, event: Event) -> set[str]:
        hint = "Click a bone, and say what it is. Esc or a right click ends"
        self._pointer = Pointer(context, "EYEDROPPER", hint)
        choosing.is_on, choosing.bone = True, None
        context.window_manager.modal_handler_add(self)
        context.area.tag_redraw()
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        obj, pointer = active_character(context), self._pointer
        if not has_bones(obj) or (event.type in ("ESC", "RIGHTMOUSE") and event.value == "PRESS"):
            self.cancel(context)
            return {"FINISHED"}
        is_over_view = pointer.is_over_view(event)
        bone = pointer.nearest_line(event, bone_lines(obj)) if is_over_view else None
        if bone != choosing.bone:
            choosing.bone = bone
            pointer.area.tag_redraw()
        if bone and is_left_mouse(event, "RELEASE"):
            _ask_about(context, bone)
        is_undo = event.type == "Z" and (event.ctrl or event.oskey)
        is_for_view = event.type in NAVIGATION or event.type.startswith(("NUMPAD", "NDOF", "TIMER"))
        is_for_sidebar = event.type in ("MOUSEMOVE", "LEFTMOUSE") and pointer.is_over_sidebar(event)
        return {"PASS_THROUGH"} if is_undo or is_for_view or is_for_sidebar else {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        choosing.is_on, choosing.bone = False, None
        self._pointer.close()


def _ask_about(context: Context, bone: str) -> None:
    def draw(menu: Menu, _context: Context) -> None:
        menu.layout.operator_context = "INVOKE_DEFAULT"
        for part, text, _ in PARTS:
            button: Group = menu.layout.operator("restride.set_part", text=text)
            button.bone, button.part = bone, part

    context.window_manager.popup_menu(draw, title=f"'{bone}' is", icon="BONE_DATA")


class RESTRIDE_OT_edit_legs(AddOrRemoveRowOperator):
    """Add a leg to the list"""

    bl_idname = "restride.edit_legs"
    bl_label = "Edit Legs"
    row_name = "leg"

    def edited_list(self, context: Context) -> Groups:
        return settings_of(active_character(context)).legs


class RESTRIDE_OT_edit_hands(AddOrRemoveRowOperator):
    """Add a hand to the list"""

    bl_idname = "restride.edit_hands"
    bl_label = "Edit Hands"
    row_name = "hand"

    def edited_list(self, context: Context) -> Groups:
        return settings_of(active_character(context)).hands
