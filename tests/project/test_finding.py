"""Finding a Blender in the usual folders of Windows and macOS, in trees that the tests make."""

import sys
from types import SimpleNamespace

import pytest

from devkit import blenders, cache
from devkit.blenders import find_blenders, suitable_blenders, usual_programs
from devkit.system import SetupError

posix = pytest.mark.skipif(sys.platform == "win32", reason="shell scripts stand in for the programs")
APP = "Contents/MacOS/Blender"


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "CACHE", tmp_path / "cache")


def program(path, release=(4, 5, 0), python=(3, 11)):
    """A program that answers the question about its versions."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\necho 'versions {[*release, *python]}'\n")
    path.chmod(0o755)
    return path


def test_the_usual_folders_of_windows(tmp_path):
    variables = {"PROGRAMFILES": str(tmp_path / "Files"), "PROGRAMFILES(X86)": str(tmp_path / "Files (x86)")}
    expected = [
        program(tmp_path / "Files/Blender Foundation/Blender 4.2/blender.exe"),
        program(tmp_path / "Files/Blender Foundation/Blender 5.2/blender.exe"),
        program(tmp_path / "Files (x86)/Steam/steamapps/common/Blender/blender.exe"),
    ]
    program(tmp_path / "Files/Blender Foundation/Blender 5.2/blender-launcher.exe")
    (tmp_path / "Files/Blender Foundation/Blender 4.5/4.5").mkdir(parents=True)  # left by an uninstaller
    assert usual_programs("win32", variables) == expected
    assert usual_programs("win32", {}) == usual_programs("linux", variables) == []


def test_the_usual_folders_of_macos(tmp_path):
    home = tmp_path / "Users/ada [2]"
    expected = [
        program(tmp_path / "Applications/Blender 4.2 LTS.app" / APP),
        program(tmp_path / "Applications/Blender.app" / APP),
        program(tmp_path / "Applications/Blender 5.1/Blender.app" / APP),
        program(home / "Applications/Blender.app" / APP),
        program(home / "Library/Application Support/Steam/steamapps/common/Blender/Blender.app" / APP),
    ]
    program(tmp_path / "Applications/Other.app" / APP)
    assert usual_programs("darwin", {"HOME": str(home)}, tmp_path) == expected


@posix
def test_the_newest_comes_first_and_unsuitable_ones_are_passed_over(tmp_path, capsys):
    good = [
        program(tmp_path / f"{n}", release) for n, release in enumerate([(4, 5, 9), (5, 0, 1), (4, 5, 18)])
    ]
    old, future = program(tmp_path / "old", (4, 2, 12)), program(tmp_path / "future", (9, 0, 0), (3, 99))
    broken = tmp_path / "broken"
    broken.touch()
    found = suitable_blenders([old, *good, future, broken])
    assert [blender.release for blender in found] == [(5, 0, 1), (4, 5, 18), (4, 5, 9)]
    notes = capsys.readouterr().err
    assert all(f"passing over {each}" in notes for each in (old, future, broken))


@posix
def test_on_windows_the_newest_or_the_version_asked_for_is_taken(tmp_path, monkeypatch):
    older, newer = (
        program(tmp_path / f"Blender Foundation/Blender {major}.{minor}/blender.exe", (major, minor, 20))
        for major, minor in ((4, 2), (4, 5))
    )
    # Only this module is told that it is on Windows, and that no bpy module suits its Python.
    monkeypatch.setattr(blenders, "sys", SimpleNamespace(platform="win32", version_info=(3, 12)))
    monkeypatch.setenv("PROGRAMFILES", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("RESTRIDE_BLENDER", raising=False)
    assert [each.program for each in find_blenders()] == [newer]
    assert [each.program for each in find_blenders(["4.2", "4.5"])] == [older, newer]
    with pytest.raises(SetupError, match=r"Found no Blender 4\.3\. Install"):
        find_blenders(["4.3"])
    monkeypatch.setenv("RESTRIDE_BLENDER", str(older))
    assert [each.program for each in find_blenders()] == [older]
