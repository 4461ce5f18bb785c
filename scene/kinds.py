"""The one place that asks what kind of body an object or a file holds. Light enough for every redraw."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from bpy.types import Object

from ..core.errors import RestrideError
from .blocks.evaluation import describe
from .rig.trees.finding import needs_rig, rig_first
from .session import is_deleted

if TYPE_CHECKING:
    from .character import Character
    from .rig.character import RigCharacter


def has_bones(obj: Object | None) -> bool:
    """Its results are actions on the object itself."""
    return obj is not None and obj.type == "ARMATURE"


def has_vertices(obj: Object | None) -> bool:
    """Its results are objects with shape keys."""
    return obj is not None and obj.type == "MESH"


def rig_of(obj: Object) -> Object | None:
    """The armature that deforms or carries an object."""
    return obj.find_armature() or (obj.parent if has_bones(obj.parent) else None)


def _character_class(*, bones: bool) -> type["Character"]:
    """Imported on first use, since they bring SciPy with them."""
    from .rig.character import RigCharacter
    from .surface.character import SurfaceCharacter

    return RigCharacter if bones else SurfaceCharacter


def character_of(obj: Any, *, only_read: bool = False) -> "Character":
    from .storage.migrations import upgrade_character

    is_object = isinstance(obj, Object) and not is_deleted(obj)
    if not (is_object and (has_bones(obj) or has_vertices(obj))):
        if is_object and needs_rig(obj):
            raise RestrideError(f"{rig_first(obj)}.")
        raise RestrideError(f"A character is an armature or a mesh object, and {describe(obj)} is not.")
    if not obj.library:
        upgrade_character(obj)
    elif not only_read:
        raise RestrideError(f"'{obj.name}' is linked from another file. Make a library override of it first.")
    return _character_class(bones=has_bones(obj))(obj)


def as_rig(character: "Character") -> "RigCharacter":
    """For a job that needs bones."""
    if not has_bones(character.obj):
        raise RestrideError(f"'{character.obj.name}' is a mesh, and this needs an armature.")
    return cast("RigCharacter", character)


def character_list(given: Any) -> list[Object]:
    """From one character or several, each once."""
    listed = given if isinstance(given, Iterable) and not isinstance(given, str | Object) else [given]
    return list(dict.fromkeys(character_of(obj).obj for obj in listed))


def kind_of_file(path: Path) -> type["Character"]:
    if not path.exists():
        raise RestrideError(f"There is no file or folder '{path}'.")
    return _character_class(bones=not path.is_dir())
