"""Learning a manifold, and setting up the Python that does it."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..core.arrays import Floats
from ..core.errors import RestrideError
from ..core.manifold.codebook_stats import overlap, shared_codes, survey
from ..core.manifold.recipes import RECIPES
from ..core.manifold.training import train
from ..core.manifold.training_set import prepare, taught, trained_models
from ..core.manifold.views import SHARED
from ..core.steps import Steps
from ..core.transfer.gaits import NAMES
from ..core.transfer.repertoire import Repertoire
from ..scene.clips import entry_for
from ..scene.kinds import character_list, character_of
from ..scene.library import Library
from ..scene.manifold import preferences
from ..scene.manifold.environment import make_environment
from ..scene.manifold.performers import Performer, keep_learned, open_performer
from ..scene.selection import has_clips
from ..scene.storage.manifolds import forget_model, store_chart, store_model
from .job import Job, check_choice, check_whole

MOST_CODES = 512
Waiting = Callable[[Steps[Any]], Steps[Any]]


@dataclass(frozen=True)
class ManifoldReport:
    """Everything by character is keyed by the object's name."""

    codes: int
    shared: tuple[int, ...]  # the codes that every character uses
    overlap: float  # of the characters' histograms, 0 to 1
    usage: dict[str, Floats]  # (codes,): shares of its motion, with its gaits weighted alike
    gaits: dict[str, tuple[str, ...]]  # what it mostly does in each code; "" for an unused one
    frequencies: dict[str, Floats]  # (codes,): cycles per second, as recorded
    loss: float
    steps: int
    seconds: float  # in the training loop
    device: str
    warnings: tuple[str, ...]


@Job
def _open_all(objs: list[Object]) -> Steps[list[Performer]]:
    performers = []
    for obj in objs:
        performers.append((yield from open_performer(Library(character_of(obj)))))
    return performers


def learning(
    objs: Object | Iterable[Object],
    seed: int,
    preset: str,
    steps: int | None,
    codes: int | None,
    wait: Waiting,
) -> Steps[ManifoldReport]:
    """`wait` wraps the long stage, which holds no Blender data: the user may work, and undo, meanwhile."""
    check_choice("preset", preset, tuple(RECIPES))
    seed = check_whole("seed", seed)
    steps = None if steps is None else check_whole("steps", steps, 1, 10**8)
    codes = None if codes is None else check_whole("codes", codes, 2, MOST_CODES)
    chosen = character_list(objs)
    if not chosen:
        raise RestrideError("No characters were given to learn from.")
    python = preferences.training_python()
    performers = yield from _open_all.steps(chosen)
    names = {obj.session_uid: obj.name for obj in chosen}
    # An object with no list of clips gets one, so that a result can play without becoming its only clip.
    unlisted = {each.obj.session_uid for each in performers if not has_clips(each.obj)}
    plains, notes = (
        [each.plain for each in performers],
        [note for each in performers for note in each.library.notes],
    )
    lesson = yield from prepare(plains, preset, seed, steps, codes)
    learned = yield from wait(train(lesson, python))

    repertoires, atlases, rhythms = [], [], []
    for plain, model in zip(plains, trained_models(lesson, learned), strict=True):
        repertoires.append((yield from taught(plain, model, lesson.recipe)))
        atlases.append((yield from survey(repertoires[-1])))
        rhythms.append((yield from repertoires[-1].rhythms()))
    found = {obj.session_uid: obj for obj in bpy.data.objects}
    if gone := [name for key, name in names.items() if key not in found]:
        raise RestrideError(f"'{gone[0]}' was deleted during the training. Nothing was changed.")
    report = _report([found[key].name for key in names], atlases, learned, lesson.recipe.steps, notes)
    for key, plain, repertoire in zip(names, plains, repertoires, strict=True):
        yield from keep_learned(found[key], plain, repertoire)
    summary = f"{len(report.shared)} of {report.codes} codes shared, overlap {report.overlap:.0%}"
    for key, repertoire, atlas, own in zip(names, repertoires, atlases, rhythms, strict=True):
        _store(found[key], repertoire, atlas, summary, key in unlisted)
        for rhythm in own:
            store_chart(found[key], rhythm, learned=True)
    return report


def _store(
    obj: Object, repertoire: Repertoire, atlas: dict[str, Floats], summary: str, unlisted: bool
) -> None:
    assert repertoire.model is not None
    store_model(obj, repertoire.model, atlas, summary)
    character = character_of(obj)
    if unlisted and (playing := character.playing()):
        entry_for(obj, character.add_source(playing))


def _report(
    names: list[str], atlases: list[dict[str, Floats]], learned: dict[str, Any], steps: int, notes: list[str]
) -> ManifoldReport:
    usages = [atlas["usage"] for atlas in atlases]
    warnings = [*notes, *learned["notes"]]
    for name, usage in zip(names, usages, strict=True):
        alone = usage[np.min(usages, axis=0) <= SHARED].sum()
        if alone > 0.25:
            warnings.append(f"{alone:.0%} of the motion of '{name}' has codes that another character lacks.")
    by_name = dict(zip(names, atlases, strict=True))
    return ManifoldReport(
        codes=len(usages[0]),
        shared=shared_codes(usages),
        overlap=overlap(usages),
        usage=dict(zip(names, usages, strict=True)),
        gaits={
            name: tuple(
                NAMES[gait] if used else "" for gait, used in zip(own["gait"], own["usage"], strict=True)
            )
            for name, own in by_name.items()
        },
        frequencies={name: own["frequency"] for name, own in by_name.items()},
        loss=learned["loss"],
        steps=steps,
        seconds=learned["seconds"],
        device=learned["device"],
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

    `preset` is "QUICK" or "PAPER". `steps` and `codes` override what it takes from the amount of motion.
    """
    return (yield from learning(objs, seed, preset, steps, codes, lambda stage: stage))


def forget_manifold(obj: Object) -> None:
    """Remove the character's encoder. Its transfers go back to the phase of the footfalls."""
    forget_model(character_of(obj).obj)


def installing(wheels: str | Path | None = None) -> Steps[Path]:
    own = preferences.preferences()
    wheels = wheels or (own and own.wheels)
    if not wheels and not bpy.app.online_access:
        raise RestrideError(
            "Installing torch needs a download. Turn on Allow Online Access in Preferences > System, "
            "or choose a folder of wheels."
        )
    if wheels and not isinstance(wheels, str | os.PathLike):
        raise RestrideError(f"wheels is {wheels!r}, and must be the path of a folder.")
    folder = Path(wheels).expanduser().absolute() if wheels else None
    python = yield from make_environment(
        preferences.environments(create=True), preferences.base_pythons(), folder
    )
    if own := preferences.preferences():
        own.training_python = ""
    return python


@Job
def install_torch(wheels: str | Path | None = None) -> Steps[Path]:
    """A private environment with CPU torch, from a folder of `wheels` or by download. Gives its Python."""
    return (yield from installing(wheels))
