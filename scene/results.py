"""A character's results: which one a job may write over, and the report that each one carries."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Object

from ..core.arrays import Floats
from ..core.maths.signals import runs
from ..core.motion.body import Performance
from ..core.motion.clip import Clip
from ..core.motion.cues import UnmetCue
from ..core.motion.plan import Plan
from ..core.motion.quality import Quality, Trouble
from . import session
from .blocks.playing import active_action, base_strip
from .blocks.strips import is_retimed
from .character import Character
from .properties.character import settings_of
from .properties.links import set_link
from .properties.result import record_of
from .properties.rows import set_lines, set_rows, store
from .selection import characters, has_clips
from .storage import FORMAT, write_arrays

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
    unmet: tuple[UnmetCue, ...] = field(default=(), kw_only=True)  # each is among the warnings too

    @property
    def clip(self) -> str:
        """The name of the clip that plays first."""
        return self.sources[0].clip


def spans_of(plan: Plan, first_frame: int) -> tuple[Span, ...]:
    """The plan's spans, in scene frames. A cycle that plays on starts a new one each time round."""
    in_blend = np.isin(plan.piece, plan.piece[plan.weight > 0])
    wraps = (np.diff(plan.side(0, Clip.frame_at), prepend=0) < 0) & ~in_blend
    starts = np.flatnonzero((np.diff(plan.piece, prepend=-1) != 0) | wraps).tolist()
    spans = []
    for start, stop in zip(starts, [*starts[1:], len(plan)], strict=True):
        blends = bool(plan.weight[start:stop].any())
        last_side = 1 if blends else 0  # a blend ends in its second clip
        first_clip, last_clip = plan.clips[plan.clip[start, 0]], plan.clips[plan.clip[start, last_side]]
        span = Span(
            frame_start=first_frame + start,
            frame_end=first_frame + stop - 1,
            clip=first_clip.name,
            clip_start=float(first_clip.frame_at(plan.row[start, 0])),
            clip_end=float(last_clip.frame_at(plan.row[stop - 1, last_side])),
            into=last_clip.name if blends else None,
            cost=float(plan.cost[start]),
        )
        spans.append(span)
    return tuple(spans)


def find_link(obj: Object, key: str, partner: Object | None = None) -> Any:
    """The link to the result that the same job made before; None if there is none."""
    return next(
        (link for link in settings_of(obj).results if (link.key, link.partner) == (key, partner)), None
    )


def why_kept(character: Character, result: ID) -> str:
    """Why no job may write over this result, in words; "" if one may."""
    key = ("kept", character.obj.session_uid, result.session_uid)
    return session.reading(key, lambda: _why_kept(character, result))


def _why_kept(character: Character, result: ID) -> str:
    for uid in (result.session_uid, character.obj.session_uid, session.CONTENTS):
        session.watches(uid)
    record = record_of(result)
    if result.library or result.override_library:
        return "it comes from another file"
    if record.format > FORMAT:
        return "a newer Restride made it"
    if record.kept:
        return "you have set it to Keep"
    if record.name != result.name:
        return "you have renamed or copied it"
    if result.asset_data or _is_used_elsewhere(character.obj, result):
        return "it is used elsewhere"
    strip = base_strip(character.obj)
    if strip and strip.action == result and is_retimed(strip):
        return "you have moved, scaled or reversed its strip"
    return character.edit_of(result)


def _is_used_elsewhere(obj: Object, result: Any) -> bool:
    """Whether anything but the character uses its result.

    A duplicated character links to its original's results too. They belong to whoever plays them.
    """
    if isinstance(result, Object):
        as_clip = any(entry.object == result for each in characters() for entry in settings_of(each).clips)
        return as_clip or has_clips(result) or (_links_to(result) > 1 and record_of(result).maker != obj.name)
    plays = active_action(obj) == result
    own_users = sum([1, result.use_fake_user, plays])  # the first is the character's link
    others = result.users - own_users
    if others:
        others -= _uses_by_stand_ins(result)
    if others and plays:
        others -= _links_to(result) - 1  # those of duplicates
    return bool(others > 0)


def _uses_by_stand_ins(action: ID) -> int:
    """How many of an action's users are on the stand-ins of a job that is running."""
    count = 0
    for obj in filter(session.is_scratch, bpy.data.objects):
        animation = obj.animation_data
        strips = [strip for track in getattr(animation, "nla_tracks", ()) for strip in track.strips]
        users = filter(None, [animation, *strips, *settings_of(obj).results])
        count += sum(user.action == action for user in users)
    return count


def _links_to(result: ID) -> int:
    return sum(
        result in (link.action, link.object) for each in characters() for link in settings_of(each).results
    )


def set_result(obj: Object, key: str, partner: Object | None, result: ID, *, is_take: bool) -> Any:
    """Note `result` as the one that this job updates from now on. Gives its link."""
    links = settings_of(obj).results
    link = find_link(obj, key, partner) or links.add()
    last = max(each.serial for each in links)
    serial = link.serial if link.serial == last > 0 else last + 1
    action, shown = (None, result) if isinstance(result, Object) else (result, None)
    store(link, key=key, partner=partner, action=action, object=shown, serial=serial if is_take else 0)
    store(record_of(result), format=FORMAT, key=key, name=result.name, maker=obj.name)
    return link


def write_record(
    obj: Object,
    result: ID,
    summary: Result,
    troubles: list[Trouble],
    arrays: Mapping[str, Floats],
) -> None:
    """What the Result panel and the overlays show."""
    record, first, quality = record_of(result), summary.frame_start, summary.quality
    store(record, frame_start=first, frame_end=summary.frame_end)
    store(record, slide=quality.slide, gap=quality.gap, worst_frame=quality.worst_frame)
    set_lines(record.warnings, summary.warnings)
    set_rows(
        record.troubles,
        (
            {"name": each.message, "first": each.first, "last": each.last, "worst": each.worst}
            for each in troubles[:MOST_TROUBLES]
        ),
    )
    set_rows(
        record.unmet,
        (
            {"name": cue.message, "kind": cue.kind, "share": cue.share, "place": cue.place}
            for cue in summary.unmet
        ),
    )
    record.spans.clear()
    for span in summary.sources:
        row = record.spans.add()
        row.name, row.into, row.cost = span.clip, span.into or "", span.cost
        row.frames, row.clip_frames = (span.frame_start, span.frame_end), (span.clip_start, span.clip_end)
        set_link(obj, row, "name")
        set_link(obj, row, "into")
    write_arrays(record, arrays)


def trail_arrays(performance: Performance, first: int) -> dict[str, Floats]:
    """For a result's record: where it goes and where its feet land. `first` is its first scene frame.

    A row of "trail" is frame, x, y, z. A row of "plants" is foot, first frame, last frame, x, y, z.
    """
    trail, feet = performance.plan.track.position, performance.feet
    shown = np.unique(np.linspace(0, len(trail) - 1, MOST_TRAIL_POINTS).astype(int))
    plants = [
        (foot, first + start, first + stop - 1, *feet[(start + stop) // 2, foot])
        for foot, planted in enumerate(performance.contacts.T)
        for start, stop in runs(planted)
    ]
    return {
        "trail": np.column_stack([first + shown, trail[shown]]),
        "trail yaw": performance.plan.track.yaw[shown],
        "plants": np.reshape(plants, (-1, 6)),
    }
