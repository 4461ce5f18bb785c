"""The add-on's preferences: which Python trains. A .blend never holds the path of a program."""

import os
import shutil
import sys
from pathlib import Path
from typing import Any

import bpy
from bpy.props import StringProperty
from bpy.types import AddonPreferences, Context

from ...core.errors import RestrideError
from .environment import python_in
from .selection import background

ADDON = __package__.rsplit(".", 2)[0]
VARIABLE = "RESTRIDE_TRAINING_PYTHON"


class RESTRIDE_AP_preferences(AddonPreferences):
    bl_idname = ADDON

    training_python: StringProperty(
        name="Python with torch",
        description="The program that trains phase manifolds. Empty: the private environment",
        subtype="FILE_PATH",
    )
    wheels: StringProperty(
        name="Wheel Folder",
        description="Install torch from the wheels in this folder, with no download. Empty: download it",
        subtype="DIR_PATH",
    )

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.label(text="Only Learn Manifold needs torch. It runs outside Blender.")
        layout.prop(self, "training_python")
        box = layout.box()
        box.prop(self, "wheels")
        if background:
            box.progress(factor=background[0].share, text=background[0].label)
        else:
            box.operator("restride.install_torch", icon="IMPORT")
        chosen = chosen_python()
        source = f" (from {VARIABLE})" if os.environ.get(VARIABLE) else ""
        layout.label(text=f"In use{source}: {chosen}" if chosen else "No Python is set up.", translate=False)


def preferences() -> RESTRIDE_AP_preferences | None:
    """None if the add-on was enabled without saving preferences."""
    entry: Any = bpy.context.preferences.addons.get(ADDON)
    return entry.preferences if entry else None


def environments(create: bool = False) -> Path:
    """The folder of the private environments."""
    # With one letter, torch 2.14 fits Windows' limit on a path for user names of up to 20 characters.
    name = "e" if sys.platform == "win32" else "environments"
    return Path(bpy.utils.extension_path_user(ADDON, path=name, create=create))


def chosen_python() -> str:
    named = os.environ.get(VARIABLE) or (preferences() and preferences().training_python)
    return str(named or python_in(environments()) or "")


def training_python() -> Path:
    chosen = chosen_python()
    if not chosen:
        raise RestrideError(
            "Learning needs a Python with torch. Choose or install one in Restride's preferences. "
            "Transfer works without it."
        )
    program = shutil.which(str(Path(chosen).expanduser()))  # before Python 3.12, Windows needs a str
    if program is None:
        raise RestrideError(
            f"The training Python '{chosen}' is not a program. Correct it in Restride's preferences."
        )
    return Path(program).absolute()  # not resolved: an environment's Python is a link to one without torch


def base_pythons() -> list[Path]:
    """Those that might make an environment. A distribution's Blender often has a Python with no pip."""
    named = (sys.executable, *map(shutil.which, ("python3", "python", chosen_python())))
    return list(dict.fromkeys(Path(each).resolve() for each in named if each))
