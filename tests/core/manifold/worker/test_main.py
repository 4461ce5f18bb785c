"""The worker's own process."""

import subprocess
import sys
from pathlib import Path

from restride.core.manifold import processes


def test_the_worker_waits_for_its_parent_without_blocking_standard_input(tmp_path):
    code = (
        "import sys; from worker.__main__ import leave_with_parent;"
        "leave_with_parent(sys.argv[1]); sys.stdin.read()"
    )
    command = [sys.executable, "-B", "-c", code, tmp_path]
    with subprocess.Popen(command, cwd=Path(processes.__file__).parent, stdin=subprocess.PIPE) as child:
        assert child.wait(timeout=20) == 0
