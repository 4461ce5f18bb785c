"""What reaches a user: the zip, and the package that pip installs."""

import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import Distribution

import pytest
from packaging.requirements import Requirement

from devkit.build import build_zip
from devkit.project import MANIFEST, PYPROJECT, ROOT, requirements
from devkit.wheels import OLDEST_BLENDER, SCIPY, TAGS, this_platform, wheels_for


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    path = build_zip(this_platform(), tmp_path_factory.mktemp("dist"))
    with zipfile.ZipFile(path) as opened:
        yield opened
    path.unlink()


def test_the_zip_bundles_scipy_for_each_python_and_no_other_package(archive):
    wheels = [name for name in archive.namelist() if name.endswith(".whl")]
    pythons = ["cp311", "cp313", "cp314"] if sys.platform == "linux" else ["cp311", "cp313"]
    bundled = [(package, python) for package, _, python, *_ in (name.split("-") for name in wheels)]
    assert bundled == [("wheels/scipy", python) for python in pythons]
    manifest = tomllib.loads(archive.read("blender_manifest.toml").decode())
    assert manifest == MANIFEST | {
        "blender_version_min": OLDEST_BLENDER.get(this_platform(), MANIFEST["blender_version_min"]),
        "platforms": [this_platform()],
        "wheels": [f"./{name}" for name in wheels],
    }


@pytest.mark.parametrize(
    ("platform", "blender", "numpy"),
    [("macos-arm64", "4.2.13", "1.24.3"), ("windows-arm64", "4.4.0", "1.26.4")],
)
def test_the_bundled_scipy_takes_the_numpy_of_the_oldest_blender(tmp_path, platform, blender, numpy):
    with zipfile.ZipFile(build_zip(platform, tmp_path)) as opened:
        manifest = tomllib.loads(opened.read("blender_manifest.toml").decode())
    assert manifest["blender_version_min"] == blender
    [scipy] = Distribution.discover(path=[str(wheels_for(platform)[0])])
    [needed] = [each for each in map(Requirement, scipy.requires) if each.name == "numpy"]
    assert numpy in needed.specifier


def test_the_core_is_tested_on_the_oldest_scipy_that_is_bundled_or_allowed():
    assert f"scipy>={SCIPY['3.11']}" in PYPROJECT["project"]["dependencies"]
    assert f"scipy=={SCIPY['3.11']}" in [each.partition(";")[0] for each in requirements("oldest")]


def test_the_zip_holds_the_product_and_nothing_else(archive):
    top = {name.split("/")[0] for name in archive.namelist()}
    assert top >= {"__init__.py", "api.py", "core", "scene", "operators", "panels", "LICENSE"}
    assert not top & {"tests", "tools", "benchmarks", "docs", "pyproject.toml"}
    assert not [name for name in archive.namelist() if "__pycache__" in name or "/." in f"/{name}"]


def test_every_platform_of_the_manifest_has_wheels():
    assert sorted(MANIFEST["platforms"]) == sorted(TAGS)


def test_pip_installs_a_core_that_needs_no_blender(tmp_path):
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", tmp_path, ROOT]
    subprocess.run(pip, check=True)
    installed = {path.relative_to(tmp_path / "restride") for path in (tmp_path / "restride").rglob("*.py")}
    assert installed == {
        path.relative_to(ROOT) for path in (ROOT / "__init__.py", *ROOT.glob("core/**/*.py"))
    }

    # A module that needs torch is a worker, which only the training Python runs.
    plain = [path for path in installed if "torch" not in (ROOT / path).read_text(encoding="utf-8")]
    modules = [
        ".".join(("restride", *path.with_suffix("").parts)).removesuffix(".__init__") for path in plain
    ]
    code = f"import sys; sys.modules.update(bpy=None, mathutils=None); import {', '.join(modules)}"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
