"""Enabling and disabling, watched in a Blender that has never had the extension."""

import json
import os
import subprocess
import sys
from pathlib import Path

import bpy
import pytest
import scipy

from devkit.system import link_folder
from support import lifecycle


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    profile = tmp_path_factory.mktemp("profile")
    link_folder(
        profile / "extensions/user_default/restride", Path(sys.modules[lifecycle.MODULE].__file__).parent
    )
    settings = {
        "BLENDER_USER_RESOURCES": str(profile),
        "SCIPY_FOLDER": str(Path(scipy.__file__).parents[1]),
        "REPORT": str(profile / "report.json"),
    }
    program = [bpy.app.binary_path, "--background", "--python-exit-code", "1", "--python"]
    command = [*(program if bpy.app.binary_path else [sys.executable, "-P"]), lifecycle.__file__]
    subprocess.run(command, env=os.environ | settings, check=True, timeout=120)
    found = json.loads((profile / "report.json").read_text())
    assert found["errors"] == []
    return found


def test_enabling_imports_no_scipy(report):
    assert "bl_ext" in report["imported"]
    assert not {"scipy", "torch"} & set(report["imported"])


def test_disabling_leaves_nothing_behind(report):
    first, second = report["rounds"]
    assert {trace.split()[0] for trace in first["enabled"]} >= {"class", "property"}
    assert first["disabled"] == []
    assert second == first
