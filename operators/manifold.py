"""Buttons of the Manifold panel. Training and installing let the user go on working."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

import bpy
from bpy.props import IntProperty
from bpy.types import Context, Event

from ..core.steps import Steps, T
from ..scene.manifold.preferences import preferences
from ..scene.manifold.selection import background, targets_of
from ..scene.properties.character import settings_of
from ..scene.properties.transfer import manifold_of, phase_of
from ..scene.selection import active_character, ground_of
from .base import SLICE, CharacterOperator, JobOperator, api, clip_property, missing
from .transfer import panel_property

if TYPE_CHECKING:
    from ..api import ClipPhase, ManifoldReport, PhaseResult

POLL_INTERVAL = 0.2  # seconds between looks at the other process
BUSY = "Training or installing is under way: wait for it, or press Esc"

_running: list[Steps[object]] = []


def no_manifold(context: Context) -> str | None:
    return missing(context) or (None if manifold_of(active_character(context)) else "Learn a manifold first")


class WaitingOperator(JobOperator):
    """A job that mostly waits for another process. Its `slice` of working time is 0 while it does."""

    _next_poll = 0.0

    def wait(self, steps: Steps[T]) -> Steps[T]:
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
        if event.type != "TIMER" or time.monotonic() < self._next_poll:
            return {"PASS_THROUGH"}
        self._next_poll = time.monotonic() + POLL_INTERVAL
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

    preset: panel_property("preset")
    seed: panel_property("seed")
    steps: IntProperty(
        name="Steps", description="0: as many as the preset takes", min=0, options={"SKIP_SAVE"}
    )

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return BUSY if _running else missing(context)

    def work(self, context: Context) -> Steps["ManifoldReport"]:
        obj = active_character(context)
        options = self.given(seed=phase_of(obj).seed, preset=phase_of(obj).preset)
        objs = [obj, *targets_of(context, obj)]
        return api().learning(objs, steps=self.steps or None, codes=None, wait=self.wait, **options)

    def done(self, context: Context, result: "ManifoldReport") -> None:
        for name in result.usage:
            phase_of(bpy.data.objects[name, None]).show = True
        shared = len(result.shared)
        self.report({"INFO"}, f"Learned {result.codes} codes, of which all characters share {shared}")
        for warning in result.warnings:
            self.warn(warning)


class RESTRIDE_OT_forget_manifold(CharacterOperator):
    """Remove this character's learned encoder from the file"""

    bl_idname = "restride.forget_manifold"
    bl_label = "Forget Manifold"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return no_manifold(context)

    def run(self, context: Context) -> None:
        api().forget_manifold(active_character(context))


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

    def work(self, context: Context) -> Steps[Path]:
        return self.wait(api().installing())

    def done(self, context: Context, result: Path) -> None:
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

    code: panel_property("code")
    frequency: panel_property("frequency")
    cycles: panel_property("cycles")

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return no_manifold(context)

    def work(self, context: Context) -> Steps["PhaseResult"]:
        obj = active_character(context)
        stored = phase_of(obj)
        options = self.given(code=stored.code, frequency=stored.frequency, cycles=stored.cycles)
        options |= {"lock_feet": settings_of(obj).lock_feet, "ground": ground_of(obj)}
        return api().retrieve.steps(obj, **options)


class RESTRIDE_OT_read_phase(JobOperator):
    """Work out the selected clip's phase and codes, and show them in the viewport"""

    bl_idname = "restride.read_phase"
    bl_label = "Show Clip's Phase"

    clip: clip_property()

    def work(self, context: Context) -> Steps["ClipPhase"]:
        return api().read_phase.steps(active_character(context), self.clip or None)

    def done(self, context: Context, result: "ClipPhase") -> None:
        phase_of(active_character(context)).show = True
