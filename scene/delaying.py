"""Playing animation later than it is keyed. The exporters take the scene's range, which is never negative."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from bpy.types import Action, Key, NlaStrip, Object

from .blocks import compat
from .blocks.checksums import influences
from .blocks.evaluation import get_floats, set_floats
from .blocks.playing import base_strip, live_strips
from .properties.rows import store
from .staging import remove


@contextmanager
def delayed(objects: list[Object], frames: int) -> Iterator[None]:
    """Within the block, these objects and all that moves them play so many frames later."""
    blocks = influences(objects) if frames else {}
    with ExitStack() as undo:
        for owner in (each for each in blocks if isinstance(each, Object | Key) and not each.library):
            strips = live_strips(owner)
            if base := base_strip(owner):
                strips.append(base)
            for strip in reversed(strips):  # the last first, since a strip cannot move past the next one
                undo.callback(_move, strip, strip.frame_start)
                _move(strip, strip.frame_start + frames)
            if action := owner.animation_data and owner.animation_data.action:
                later, slot = _later_copy(action, frames), compat.slot_of(owner.animation_data)
                undo.callback(remove, [later])
                undo.callback(compat.assign, owner, action, slot)
                compat.assign(owner, later, slot)
        yield


def _move(strip: NlaStrip, start: float) -> None:
    strip.frame_start_ui = start


def _later_copy(action: Action, frames: int) -> Action:
    copy: Action = action.copy()
    for curve in compat.fcurves(copy):
        for name in ("co", "handle_left", "handle_right"):
            points = get_floats(curve.keyframe_points, name, 2)
            points[:, 0] += frames
            set_floats(curve.keyframe_points, name, points)
    store(copy, frame_end=action.frame_end + frames, frame_start=action.frame_start + frames)
    return copy
