"""The end of every job: perform a plan, write it, judge it, and let it play."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import bpy

from ..core.arrays import Floats
from ..core.clip import Clip, Track
from ..core.path.polyline import Path
from ..core.plan import Plan
from ..core.quality import assess, troubles
from ..core.slopes import drape, lean
from ..core.steps import Steps
from ..scene import results
from ..scene.character import Character
from ..scene.clips import ClipSource
from ..scene.holds import read_holds
from ..scene.kinds import character_of
from ..scene.results import Result
from ..scene.terrain import read_terrain

MOST_WARNINGS = 3  # about places in the result; the panel lists more


@dataclass(frozen=True)
class Order:
    """What a job has planned."""

    job: str
    name: str  # of the result. The same job replaces its earlier result of the same name
    clips: list[tuple[ClipSource, Clip]]
    plan: Plan
    lock_feet: bool = True
    kept: slice | None = None  # the frames to write, if not all
    shown_track: Track | None = None  # where to stand the solved poses, if not on the plan's track
    ground: Any = None  # a mesh object or a collection
    path: Path | None = None
    distance: Floats | None = None  # how far along `path` each frame is meant to be
    warnings: tuple[str, ...] = ()
    in_place: bool = False  # write over the earlier result, which is quicker but cannot be taken back


def open_clips(
    obj: bpy.types.Object, *names: str | None
) -> Steps[tuple[Character, list[tuple[ClipSource, Clip]]]]:
    character = character_of(obj)
    sources = [character.source(name) for name in names]
    yield from character.load()
    clips = []
    for source in sources:
        clips.append((source, (yield from character.clip(source))))
    return character, clips


def deliver(character: Character, order: Order) -> Steps[Result]:
    return (yield from stage(character, order))()


def stage(character: Character, order: Order) -> Steps[Callable[[], Result]]:
    """Make the result, and give the call that lets it play. Until then nothing that exists has changed."""
    kept, first = order.kept or slice(None), bpy.context.scene.frame_start
    plan, size, over_nothing = order.plan, character.body.size, list[tuple[int, int]]()
    if order.ground is not None:
        plan, over_nothing = drape(plan, read_terrain(order.ground), size)
    if order.kept is None:  # a cycle is at no particular time of the shot
        plan = replace(plan, holds=read_holds(character, len(plan)))
    performance = yield from character.body.perform(lean(plan, size), lock_feet=order.lock_feet)
    quality = assess(performance, kept, first, order.path, order.distance)
    faults = troubles(performance, kept, first, size)
    if order.shown_track is not None:
        feet = order.shown_track.to_world(performance.plan.track.to_local(performance.feet))
        performance = replace(performance, plan=replace(order.plan, track=order.shown_track), feet=feet)
    warnings = [note for source, clip in order.clips for note in (*source.notes, *clip.notes)]
    if order.lock_feet and len(performance.contacts) > 1 and not performance.contacts.any():
        lacking = "foot plants" if performance.contacts.shape[1] else "legs"
        warnings.append(
            f"No {lacking} were found, so nothing holds the feet. Set them in the Character panel."
        )
    for start, stop in over_nothing[:1]:
        warnings.append(
            f"There is no ground under frames {first + start} to {first + stop - 1}, so the height is held."
        )
    warnings += [*order.warnings, *performance.notes, *(fault.message for fault in faults[:MOST_WARNINGS])]

    key = f"{order.job}: {order.name}"
    previous = results.replaceable(character, key)
    made = yield from character.write(
        performance, kept, order.name, first, previous if order.in_place else None
    )
    plan, warnings = order.plan[kept], warnings + character.notes
    spans = results.spans_of(plan, first)
    summary = Result(
        character.obj, first, first + len(plan) - 1, spans, quality, tuple(dict.fromkeys(warnings))
    )
    record = results.write_record(made, summary, faults, performance, kept)
    record.key, record.clip = key, order.clips[0][0].name
    record.fingerprint = record.fingerprint or character.fingerprint(made)  # `write` may know it already

    def adopt() -> Result:
        for source, clip in order.clips:
            character.remember(source, clip)
        record.clip_number = character.settings.clips[record.clip].number
        return replace(summary, object=results.adopt(character, key, made, previous))

    return adopt
