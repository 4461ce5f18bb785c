"""NLA strips that play an action on its own frames."""

import bpy
from bpy.types import Action, NlaStrip

from ..properties.rows import store
from ..staging import made
from . import compat
from .compat import Animated
from .keys import Channel, write_channels


def add_take(owner: Animated, name: str, channels: list[Channel], first_frame: int, count: int) -> None:
    """Put these keys on a track of their own. Exporters write such a track as an animation of its name."""
    action = made(bpy.data.actions.new(name))
    write_channels(action, owner, channels, first_frame)
    set_frames(action, range(first_frame, first_frame + count))
    compat.assign(owner, action)
    strip = compat.push_down(owner.animation_data)
    owner.animation_data.nla_tracks[-1].name = strip.name = name
    strip.extrapolation = "NOTHING"


def set_frames(action: Action, frames: range) -> None:
    # The end first: Blender keeps the start from passing it.
    store(action, use_frame_range=True, frame_end=frames[-1], frame_start=frames[0])
    store(action, frame_end=frames[-1])


def fit_strip(strip: NlaStrip) -> None:
    """Let a strip that is alone on its track play all of its action, on the action's own frames."""
    first, last = strip.action.frame_range[:]
    store(strip, action_frame_end=last, action_frame_start=first)
    store(strip, action_frame_end=last, scale=1, repeat=1, frame_start_ui=first)


def is_retimed(strip: NlaStrip) -> bool:
    """Whether it no longer plays its action once, on the action's own frames."""
    changes = abs(strip.frame_start - strip.action_frame_start), abs(strip.scale - 1), strip.repeat - 1
    return bool(max(changes) > 1e-3 or strip.use_reverse)
