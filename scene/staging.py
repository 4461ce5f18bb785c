"""Working on the file without leaving marks: a job's transaction, and modes that come back."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import bpy
from bpy.app.handlers import persistent
from bpy.types import ID, Collection, Object

from ..core.errors import RestrideError
from ..core.steps import Steps
from . import session

T = TypeVar("T")
Block = TypeVar("Block", bound=ID)

# The kinds of data-block that Blender's importers make.
IMPORTED = (
    "objects", "collections", "actions", "armatures", "meshes", "curves",
    "materials", "images", "textures", "node_groups", "cameras", "lights",
)  # fmt: skip

DELETED = "Something that the job needs was deleted while it ran. Nothing was written."

open_transactions: list["Transaction"] = []
_running: list["Transaction"] = []  # those whose code is running now, the innermost last


class Transaction:
    """One run of a job. If it fails or is cancelled, the data-blocks that it made are removed.

    A job makes its new data first, and changes what exists in its last step, so a failure needs no more.
    Between steps the user may work in another window. Before each step the job's inputs are checked.
    """

    def __init__(self) -> None:
        self.look: session.Look = _running[-1].look if _running else session.Look(trusts=False, is_job=True)
        self.made: list[ID] = []
        self.collection: Collection | None = None  # for its new objects, if not the active one
        self.guards: list[tuple[str, Callable[[], Any], Any]] = []  # a name, a reading and its first value
        self._steps: Steps[Any] | None = None
        self._in_doubt = False  # whether Blender has reported an input since the last step
        self._has_paused = False
        self._interruption = ""

    def run(self, steps: Steps[T], *, pauses: bool) -> Steps[T]:
        """The same steps, within this transaction. Without `pauses` they all run at once."""
        self._steps = steps
        open_transactions.append(self)
        session.listeners.append(self._hear)
        try:
            while True:
                with self._stepping():
                    progress = next(steps)
                    while not pauses:
                        progress = next(steps)
                yield progress
                self._check_inputs()
        except StopIteration as done:
            if _running:  # an outer job now owns what this one made
                _running[-1].made += self.made
            result: T = done.value
            return result
        except BaseException:
            self._roll_back()
            raise
        finally:
            open_transactions.remove(self)
            session.listeners.remove(self._hear)

    def interrupt(self, reason: str) -> None:
        """Stop now, while the job's data still exists. Its next step is a refusal."""
        if self not in _running:
            self._interruption = reason
            self._roll_back()

    @contextmanager
    def _stepping(self) -> Iterator[None]:
        _running.append(self)
        try:
            with session.looking(self.look):
                yield
        except ReferenceError as error:
            raise RestrideError(DELETED) from error
        finally:
            _running.pop()

    def _hear(self, changed: set[int]) -> None:
        if self not in _running and not changed.isdisjoint(self.look.used.ids):
            self._in_doubt = True

    def _check_inputs(self) -> None:
        if self._interruption:
            raise RestrideError(f"The job was stopped by {self._interruption}. Nothing was written.")
        if any(map(session.is_deleted, self.look.used.needed.values())):
            raise RestrideError(DELETED)
        self._has_paused = True
        if self._in_doubt:
            with self._stepping():
                self._check_guards()

    def _check_guards(self) -> None:
        self._in_doubt = False
        for name, read, first in self.guards:
            if read() != first:
                raise RestrideError(f"{name} was changed or deleted while the job ran. Nothing was written.")

    def check_unreported(self) -> None:
        """A script that edits between two steps is heard of only when Blender next updates the scene."""
        if self._has_paused:
            bpy.context.view_layer.update()
            try:
                self._check_guards()
            except RestrideError:
                session.clear()  # what was read since the edit is cached as if from before it
                raise

    def _roll_back(self) -> None:
        if self._steps is not None:
            self._steps.close()
        remove(self.made)
        self.made = []


def guard(name: str, read: Callable[[], T]) -> T:
    """`read()`. The job is refused if that changes before its last step. `name` starts the refusal."""
    value = read()
    if _running:
        _running[-1].guards.append((name, read, value))
    return value


def check_guards() -> None:
    """Refuse the running job if anything that it guards has changed. Call it before the last step."""
    if _running:
        _running[-1].check_unreported()


def made(block: Block) -> Block:
    """Note a new data-block as the running job's own."""
    if _running:
        _running[-1].made.append(block)
    return block


@contextmanager
def temporarily() -> Iterator[None]:
    """What the running job makes in the block is removed after it."""
    transaction = _running[-1]
    before = len(transaction.made)
    try:
        yield
    finally:
        remove(transaction.made[before:])
        del transaction.made[before:]


def scratch(block: Block) -> Block:
    """Mark a data-block that its maker removes again. A save or an undo step in mid-job may still hold it."""
    block[session.SCRATCH] = True
    return block


@contextmanager
def importing() -> Iterator[list[ID]]:
    """For Blender's importers. After the block, the list holds all that was made in it."""

    def all_blocks() -> list[ID]:
        return [block for kind in IMPORTED for block in getattr(bpy.data, kind)]

    before, new = {block.session_uid for block in all_blocks()}, list[ID]()
    try:
        yield new
    finally:
        new += [made(block) for block in all_blocks() if block.session_uid not in before]


def remove(blocks: list[ID]) -> None:
    if existing := {block for block in blocks if not session.is_deleted(block)}:
        session.release(existing)
        bpy.data.batch_remove(existing)


@contextmanager
def object_mode() -> Iterator[None]:
    """Object Mode, after which the mode, the selection and the active object come back."""
    objects = bpy.context.view_layer.objects
    active, selected = objects.active, list(objects.selected)
    mode = active.mode if active else "OBJECT"
    if mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    try:
        yield
    finally:
        if objects.active and objects.active.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        select_only(selected)
        objects.active = active
        if mode != "OBJECT":
            bpy.ops.object.mode_set(mode=mode)


@contextmanager
def editing(obj: Object) -> Iterator[None]:
    """`obj`, which must be in the view layer, alone in Edit Mode."""
    with object_mode():
        select_only([obj])
        bpy.context.view_layer.objects.active = obj
        bpy.ops.object.mode_set(mode="EDIT")
        yield


def editing_mode(obj: Object) -> str:
    """The name of the object's mode if Blender keeps a copy of its data there, as in "Sculpt Mode"."""
    if obj.mode in ("OBJECT", "POSE"):
        return "Edit Mode" if getattr(obj.data, "is_editmode", False) else ""
    return f"{obj.mode.replace('_', ' ').title()} Mode"


def select_only(objects: list[Object]) -> None:
    for obj in list(bpy.context.view_layer.objects.selected):
        obj.select_set(False)
    for obj in objects:
        obj.select_set(True)


def link_into(collection: Collection) -> None:
    """From now on, the running job's new objects go into this collection."""
    _running[-1].collection = collection


def link(obj: Object) -> None:
    """Into the job's collection, or the active one or, if that is hidden or from a library, the scene's."""
    if _running and _running[-1].collection:
        _running[-1].collection.objects.link(obj)
        return
    active = bpy.context.view_layer.active_layer_collection
    usable = active.is_visible and not (active.collection.library or active.collection.override_library)
    (active.collection if usable else bpy.context.scene.collection).objects.link(obj)


def scene_rate(scene: Any = None) -> float:
    render = (scene or bpy.context.scene).render
    return float(render.fps / render.fps_base)


@persistent
def _before_undo(*_: Any) -> None:
    for transaction in open_transactions[::-1]:
        transaction.interrupt("an undo")


@persistent
def _before_loading(*_: Any) -> None:
    for transaction in open_transactions[::-1]:
        transaction.interrupt("opening another file")


@persistent
def _remove_scratch(*_: Any) -> None:
    data = bpy.data
    if scenes := [scene for scene in data.scenes if session.is_scratch(scene) and not scene.library]:
        kinds = (data.objects, data.actions, data.armatures, data.meshes, data.curves, data.node_groups)
        remove([*scenes, *(block for kind in kinds for block in kind if session.is_scratch(block))])


HANDLERS = (
    ("undo_pre", _before_undo),
    ("redo_pre", _before_undo),
    ("load_pre", _before_loading),
    ("undo_post", _remove_scratch),
    ("redo_post", _remove_scratch),
    ("load_post", _remove_scratch),
)
