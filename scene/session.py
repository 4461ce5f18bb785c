"""The one cache, and the one tracker of what has changed. Nothing here is saved.

A *reading* is something taken straight from Blender's data, such as the checksum of an action. It notes the
data-blocks that it used, and is dropped when Blender reports an edit to one of them. Scripts can write keys
and points in bulk without Blender noticing, so a job takes all its readings anew. Only the sidebar, the
watch for edits and a drag trust the old ones.

A *cached* value is slow to work out, such as a clip or a graph. It is kept for as long as the readings and
other values that it was made from stay equal, and holds no Blender data.
"""

from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

import bpy
from bpy.app.handlers import persistent
from bpy.types import ID, Action, Curve, Depsgraph, Object, Scene

from ..core.steps import Steps

T = TypeVar("T")
MOST_OWNERS = 12  # characters and grounds whose cached values are kept
CONTENTS = 0  # stands for a session id: which objects and actions exist, where, and the scenes' frame rates
SCRATCH = "restride_scratch"  # marks the data-blocks that exist only while a job runs


@dataclass
class Used:
    """The data-blocks that a reading or a job depends on."""

    ids: set[int] = field(default_factory=set)  # the session ids of them all
    needed: dict[int, ID] = field(default_factory=dict)  # those that it cannot do without


@dataclass(eq=False)
class Look:
    """One pass over Blender's data, by a job or by the sidebar."""

    trusts: bool  # whether it accepts the readings of earlier looks
    is_job: bool = False
    used: Used = field(default_factory=Used)


@dataclass(frozen=True)
class _Reading:
    value: Any
    used: Used
    look: Look


listeners: list[Callable[[set[int]], None]] = []  # told the session ids of whatever may have changed
edit_counts: Counter[int] = Counter()  # how often each character's settings were edited

_cache: OrderedDict[int, dict[Hashable, tuple[Hashable, Any]]] = OrderedDict()
_readings: dict[Hashable, _Reading] = {}
_looks: list[Look] = []
_notes: list[Used] = []  # one for each look and reading that is under way
_contents: list[Any] = []  # when last seen


def cached(owner: ID, name: Hashable, inputs: Hashable, make: Callable[[], Steps[T]]) -> Steps[T]:
    """The value `name` of `owner`, made again if `inputs` differ from those that it was made from."""
    shelf = _shelf(owner)
    if name not in shelf or shelf[name][0] != inputs:
        shelf.pop(name, None)  # a long capture does not fit in memory twice
        shelf[name] = (inputs, (yield from make()))
    value: T = shelf[name][1]
    return value


def keep(owner: ID, name: Hashable, inputs: Hashable, value: Any) -> None:
    """Cache a value that was made without `cached`."""
    _shelf(owner)[name] = (inputs, value)


def memo(owner: ID, name: Hashable) -> dict[Any, Any]:
    """A dictionary that lasts as cached values do. Whoever reads it must check that an entry still holds."""
    found: dict[Any, Any] = _shelf(owner).setdefault(name, (None, {}))[1]
    return found


def _shelf(owner: ID) -> dict[Hashable, tuple[Hashable, Any]]:
    shelf = _cache.setdefault(owner.session_uid, {})
    _cache.move_to_end(owner.session_uid)
    if len(_cache) > MOST_OWNERS:
        _cache.popitem(last=False)
    return shelf


@contextmanager
def looking(look: Look) -> Iterator[None]:
    _looks.append(look)
    _notes.append(look.used)
    try:
        yield
    finally:
        _looks.pop()
        _notes.pop()


@contextmanager
def trusting() -> Iterator[None]:
    """Within the block earlier readings are accepted, for speed. Within a job it changes nothing."""
    with looking(_looks[-1] if _looks else Look(trusts=True)):
        yield


def trust() -> None:
    """Let the running job accept earlier readings."""
    _looks[-1].trusts = True


def is_glancing() -> bool:
    """Whether this is a quick look outside any job. It may be part of a redraw, which must make no data."""
    return bool(_looks) and not _looks[-1].is_job


def reading(key: Hashable, read: Callable[[], T]) -> T:
    """`read()`, or what it gave before if that still holds. It must name its data-blocks to `uses`."""
    look = _looks[-1] if _looks else Look(trusts=False)
    known = _readings.get(key)
    if known is None or not (look.trusts or known.look is look):
        _notes.append(Used())
        try:
            known = _readings[key] = _Reading(read(), _notes[-1], look)
        finally:
            _note(_notes.pop())
    else:
        _note(known.used)
    value: T = known.value
    return value


def uses(block: ID) -> None:
    """The reading or the job that is under way cannot do without this data-block."""
    _note(Used({block.session_uid}, {block.session_uid: block}))


def watches(uid: int) -> None:
    """Like `uses`, for a data-block that it only passes over, or for `CONTENTS`."""
    _note(Used({uid}))


def _note(used: Used) -> None:
    """Add these data-blocks to those of the innermost reading or look, if one is under way."""
    if _notes:
        _notes[-1].ids |= used.ids
        _notes[-1].needed |= used.needed


def release(blocks: Iterable[ID]) -> None:
    """Restride is about to remove these data-blocks of its own, so nothing needs them."""
    uids = {block.session_uid for block in blocks}
    for used in _notes:
        for uid in uids:
            used.needed.pop(uid, None)
    invalidate(uids)


def is_scratch(block: Any) -> bool:
    return SCRATCH in block


def is_deleted(block: Any) -> bool:
    try:
        hasattr(block, "name")
    except ReferenceError:
        return True
    return False


def invalidate(changed: Iterable[int]) -> None:
    """The data-blocks with these session ids may have changed."""
    changed = set(changed)
    if CONTENTS in changed:
        blocks = {uid: block for each in _readings.values() for uid, block in each.used.needed.items()}
        changed |= {uid for uid, block in blocks.items() if is_deleted(block)}
    for key in [key for key, each in _readings.items() if not each.used.ids.isdisjoint(changed)]:
        del _readings[key]
    for listener in listeners:
        listener(changed)


def edited(group: Any, _context: Any = None) -> None:
    """The `update` of Restride's settings. Blender reports none on an object that it does not evaluate."""
    edit_counts[group.id_data.session_uid] += 1
    invalidate([group.id_data.session_uid])


def clear() -> None:
    """Forget everything, as a new Blender would start."""
    _cache.clear()
    _readings.clear()
    _contents.clear()


@persistent
def _after_update(scene: Scene, depsgraph: Depsgraph) -> None:
    if is_scratch(scene):
        return
    blocks = [update.id.original for update in depsgraph.updates]
    # A mesh that has just been bound to a rig is in no reading yet.
    blocks += [each.find_armature() or each.parent or each for each in blocks if isinstance(each, Object)]
    changed = {block.session_uid for block in blocks}
    contents = [len(bpy.data.objects), len(bpy.data.actions)]
    contents += [
        (each.session_uid, len(each.collection.objects), each.render.fps, each.render.fps_base)
        for each in bpy.data.scenes
        if not is_scratch(each)
    ]
    if contents != _contents or depsgraph.id_type_updated("COLLECTION"):
        _contents[:] = contents
        changed.add(CONTENTS)
    invalidate(changed)


@persistent
def _after_frame_change(scene: Scene, depsgraph: Depsgraph) -> None:
    """During playback an edit may be reported only here, among all that is animated."""
    if not is_scratch(scene) and depsgraph.mode == "VIEWPORT":
        blocks = (update.id.original for update in depsgraph.updates)
        if changed := [block.session_uid for block in blocks if _is_never_animated(block)]:
            invalidate(changed)


def _is_never_animated(block: Any) -> bool:
    if isinstance(block, Action) or getattr(block, "animation_data", None):
        return False
    if isinstance(block, Object):
        moved = block.parent or block.constraints or block.modifiers
        return not (moved or getattr(block.data, "shape_keys", None))
    return isinstance(block, Curve) and not block.shape_keys


@persistent
def _forget_readings(*_: Any) -> None:
    """Undo and loading free the data that readings point to."""
    _readings.clear()


@persistent
def _forget_file(*_: Any) -> None:
    clear()


HANDLERS = (
    ("depsgraph_update_post", _after_update),
    ("frame_change_post", _after_frame_change),
    ("undo_post", _forget_readings),
    ("redo_post", _forget_readings),
    ("load_post", _forget_file),
)


def unregister() -> None:
    clear()
