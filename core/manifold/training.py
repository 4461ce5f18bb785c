"""Training in a worker process. Only plain numbers pass either way, through files in a temporary folder."""

import json
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..errors import RestrideError
from ..steps import Progress, Steps
from .processes import last_line, watch
from .training_set import TrainingSet


def train(lesson: TrainingSet, python: Path, device: str = "auto") -> Steps[dict[str, Any]]:
    """Gives the codebook, each character's encoder, the last loss, the device, the seconds and `notes`.

    `device` is torch's name for one, or "auto" for a GPU if there is one. If it fails, the training starts
    again on the CPU, with a note. That takes a new process, since a GPU's fault can abort the first.
    """
    with tempfile.TemporaryDirectory(prefix="restride-training-", ignore_cleanup_errors=True) as name:
        folder, notes = Path(name), []
        _write_lesson(lesson, folder)
        fault = yield from _run_worker(python, folder, device, lesson.recipe.steps)
        # A worker that could not even import torch has named no device.
        tried = (folder / "device").read_text() if (folder / "device").exists() else "cpu"
        if fault and tried != "cpu":
            notes.append(f"Training on '{tried}' failed, so it was done on the CPU. {fault}")
            fault = yield from _run_worker(python, folder, "cpu", lesson.recipe.steps)
        if fault:
            raise RestrideError(
                f"Training with '{python}' failed. {fault} Nothing was changed. "
                "Try again, or choose a Python that has torch in Restride's preferences."
            )
        learned: dict[str, Any] = json.loads((folder / "learned.json").read_text())
        return learned | {"notes": notes}


def _write_lesson(lesson: TrainingSet, folder: Path) -> None:
    for number, arrays in enumerate(lesson.arrays):
        for key, values in arrays.items():
            values.astype("f4").tofile(folder / f"{number}.{key}")
    shapes = [{key: values.shape for key, values in arrays.items()} for arrays in lesson.arrays]
    settings = {"recipe": asdict(lesson.recipe), "seed": lesson.seed, "shapes": shapes}
    (folder / "lesson.json").write_text(json.dumps(settings))


def _run_worker(python: Path, folder: Path, device: str, steps: int) -> Steps[str]:
    """Gives what went wrong, or "" once `learned.json` is in the folder."""
    (folder / "progress").write_bytes(b"")

    def progress() -> Progress:
        if not (line := last_line(folder / "progress")):
            return Progress("Starting torch", 0)
        step, loss = line.split()
        return Progress(f"Training: loss {float(loss):.3f}", int(step) / steps)

    # -B, since an extension's own folder is not to be written in.
    command: list[str | Path] = [python, "-B", "-m", "worker", folder, device]
    fault = yield from watch(command, folder / "log", progress, Path(__file__).parent)
    return fault or ("" if (folder / "learned.json").exists() else "It gave no result.")
