"""The private environment of `scene/manifold/environment.py`, which needs no Blender."""

import os
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from restride.core.errors import RestrideError
from restride.core.steps import finish
from restride.scene.manifold.environment import make_environment, python_in


def small_wheel(folder, body, data="torch/data"):
    """A package called torch that installs in a moment."""
    folder.mkdir(exist_ok=True)
    with zipfile.ZipFile(folder / "torch-2.13.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("torch/__init__.py", body)
        wheel.writestr(data, "")
        wheel.writestr(
            "torch-2.13.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: torch\nVersion: 2.13.0\n"
        )
        wheel.writestr(
            "torch-2.13.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        )
        wheel.writestr("torch-2.13.0.dist-info/RECORD", "")
    return folder


def test_an_environment_comes_from_a_wheel_folder_and_outlives_a_failed_or_cancelled_one(tmp_path):
    home, bases = tmp_path / "home", [Path(sys.executable)]
    home.mkdir()
    with pytest.raises(RestrideError, match="no torch wheel"):
        finish(make_environment(home, bases, tmp_path))
    python = finish(make_environment(home, bases, small_wheel(tmp_path / "good", "WHICH = 'good'")))
    assert (
        subprocess.check_output([python, "-c", "import torch; print(torch.WHICH)"], text=True).strip()
        == "good"
    )
    with pytest.raises(RestrideError, match="wrong processor"):
        finish(
            make_environment(home, bases, small_wheel(tmp_path / "bad", "raise OSError('wrong processor')"))
        )
    steps = make_environment(home, bases, tmp_path / "good")
    while next(steps).share == 0:
        pass
    steps.close()
    assert python_in(home) == python
    assert list(home.iterdir()) == [home / "1"]
    assert not list(home.rglob("torch-*.whl"))
    python = finish(make_environment(home, bases, tmp_path / "good"))
    assert list(home.iterdir()) == [python.parents[1]] == [home / "2"]


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limit on a path in place of Windows'")
def test_a_torch_whose_paths_do_not_fit_is_refused_with_the_remedy(tmp_path):
    home, limit = tmp_path, os.pathconf(tmp_path, "PC_PATH_MAX") - 1
    while len(str(home)) < limit - 230:
        home /= "a deep folder"
    home.mkdir(parents=True)
    room = limit - len(sysconfig.get_path("purelib", "venv", {"base": home / "1"}) + "/")

    def install(length):
        wheels = small_wheel(tmp_path / "wheels", "", "torch/".ljust(length, "x"))
        return finish(make_environment(home, [Path(sys.executable)], wheels))

    with pytest.raises(RestrideError, match=f"{limit + 1} characters.*Turn on Windows' long paths"):
        install(room + 1)
    assert not list(home.iterdir())
    assert install(room) == python_in(home)
