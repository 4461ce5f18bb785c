"""Learning a manifold, and setting up the Python that does it."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object

from ..core.arrays import Floats
from ..core.errors import RestrideError
from ..core.manifold.codebook_stats import LEAST_USAGE, Activity, CodebookStats
from ..core.manifold.learned import LearnedRepertoire
from ..core.manifold.summary import summarise
from ..core.manifold.training import TrainingResult, align_to_footfalls, train
from ..core.manifold.training_set import make_training_set
from ..core.manifold.worker.recipes import RECIPES
from ..core.steps import Steps, finish
from ..scene.clips import entry_for
from ..scene.kinds import character_list, character_of
from ..scene.library import Library
from ..scene.manifold import preferences
from ..scene.manifold.environment import make_environment
from ..scene.manifold.repertoires import Repertoires, keep_learned, load_repertoires
from ..scene.selection import has_clips
from ..scene.storage.manifolds import forget_model, store_clip_chart, store_model
from .job import Job, check_choice, check_whole

MOST_CODES = 512
MOST_STEPS = 10**8
ACTIVITY_NAMES = np.array([activity.name.lower() for activity in Activity])
MOST_UNSHARED = 0.25  # of a character's motion, in codes that another lacks, with no warning


@dataclass(frozen=True)
class ManifoldReport:
    """Everything by character is keyed by the object's name."""

    codes: int
    shared: tuple[int, ...]  # the codes that every character uses
    overlap: float  # of the characters' histograms, 0 to 1
    usage: dict[str, Floats]  # (codes,): shares of its motion, with its activities weighted alike
    gaits: dict[str, tuple[str, ...]]  # what it mostly does in each code, such as "walk"; "" if unused
    frequencies: dict[str, Floats]  # (codes,): cycles per second, as recorded
    loss: float
    steps: int
    seconds: float  # in the training loop
    device: str
    warnings: tuple[str, ...]


@Job
def _load_all(objs: list[Object]) -> Steps[list[Repertoires]]:
    """A job of its own, since no transaction may stay open while the user works."""
    loaded = []
    for obj in objs:
        loaded.append((yield from load_repertoires(Library(character_of(obj)))))
    return loaded


def learning(
    objs: Object | Iterable[Object],
    seed: int,
    preset: str,
    steps: int | None,
    codes: int | None,
    wait: Callable[[Steps[TrainingResult]], Steps[TrainingResult]],
) -> Steps[ManifoldReport]:
    """`learn_manifold`, with `wait` around the training, during which the user may work and undo."""
    check_choice("preset", preset, tuple(RECIPES))
    seed = check_whole("seed", seed)
    steps = None if steps is None else check_whole("steps", steps, 1, MOST_STEPS)
    codes = None if codes is None else check_whole("codes", codes, 2, MOST_CODES)
    chosen = character_list(objs)
    if not chosen:
        raise RestrideError("No characters were given to learn from.")
    python = preferences.training_python()
    loaded = yield from _load_all.steps(chosen)
    # An undo replaces every object, so from here on they are known by their session ids.
    names = {obj.session_uid: obj.name for obj in chosen}
    notes = [note for each in loaded for note in each.library.notes]
    footfalls = [each.footfalls for each in loaded]
    training_set = yield from make_training_set(footfalls, preset, seed, steps, codes)
    trained = yield from wait(train(training_set, python))

    repertoires, stats = [], []
    for own, model in zip(footfalls, trained.models, strict=True):
        aligned = model if training_set.recipe.guided else (yield from align_to_footfalls(own, model))
        repertoires.append(LearnedRepertoire(own, aligned))
        stats.append((yield from summarise(repertoires[-1])))
    found = {obj.session_uid: obj for obj in bpy.data.objects}
    if gone := [name for key, name in names.items() if key not in found]:
        raise RestrideError(f"'{gone[0]}' was deleted during the training. Nothing was changed.")
    by_name = {found[key].name: each for key, each in zip(names, stats, strict=True)}
    report = _report(by_name, trained, training_set.recipe.steps, notes)
    summary = f"{len(report.shared)} of {report.codes} codes shared, overlap {report.overlap:.0%}"
    for key, repertoire, own_stats in zip(names, repertoires, stats, strict=True):
        finish(_store(found[key], repertoire, own_stats, summary))  # at once, so that it cannot be cancelled
    return report


def _store(obj: Object, learned: LearnedRepertoire, stats: CodebookStats, summary: str) -> Steps[None]:
    store_model(obj, learned.model, stats, summary)
    yield from keep_learned(obj, learned)
    # An object with no list of clips gets one, so that a result can play without becoming its only clip.
    if not has_clips(obj) and (playing := character_of(obj).playing()):
        entry_for(obj, character_of(obj).add_source(playing))
    for phase_track in (yield from learned.phase_tracks()):
        store_clip_chart(obj, phase_track, (yield from learned.codes([phase_track])))


def _report(
    stats: dict[str, CodebookStats], trained: TrainingResult, steps: int, notes: list[str]
) -> ManifoldReport:
    common = np.min([own.usage for own in stats.values()], axis=0)
    warnings, gaits = [*notes, *trained.warnings], {}
    for name, own in stats.items():
        gaits[name] = tuple(np.where(own.usage > 0, ACTIVITY_NAMES[own.gait], "").tolist())
        if (alone := own.usage[common <= LEAST_USAGE].sum()) > MOST_UNSHARED:
            warnings.append(f"{alone:.0%} of the motion of '{name}' has codes that another character lacks.")
    return ManifoldReport(
        codes=len(common),
        shared=tuple(np.flatnonzero(common > LEAST_USAGE).tolist()),
        overlap=float(common.sum()),
        usage={name: own.usage for name, own in stats.items()},
        gaits=gaits,
        frequencies={name: own.frequency for name, own in stats.items()},
        loss=trained.loss,
        steps=steps,
        seconds=trained.seconds,
        device=trained.device,
        warnings=tuple(warnings),
    )


@Job
def learn_manifold(
    objs: Object | Iterable[Object],
    *,
    seed: int = 0,
    preset: str = "QUICK",
    steps: int | None = None,
    codes: int | None = None,
) -> Steps[ManifoldReport]:
    """Train one phase manifold on all the clips of these characters, and store each one's encoder on it.

    `preset` is "QUICK", which is guided by the footfalls and labels, or "PAPER", which uses neither.
    `steps` and `codes` override what it takes from the amount of motion.
    """
    return (yield from learning(objs, seed, preset, steps, codes, lambda stage: stage))


def forget_manifold(obj: Object) -> None:
    """Remove the character's encoder. Its transfers go on without the codes."""
    forget_model(character_of(obj).obj)


def installing(wheels: str | Path | None = None) -> Steps[Path]:
    """`install_torch` outside a transaction, so that the user may work meanwhile."""
    own = preferences.preferences()
    wheels = wheels or (own.wheels if own else None)
    if not wheels and not bpy.app.online_access:
        raise RestrideError(
            "Installing torch needs a download. Turn on Allow Online Access in Preferences > System, "
            "or choose a folder of wheels."
        )
    if wheels and not isinstance(wheels, str | os.PathLike):
        raise RestrideError(f"wheels is {wheels!r}, and must be the path of a folder.")
    folder = Path(wheels).expanduser().absolute() if wheels else None
    home = preferences.environments(create=True)
    python = yield from make_environment(home, preferences.base_pythons(), folder)
    if own := preferences.preferences():
        own.training_python = ""
    return python


@Job
def install_torch(wheels: str | Path | None = None) -> Steps[Path]:
    """The Python of a new private environment with CPU torch, from a folder of `wheels` or by download."""
    return (yield from installing(wheels))
