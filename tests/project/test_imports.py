"""Imports run one way: panels and operators -> api -> jobs -> scene -> core."""

import ast
from pathlib import Path

import pytest

from devkit.project import PACKAGES, ROOT, product_files

LEVELS = {"core": 0, "scene": 1, "jobs": 2, "api": 3, "operators": 4, "panels": 4, "registration": 5}
BLENDER = {"addon_utils", "blf", "bmesh", "bpy", "bpy_extras", "gpu", "gpu_extras", "idprop", "mathutils"}


def imports(path, source):
    """(is it of this project, its top-level name) for each import, those inside functions too."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from ((False, alias.name.split(".")[0]) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = path.parts[: -node.level] if node.level else ()
            for alias in node.names:
                yield bool(node.level), (*package, *filter(None, [node.module]), alias.name)[0].split(".")[0]


def offences(path, source):
    layer = path.with_suffix("").parts[0]
    found = []
    for is_own, name in imports(path, source):
        if is_own and LEVELS.get(name, len(LEVELS)) > LEVELS.get(layer, len(LEVELS)):
            found.append(f"{path} imports {name}, which is above it")
        elif not is_own and name in {"restride", "bl_ext", *LEVELS}:
            found.append(
                f"{path} must import {name} relatively: its package's name depends on the repository"
            )
        elif not is_own and name in BLENDER and layer == "core":
            found.append(f"{path} imports {name}, but core runs without Blender")
        elif not is_own and name == "torch" and layer != "core":
            found.append(f"{path} imports torch, which Blender does not have")
    return found


def test_the_product_keeps_to_its_layers():
    sources = {file.relative_to(ROOT): file.read_bytes() for file in product_files() if file.suffix == ".py"}
    assert Path("api.py") in sources
    assert [offence for path, source in sources.items() for offence in offences(path, source)] == []


def test_every_module_at_the_root_has_a_layer_and_ships():
    packages = {path.parent.name for path in ROOT.glob("*/__init__.py")}
    assert packages <= set(PACKAGES)
    assert packages | {path.stem for path in ROOT.glob("*.py")} <= {"__init__", *LEVELS}


@pytest.mark.parametrize(
    ("path", "source", "allowed"),
    [
        ("core/path/fit.py", "from ...scene.actions import write", False),
        ("core/path/fit.py", "def f():\n    from mathutils import Vector", False),
        ("core/path/fit.py", "from ..skeleton import legs", True),
        ("scene/__init__.py", "from .. import api", False),
        ("api.py", "from .operators import path", False),
        ("api.py", "import restride.core", False),
        ("jobs/learn.py", "import torch.nn", False),
        ("panels/path.py", "import bpy\nfrom .. import api", True),
    ],
)
def test_the_rule_itself(path, source, allowed):
    assert (offences(Path(path), source) == []) == allowed
