"""Buttons of the Manifold panel. Training and installing let the user go on working."""

import time
from typing import Any

import bpy
from bpy.props import EnumProperty, FloatProperty, IntProperty
from bpy.types import Context, Event

from ..core.steps import Steps
from ..scene.manifold.preferences import preferences
from ..scene.manifold.selection import background, targets_of
from ..scene.properties.character import settings_of
from ..scene.properties.transfer import PRESETS, manifold_of, phase_of
from ..scene.selection import active_character, ground_of
from .base import SLICE, CharacterOperator, JobOperator, api, clip_property, missing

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


def unregister() -> None:
    """Blender drops a running operator without cancelling it when its class goes."""
    background.clear()
    while _running:
        _running.pop().close()


class RESTRIDE_OT_retrieve(JobOperator):
    """Make motion from one code of the manifold, at the chosen frequency"""

    bl_idname = "restride.retrieve"
    bl_label = "Retrieve"

    code: IntProperty(name="Code", description="One ellipse of the manifold", min=0, options={"SKIP_SAVE"})
    frequency: FloatProperty(
        name="Frequency",
        description="Cycles per second",
        default=1,
        min=0.01,
        soft_max=5,
        options={"SKIP_SAVE"},
    )
    cycles: IntProperty(
        name="Cycles", description="How many cycles to make", default=4, min=1, options={"SKIP_SAVE"}
    )

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return missing(context) or (
            None if manifold_of(active_character(context)) else "Learn a manifold first"
        )

    def work(self, context: Context) -> Steps[Any]:
        obj = active_character(context)
        stored = phase_of(obj)
        options = self.given(code=stored.code, frequency=stored.frequency, cycles=stored.cycles)
        return api().retrieve.steps(
            obj, lock_feet=settings_of(obj).lock_feet, ground=ground_of(obj), **options
        )


class RESTRIDE_OT_read_phase(JobOperator):
    """Work out the selected clip's phase and codes, and show them in the viewport"""

    bl_idname = "restride.read_phase"
    bl_label = "Show Clip's Phase"

    clip: clip_property()

    def work(self, context: Context) -> Steps[Any]:
        return api().read_phase.steps(active_character(context), self.clip or None)

    def done(self, context: Context, result: Any) -> None:
        phase_of(active_character(context)).show = True
