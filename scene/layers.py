"""A character's looks and upper-body clips, from its settings to a plan's layers."""

from dataclasses import replace
from typing import NamedTuple

from bpy.types import Object

from ..core.errors import RestrideError
from ..core.layers.layer import Look, UpperBody, faded_range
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
    whole, looks, upper_bodies, unused = range(first_frame, first_frame + len(plan)), [], [], []
    for each in (*listed.looks, *listed.upper_bodies):
        is_look = isinstance(each, LookSetting)
        what = f"The look at '{each[0].name}'" if is_look else f"The upper-body clip '{each[0].name}'"
        character.check_layer(looks=is_look)
        if not (frames := frames_within(what, each.start, each.end, whole)):
            unused.append(f"{what} is outside the result's frames, {whole[0]} to {whole[-1]}.")
            continue
        first, last = each.start - first_frame, each.end - first_frame
        weight = faded_range(first, last, each.fade * plan.fps, len(plan))
        if isinstance(each, LookSetting):
            looks.append(
                Look(each.target.name, read_target(character, each.target, frames, first_frame), weight)
            )
        else:
            clip = yield from character.clip(each.source)
            own = range(frames.start - first_frame, frames.stop - first_frame)
            overlay = plan_overlay(character.body, clip, plan, first, own, in_step=each.in_step)
            upper_bodies.append(UpperBody(own.start, overlay, weight))
    return replace(plan, looks=tuple(looks), upper_bodies=tuple(upper_bodies)).warned(*unused)
