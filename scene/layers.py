"""A character's looks and upper-body clips, from its settings to a plan's layers."""

from dataclasses import replace
from typing import NamedTuple

from bpy.types import Object

from ..core.arrays import Floats
from ..core.errors import RestrideError
from ..core.layers.layer import LookAt, UpperBody, faded_range
from ..core.layers.overlaying import plan_overlay
from ..core.motion.plan import Plan
from ..core.steps import Steps
from .blocks.evaluation import exists
from .character import Character
from .clips import ClipSource
from .holds import frames_within, read_target
from .properties.layers import has_layers, layers_of
from .properties.links import linked_name
from .properties.rows import rows, values_of


class LookSetting(NamedTuple):
    target: Object
    start: int
    end: int
    fade: float  # seconds


class UpperBodySetting(NamedTuple):
    source: ClipSource
    start: int
    end: int
    fade: float  # seconds
    in_step: bool


class LayerSettings(NamedTuple):
    looks: tuple[LookSetting, ...] = ()
    upper_bodies: tuple[UpperBodySetting, ...] = ()


def listed_layers(character: Character) -> LayerSettings:
    """Those that have a target or a clip."""
    if not has_layers(obj := character.obj):
        return LayerSettings()
    looks = (LookSetting(*row) for row in values_of(layers_of(obj).looks, *LookSetting._fields))
    upper_bodies = []
    for row in (each for each in rows(layers_of(obj).upper_bodies) if each.clip):
        if (name := linked_name(obj, row, "clip")) is None:
            raise RestrideError(
                f"The upper-body clip '{row.clip}' is no longer on the list. "
                "Choose another, or remove the layer."
            )
        upper_bodies.append(
            UpperBodySetting(character.source(name), row.start, row.end, row.fade, row.in_step)
        )
    return LayerSettings(tuple(each for each in looks if exists(each.target)), tuple(upper_bodies))


def with_layers(character: Character, listed: LayerSettings, plan: Plan, first_frame: int) -> Steps[Plan]:
    """The plan, which starts on this scene frame, with the layers that fall within it."""
    whole = range(first_frame, first_frame + len(plan))
    looks, upper_bodies, unused = [], [], []

    def frames_of(what: str, layer: LookSetting | UpperBodySetting) -> tuple[range, Floats]:
        """Its scene frames within the result, and its weight on each."""
        if not (frames := frames_within(what, layer.start, layer.end, whole)):
            unused.append(f"{what} is outside the result's frames, {whole[0]} to {whole[-1]}.")
        first, last = layer.start - first_frame, layer.end - first_frame
        return frames, faded_range(first, last, layer.fade * plan.fps, len(plan))

    for look in listed.looks:
        character.check_layer(looks=True)
        frames, weight = frames_of(f"The look at '{look.target.name}'", look)
        if frames:
            looks.append(
                LookAt(look.target.name, read_target(character, look.target, frames, first_frame), weight)
            )
    for layer in listed.upper_bodies:
        character.check_layer(looks=False)
        frames, weight = frames_of(f"The upper-body clip '{layer.source.name}'", layer)
        if frames:
            clip, first = (yield from character.clip(layer.source)), layer.start - first_frame
            own = range(frames.start - first_frame, frames.stop - first_frame)
            overlay = plan_overlay(character.body, clip, plan, first, own, in_step=layer.in_step)
            upper_bodies.append(UpperBody(own.start, overlay, weight))
    return replace(plan, looks=tuple(looks), upper_bodies=tuple(upper_bodies)).warned(*unused)
