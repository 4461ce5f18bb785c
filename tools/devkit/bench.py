"""The `bench` command: each benchmark in a Blender of its own, then one table."""

import json
import platform
import re
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path

from .blenders import Blender, find_blenders
from .launch import scratch_profile
from .project import ROOT
from .system import SetupError, capture, note

_AGAINST = re.compile(r'^AGAINST = "(\w+)"', re.MULTILINE)  # a commit, on which the script first runs


def bench(names: Sequence[str], versions: Sequence[str]) -> int:
    """Fails when a benchmark breaks. A missed target is only shown: timings are too noisy to gate on."""
    scripts = _scripts(names)
    blenders = find_blenders(versions) if versions else [find_blenders()[-1]]
    broken, tables = [], []
    for blender in blenders:
        with tempfile.TemporaryDirectory(prefix="restride-bench-") as folder:
            report = Path(folder, "rows.jsonl")
            report.touch()
            for script in scripts:
                if not _ran(script, blender, report):
                    broken.append(f"{script.name} in Blender {blender.version}")
            rows = [json.loads(line) for line in report.read_text(encoding="utf-8").splitlines()]
        tables.append(
            f"\nBlender {blender.version}, {platform.system()} {platform.machine()}\n\n{table(rows)}"
        )
    print(*tables, *(f"FAILED: {name}" for name in broken), sep="\n")
    return int(bool(broken))


def _ran(script: Path, blender: Blender, report: Path) -> bool:
    """Whether the script got through: on the commit that it names, if any, and then on the working tree."""
    env = {"RESTRIDE_BENCH_REPORT": str(report)}
    if named := _AGAINST.search(script.read_text(encoding="utf-8")):
        commit = named[1]
        note(f"{script.name} in Blender {blender.version}, on {commit}")
        env["RESTRIDE_BENCH_EARLIER"] = str(report.with_name(f"{script.stem}.json"))
        with scratch_profile(blender, tree=_exported(commit, report.parent)) as profile:
            if profile.run(script, env=env | {"RESTRIDE_BENCH_COMMIT": commit}):
                return False
    note(f"{script.name} in Blender {blender.version}")
    with scratch_profile(blender) as profile:
        return not profile.run(script, env=env)


def _exported(commit: str, folder: Path) -> Path:
    """A new folder in `folder`, with the files of a commit."""
    archive = folder / f"{commit}.zip"
    try:
        capture(["git", "-C", ROOT, "archive", "--output", archive, commit])
    except SetupError as error:
        raise SetupError(f"This benchmark needs a clone that has commit {commit}. {error}") from error
    with zipfile.ZipFile(archive) as files:
        files.extractall(folder / commit)
    return folder / commit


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
