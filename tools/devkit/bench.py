"""The `bench` command: each benchmark in a Blender of its own, then one table."""

import json
import platform
import tempfile
from collections.abc import Sequence
from pathlib import Path

from .blenders import find_blenders
from .launch import scratch_profile
from .project import ROOT
from .system import SetupError, note


def bench(names: Sequence[str], versions: Sequence[str]) -> int:
    """Fails when a benchmark breaks. A missed target is only shown: timings are too noisy to gate on."""
    scripts = _scripts(names)
    blenders = find_blenders(versions)
    broken, tables = [], []
    for blender in blenders if versions else blenders[-1:]:
        with tempfile.TemporaryDirectory(prefix="restride-bench-") as folder:
            report = Path(folder, "rows.jsonl")
            report.touch()
            for script in scripts:
                note(f"{script.name} in Blender {blender.version}")
                with scratch_profile(blender) as profile:
                    if profile.run(script, env={"RESTRIDE_BENCH_REPORT": str(report)}):
                        broken.append(f"{script.name} in Blender {blender.version}")
            rows = [json.loads(line) for line in report.read_text(encoding="utf-8").splitlines()]
        tables.append(
            f"\nBlender {blender.version}, {platform.system()} {platform.machine()}\n\n{table(rows)}"
        )
    print(*tables, *(f"FAILED: {name}" for name in broken), sep="\n")
    return int(bool(broken))


def table(rows: Sequence[dict[str, str]]) -> str:
    """Rows that share their keys, as an aligned Markdown table."""
    if not rows:
        return "No figures were reported."
    lines = [list(rows[0]), *(list(row.values()) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def _scripts(names: Sequence[str]) -> list[Path]:
    known = {path.stem.removeprefix("bench_"): path for path in sorted(ROOT.glob("benchmarks/bench_*.py"))}
    wanted = [Path(name).stem.removeprefix("bench_") for name in names] or list(known)
    unknown = [name for name in wanted if name not in known]
    if unknown or not wanted:
        raise SetupError(f"No such benchmark: {' '.join(unknown)}. There are: {', '.join(known) or 'none'}.")
    return [known[name] for name in wanted]
