"""What can be dragged in the viewport and the timeline, and where each thing shows."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from bpy.types import Context, Object, Region

from ..core.arrays import Floats
from ..scene.blocks.evaluation import exists, world_matrix
from ..scene.properties.character import settings_of
from ..scene.properties.result import job_of, record_of
from ..scene.properties.rows import Group
from ..scene.selection import active_character, playing_result
from ..scene.storage import read_arrays
from .pointer import project
from .shown_cues import Cue, cue_line, cues_of

if TYPE_CHECKING:  # it brings SciPy with it
    from ..core.maths.anchors import DrawnLine

POLE, CAPTION_HEIGHT, DOT_WIDTH, LETTER_WIDTH = 34, 17, 20, 6.5  # pixels
ARROW = 0.9  # body sizes: the length of a stop's arrow
SPEED_SECONDS = 1.0  # a speed's arrow reaches as far along the path as the body gets in this time
STANDING = 0.2  # body sizes a second: slower than this, the timeline shows the body as stopped
STOP_REACH = 0.4  # body sizes from a stop's place, within which standing counts as that stop
TIMELINE_ROW = 36  # pixels from the timeline's bottom to its cues
TIMELINE_DRAGS = {"STOP": "LENGTH", "GESTURE": "LENGTH", "MARKER": "FRAME"}  # by the kind of cue
SIZES_IN_PATH = 20  # how many body sizes long a path is taken to be, until the size is detected
TANGENT_STEP = 0.005  # of the path's length: the piece over which its direction is taken


class ShownPlant(NamedTuple):
    foot: int
    middle: int  # the scene frame half way through it
    height: float


class Handle(NamedTuple):
    does: str  # MOVE, FACE, SPEED or STEP in the viewport; FRAME or LENGTH in the timeline
    pixel: Floats  # (2,), in the region
    base: Floats  # (2,): where its pole, its arrow or its bar starts
    cue: Cue | None = None
    plant: ShownPlant | None = None


def shown_character(context: Context) -> Object | None:
    """The active character, if the user wants its overlays."""
    obj = active_character(context)
    return obj if obj and settings_of(obj).show_overlay else None


def shown_record(context: Context) -> Group:
    """The record of the result that the shown character plays, or None."""
    obj = shown_character(context)
    result = obj and playing_result(obj)
    return record_of(result) if result else None


def plants_of(record: Group) -> tuple[Floats, Floats, Floats, Floats]:
    """A result's plants: their feet, their first frames, their last frames and their (plants, 3) places."""
    plants = read_arrays(record).get("plants", np.zeros((0, 6)))
    return plants[:, 0], plants[:, 1], plants[:, 2], plants[:, 3:]


def trail_of(record: Group) -> tuple[Floats, Floats]:
    """Scene frames of a result, and the (frames, 3) places at which it stands on them."""
    trail = read_arrays(record).get("trail", np.zeros((0, 4)))
    return trail[:, 0], trail[:, 1:]


def shown_shot(context: Context) -> "tuple[DrawnLine, list[Cue], float] | None":
    """The shown character's path, cues and size. None if it has no cues in use."""
    obj = shown_character(context)
    cues = cues_of(context, obj) if obj and settings_of(obj).source == "ALL" else []
    line = cue_line(context, obj) if cues else None
    if not line or not line.length:
        return None
    return line, cues, settings_of(obj).size or line.length / SIZES_IN_PATH


def is_faced(cue: Cue) -> bool:
    """Whether a stop has an object or a point to face."""
    return bool(exists(cue.row.target) or cue.row.use_facing_point)


def facing_direction(cue: Cue, line: "DrawnLine") -> Floats:
    """(3,), level and of length one: towards what a stop faces, or else the way that the body came."""
    place, behind, ahead = line.at([cue.share, cue.share - TANGENT_STEP, max(cue.share, TANGENT_STEP)])
    towards = ahead - behind
    if is_faced(cue):
        row = cue.row
        towards = np.array(world_matrix(row.target).translation if exists(row.target) else row.facing_point)
        towards -= place
    return towards * [1, 1, 0] / (np.hypot(*towards[:2]) or 1)


def cue_handles(context: Context, region: Region) -> list[Handle]:
    """The cues' handles in a 3D viewport. A flag that would cover another handle gets a longer pole."""
    if not (shot := shown_shot(context)):
        return []
    line, cues, size = shot
    scale = context.preferences.system.ui_scale
    handles, places = list[Handle](), line.at([cue.share for cue in cues])
    bases = project(region, places)
    for cue, place, base in zip(cues, places, bases, strict=True):
        if cue.stands:
            tip = place + ARROW * size * facing_direction(cue, line)
            handles.append(Handle("FACE", project(region, tip[None])[0], base, cue))
        elif cue.kind == "SPEED" and cue.row.speed:
            tip = line.at([cue.share + cue.row.speed * SPEED_SECONDS / line.length])
            handles.append(Handle("SPEED", project(region, tip)[0], base, cue))
    for cue, base in zip(cues, bases, strict=True):
        flag = Handle("MOVE", base + [0, POLE * scale], base, cue)
        while any(_overlap(flag, other, scale) for other in handles):
            flag = flag._replace(pixel=flag.pixel + [0, CAPTION_HEIGHT * scale])
        handles.append(flag)
    return [each for each in handles if np.isfinite([each.pixel, each.base]).all()]


def _overlap(one: Handle, other: Handle, scale: float) -> bool:
    """Whether two handles cover each other, counting the caption to the right of a flag."""
    left, right = (one, other) if one.pixel[0] < other.pixel[0] else (other, one)
    width = DOT_WIDTH + (LETTER_WIDTH * len(left.cue.caption) if left.does == "MOVE" else 0)
    return bool((np.abs(right.pixel - left.pixel) < np.array([width, CAPTION_HEIGHT - 1]) * scale).all())


def step_handles(context: Context, region: Region) -> list[Handle]:
    """The footprints of a result that follows a path."""
    record = shown_record(context)
    if not record or job_of(record) not in ("follow_path", "synthesize"):
        return []
    feet, firsts, lasts, places = plants_of(record)
    pixels, handles = project(region, places), []
    for foot, first, last, place, pixel in zip(feet, firsts, lasts, places, pixels, strict=True):
        if np.isfinite(pixel).all():
            plant = ShownPlant(int(foot), int(first + last) // 2, float(place[2]))
            handles.append(Handle("STEP", pixel, pixel, plant=plant))
    return handles


def frame_pixels(region: Region, frames: Floats) -> Floats:
    """The x, in the pixels of a timeline, of each frame."""
    corners = np.array([region.view2d.region_to_view(x, 0) for x in (0, region.width)])
    left, right = corners[:, 0]  # the frames at the region's edges
    return (frames - left) * region.width / (right - left)


def cue_frames(context: Context) -> list[tuple[Cue, float, float]]:
    """Each cue, with the frames on which the result gets to it and leaves it. A marker has its own frame."""
    shot, record = shown_shot(context), shown_record(context)
    if not shot:
        return []
    line, cues, size = shot
    timed = [(cue, cue.row.frame, cue.row.frame) for cue in cues if cue.kind == "MARKER"]
    if not record or job_of(record) != "synthesize":
        return timed
    frames, places = trail_of(record)
    if len(frames) < 2:
        return timed
    points, fps = places[:, :2], context.scene.render.fps / context.scene.render.fps_base
    is_standing = np.hypot(*np.gradient(points, frames, axis=0).T) * fps < STANDING * size
    walked = type(line)(places, controls=0)  # importing `DrawnLine` would bring SciPy with it
    for cue in (cue for cue in cues if cue.kind != "MARKER"):
        place = line.at([cue.share])[0]
        walked_share = walked.nearest(place, cue.share)[0]
        nearest = round(walked.anchor(walked_share).parameter * (len(frames) - 1))
        first = last = frames[nearest]
        if cue.stands:
            is_away = np.hypot(*(points - place[:2]).T) > STOP_REACH * size
            visit = np.cumsum(is_away)  # the same number for as long as the body stays near the place
            still = frames[(visit == visit[nearest]) & ~is_away & is_standing]
            if len(still):
                first, last = still[0], still[-1]
            if cue.row.seconds:
                last = first + cue.row.seconds * fps
        timed.append((cue, float(first), float(last)))
    return timed


def timeline_handles(context: Context, region: Region) -> list[Handle]:
    """One for each cue. Those of gaits and speeds only show, and do nothing."""
    scale, handles = context.preferences.system.ui_scale, []
    height = min(TIMELINE_ROW * scale, region.height - CAPTION_HEIGHT / 2 * scale)
    for cue, *frames in cue_frames(context):
        start, end = (np.array([x, height]) for x in frame_pixels(region, np.array(frames)))
        handles.append(Handle(TIMELINE_DRAGS.get(cue.kind, ""), end, start, cue))
    return handles


def handle_at(context: Context, pixel: Floats, radius: float) -> Handle | None:
    """The nearest within `radius` pixels, in the context's region. A cue comes before a footprint."""
    finders = (cue_handles, step_handles) if context.area.type == "VIEW_3D" else (timeline_handles,)
    for find in finders:
        gaps = [
            (np.hypot(*(each.pixel - pixel)), each) for each in find(context, context.region) if each.does
        ]
        gap, handle = min(gaps, key=lambda pair: pair[0], default=(np.inf, None))
        if gap < radius * context.preferences.system.ui_scale:
            return handle
    return None
