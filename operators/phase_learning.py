"""Buttons that wait for another process, while the user goes on working."""

import time
from typing import Any

import bpy
from bpy.props import EnumProperty, IntProperty
from bpy.types import Context, Event

from ..core.steps import Steps
from ..scene.phase.preferences import preferences
from ..scene.phase.selection import background, targets_of
from ..scene.properties.transfer import PRESETS, manifold_of, phase_of
from ..scene.selection import active_character
from .base import SLICE, CharacterOperator, JobOperator, api, missing

LOOK = 0.2  # seconds between looks at the other process
BUSY = "Training or installing is under way: wait for it, or press Esc"

_running: list[Steps[Any]] = []


class WaitingOperator(JobOperator):
    _due = 0.0

    def wait(self, steps: Steps[Any]) -> Steps[Any]:
        """While these steps last, every event but Esc goes on to Blender."""
        self.slice = 0.0
        _running.append(steps)
        try:
            while True:
                try:
                    background[:] = [next(steps)]
                except StopIteration as done:
                    return done.value
                yield background[0]
        finally:
            self.slice = SLICE
            background.clear()
            _running.clear()
            steps.close()

    def modal(self, context: Context, event: Event) -> set[str]:
        if self.slice or (event.type == "ESC" and event.value == "PRESS"):
            return super().modal(context, event)
        if event.type != "TIMER" or time.monotonic() < self._due:
            return {"PASS_THROUGH"}
        self._due = time.monotonic() + LOOK
        for window in context.window_manager.windows:
            for area in window.screen.areas:
                for region in area.regions:
                    if region.type == "UI" or area.type == "PREFERENCES":
                        region.tag_redraw()
        state = super().modal(context, event)
        return {"PASS_THROUGH"} if state == {"RUNNING_MODAL"} else state


class RESTRIDE_OT_learn_manifold(WaitingOperator):
    """Train one phase manifold on all the clips of this character and its targets, in the background"""

    bl_idname = "restride.learn_manifold"
    bl_label = "Learn Manifold"
    bl_options = {"UNDO"}  # no Adjust Last Operation, which would train again at every click

    preset: EnumProperty(
        name="Preset", description="The size of the training", items=PRESETS, options={"SKIP_SAVE"}
    )
    seed: IntProperty(
        name="Seed", description="The same seed learns the same manifold", min=0, options={"SKIP_SAVE"}
    )
    steps: IntProperty(
        name="Steps", description="0: as many as the preset takes", min=0, options={"SKIP_SAVE"}
    )

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return BUSY if _running else missing(context)

    def work(self, context: Context) -> Steps[Any]:
        obj = active_character(context)
        options = self.given(seed=phase_of(obj).seed, preset=phase_of(obj).preset)
        objs = [obj, *targets_of(context, obj)]
        return api().learning(objs, steps=self.steps or None, codes=None, wait=self.wait, **options)

    def done(self, context: Context, result: Any) -> None:
        for name in result.usage:
            phase_of(bpy.data.objects[name, None]).show = True
        self.report(
            {"INFO"}, f"Learned {result.codes} codes, of which all characters share {len(result.shared)}"
        )
        for warning in result.warnings:
            self.report({"WARNING"}, warning)


class RESTRIDE_OT_forget_manifold(CharacterOperator):
    """Remove this character's learned encoder from the file"""

    bl_idname = "restride.forget_manifold"
    bl_label = "Forget Manifold"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return missing(context) or (None if manifold_of(active_character(context)) else "It has no manifold")

    def execute(self, context: Context) -> set[str]:
        api().forget_manifold(active_character(context))
        return {"FINISHED"}


class RESTRIDE_OT_install_torch(WaitingOperator):
    """Make a private Python environment with a CPU build of torch, in Restride's user folder. About 800 MB"""

    bl_idname = "restride.install_torch"
    bl_label = "Install torch"
    bl_options = {"INTERNAL"}

    @classmethod
    def obstacle(cls, _context: Context) -> str | None:
        if not bpy.app.online_access and not (preferences() and preferences().wheels):
            return "Turn on Allow Online Access in Preferences > System, or choose a folder of wheels"
        return BUSY if _running else None

    def work(self, context: Context) -> Steps[Any]:
        return self.wait(api().installing())

    def done(self, context: Context, result: Any) -> None:
        self.report({"INFO"}, "torch is installed")


CLASSES = (RESTRIDE_OT_learn_manifold, RESTRIDE_OT_forget_manifold, RESTRIDE_OT_install_torch)


def unregister() -> None:
    """Blender drops a running operator without cancelling it when its class goes."""
    background.clear()
    while _running:
        _running.pop().close()
