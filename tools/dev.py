"""Restride's development commands. They need only Python 3.11 or later; see docs/development.md."""

import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("These commands need Python 3.11 or later.")

from devkit.cli import main

if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
