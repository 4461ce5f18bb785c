"""The manual's examples run, and its links lead somewhere."""

import inspect
import re
import runpy
import sys
from pathlib import Path

import bpy
import pytest

from bl_ext.user_default.restride import api
from support import cast, curves, evaluated, grounds

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SCRIPTING = (ROOT / "docs/scripting.md").read_text(encoding="utf-8")


def test_the_scripting_examples(tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    examples, names = re.findall(r"```python\n(.*?)```", SCRIPTING, re.DOTALL), {}
    assert len(examples) > 4
    for example in examples:
        exec(example, names)
    assert (tmp_path / "dog.glb").stat().st_size > 10_000


def test_the_reference_names_every_call():
    calls = [name for name in api.__all__ if not inspect.isclass(getattr(api, name))]
    assert "follow_path" in calls
    assert [name for name in calls if f"`{name}(" not in SCRIPTING] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_pictures_exist(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_batch_script(tmp_path, monkeypatch):
    cast.dog()
    routes = [curves.s_curve(3), curves.arc(3, 2)]
    grounds.collection(*routes, grounds.box((-9, -9, 0), (9, 9, 0.5)))
    ends = sorted(curves.dense_points(each)[-1, 0] for each in routes)
    monkeypatch.setattr(
        sys, "argv", ["blender", "--", "Dog", "Scenery", str(tmp_path / "crowd.blend"), "Box"]
    )
    runpy.run_path(str(ROOT / "examples/batch.py"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "crowd.blend"))
    dogs = [obj for obj in bpy.data.objects if obj.type == "ARMATURE" and obj.name != "Dog"]
    hips = [evaluated.heads(obj, [bpy.context.scene.frame_end], ["hips"])[0, 0] for obj in dogs]
    assert sorted(each[0] for each in hips) == pytest.approx(ends, abs=0.1)
    assert min(each[2] for each in hips) > 0.9
