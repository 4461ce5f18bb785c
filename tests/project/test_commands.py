"""tools/dev.py as a developer meets it."""

import os
import subprocess
import sys

import pytest

from devkit.project import ROOT
from devkit.system import SetupError
from devkit.testing import KINDS, QUICK, select


def dev(*arguments, **settings):
    command = [sys.executable, ROOT / "tools/dev.py", *arguments]
    return subprocess.run(
        command, env=os.environ | settings, capture_output=True, encoding="utf-8", check=False
    )


@pytest.mark.parametrize("program", ["/no/such/blender", sys.executable])
def test_no_blender_is_a_failure_with_advice(program, tmp_path):
    done = dev("test", "--only", "blender", RESTRIDE_BLENDER=program, RESTRIDE_CACHE=str(tmp_path))
    assert done.returncode == 1
    assert "Install Blender 4.2.13 or later" in done.stderr
    assert "Traceback" not in done.stderr


def test_names_beyond_the_encoding_of_a_windows_pipe_are_printed(tmp_path):
    (tmp_path / "walk.py").write_text("print('歩く')", encoding="utf-8")
    assert dev("python", tmp_path / "walk.py", PYTHONIOENCODING="cp1252").stdout == "歩く\n"
    assert "no script 歩く.py" in dev("blender", "歩く.py", PYTHONIOENCODING="cp1252").stderr


def test_paths_go_to_their_own_stage_and_options_to_all(monkeypatch):
    monkeypatch.chdir(ROOT)
    chosen = select(KINDS, ["tests/project/test_build.py::test_x", "-k", "walk", "tests/window"])
    assert {kind: selection.arguments for kind, selection in chosen.items()} == {
        "core": ["-q", "tests/project/test_build.py::test_x", "-k", "walk"],
        "window": ["-q", "tests/window", "-k", "walk"],
    }
    with pytest.raises(SetupError, match="test_misspelt"):
        select(KINDS, ["tests/core/test_misspelt.py"])


def test_the_quick_tests_are_the_same_from_any_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    assert select(KINDS, QUICK)["core"].targets[0] == "tests/core/maths"
