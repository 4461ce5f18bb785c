"""Buttons that make loops and joins."""

from typing import TYPE_CHECKING

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Event, PropertyGroup

from ..core.steps import Steps
from ..scene.properties.character import selected_clip, settings_of
from ..scene.selection import active_character, ground_of
from .base import BrowsingOperator, JobOperator, api, clip_property, missing, no_clips, with_format

if TYPE_CHECKING:  # it brings SciPy with it
    from ..api import ExportedLoop, Result


class RESTRIDE_OT_make_loop(JobOperator):
    """Make one seamless cycle of the selected clip"""

    bl_idname = "restride.make_loop"
    bl_label = "Make Loop"

    clip: clip_property()
    in_place: BoolProperty(
        name="In Place", description="Take the travel out, as for a game", options={"SKIP_SAVE"}
    )
    rank: IntProperty(
        name="Rank", description="0 is the best loop, 1 the next, and so on", min=0, options={"SKIP_SAVE"}
    )
    at_origin: BoolProperty(
        name="At the Origin",
        description="Start at the origin, facing -Y, as the left foot lands. Off: where the clip is",
        default=True,
    )

    def work(self, context: Context) -> Steps[object]:
        options = {"in_place": self.in_place, "rank": self.rank, "at_origin": self.at_origin}
        return api().make_loop.steps(active_character(context), self.clip or None, **options)

    def done(self, context: Context, result: "Result") -> None:
        super().done(context, result)
        self.report({"INFO"}, f"The loop is frames {result.frame_start} to {result.frame_end}")


class RESTRIDE_PG_exported_clip(PropertyGroup):
    """A clip, in `name`."""

    use: BoolProperty(name="Export", description="Put a loop of this clip in the file", default=True)


class RESTRIDE_OT_export_loops(BrowsingOperator):
    """Write a loop of each chosen clip to one glTF or FBX file, all placed alike for a game"""

    bl_idname = "restride.export_loops"
    bl_label = "Export Loops"
    bl_options = set()

    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE", "HIDDEN"})
    filter_glob: StringProperty(default="*.glb;*.gltf;*.fbx", options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    suffix: EnumProperty(
        name="Format", description="The kind of file", items=((".glb", "glTF", ""), (".fbx", "FBX", ""))
    )
    clips: CollectionProperty(
        type=RESTRIDE_PG_exported_clip, description="With none: the selected clip", options={"SKIP_SAVE"}
    )
    in_place: BoolProperty(name="In Place", description="Take the travel out. Off: it is on a root bone")

    def invoke(self, context: Context, event: Event) -> set[str]:
        if self.filepath:
            return super().invoke(context, event)
        obj = active_character(context)
        for clip in settings_of(obj).clips:
            row = self.clips.add()
            row.name, row.use = clip.name, clip == selected_clip(obj)
        self.filepath = bpy.path.clean_name(obj.name) + self.suffix
        return self.browse(context)

    def check(self, context: Context) -> bool:
        before, self.filepath = self.filepath, with_format(self.filepath, self.suffix)
        return bool(self.filepath != before)

    def as_keywords(self, *, ignore: object = ()) -> dict[str, object]:
        clips = [{"name": row.name, "use": row.use} for row in self.clips]
        return {"filepath": self.filepath, "in_place": self.in_place, "clips": clips}

    def draw(self, context: Context) -> None:
        self.layout.prop(self, "suffix", expand=True)
        self.layout.prop(self, "in_place")
        column = self.layout.column(align=True, heading="Clips")
        for row in self.clips:
            column.prop(row, "use", text=row.name, translate=False)

    def work(self, context: Context) -> Steps[object]:
        names = [row.name for row in self.clips if row.use] if self.clips else None
        return api().export_loops.steps(
            active_character(context), self.filepath, names, in_place=self.in_place
        )

    def done(self, context: Context, result: "list[ExportedLoop]") -> None:
        for loop in result:
            for warning in loop.warnings:
                self.warn(f"{loop.name}: {warning}")
        self.report({"INFO"}, f"Exported {', '.join(loop.name for loop in result)}")


class RESTRIDE_OT_join_clips(JobOperator):
    """Play the selected clip, and blend into another where their poses match best"""

    bl_idname = "restride.join_clips"
    bl_label = "Join Clips"

    first: clip_property("First")
    second: clip_property("Second", "Empty: the clip chosen beside the button")

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return missing(context) or no_clips(context, "Add the two clips first")

    def work(self, context: Context) -> Steps[object]:
        obj = active_character(context)
        first = self.first or selected_clip(obj).name
        settings = settings_of(obj)
        second = self.second or settings.join_into or first
        return api().join_clips.steps(obj, first, second, lock_feet=settings.lock_feet, ground=ground_of(obj))
