"""Lengths and speeds as the scene shows them. The core knows only Blender units."""

import re

import bpy

_MEASURE = re.compile(r"(\d+(?:\.\d+)?(?:e[+-]?\d+)?) units(/s| a second)?")


def length_text(value: float) -> str:
    """Such as "4.2 cm"."""
    units = bpy.context.scene.unit_settings
    if units.system == "NONE":
        return f"{value:.3g} units"
    metres = round(value * units.scale_length, 4)
    return bpy.utils.units.to_string(units.system, "LENGTH", metres, precision=3, split_unit=False)


def speed_text(value: float) -> str:
    """Such as "1.2 m/s". A slow walk stays in the same unit as a run, so that the two can be compared."""
    units = bpy.context.scene.unit_settings
    if units.system == "NONE":
        return f"{value:.3g} units/s"
    unit, metres = ("ft/s", 0.3048) if units.system == "IMPERIAL" else ("m/s", 1.0)
    shown = value * units.scale_length / metres
    return f"{shown:.{2 if shown < 10 else 3}g} {unit}"


def in_scene_units(message: str) -> str:
    """A job's message, with each "0.3 units" or "1.2 units a second" in the scene's own."""
    return _MEASURE.sub(lambda found: (speed_text if found[2] else length_text)(float(found[1])), message)
