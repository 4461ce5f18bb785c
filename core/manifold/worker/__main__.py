"""`python -m worker FOLDER DEVICE`, from the folder above: trains on the files that `training.py` put there.

DEVICE is torch's name for one, or "auto". The file `device` names the one in use, even after a crash.
"""

import json
import os
import shutil
import sys
import threading
from pathlib import Path


def leave_with_parent(folder: Path) -> None:
    """Start a thread that removes `folder` and ends this process once the parent is gone.

    The parent holds our standard input open and never writes, so a read returns only then.
    """
    # On Windows, a library that looks at standard input as it loads hangs while that is being read
    # (NumPy issue 24290). So read a copy, and leave the null device in its place.
    pipe = os.dup(0)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)

    def wait() -> None:
        os.read(pipe, 1)
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


def choose_device(wanted: str, record: Path) -> str:
    """`wanted`, or for "auto" a GPU if there is one. Its name is left in the file `record`."""
    import torch

    if wanted == "auto":
        for name, backend in (("cuda", torch.cuda), ("mps", torch.backends.mps)):
            record.write_text(name)  # first, since a broken driver can crash when it is asked
            if backend.is_available():
                return name
        wanted = "cpu"
    record.write_text(wanted)
    return wanted


def main(folder: Path, wanted: str) -> None:
    if wanted == "cpu":  # torch calls into CUDA even then, and its driver may be what failed
        os.environ["CUDA_VISIBLE_DEVICES"] = "-1"
    try:
        from .learning import learn
    except ModuleNotFoundError as error:
        sys.exit(f"It has no package '{error.name}'.")
    leave_with_parent(folder)
    device = choose_device(wanted, folder / "device")
    with (folder / "progress").open("w", buffering=1) as progress:
        learned = learn(folder, device, lambda *values: print(*values, file=progress))
    (folder / "learned.json").write_text(json.dumps(learned))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
