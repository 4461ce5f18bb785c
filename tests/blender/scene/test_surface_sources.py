"""Reading mesh sequences: folders of frames, and objects that move by any means."""

import struct

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.core import samples
from bl_ext.user_default.restride.scene.surface import files, imported
from support import curves, evaluated, meshes
from support.snapshot import unchanged

PERSON = samples.biped()
WALK = PERSON.skin(PERSON.clips["Walk"])
BAR, BAR_FACES = meshes.tube(rings=10, sides=6)
BENDS = np.array([meshes.bent(BAR, degrees) for degrees in np.linspace(5, 60, 12)])


def replayed(obj, clip=None):
    """The clip as Restride read it: the result of following its own path."""
    result = api.follow_path(obj, api.fit_path(obj, clip), clip, lock_feet=False)
    return evaluated.vertices(result.object, evaluated.frames_of(result))


@pytest.mark.parametrize("suffix", [".obj", ".PLY"])
def test_a_folder_plays_frame_for_frame_without_its_files(tmp_path, suffix):
    folder = meshes.write_folder(tmp_path / 'Bøj "1"', BENDS, BAR_FACES, suffix)
    obj = api.import_clips([folder], scale=2, fps=25)
    folder.rename(tmp_path / "gone")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    [obj] = bpy.context.scene.objects
    api.detect(obj)
    assert [(clip.name, clip.fps) for clip in obj.restride.clips] == [(folder.name, 25)]
    assert np.abs(evaluated.vertices(obj, range(1, 13)) - 2 * BENDS).max() < 1e-4
    assert [len(face.vertices) for face in obj.data.polygons] == list(map(len, BAR_FACES))


def test_each_folder_is_a_clip_and_a_gap_is_reported(tmp_path):
    first = meshes.write_folder(tmp_path / "first", BENDS, BAR_FACES)
    (first / "frame4.obj").unlink()
    obj = api.import_clips([first, meshes.write_folder(tmp_path / "second", BENDS[::-1], BAR_FACES)])
    api.play_clip(obj, "second")
    assert np.abs(evaluated.vertices(obj, range(1, 13)) - BENDS[::-1]).max() < 1e-4
    assert any(
        "frame3.obj and frame5.obj" in line for line in api.join_clips(obj, "first", "second").warnings
    )


def test_a_folder_too_large_for_a_key_per_frame_is_kept_compact(tmp_path, monkeypatch):
    monkeypatch.setattr(imported, "MOST_ABSOLUTE_KEYS", 5)
    obj = api.import_clips(meshes.write_folder(tmp_path / "long", BENDS, BAR_FACES))
    assert np.abs(evaluated.vertices(obj, range(1, 13)) - BENDS).max() < 1e-4 * 4
    assert "differ from the files" in obj.restride.clips[0].file_notes[0].name


def test_uvs_and_materials_come_with_an_obj(tmp_path):
    (tmp_path / "look.mtl").write_text("newmtl Red\nKd 1 0 0\nnewmtl Blue\nKd 0 0 1\n")
    for frame in (1, 2):
        (tmp_path / f"{frame}.obj").write_text(
            f"mtllib look.mtl\nv 0 0 0\nv 1 0 0\nv 1 {frame} 0\nv 0 1 0\nvt 0.25 0.5\n"
            "usemtl Blue\nf 1/1 2/1 3/1\nusemtl Red\nf 1/1 3/1 4/1\n"
        )
    mesh = api.import_clips(tmp_path).data
    assert [mesh.materials[face.material_index].diffuse_color[:3] for face in mesh.polygons] == [
        (0, 0, 1),
        (1, 0, 0),
    ]
    assert mesh.uv_layers[0].data[4].uv[:] == (0.25, 0.5)
    assert len(bpy.data.materials) == 2


PAINTED = {
    "plain": "",
    "an unused vertex and a line": "l 1 2\n",
    "a collapsed face": "f 1/1 1/1 3/1\n",
    "another object": "o Hat\ng Brim\n",
}


@pytest.mark.parametrize("extra", PAINTED.values(), ids=PAINTED)
@pytest.mark.parametrize("full", [1, 255])
def test_an_obj_looks_as_its_file_says(tmp_path, extra, full):
    """The second vertex is in no face, so Blender's importer numbers the others differently."""
    colours = np.array([(1, 0.2, 0), (1, 1, 1), (0, 1, 0.4), (0.6, 0, 1), (0.2, 0.2, 0.2)])
    for frame in (1, 2):
        points = [(0, 0, 0), (5, 5, 5), (1, 0, 0), (0, frame, 0), (0, 0, 1)]
        rows = np.hstack([points, full * colours])
        (tmp_path / f"{frame}.obj").write_text(
            "".join(f"v {' '.join(map(str, row))}\n" for row in rows)
            + "vt 0.1 0.2\nvt 0.3 0.4\nvt 0.5 0.6\nusemtl default\nusemtl Material #25\nf 1/1 3/2 4/3\n"
            + extra
            + "f 1/3 5/2 3/1\nusemtl Material #26\nf 3/1 5/1 4/-1\n"
        )
    obj = api.import_clips(tmp_path)
    faces = [face for face in obj.data.polygons if len(set(face.vertices)) == 3]
    assert [obj.data.materials[face.material_index].name[-3:] for face in faces] == ["#25", "#25", "#26"]
    uvs = evaluated.read(obj.data.uv_layers[0].data, "uv", 2)
    assert uvs[[face.loop_indices for face in faces], 0] == pytest.approx(
        np.array([[0.1, 0.3, 0.5], [0.5, 0.3, 0.1], [0.1, 0.1, 0.5]])
    )
    shown = evaluated.read(obj.data.color_attributes[0].data, "color_srgb", 4)
    assert shown[:, :3] == pytest.approx(colours, abs=0.005)
    assert evaluated.vertices(obj, [2])[0, :, 2] == pytest.approx([0, 5, 0, 2, 0], abs=1e-5)
    assert not obj.restride.clips[0].file_notes


@pytest.mark.parametrize("suffix", [".obj", ".ply"])
@pytest.mark.parametrize("flashes", [False, True])
def test_colours_that_change_get_a_note(tmp_path, suffix, flashes):
    for frame in range(1, 6):
        colour = "255 0 0" if flashes and frame == 4 else "0 0 255"
        points = [f"{place} {colour}\n" for place in ("0 0 0", "1 0 0", f"0 {frame} 1")]
        ply = (
            "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
            "property uchar red\nproperty uchar green\nproperty uchar blue\n"
            "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
        )
        texts = {".obj": f"v {'v '.join(points)}f 1 2 3\n", ".ply": f"{ply}{''.join(points)}3 0 1 2\n"}
        (tmp_path / f"{frame}{suffix}").write_text(texts[suffix])
    notes = [line.name for line in api.import_clips(tmp_path).restride.clips[0].file_notes]
    assert [f"colours of '{tmp_path.name}' change" in note and f"4{suffix}" in note for note in notes] == [
        True
    ] * flashes


def test_binary_frames_go_through_the_importer_only_when_more_than_their_places_change(tmp_path, monkeypatch):
    header = (
        "ply\nformat binary_little_endian 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
        "property float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n"
        "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
    )
    frames = [[(0, 0, 0), (1, 0, 0), (0, frame, 1)] for frame in range(1, 8)]
    for number, frame in enumerate(frames, 1):
        table = b"".join(struct.pack("<3f3B", *place, 9 * max(number, 3), 0, 0) for place in frame)
        (tmp_path / f"{number}.ply").write_bytes(header.encode() + table + struct.pack("<B3i", 3, 0, 1, 2))
    imported, importer = set(), files._imported
    monkeypatch.setattr(files, "_imported", lambda how, path: imported.add(path.name) or importer(how, path))
    obj = api.import_clips(tmp_path)
    assert imported == {"1.ply", "4.ply"}
    assert ["4.ply" in line.name for line in obj.restride.clips[0].file_notes] == [True]
    assert np.allclose(evaluated.vertices(obj, range(1, 8)), frames)


OTHER_FACES = [BAR_FACES[0][::-1], *BAR_FACES[1:]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("frame7.obj", meshes.obj_text(BAR, OTHER_FACES).encode()),
        ("frame7.obj", meshes.obj_text(np.vstack([BAR, BAR[:1]]), BAR_FACES).encode()),
        ("frame7.obj", meshes.obj_text(np.nan * BAR, BAR_FACES).encode()),
        ("frame1.obj", bytes(range(256))),
        ("frame1.obj", meshes.obj_text(BAR, BAR_FACES).replace("f", "usemtl A\nf", 1).encode("utf-8-sig")),
        ("frame7.ply", meshes.ply_bytes(BAR, OTHER_FACES)),
        ("frame7.ply", meshes.ply_bytes(BAR, BAR_FACES)[:400]),
        ("frame1.ply", b"not a mesh"),
        ("frame1.ply", meshes.ply_bytes(BAR, BAR_FACES).replace(b"vertex 60", b"vertex 2000000000")),
    ],
    ids=[
        "faces",
        "vertices",
        "nan",
        "noise",
        "misread",
        "ply faces",
        "ply cut short",
        "ply noise",
        "ply too large",
    ],
)
def test_a_bad_frame_is_refused_by_name_and_leaves_nothing(tmp_path, name, content):
    folder = meshes.write_folder(tmp_path / "take", BENDS, BAR_FACES, name[-4:])
    (folder / name).write_bytes(content)
    with unchanged(), pytest.raises(api.RestrideError, match=name):
        api.import_clips([folder])


def test_an_empty_folder_and_another_mesh_are_refused(tmp_path):
    obj = api.import_clips(meshes.write_folder(tmp_path / "take", BENDS, BAR_FACES))
    other = meshes.keyed_object("Stranger", BENDS, OTHER_FACES)
    (tmp_path / "nothing").mkdir()
    bpy.context.view_layer.update()
    for source, name in ((tmp_path / "nothing", "nothing"), (other, "Stranger")):
        with unchanged(), pytest.raises(api.RestrideError, match=name):
            api.add_clip(obj, source)


def test_too_long_a_clip_is_refused_before_it_is_read():
    obj = meshes.keyed_object("Bar", BENDS, BAR_FACES)
    with pytest.raises(api.RestrideError, match="the limit for that mesh"):
        api.add_clip(obj, obj, frames=(1, 3_000_000))


def test_a_frame_where_a_modifier_changes_the_faces_is_named():
    obj = meshes.keyed_object("Bar", BENDS, BAR_FACES)
    build = obj.modifiers.new("Build", "BUILD")
    build.frame_start, build.frame_duration, build.use_reverse = 5, 4, True
    with pytest.raises(api.RestrideError, match="Frame 6 of 'Bar'"):
        api.detect(obj)


@pytest.mark.parametrize("kind", ["shape keys", "cache"])
def test_a_moved_and_hidden_object_is_read_in_the_world(tmp_path, kind):
    if kind == "cache":
        obj = meshes.cached_object("Walker", WALK, PERSON.faces, tmp_path / "walk.pc2")
    else:
        obj = meshes.keyed_object("Walker", WALK, PERSON.faces)
    obj.location, obj.rotation_euler.z, obj.scale = (3, 1, 2), 1, (2, 2, 2)
    wanted = evaluated.vertices(obj, range(1, len(WALK) + 1))
    obj.hide_viewport = True
    assert np.abs(replayed(obj) - wanted).max() < 0.005


def test_the_basis_before_and_after_a_key_per_frame_is_not_read():
    obj = meshes.keyed_object("Walker", WALK, PERSON.faces)
    for key, frame in ((1, 0), (-1, len(WALK) + 1)):
        obj.data.shape_keys.key_blocks[key].value = 0
        obj.data.shape_keys.key_blocks[key].keyframe_insert("value", frame=frame)
    assert np.abs(replayed(obj) - WALK).max() < 0.003


def test_a_skin_keeps_each_action_of_its_armature_as_a_clip():
    rig = api.add_sample_scene()[0]
    [skin] = rig.children
    skin.parent, rig.location = None, (0, 0, 0)
    api.add_clip(skin, skin, name="Walk")
    api.add_clip(skin, rig.restride.clips["Run"].action, name="Run")
    api.play_clip(rig, "Idle")
    assert np.abs(replayed(skin, "Walk") - WALK).max() < 0.003
    assert np.abs(replayed(skin, "Run") - PERSON.skin(PERSON.clips["Run"])).max() < 0.003
    assert rig.animation_data.action == rig.restride.clips["Idle"].action


def test_cloth_is_simulated_and_the_frame_comes_back(scene):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=4, y_subdivisions=4)
    obj = bpy.context.object
    obj.vertex_groups.new(name="Pin").add(range(5), 1, "REPLACE")
    obj.modifiers.new("Cloth", "CLOTH").settings.vertex_group_mass = "Pin"
    scene.frame_end = 15
    result = api.follow_path(obj, curves.poly([(0, 0), (5, 0)]), timing="KEEP_SPEED", lock_feet=False)
    assert scene.frame_current == 1
    got, wanted = (evaluated.vertices(each, range(1, 16)) for each in (result.object, obj))
    assert np.ptp(wanted[-1, :, 2]) > 0.3
    assert meshes.rigid_gap(got[-1], wanted[-1]) < 0.01


def test_an_ignored_group_must_exist_and_leave_something():
    obj = meshes.keyed_object("Bar", BENDS, BAR_FACES)
    obj.restride_surface.ignored = "Cape"
    with pytest.raises(api.RestrideError, match="no vertex group 'Cape'"):
        api.detect(obj)
    obj.vertex_groups.new(name="Cape").add(range(len(BAR)), 1, "REPLACE")
    with pytest.raises(api.RestrideError, match="Every face"):
        api.detect(obj)


def test_an_edited_shape_key_is_noticed():
    obj = meshes.keyed_object("Walker", WALK, PERSON.faces)
    before = replayed(obj)
    top = int(WALK[0, :, 2].argmax())
    obj.data.shape_keys.key_blocks[-3].data[top].co.z += 0.05
    assert replayed(obj)[-3, top, 2] - before[-3, top, 2] == pytest.approx(0.05, abs=0.005)
