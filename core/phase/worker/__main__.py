"""`python -m worker FOLDER`, from the folder above: trains on the files that `training.py` put there."""

import json
import os
import shutil
import sys
import threading
from pathlib import Path


def leave_with_parent(folder: Path) -> None:
    """The parent holds our standard input open and never writes, so a read returns only when it is gone."""
    os.read(0, 1)
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)


def main(folder: Path) -> None:
    try:
        from .learning import learn
    except ModuleNotFoundError as error:
        sys.exit(f"It has no package '{error.name}'.")
    # Not sooner: on Windows a blocked read keeps libraries from loading.
    threading.Thread(target=leave_with_parent, args=(folder,), daemon=True).start()
    with (folder / "progress").open("w", buffering=1) as progress:
        learned = learn(folder, lambda *values: print(*values, file=progress))
    (folder / "learned.json").write_text(json.dumps(learned))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
