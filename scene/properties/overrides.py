"""Keeping Restride's settings on library overrides, which store only what differs from their library."""

import inspect

import bpy
from bpy.app.handlers import persistent

from .rows import RESTRIDE_PG_line


def allow(group: type) -> None:
    """Flag all of a property group's settings as overridable, before it is registered."""
    if not issubclass(group, bpy.types.PropertyGroup):
        return
    for kind in group.__mro__:
        for name, each in inspect.get_annotations(kind).items():
            # An override finds a list's rows by name, and a property with a getter holds nothing itself.
            if name != "name" and "get" not in each.keywords:
                flags = each.keywords["override"] = {"LIBRARY_OVERRIDABLE"}
                if each.function is bpy.props.CollectionProperty:
                    flags.add("USE_INSERTION")
                    if each.keywords["type"] is RESTRIDE_PG_line:  # two lines may be the same
                        flags.add("NO_PROPERTY_NAME")


def _make_groups(owner: bpy.types.bpy_struct, names: list[str]) -> None:
    for name in names:
        if isinstance(group := getattr(owner, name), bpy.types.PropertyGroup):
            pointers = (each for each in group.bl_rna.properties if each.type == "POINTER")
            _make_groups(group, [each.identifier for each in pointers if each.is_runtime])


@persistent
def before_saving(*_: object) -> None:
    """Blender 5 records a group that the library lacks as one replaced pointer, which it then cannot load.

    Reading a group makes it. With it there, the settings are recorded one by one.
    """
    properties = bpy.types.Object.bl_rna.properties
    names = [each.identifier for each in properties if each.identifier.startswith("restride")]
    for obj in bpy.data.objects:
        override = obj.override_library
        if override and not obj.library and any(map(obj.is_property_set, names)):
            for each in (obj, override.reference):
                _make_groups(each, names)
            for whole in [each for each in override.properties if each.rna_path in names]:
                override.properties.remove(whole)
            override.operations_update()


HANDLERS = (("save_pre", before_saving),)
