"""Editing a clip's foot plants at the playhead."""

from bpy.props import EnumProperty
from bpy.types import Context, Object

from ..scene.properties.character import selected_clip
from ..scene.properties.result import record_of
from ..scene.properties.rows import Group, indexed_rows, remove_row
from ..scene.selection import active_character, playing_result
from ..scene.session import edited
from ..scene.staging import scene_rate
from .clips import ListedClipOperator

NEW_PLANT_SECONDS = 0.2
CHANGES = (
    ("ADD", "Add", "Add a plant at the playhead, for the foot of the selected plant"),
    ("REMOVE", "Remove", "Remove the selected plant"),
    ("PICK", "Pick", "Select the next plant that is under the playhead"),
    ("START", "Start Here", "Let the selected plant start at the playhead"),
    ("END", "End Here", "Let the selected plant end at the playhead"),
)


def clip_frame(obj: Object, entry: Group, frame: int) -> float:
    """The clip's own frame that shows at a frame of the scene."""
    result = playing_result(obj)
    first, last = entry.frames
    for span in record_of(result).spans if result else ():
        (start, end), (clip_start, clip_end) = span.frames, span.clip_frames
        if span.name_link.number == entry.number and start <= frame <= end:
            pace = entry.fps / scene_rate() if span.into else (clip_end - clip_start) / max(end - start, 1)
            return min(round(clip_start + (frame - start) * pace), last)
    return min(max(frame, first), last)


class RESTRIDE_OT_edit_plants(ListedClipOperator):
    """Change the selected clip's foot plants"""

    bl_idname = "restride.edit_plants"
    bl_label = "Edit Plants"
    bl_options = {"UNDO", "INTERNAL"}

    change: EnumProperty(items=CHANGES)

    @classmethod
    def description(cls, context: Context, properties: Group) -> str:
        return next(text for name, _, text in CHANGES if name == properties.change)

    def execute(self, context: Context) -> set[str]:
        obj = active_character(context)
        entry = selected_clip(obj)
        plants, index = entry.plants, entry.plant_index
        now = clip_frame(obj, entry, context.scene.frame_current)
        chosen = plants[index] if 0 <= index < len(plants) else None
        if self.change == "PICK":
            under = [number for number, each in indexed_rows(plants) if each.start <= now <= each.end]
            later = [number for number in under if number > index]
            entry.plant_index = min(later or under, default=index)
            return {"FINISHED"}
        if self.change == "ADD":
            foot = chosen.foot if chosen else 0
            chosen = plants.add()
            chosen.foot, chosen.start, chosen.end = foot, now, now + round(NEW_PLANT_SECONDS * entry.fps)
            entry.plant_index = len(plants) - 1
        elif chosen is None:
            return {"CANCELLED"}
        elif self.change == "REMOVE":
            remove_row(plants, index)
            entry.plant_index = max(index - 1, 0)
        elif self.change == "START":
            chosen.start, chosen.end = now, max(chosen.end, now)
        else:
            chosen.start, chosen.end = min(chosen.start, now), now
        entry.use_plants = True
        edited(entry)
        return {"FINISHED"}
