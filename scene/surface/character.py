"""A mesh object as a `Character`."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import bpy
import numpy as np
from bpy.types import ID, Action, Key, Object

from ...core.adjust.replay import Replay
from ...core.arrays import Flags, Floats
from ...core.bodies.surface.body import Surface, SurfacePerformance, make_surface
from ...core.bodies.surface.faces import Faces, check_size
from ...core.diagram import Diagram, Stroke, around
from ...core.errors import RestrideError
from ...core.motion.body import Performance
from ...core.motion.clip import Clip
from ...core.motion.holds import TargetPlaces
from ...core.motion.plan import Plan
from ...core.path.game_loops import GameLoop
from ...core.steps import Progress, Steps
from .. import session
from ..blocks.checksums import TIMED, checksum, is_animated, weights_checksum
from ..blocks.evaluation import exists, is_carried, positions, scratch_scene, world_matrix
from ..blocks.keys import NEUTRAL
from ..blocks.playing import play_action, unanimated_values
from ..character import Character, Destination, Output
from ..clips import ClipSource
from ..diagram import store_diagram
from ..kinds import has_vertices
from ..properties.character import settings_of
from ..properties.rows import set_rows, store
from ..properties.surface import surface_settings
from ..rig.channels import standing_of
from ..rig.trees.finding import needs_rig, rig_first
from ..showing import Shot
from ..staging import link, made, scene_rate
from . import imported, movers, results
from .files import Folder
from .game_copy import add_loops
from .meshes import faces_of, group_members, new_object, static_copy
from .playback import check_not_editing, clear_shapes, player
from .reading import MeshReader


@dataclass(frozen=True)
class _Reading:
    """The body and all its clips. Feet and forward come from all the clips, so they are read together."""

    body: Surface
    clips: dict[int, Clip]  # by number
    refusals: dict[int, str]


class SurfaceCharacter(Character):
    body: Surface

    @classmethod
    def from_files(cls, path: Path, scale: float, up: str | None) -> Steps[Object]:
        yield Progress(f"Reading {path.name}", 0)
        folder = Folder(path, scale, up)
        obj = new_object(folder.name, folder.mesh())
        obj.data[imported.MARK] = 0
        store(settings_of(obj), import_scale=scale, import_up=up or "")
        link(obj)
        return obj

    @classmethod
    def extent_in(cls, path: Path) -> float:
        return float(np.ptp(Folder(path).frame(0), axis=0).max())

    def playing(self) -> ClipSource | None:
        _check_whole(self.obj)
        return _playing(self.obj, None) if is_animated(self.obj) else None

    def source_from(self, source: object, fps: float | None) -> Steps[ClipSource]:
        if isinstance(source, Path):
            return (yield from self._import(source, fps))
        if isinstance(source, Action):
            movers.fitting_owner(self.obj, source)
            return ClipSource(source.name, fps or scene_rate(), source, object=self.obj)
        if not isinstance(source, Object) or not has_vertices(source):
            raise RestrideError(
                f"A clip for '{self.obj.name}' comes from a mesh, an action or a folder of frames."
            )
        _check_whole(source)
        if not is_animated(source):
            raise RestrideError(f"'{source.name}' does not move: it has no action, cache or simulation.")
        return _playing(source, fps)

    def _import(self, path: Path, fps: float | None) -> Steps[ClipSource]:
        obj, folder = self.obj, Folder(path, self.settings.import_scale, self.settings.import_up or None)
        held = sum(len(MeshReader.of(obj, source).frames()) for source in self.sources)
        check_size(str(path), len(folder.files), folder.faces.vertex_count, held)
        is_imported = imported.is_stored(obj.data)
        faces = faces_of(obj.data) if is_imported else self._faces(bpy.context.scene.frame_current)
        if difference := faces.difference(folder.faces):
            raise RestrideError(
                f"'{folder.files[0]}' {difference}, unlike '{obj.name}'. Import it as a character of its own."
            )
        mesh = made(obj.data.copy()) if is_imported and not obj.data.shape_keys else folder.mesh()
        source = yield from imported.store_frames(
            folder.name, mesh, folder.frame, len(folder.files), fps or scene_rate()
        )
        return replace(source, folder=str(path), notes=folder.notes + source.notes)

    def _faces(self, frame: float) -> Faces:
        with player(self.obj) as show:
            return faces_of(show(frame).obj.data)

    def parts(self) -> list[Object]:
        return [self.obj, *(source.object for source in self.sources if source.object)]

    def origin(self) -> tuple[float, float] | None:
        if is_carried(self.obj) or unanimated_values(self.obj, NEUTRAL.__contains__):
            return None
        place = world_matrix(self.obj).translation
        return place.x, place.y

    def crowd_member(self, curve: Object, known: Character | None = None) -> Self:
        return self

    def release(self, member: Character, result: Object, scale: float) -> Object:
        return results.own_character(self.obj, result, scale)

    def body_checksum(self) -> int:
        settings, group = self.settings, surface_settings(self.obj).ignored
        painted = next((source.object for source in self.sources if source.object), self.obj)
        ignored = group and (group, self.obj.vertex_groups.keys(), weights_checksum(painted.data))
        size = settings.use_size and settings.size
        return checksum(list(map(self.motion_checksum, self.sources)), ignored, size, settings.facing)

    def motion_checksum(self, source: ClipSource) -> int:
        try:
            return MeshReader.of(self.obj, source).checksum()
        except RestrideError:  # reading the clip says why
            return 0

    def output_checksum(self) -> int:
        return checksum(surface_settings(self.obj).tolerance)

    def read_body(self) -> Steps[Surface]:
        for obj in self.parts():
            check_not_editing(obj)
        readers, refusals, spot_checks, held = dict[int, MeshReader](), {}, [], 0
        for source in self.sources:
            yield Progress("Checking the clips", len(readers) / len(self.sources))
            try:
                reader = MeshReader.of(self.obj, source)
                count = len(reader.frames())
            except RestrideError as error:
                refusals[source.number] = str(error)
                continue
            check_size(source.name, count, len((reader.holder or reader.obj).data.vertices), held)
            held += count
            readers[source.number] = reader
            spot_checks.append(reader.spot_check())
        if not readers:
            raise RestrideError(next(iter(refusals.values())))
        first_frame = next(iter(readers.values())).frames()[0]
        ignored = self._ignored(first_frame)
        names = [(source.number, source.name) for source in self.sources]
        inputs = (self.body_checksum(), checksum(spot_checks, names, ignored))
        self._reading = yield from session.cached(
            self.obj, "body", inputs, lambda: self._read_all(readers, refusals, ignored, first_frame)
        )
        self._reading.body.tolerance = surface_settings(self.obj).tolerance / 100
        return self._reading.body

    def _ignored(self, frame: float) -> Flags | None:
        """(vertices,): those that the user leaves out of the pose distance."""
        if not (group := surface_settings(self.obj).ignored):
            return None
        with player(self.obj) as show:
            return group_members(self.obj, show(frame).obj.data, group)

    def _read_all(
        self, readers: dict[int, MeshReader], refusals: dict[int, str], ignored: Flags | None, frame: float
    ) -> Steps[_Reading]:
        obj, settings, recordings, held = self.obj, self.settings, {}, 0
        faces = self._faces(frame)
        for reader in readers.values():  # modifiers may have added vertices
            check_size(reader.source.name, len(reader.frames()), faces.vertex_count, held)
            held += len(reader.frames())
        for number, reader in readers.items():
            try:
                recordings[number] = yield from reader.record(faces, f"'{obj.name}'")
            except RestrideError as error:
                refusals[number] = str(error)
        if not recordings:
            raise RestrideError(next(iter(refusals.values())))
        rest = positions(obj.data) if len(obj.data.vertices) == faces.vertex_count else None
        size = settings.size if settings.use_size else None
        body = yield from make_surface(
            faces, list(recordings.values()), rest=rest, size=size, facing=settings.facing
        )
        if ignored is not None:
            body = body.ignoring(ignored)
        clips = {}
        for number, recording in recordings.items():
            clip = yield from body.read(recording, readers[number].source.floor)
            clips[number] = replace(clip, number=number, first_name=readers[number].source.first_name)
        return _Reading(body, clips, refusals)

    def read(self, source: ClipSource) -> Steps[Clip]:
        yield Progress(f"Reading '{source.name}'", 1)
        if source.number in self._reading.refusals:
            raise RestrideError(self._reading.refusals[source.number])
        return self._reading.clips[source.number]

    def read_shot(self, shot: Shot) -> Steps[tuple[Surface, Clip]]:
        source = ClipSource(shot.name, scene_rate(), object=shot.object, frames=shot.frames)
        reader = MeshReader(source, shot.object, None)
        recording = yield from reader.record(self.body.space.topology.faces, f"'{self.obj.name}'")
        return self.body, (yield from self.body.read(recording, None))

    def moving_points(self, source: ClipSource) -> Steps[tuple[Floats, Floats, float]]:
        clip = yield from self.read(source)
        frames = clip.frame_at(np.arange(clip.last + 1.0))
        return frames, clip.track.to_world(self.body.points(clip)), clip.fps

    def held_part(self, bone: str, foot: int) -> tuple[int | None, int]:
        count = len(self.body.anatomy.feet)
        if bone or not 0 <= foot < count:
            raise RestrideError(
                f"'{self.obj.name}' is a mesh, so only its feet 0 to {count - 1} can be held."
            )
        return foot, 0

    def carried_target(
        self, holder: Object, target: Object, frames: range, start: int
    ) -> TargetPlaces | None:
        if holder == self.obj:
            return None
        places = []
        with scratch_scene([target, holder], recast=holder) as stage:
            for frame in frames:
                stage.go_to(frame)
                space = stage.evaluated(holder).matrix_world.normalized().inverted_safe()
                places.append((space @ stage.evaluated(target).matrix_world.translation)[:])
        return TargetPlaces(start, np.array(places), rides=lambda plan: plan.track)

    def show_body(self) -> None:
        super().show_body()
        set_rows(self.settings.legs, ({} for _ in self.body.anatomy.feet))  # the panel counts them
        pose = self.body.sample_poses[0]
        outlines = (sole[around(pose[sole])].tolist() for sole in self.body.anatomy.soles)
        soles = [
            Stroke("sole", [(vertex, 0, 0, 0) for vertex in own], foot) for foot, own in enumerate(outlines)
        ]
        store_diagram(self.obj, Diagram(soles, []))

    def preview(self, plan: Plan, result: ID | None) -> Performance | None:
        written = results.last_written(self.obj, result) if isinstance(result, Object) else None
        return written.performed.replayed(plan) if written else None

    def write(self, whole: Performance, kept: slice, destination: Destination) -> Steps[Output]:
        if isinstance(whole, Replay):
            earlier, played = destination.earlier, whole[kept]
            assert isinstance(earlier, Object)
            return Output(earlier, None, lambda: results.write_replay(self.obj, earlier, played, destination))
        assert isinstance(whole, SurfacePerformance)
        performance, faces = whole[kept], self.body.space.topology.faces
        result, commit = yield from results.write_object(
            self.obj, performance, faces, lambda: self._lookalike(destination.name), destination
        )
        return Output(result, results.written_soles(result, performance), commit)

    def _lookalike(self, name: str) -> Object:
        """A new object with the character's faces and materials, and no shape keys."""
        first = self.numbered(next(iter(self._reading.clips)))
        with player(self.obj) as show:
            return static_copy(name, show(MeshReader.of(self.obj, first).frames()[0]))

    def game_copy(self, loops: list[GameLoop]) -> dict[Object, Object]:
        copy = self._lookalike(self.obj.name)
        add_loops(copy, loops)
        return {self.obj: copy}

    def play(self, result: Object | ClipSource) -> Object:
        if not isinstance(result, ClipSource):
            if not exists(result):
                link(result)
                session.invalidate([session.CONTENTS])
            return result
        reader = MeshReader.of(self.obj, result)
        if reader.holder:
            imported.show(self.obj, reader.holder)
        elif result.action:
            owner, slot = movers.fitting_owner(reader.obj, result.action)
            if isinstance(owner, Object):
                standing = standing_of(owner)
                standing.restore(owner, standing.animated | standing.stray)
            else:
                clear_shapes(owner)
            play_action(owner, result.action, slot)
        return self.play(reader.obj)

    def animated_by(self, result: Object) -> list[Object | Key]:
        return [result, result.data.shape_keys]

    def edit_of(self, result: Object) -> str:
        return results.edit_of_object(result)


def _check_whole(obj: Object) -> None:
    """Refuse a rigid mesh that is only one part of a character."""
    if not (obj.data.shape_keys or movers.modifiers_of(obj, *TIMED)) and needs_rig(obj):
        raise RestrideError(f"{rig_first(obj)}.")


def _playing(obj: Object, fps: float | None) -> ClipSource:
    """The clip that a mesh plays. For an imported character it is the stored clip that it shows."""
    for source in SurfaceCharacter(obj).sources:
        if imported.is_stored(source.object) and source.object.data == obj.data:
            return replace(source, fps=fps or source.fps, plants=None)
    action = movers.main_action(obj)
    is_skeletal = action and isinstance(movers.fitting_owner(obj, action)[0], Object)
    return ClipSource(action.name if is_skeletal else obj.name, fps or scene_rate(), action, object=obj)
