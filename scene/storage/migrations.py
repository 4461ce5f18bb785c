"""Bringing what format 1 stored up to date. Nothing moves, and no result is solved again.

Each step looks at the data itself, and can be run twice. A library override needs that: every time it is
opened it gets its library's old data again, under its own new values.
"""

import json
import math
import re
from typing import Any

import bpy
import numpy as np
from bpy.app.handlers import persistent
from bpy.types import Action, Object

from .. import session
from ..blocks import compat
from ..blocks.evaluation import world_matrix
from ..blocks.keys import by_address, claim_channels
from ..blocks.playing import active_action, store_standing
from ..kinds import has_bones
from ..properties.character import settings_of
from ..properties.graph import cue_rows, graph_settings
from ..properties.links import find_clip, link_named_clips, set_link
from ..properties.result import is_result, record_of
from ..properties.rows import store
from ..properties.transfer import chart_of, phase_of
from ..selection import has_clips
from . import FORMAT, write_arrays
from .format_1 import was_untouched

# The widths of the parts of an old result's "home" array: the object's transform before the result played.
HOME = {"location": 3, "rotation_quaternion": 4, "rotation_euler": 3, "rotation_axis_angle": 4, "scale": 3}
GRAPH = ("signature", "source", "target", "lengths", "cost")
COLUMNS = {"trail": 4, "plants": 6, "clip_frames": 2}


@persistent
def upgrade_file(*_: Any) -> None:
    _remove_leftovers()
    for obj in bpy.data.objects:
        if obj.is_property_set("restride") and not obj.library and settings_of(obj).format <= FORMAT:
            _upgrade(obj)
    for block in (*bpy.data.actions, *bpy.data.objects):  # those that no character leads to any more
        if is_result(block):
            _upgrade_result(block)


def upgrade_character(obj: Object) -> None:
    """For one that came into the file without Blender saying so."""
    if 0 < settings_of(obj).format < FORMAT:
        _upgrade(obj)


def _remove_leftovers() -> None:
    """Blender 5 moves an older file's extension settings, and leaves copies behind as custom properties.

    Those would go on using actions and objects, so that a result would seem to be in use elsewhere.
    """
    if bpy.app.version < (5,):
        return
    for owner in (*bpy.data.objects, *bpy.data.actions, *bpy.data.curves):
        if not owner.library and not owner.override_library:
            for name in [name for name in owner.keys() if name.startswith("restride")]:  # noqa: SIM118
                if hasattr(owner, name) and owner.is_property_set(name):
                    del owner[name]


def _upgrade(obj: Object) -> None:
    settings = settings_of(obj)
    for entry in settings.clips:
        _upgrade_clip(entry)
    if has_clips(obj):
        store(settings, format=FORMAT)
        store(
            settings,
            last_clip_number=max(settings.last_clip_number, *(each.number for each in settings.clips)),
        )
        link_named_clips(obj)
        _upgrade_graph(graph_settings(obj))
        _anchor_cues(obj)
        _upgrade_manifold(obj)
    for serial, link in enumerate(settings.results, 1):
        if link.name and not link.key and (result := link.action or link.object):
            _upgrade_link(obj, link, result, serial)
            session.invalidate([session.CONTENTS, obj.session_uid])


def _upgrade_clip(entry: Any) -> None:
    store(entry, first_name=entry.first_name or entry.name)
    for group in (entry, *entry.companions):
        if group.slot and group.action and not group.slot_handle:
            store(group, slot_handle=compat.slot_with_identifier(group.action, group.slot))
    if entry.object and not any(entry.scene_range):
        scene = bpy.context.scene
        detected = entry.findings and not entry.use_frames
        entry.scene_range = (
            [round(each) for each in entry.frames] if detected else (scene.frame_start, scene.frame_end)
        )


def _upgrade_link(obj: Object, link: Any, result: Any, serial: int) -> None:
    """Format 1 knew a result by its job and its name, which was made of the names of its clips."""
    job, _, name = link.name.partition(": ")
    record, key, partner = record_of(result), link.name, None
    number = record.clip_number
    if job in ("follow_path", "synthesize"):
        key = f"{job}: {number}" if job == "follow_path" else f"{job}:"
    elif job == "make_loop":
        key = f"{job}: {number} in place" if name.endswith(" in Place") else f"{job}: {number}"
    elif job == "join_clips" and record.spans:
        key = f"{job}: {number} {find_clip(obj, record.spans[-1].into or record.spans[-1].name)[0]}"
    elif job == "retrieve":
        key = f"{job}: {name.rpartition(' ')[2]}"
    elif job == "transfer" and (partner := _named_after(name, " from ")):
        key = f"{job}: {find_clip(partner, name.removesuffix(f' from {partner.name}'))[0]}"
    elif job == "synthesize_crowd" and (partner := _named_after(name, " on ")):
        key = f"{job}:"
    store(link, key=key, partner=partner, serial=0 if job in ("synthesize_crowd", "blend_poses") else serial)
    if job in ("follow_path", "synthesize") and link.action in (None, active_action(obj)):
        store(settings_of(obj), source="ONE" if job == "follow_path" else "ALL")
    if not settings_of(obj).has_start or link == settings_of(obj).results[-1]:
        start = record.frame_start if job != "blend_poses" else bpy.context.scene.frame_start
        store(settings_of(obj), own_start=start, has_start=True)
    _upgrade_result(result)
    record.key, record.maker = key, obj.name
    if has_bones(link.object) and not np.allclose(link.object.matrix_basis, world_matrix(obj), atol=1e-4):
        record.kept = True  # one of the two has been moved, so its keys' space is not known
    if record.request:
        record.options = json.dumps({"clip": number} if job == "follow_path" else {})
    for span in record.spans:
        set_link(obj, span, "name")
        set_link(obj, span, "into")


def _named_after(name: str, word: str) -> Object | None:
    endings = (name[match.end() :] for match in re.finditer(re.escape(word), name))
    return next(filter(None, map(bpy.data.objects.get, endings)), None)


def _upgrade_result(result: Any) -> None:
    """Format 1 had one checksum of a whole result. If that still holds, all its curves are Restride's."""
    record = record_of(result)
    if record.format != 1:
        return
    from ..surface.results import note_shapes
    from ..surface.shapekeys import actions_of

    if isinstance(result, Action):
        actions = [result, *(each.action for each in record.companions if each.action)]
    else:
        actions = actions_of(result) if result.type == "MESH" else list(filter(None, [active_action(result)]))
    untouched = was_untouched(result, actions)
    store(record, format=FORMAT, fingerprint="")
    for action in actions:
        store(record_of(action), format=FORMAT)
        if untouched:
            claim_channels(action, set(by_address(compat.fcurves(action))))
    if isinstance(result, Object) and result.type == "ARMATURE":
        result["restride_place"] = np.array(result.matrix_basis).ravel()
    elif isinstance(result, Object) and untouched:
        note_shapes(result)
    if home := list(record.pop("home", ())):
        values = np.split(home, np.cumsum(list(HOME.values()))[:-1])
        store_standing(result, {name: each.tolist() for name, each in zip(HOME, values, strict=True)})
    write_arrays(
        record,
        {name: np.reshape(record[name], (-1, count)) for name, count in COLUMNS.items() if name in record},
    )
    _split_values(chart_of(result))


def _upgrade_graph(settings: Any) -> None:
    stored = settings.graph
    if stored.layout and not stored.shapes:
        store(settings, format=FORMAT)
        write_arrays(stored, {name: np.array(stored[name]) for name in GRAPH if name in stored})


def _anchor_cues(obj: Object) -> None:
    """Format 1 knew only a cue's share."""
    if any(not row.controls for row in cue_rows(obj)):
        from ..cues import carry_cues  # it brings SciPy with it

        carry_cues(obj)


def _upgrade_manifold(obj: Object) -> None:
    stored = phase_of(obj)
    if stored.format == 1:
        stored.format = FORMAT
    for group in (stored.model, stored.atlas, *stored.charts):
        _split_values(group)
    for chart in stored.charts:
        store(chart, clip_number=chart.clip_number or find_clip(obj, chart.name)[0])


def _split_values(group: Any) -> None:
    """Format 1 kept these arrays end to end in one. If that is damaged it stays, and is reported on use."""
    if "values" not in group:
        return
    try:
        shapes, values = json.loads(group.shapes), np.array(group["values"], np.float32)
        parts = np.split(values, np.cumsum([math.prod(shape) for shape in shapes.values()])[:-1])
        arrays = {
            name: part.reshape(shape) for (name, shape), part in zip(shapes.items(), parts, strict=True)
        }
    except (AttributeError, TypeError, ValueError):
        return
    del group["values"]
    write_arrays(group, arrays)


HANDLERS = (("load_post", upgrade_file), ("blend_import_post", upgrade_file))
