"""Training in a worker process. Only plain numbers pass either way, through files in a temporary folder."""

import json
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..errors import RestrideError
from ..steps import Progress, Steps
from .lessons import Lesson
from .processes import last_line, watch


def train(lesson: Lesson, python: Path) -> Steps[dict[str, Any]]:
    """Gives the codebook, each character's encoder, the last loss, the device and the seconds of training."""
    with tempfile.TemporaryDirectory(prefix="restride-training-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        for number, arrays in enumerate(lesson.arrays):
            for key, values in arrays.items():
                values.astype("f4").tofile(folder / f"{number}.{key}")
        shapes = [{key: values.shape for key, values in arrays.items()} for arrays in lesson.arrays]
        settings = {"recipe": asdict(lesson.recipe), "seed": lesson.seed, "shapes": shapes}
        (folder / "lesson.json").write_text(json.dumps(settings))

        def progress() -> Progress:
            if not (line := last_line(folder / "progress")):
                return Progress("Starting torch", 0)
            step, loss = line.split()
            return Progress(f"Training: loss {float(loss):.3f}", int(step) / lesson.recipe.steps)

        # -B, since an extension's own folder is not to be written in.
        command: list[str | Path] = [python, "-B", "-m", "worker", folder]
        fault = yield from watch(command, folder / "log", progress, Path(__file__).parent)
        if fault or not (folder / "learned.json").exists():
            raise RestrideError(
                f"Training with '{python}' failed. {fault or 'It gave no result.'} Nothing was changed. "
                "Try again, or choose a Python that has torch in Restride's preferences."
            )
        learned: dict[str, Any] = json.loads((folder / "learned.json").read_text())
        return learned
