"""What a benchmark needs: time a call, find its peak memory, report a row.

`python tools/dev.py bench` runs each `bench_*.py` as a script in a Blender of its own, and gathers the rows.
A script with a line `AGAINST = "commit"` first runs on that commit's extension; see `compare`.
"""

import gc
import json
import math
import os
import re
import statistics
import time
import tracemalloc
from pathlib import Path


def seconds(call, *, repeats=5, warm_up=True, setup=None):
    """The median time of `call()`. `setup()` runs untimed before each call."""
    times = []
    for _ in range(repeats + warm_up):
        if setup:
            setup()
        gc.collect()
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times[-repeats:])


def peak_megabytes(call):
    """The most memory that `call()` adds at any moment.

    That is the larger of what Python and NumPy allocate and, on Linux, the growth of the whole process,
    which also counts Blender's own data but misses memory that is being reused.
    """
    gc.collect()
    before = _resident_peak(reset=True)
    tracemalloc.start()
    try:
        call()
        traced = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    grown = _resident_peak() - before
    return (traced if math.isnan(grown) else max(traced, grown)) / 1e6


def process_megabytes():
    """The most memory that the whole process has held, or NaN on a system that does not tell."""
    return _resident_peak() / 1e6


def once(call):
    """The seconds on the clock for one `call()`, and the process's most megabytes meanwhile, or NaN."""
    gc.collect()
    _resident_peak(reset=True)
    start, busy = time.perf_counter(), time.process_time()
    call()
    taken = time.perf_counter() - start
    print(f"  {taken:.2f} s, with {time.process_time() - busy:.2f} s of processor time")
    return taken, _resident_peak() / 1e6


def is_earlier():
    """Whether this is the run on the commit that the script names."""
    return "RESTRIDE_BENCH_COMMIT" in os.environ


def compare(name, size, figure, *, unit="s", times=None):
    """Add a row beside the earlier commit's figure, which should be at least so many `times` as large."""
    path, key = Path(os.environ["RESTRIDE_BENCH_EARLIER"]), f"{name}, {size}, {unit}"
    earlier = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    if is_earlier():
        earlier[key] = os.environ["RESTRIDE_BENCH_COMMIT"], figure
        path.write_text(json.dumps(earlier), encoding="utf-8")
    elif times:
        met = earlier[key][1] >= times * figure
        report(name, size, figure, unit=unit, baseline=earlier[key], target=f"{times} x", met=met)
    else:
        report(name, size, figure, unit=unit, baseline=earlier[key])


def report(name, size, figure, *, unit="s", baseline=None, target="", met=None):
    """Add a row to the table. `baseline` is (name, figure in the same unit); `met` judges `target`."""
    other, other_figure = baseline or ("", None)
    if met is None:
        verdict = ""
    elif math.isnan(figure):
        verdict = " (NOT MEASURED)"
    else:
        verdict = " (met)" if met else " (MISSED)"
    row = {
        "Benchmark": name,
        "Size": str(size),
        "Restride": _shown(figure, unit),
        "Baseline": f"{other}: {_shown(other_figure, unit)}" if baseline else "",
        "Baseline / Restride": _shown(other_figure / figure, "x") if baseline and figure else "",
        "Target": target + verdict,
    }
    print("  ".join(filter(None, row.values())))
    if path := os.environ.get("RESTRIDE_BENCH_REPORT"):
        with Path(path).open("a", encoding="utf-8") as file:
            print(json.dumps(row), file=file)


def data():
    """The folder of real motion, or None."""
    folder = os.environ.get("RESTRIDE_DATA")
    return Path(folder) if folder else None


def _shown(figure, unit):
    if unit == "s" and figure < 1:
        figure, unit = 1000 * figure, "ms"
    return f"{figure:,.0f} {unit}" if abs(figure) >= 100 else f"{figure:.3g} {unit}"


def _resident_peak(*, reset=False):
    """Bytes, or NaN on a system that does not tell. A zero would meet every target."""
    try:
        if reset:
            Path("/proc/self/clear_refs").write_text("5")
        peak = re.search(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text())
    except OSError:
        return math.nan
    return 1024 * int(peak[1]) if peak else math.nan
