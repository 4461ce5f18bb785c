"""The command line."""

import argparse
import subprocess
import sys
from pathlib import Path

from .bench import bench
from .blenders import find_blenders
from .build import build_zip
from .launch import scratch_profile
from .packages import host_python
from .project import MANIFEST, ROOT
from .system import SetupError, use_utf8
from .testing import KINDS, quick_test, test
from .wheels import this_platform


def main(argv: list[str]) -> int:
    use_utf8()
    options = _parser().parse_args(argv)
    try:
        return int(options.command(options))
    except SetupError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python tools/dev.py", description="Build, try and test Restride.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    which = argparse.ArgumentParser(add_help=False)
    which.add_argument("--blender", action="append", default=[], metavar="VERSION", help="such as 4.3 or 5.2")

    command = commands.add_parser("demo", parents=[which], help="run every job on the samples, into out/")
    command.set_defaults(command=_demo)

    command = commands.add_parser("test", parents=[which], help="lint, types and all tests")
    command.add_argument("--only", action="append", default=[], choices=KINDS, help="may be repeated")
    command.add_argument(
        "--quick", action="store_true", help="the tests for use while editing: under two minutes"
    )
    command.add_argument("--link", action="store_true", help="test the working tree, not the installed zip")
    command.add_argument(
        "--jobs", type=int, default=2, choices=range(1, 9), metavar="N", help="stages at once"
    )
    command.add_argument("arguments", nargs="*", metavar="-- PYTEST ARGUMENTS")
    command.set_defaults(command=_test)

    command = commands.add_parser("build", help="write this platform's zip to dist/")
    command.add_argument("--all", action="store_true", help="every platform's")
    command.set_defaults(command=_build)

    command = commands.add_parser("bench", parents=[which], help="the benchmarks, beside their baselines")
    command.add_argument("names", nargs="*", metavar="NAME", help="benchmarks/bench_NAME.py; default: all")
    command.set_defaults(command=lambda o: bench(o.names, o.blender))

    command = commands.add_parser("blender", parents=[which], help="run a script on the working tree")
    command.add_argument("--window", action="store_true", help="in a window, for support.window to drive")
    command.add_argument("script", type=Path)
    command.add_argument("arguments", nargs=argparse.REMAINDER, help="the script's sys.argv[1:]")
    command.set_defaults(command=_script)

    command = commands.add_parser("python", help="run a script with NumPy and SciPy, without Blender")
    command.add_argument("arguments", nargs=argparse.REMAINDER, metavar="SCRIPT [ARGUMENTS]")
    command.set_defaults(command=lambda o: subprocess.call([host_python(), *o.arguments]))
    return parser


def _test(options: argparse.Namespace) -> int:
    if options.quick:
        return quick_test(options.blender, options.jobs)
    return test(options.only, options.blender, options.link, options.jobs, options.arguments)


def _build(options: argparse.Namespace) -> int:
    for name in MANIFEST["platforms"] if options.all else [this_platform()]:
        path = build_zip(name, ROOT / "dist")
        print(f"{path} ({path.stat().st_size / 1e6:.0f} MB)")
    return 0


def _demo(options: argparse.Namespace) -> int:
    blender, out = find_blenders(options.blender)[-1], ROOT / "out"
    out.mkdir(exist_ok=True)
    with scratch_profile(blender, build_zip(this_platform(), ROOT / "dist")) as profile:
        return profile.run(ROOT / "tools/demo_scene.py", [str(out)])


def _script(options: argparse.Namespace) -> int:
    if not options.script.is_file():
        raise SetupError(f"There is no script {options.script}.")
    with scratch_profile(find_blenders(options.blender)[-1]) as profile:
        return profile.run(options.script.resolve(), options.arguments, window=options.window)
