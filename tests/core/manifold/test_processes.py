"""Watching a child process."""

import sys
import time

import pytest

from restride.core.manifold import processes


@pytest.mark.skipif(sys.platform == "win32", reason="uses signals")
def test_cancelling_ends_a_childs_own_children(tmp_path):
    log = tmp_path / "log"
    steps = processes.watch(
        ["sh", "-c", "(sleep 0.5; touch late) & echo started; wait"], log, lambda: 0, tmp_path
    )
    while not processes.last_line(log):
        next(steps)
    steps.close()
    time.sleep(0.8)
    assert list(tmp_path.iterdir()) == [log]
