"""A mesh object as a `Character`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Action, Object

from ...core.body import Performance
from ...core.clip import Clip
from ...core.errors import RestrideError
from ...core.steps import Progress, Steps
from ...core.surface.body import Surface, SurfacePerformance, make_surface
from ...core.surface.faces import Faces, check_size
from ..cache import cached
from ..character import Character
from ..clips import ClipSource
from ..keys import checksum
from ..settings import settings_of, store
from ..staging import link, scene_rate
from . import movers, outputs, storage
from .files import Folder
from .meshes import faces_of, frozen, group_members, positions
from .playback import cue, player
from .reading import Take
from .settings import surface_settings


class SurfaceCharacter(Character):
    body: Surface
    results_are_objects = True
    _shown: Object | None = None  # the result that takes the place of any that is discarded

    @classmethod
    def from_files(cls, path: Path, scale: float, up: str | None) -> Steps[Object]:
        yield Progress(f"Reading {path.name}", 0)
        folder = Folder(path, scale, up)
        obj = bpy.data.objects.new(folder.name, folder.mesh())
        obj.data[storage.MARK] = 0
        store(settings_of(obj), import_scale=scale, import_up=up or "")
        link(obj)
        return obj

    @classmethod
    def extent_in(cls, path: Path) -> float:
        return float(np.ptp(Folder(path).frame(0), axis=0).max())

    def playing(self) -> ClipSource | None:
        return _playing(self.obj, None) if movers.moves(self.obj) else None

    def source_from(self, source: Any, fps: float | None) -> Steps[ClipSource]:
        if isinstance(source, Path):
            return (yield from self._import(source, fps))
        if isinstance(source, Action):
            movers.fitting_owner(self.obj, source)
            return ClipSource(source.name, fps or scene_rate(), source, object=self.obj)
        if not isinstance(source, Object) or source.type != "MESH":
            raise RestrideError(
                f"A clip for '{self.obj.name}' comes from a mesh, an action or a folder of frames."
            )
        if not movers.moves(source):
            raise RestrideError(f"'{source.name}' does not move: it has no action, cache or simulation.")
        return _playing(source, fps)

    def _import(self, path: Path, fps: float | None) -> Steps[ClipSource]:
        obj, folder = self.obj, Folder(path, self.settings.import_scale, self.settings.import_up or None)
        held = sum(len(Take.of(obj, source).frames()) for source in self.sources)
        check_size(str(path), len(folder.files), folder.faces.vertex_count, held)
        imported = storage.is_stored(obj.data)
        if difference := (faces_of(obj.data) if imported else self._faces()).difference(folder.faces):
            raise RestrideError(
                f"'{folder.files[0]}' {difference}, unlike '{obj.name}'. Import it as a character of its own."
            )
        mesh = obj.data.copy() if imported and not obj.data.shape_keys else folder.mesh()
        source = yield from storage.store_frames(
            folder.name, mesh, folder.frame, len(folder.files), fps or scene_rate()
        )
        return replace(source, folder=str(path), notes=folder.notes + source.notes)

    def _faces(self) -> Faces:
        with player(self.obj) as show:
            return faces_of(show(bpy.context.scene.frame_current)[0].data)

    def load(self) -> Steps[None]:
        obj, settings, own = self.obj, self.settings, surface_settings(self.obj)
        self.source()
        takes = [Take.of(obj, source) for source in self.sources]
        with player(obj) as show:
            mesh = show(takes[0].frames()[0])[0].data
            faces = faces_of(mesh)
            ignored = group_members(obj, mesh, own.ignored) if own.ignored else None
        held, checksums = 0, list[int]()
        for take in takes:
            yield Progress("Checking the clips", len(checksums) / len(takes))
            check_size(take.source.name, len(take.frames()), faces.vertex_count, held)
            held += len(take.frames())
            checksums.append(take.checksum())
        size, facing = settings.size if settings.use_size else None, settings.facing
        if size == 0:
            raise RestrideError(
                f"The hip height of '{obj.name}' is set to zero. Enter it, or clear Own Size."
            )

        def make() -> Steps[tuple[Surface, dict[str, Clip]]]:
            recordings, clips = [], {}
            for take in takes:
                recording = yield from take.record(faces, f"'{obj.name}'")
                recordings.append(recording)
            rest = positions(obj.data) if len(obj.data.vertices) == faces.vertex_count else None
            body = yield from make_surface(faces, recordings, rest=rest, size=size, facing=facing)
            body = body if ignored is None else body.ignoring(ignored)
            for take, recording in zip(takes, recordings, strict=True):
                clips[recording.name] = yield from body.read(recording, take.source.floor)
            return body, clips

        # Feet and forward come from all the clips together, so they are read together.
        inputs = (*checksums, checksum(faces.corners, ignored, size, facing))
        self.body, self._clips = yield from cached(obj.session_uid, "surface", inputs, make)
        self.body.tolerance = own.tolerance / 100

    def read(self, source: ClipSource) -> Steps[Clip]:
        yield Progress(f"Reading '{source.name}'", 1)
        return self._clips[source.name]

    def held_part(self, bone: str, foot: int) -> tuple[int | None, int]:
        count = len(self.body.anatomy.feet)
        if bone or not 0 <= foot < count:
            raise RestrideError(
                f"'{self.obj.name}' is a mesh, so only its feet 0 to {count - 1} can be held."
            )
        return foot, 0

    def show_body(self) -> None:
        super().show_body()
        legs, count = self.settings.legs, len(self.body.anatomy.feet)
        if len(legs) != count:
            legs.clear()
            for _ in range(count):
                legs.add()

    def write(
        self, performance: Performance, kept: slice, name: str, first_frame: int, reuse: ID | None
    ) -> Steps[ID]:
        """Always a new object, which then replaces `reuse`: none of its shape keys could be kept."""
        assert isinstance(performance, SurfacePerformance)
        with player(self.obj) as show:
            shown, graph = show(Take.of(self.obj, self.sources[0]).frames()[0])
            made = outputs.new_object(name, frozen(name, shown, graph))
            if shown.matrix_world.is_negative:
                made.data.flip_normals()
        yield from outputs.write_performance(made, performance, kept, first_frame)
        return made

    def play(self, result: Any) -> Object:
        if not isinstance(result, ClipSource):
            if not result.users_collection:
                link(result)
            self._shown = result
            return result
        take = Take.of(self.obj, result)
        if take.holder:
            storage.show(self.obj, take.holder)
        elif result.action:
            owner, slot = movers.fitting_owner(take.obj, result.action)
            last = owner.animation_data and owner.animation_data.action
            if last and last != result.action and last.users == 1:  # Blender would not save it
                last.use_fake_user = True
            cue(owner, result.action, slot)
        return self.play(take.obj)

    def fingerprint(self, result: ID) -> str:
        return f"{outputs.result_checksum(result):08x}"

    def is_used(self, result: Any) -> bool:
        return outputs.has_other_users(result, self.obj)

    def discard(self, result: Any) -> None:
        name = result.name
        outputs.remove_whole(result)
        if self._shown:
            outputs.name_parts(self._shown, name)


def _playing(obj: Object, fps: float | None) -> ClipSource:
    """An imported character gives the stored clip that it shows, which stays when it shows another."""
    for source in SurfaceCharacter(obj).sources:
        if storage.is_stored(source.object) and source.object.data == obj.data:
            return replace(source, fps=fps or source.fps, plants=None)
    action = movers.main_action(obj)
    name = action.name if action and movers.fitting_owner(obj, action)[0] != obj.data.shape_keys else obj.name
    return ClipSource(name, fps or scene_rate(), action, object=obj)
