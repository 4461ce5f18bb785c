"""Lets a test be a generator, which `support.window` plays while Blender's event loop runs."""

import functools
import inspect
import os
from pathlib import Path

import bpy
import pytest

from support import session
from support.window import Window, run, show_panels


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(collector, name, obj):
    if not (collector.funcnamefilter(name) and inspect.isgeneratorfunction(obj)):
        return None

    @functools.wraps(obj)
    def test(*arguments, **fixtures):
        run(obj(*arguments, **fixtures), timeout=700)

    # pytest looks through __wrapped__, and refuses a generator.
    test.__signature__ = inspect.signature(obj)
    del test.__wrapped__
    setattr(collector.obj, name, test)
    return collector.ihook.pytest_pycollect_makeitem(collector=collector, name=name, obj=test)


@pytest.fixture(autouse=True)
def window(capfd):
    """The window, on an empty 30 fps scene with a first undo step.

    Blender only prints an exception raised in a panel, overlay, handler or timer: here it fails the test.
    """
    window = Window()
    run(_start(window))
    yield window
    printed = "".join(capfd.readouterr())
    assert "Traceback (most recent call last)" not in printed, printed


@pytest.fixture
def shots(tmp_path):
    """The folder for screenshots, which RESTRIDE_SCREENSHOTS may name."""
    return Path(os.environ.get("RESTRIDE_SCREENSHOTS", tmp_path))


def _start(window):
    show_panels()
    session.reset()
    yield from window.settle()
    yield from window.move(window.centre())
    with window.override():
        bpy.ops.ed.undo_push(message="Start")
