"""Keeping Restride's settings on library overrides, which store only what differs from their library."""

import inspect
from typing import Any

import bpy
from bpy.app.handlers import persistent

from .rows import RESTRIDE_PG_line


def allow(group: type) -> None:
    """Flag all of a property group's settings as overridable, before it is registered."""
    for kind in group.__mro__ if issubclass(group, bpy.types.PropertyGroup) else ():
        for name, each in inspect.get_annotations(kind).items():
            # An override finds a list's rows by name, and a property with a getter holds nothing itself.
            if name != "name" and "get" not in each.keywords:
                grows = each.function is bpy.props.CollectionProperty
                each.keywords["override"] = {"LIBRARY_OVERRIDABLE", *["USE_INSERTION"] * grows}
                if grows and each.keywords["type"] is RESTRIDE_PG_line:  # two lines may be the same
                    each.keywords["override"].add("NO_PROPERTY_NAME")


def _make_groups(owner: Any, names: list[str]) -> None:
    for name in names:
        if isinstance(group := getattr(owner, name), bpy.types.PropertyGroup):
            _make_groups(
                group,
                [
                    each.identifier
                    for each in group.bl_rna.properties
                    if each.is_runtime and each.type == "POINTER"
                ],
            )


@persistent
def before_saving(*_: Any) -> None:
    """Blender 5 records a group that the library lacks as one replaced pointer, which it then cannot load.

    Reading a group makes it. With it there, the settings are recorded one by one.
    """
    names = [
        each.identifier
        for each in bpy.types.Object.bl_rna.properties
        if each.identifier.startswith("restride")
    ]
    for obj in bpy.data.objects:
        override = obj.override_library
        if override and not obj.library and any(map(obj.is_property_set, names)):
            for each in (obj, override.reference):
                _make_groups(each, names)
            for whole in [each for each in override.properties if each.rna_path in names]:
                override.properties.remove(whole)
            override.operations_update()


HANDLERS = (("save_pre", before_saving),)
