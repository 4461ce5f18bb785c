"""A character's results: which one a job may replace, and the report that each one carries."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import ID, Object

from ..core.body import Performance
from ..core.clip import Clip
from ..core.plan import Plan
from ..core.quality import Quality, Trouble
from ..core.signals import runs
from .cache import once_a_drag
from .character import Character
from .settings import FORMAT, record_of, set_lines, store_array

MOST_TROUBLES = 50
MOST_TRAIL_POINTS = 4000


@dataclass(frozen=True)
class Span:
    """A stretch of a result: one clip playing, or one blending into another."""

    frame_start: int
    frame_end: int
    clip: str
    clip_start: float  # the clip's own frame at `frame_start`
    clip_end: float  # at `frame_end`; in a blend, that of `into`
    into: str | None = None
    cost: float = 0.0


@dataclass(frozen=True)
class Result:
    object: Object
    frame_start: int
    frame_end: int
    sources: tuple[Span, ...]
    quality: Quality
    warnings: tuple[str, ...]

    @property
    def clip(self) -> str:
        """The name of the clip that plays first."""
        return self.sources[0].clip


def spans_of(plan: Plan, first_frame: int) -> tuple[Span, ...]:
    """A cycle that plays on starts a new span each time round."""
    in_blend = np.isin(plan.piece, plan.piece[plan.weight > 0])
    wraps = (np.diff(plan.side(0, Clip.frame_at), prepend=0) < 0) & ~in_blend
    starts = np.flatnonzero((np.diff(plan.piece, prepend=-1) != 0) | wraps).tolist()
    spans = []
    for start, stop in zip(starts, [*starts[1:], len(plan)], strict=True):
        a, b = (plan.clips[index] for index in plan.clip[start])
        blends = bool(plan.weight[start:stop].any())
        b = b if blends else a
        frames = float(a.frame_at(plan.row[start, 0])), float(b.frame_at(plan.row[stop - 1, int(blends)]))
        into = b.name if blends else None
        spans.append(
            Span(first_frame + start, first_frame + stop - 1, a.name, *frames, into, float(plan.cost[start]))
        )
    return tuple(spans)


def replaceable(character: Character, key: str) -> ID | None:
    """The result that the same job made before, unless the user has kept, renamed, edited or used it."""
    link = character.settings.results.get(key)
    result: ID | None = link and (link.action or link.object)
    if result is None or result.library:
        return None
    record = record_of(result)
    if record.kept or record.name != result.name or result.asset_data or character.is_used(result):
        return None
    untouched = once_a_drag(
        ("untouched", result.session_uid), lambda: record.fingerprint == character.fingerprint(result)
    )
    return result if untouched else None


def adopt(character: Character, key: str, result: ID, previous: ID | None) -> Object:
    """Let `result` play in place of `previous`, which is removed."""
    shown = character.play(result)
    links = character.settings.results
    link = links.get(key) or links.add()
    link.name = key
    setattr(link, "object" if isinstance(result, Object) else "action", result)
    links.move(links.find(key), len(links) - 1)
    if previous is not None and previous != result:
        name = previous.name
        character.discard(previous)
        result.name = name
    record_of(result).name = result.name
    return shown


def write_record(
    result: ID, summary: Result, troubles: list[Trouble], performance: Performance, kept: slice
) -> Any:
    record = record_of(result)
    record.format, record.frame_start, record.frame_end = FORMAT, summary.frame_start, summary.frame_end
    quality = summary.quality
    record.slide, record.gap, record.worst_frame = quality.slide, quality.gap, quality.worst_frame
    set_lines(record.warnings, summary.warnings)
    record.troubles.clear()
    for trouble in troubles[:MOST_TROUBLES]:
        item = record.troubles.add()
        item.name, item.first, item.last, item.worst = (
            trouble.message,
            trouble.first,
            trouble.last,
            trouble.worst,
        )
    record.spans.clear()
    for span in summary.sources:
        item = record.spans.add()
        item.name, item.into, item.cost = span.clip, span.into or "", span.cost
        item.frames, item.clip_frames = (span.frame_start, span.frame_end), (span.clip_start, span.clip_end)
    trail, feet = performance.plan.track.position[kept], performance.feet[kept]
    rows = np.unique(np.linspace(0, len(trail) - 1, MOST_TRAIL_POINTS).astype(int))
    store_array(record, "trail", np.column_stack([summary.frame_start + rows, trail[rows]]))
    plants = [
        (foot, summary.frame_start + start, summary.frame_start + stop - 1, *feet[(start + stop) // 2, foot])
        for foot, planted in enumerate(performance.contacts[kept].T)
        for start, stop in runs(planted)
    ]
    store_array(record, "plants", np.array(plants, float))
    return record
