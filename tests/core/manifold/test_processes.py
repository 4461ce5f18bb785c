"""Watching a child process."""

import sys
import time

import pytest

from restride.core.manifold import processes


@pytest.mark.skipif(sys.platform == "win32", reason="uses signals")
def test_cancelling_ends_a_childs_own_children(tmp_path):
    log = tmp_path / "log"
    script = "(until [ -e go ]; do sleep 0.01; done; touch late) & echo started; wait"
    steps = processes.watch(["sh", "-c", script], log, lambda: 0, tmp_path)
    while not processes.last_line(log):
        next(steps)
    steps.close()
    (tmp_path / "go").touch()
    time.sleep(0.3)
    assert not (tmp_path / "late").exists()
