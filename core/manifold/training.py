"""Training in a worker process. Only plain numbers pass either way, through files in a temporary folder."""

import json
import tempfile
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from ..errors import RestrideError
from ..steps import Progress, Steps
from ..transfer.repertoire import Repertoire
from .model import Model
from .processes import last_line, watch
from .training_set import TrainingSet


@dataclass(frozen=True)
class TrainingResult:
    models: list[Model]  # one for each character, in single precision as they are stored
    loss: float  # over the last steps
    seconds: float  # in the training loop
    device: str
    warnings: tuple[str, ...]


def train(training_set: TrainingSet, python: Path, device: str = "auto") -> Steps[TrainingResult]:
    """The trained models. `device` is torch's name for one, or "auto" for a GPU if there is one.

    If that device fails, the training starts again on the CPU, with a warning. That takes a new process,
    since a GPU's fault can abort the first.
    """
    with tempfile.TemporaryDirectory(prefix="restride-training-", ignore_cleanup_errors=True) as name:
        folder, steps, warnings = Path(name), training_set.recipe.steps, []
        _write(training_set, folder)
        fault = yield from _run_worker(python, folder, device, steps)
        # A worker that could not even import torch has named no device.
        device = (folder / "device").read_text() if (folder / "device").exists() else "cpu"
        if fault and device != "cpu":
            warnings.append(f"Training on '{device}' failed, so it was done on the CPU. {fault}")
            device, fault = "cpu", (yield from _run_worker(python, folder, "cpu", steps))
        if fault:
            raise RestrideError(
                f"Training with '{python}' failed. {fault} Nothing was changed. "
                "Try again, or choose a Python that has torch in Restride's preferences."
            )
        learned = json.loads((folder / "learned.json").read_text())
    models = []
    for character, weights in zip(training_set.characters, learned["weights"], strict=True):
        trained = character.model.arrays() | weights
        arrays = {name: np.asarray(each, np.float32) for name, each in trained.items()}
        if not all(np.isfinite(each).all() for each in arrays.values()):
            raise RestrideError(
                "Training gave weights that are not numbers. Nothing was changed. Try another seed."
            )
        models.append(Model.from_arrays(arrays))
    return TrainingResult(models, learned["loss"], learned["seconds"], device, tuple(warnings))


def _write(training_set: TrainingSet, folder: Path) -> None:
    shapes = []
    for index, character in enumerate(training_set.characters):
        shapes.append({name: values.shape for name, values in character.arrays.items()})
        for name, values in character.arrays.items():
            values.astype(np.float32).tofile(folder / f"{index}.{name}")
    settings = {"recipe": asdict(training_set.recipe), "seed": training_set.seed, "shapes": shapes}
    (folder / "settings.json").write_text(json.dumps(settings))


def _run_worker(python: Path, folder: Path, device: str, steps: int) -> Steps[str]:
    """What went wrong, or "" once `learned.json` is in the folder."""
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


def align_to_footfalls(footfalls: Repertoire, model: Model) -> Steps[Model]:
    """The model with the `offset` that makes its phase whole at the left footfall, on average.

    A phase that was learned with no footfalls to guide it may start anywhere in the stride.
    """
    lead = 0j
    for known in (yield from footfalls.phase_tracks()):
        found = yield from model.encode(footfalls.body, known)
        lag = known.phase - np.interp(known.rows, found.rows, found.phase)
        lead += np.exp(2j * np.pi * lag)[known.traits.going].sum()
    return replace(model, offset=float(np.float32(np.angle(lead) / (2 * np.pi))))
