"""Running stages side by side, and reporting each in one piece."""

import os
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from typing import IO

from .system import SetupError, note


@dataclass(frozen=True)
class Stage:
    name: str
    run: Callable[[IO[bytes] | None], int]  # writes to the file, or the terminal; returns an exit status


@dataclass(frozen=True)
class Outcome:
    name: str
    status: int
    seconds: float
    output: str

    def __str__(self) -> str:
        verdict = "ok" if self.status == 0 else f"FAILED (exit {self.status})"
        return f"{self.name:<14}{self.seconds:5.0f} s  {verdict}"


def run_stages(stages: Sequence[Stage], jobs: int) -> list[Outcome]:
    """Start the stages in order, `jobs` at a time. One that runs alone prints as it goes."""
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(name, "1")
    if jobs == 1 or len(stages) == 1:
        return [_run(stage, None) for stage in stages]
    pool = ThreadPoolExecutor(jobs)
    try:
        futures = [pool.submit(_run_captured, stage) for stage in stages]
        for future in as_completed(futures):
            outcome = future.result()
            print(f"\n== {outcome}\n{outcome.output.rstrip()}\n", end="", flush=True)
        return [future.result() for future in futures]
    finally:
        pool.shutdown(cancel_futures=True)


def _run_captured(stage: Stage) -> Outcome:
    with tempfile.TemporaryFile() as log:
        return _run(stage, log)


def _run(stage: Stage, log: IO[bytes] | None) -> Outcome:
    note(f"started {stage.name}")
    start, output = time.monotonic(), ""
    try:
        status = stage.run(log)
    except SetupError as error:
        status, output = 1, f"{error}\n"
    if log is None:
        print(output, end="", flush=True)
    else:
        log.seek(0)
        output = log.read().decode(errors="replace") + output
    return Outcome(stage.name, status, time.monotonic() - start, output)
