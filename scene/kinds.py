"""The one place that asks what kind of body an object or a file holds."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bpy.types import Object

from ..core.errors import RestrideError
from .character import Character
from .evaluation import describe
from .migrations import upgrade_character
from .rig.character import RigCharacter
from .session import is_deleted
from .surface.character import SurfaceCharacter

KINDS: dict[str, type[Character]] = {"ARMATURE": RigCharacter, "MESH": SurfaceCharacter}


def character_of(obj: Any) -> Character:
    if not isinstance(obj, Object) or is_deleted(obj) or obj.type not in KINDS:
        raise RestrideError(f"A character is an armature or a mesh object, and {describe(obj)} is not.")
    if obj.library:
        raise RestrideError(f"'{obj.name}' is linked from another file. Make a library override of it first.")
    upgrade_character(obj)
    return KINDS[obj.type](obj)


def character_list(given: Any) -> list[Object]:
    """From one character or several, each once."""
    listed = given if isinstance(given, Iterable) and not isinstance(given, str | Object) else [given]
    return list(dict.fromkeys(character_of(obj).obj for obj in listed))


def kind_of_file(path: Path) -> type[Character]:
    if not path.exists():
        raise RestrideError(f"There is no file or folder '{path}'.")
    return KINDS["MESH" if path.is_dir() else "ARMATURE"]
