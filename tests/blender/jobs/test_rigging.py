"""Characters made of parented objects, from files and from the scene."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from support import cast, curves, evaluated, session, storing, toys
from support.snapshot import differences, snapshot, unchanged

FRAMES = [0, 3, 10, 17]


def played(animation, sizes="mesh"):
    """The corners as Blender shows them on the objects themselves. It leaves the scene empty."""
    session.reset()
    corners = toys.boxes(toys.toy(sizes, animation).values(), FRAMES)
    session.reset()
    return corners


def written(path):
    """A file of all that the objects play or, for glTF, have on NLA tracks. It empties the scene."""
    bpy.context.scene.frame_start, bpy.context.scene.frame_end = 0, toys.PERIOD
    if path.suffix == ".fbx":
        options = {"bake_anim_use_all_actions": False, "bake_anim_use_nla_strips": False}
        bpy.ops.export_scene.fbx(filepath=str(path), bake_anim_simplify_factor=0, **options)
    else:
        for obj in bpy.data.objects:
            if obj.animation_data and obj.animation_data.action:
                cast.compat.push_down(obj.animation_data)
                obj.animation_data.nla_tracks[-1].name = path.stem
        options = {"export_merge_animation": "NLA_TRACK"} if cast.compat.SLOTTED else {}
        bpy.ops.export_scene.gltf(filepath=str(path), export_force_sampling=False, **options)
    session.reset()
    return path


def shown(rig, clip, offset=0):
    api.play_clip(rig, clip)
    return toys.boxes(rig.children, np.add(FRAMES, offset))


@pytest.mark.parametrize("sizes", ["mesh", "kept", "inherited"])
def test_a_rigged_copy_plays_every_animation_as_the_objects_do(scene, sizes):
    wanted = {name: played(name, sizes) for name in ("Walk", "Fall", "Nod")}
    objects = toys.toy(sizes)
    before = snapshot()
    rig = api.rig_objects(objects["arm.L"])
    originals = tuple(f"objects[{name!r}]" for name in objects) + tuple(
        path.partition("]")[0] + "]" for path in before if path.startswith("actions")
    )
    assert [line for line in differences(before, snapshot()) if line.startswith(originals)] == []
    assert sorted(rig.restride.clips.keys()) == sorted(wanted)
    for name, corners in wanted.items():
        assert shown(rig, name) == pytest.approx(corners, abs=1e-4)
        assert not rig.restride.clips[name].file_notes


def test_what_plays_is_a_clip_wherever_the_objects_stand():
    objects = toys.toy("kept", "Walk")
    top, head = objects["Toy"], objects["head"]
    top.location, top.rotation_euler.z, top.scale = (3, -2, 1), 1, (2, 2, 2)
    cast.compat.push_down(objects["leg.L"].animation_data)
    head.constraints.new("COPY_ROTATION").target = objects["arm.R"]
    head.keyframe_insert("color", frame=1)
    wanted = toys.boxes(objects.values(), FRAMES)
    bpy.context.view_layer.objects.active = top
    assert bpy.ops.restride.rig_objects() == {"FINISHED"}
    rig = bpy.context.object
    assert shown(rig, "Toy") == pytest.approx(wanted, abs=1e-4)
    assert "color of 'head'" in rig.restride.clips[0].file_notes[0].name


def test_a_shear_that_bones_cannot_show_gets_a_note():
    objects = toys.toy("kept", "Walk")
    objects["body"].scale.z *= 2
    assert "shears 'arm." in api.rig_objects(objects["Toy"]).restride.clips[0].file_notes[0].name


def test_a_gltf_imports_with_all_its_animations_and_walks(tmp_path):
    wanted = {name: played(name, "inherited") for name in ("Walk", "Fall", "Nod")}
    toys.toy("inherited")
    path = written(tmp_path / "toy.glb")
    bpy.context.scene.frame_set(15)  # where the first animation has laid the toy down
    rig = api.import_clips(path)
    assert sorted(obj.name for obj in bpy.data.objects) == sorted([rig.name, *toys.PARTS])
    assert len(bpy.data.actions) == 3
    curve = curves.s_curve(4)
    result = api.follow_path(rig, curve)
    assert (result.sources[0].clip, [leg.toe for leg in rig.restride.legs]) == ("Walk", ["leg.L", "leg.R"])
    end = evaluated.heads(rig, [result.frame_end], ["body"])[0, 0, :2]
    assert end == pytest.approx(curves.dense_points(curve)[-1, :2], abs=0.1)
    for name, corners in wanted.items():
        assert shown(rig, name) == pytest.approx(corners, abs=1e-3)


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_further_files_add_their_clips(tmp_path, suffix):
    wanted = {name: played(name) for name in ("Walk", "Nod")}
    toys.toy(only="Walk")
    first = written(tmp_path / f"Walk{suffix}")
    other = toys.toy(only="Nod")
    other["Toy"].name, other["Toy"].scale = "Another", (100, 100, 100)
    rig = api.import_clips([first, written(tmp_path / f"Nod{suffix}")], scale=2)
    assert (len(bpy.data.objects), len(bpy.data.actions)) == (len(toys.PARTS) + 2, 2)
    for name, corners in wanted.items():
        start = rig.restride.clips[name].action.frame_range[0]
        assert shown(rig, name, start) == pytest.approx(2 * corners, abs=1e-3)


def test_a_file_of_other_parts_is_refused(tmp_path):
    other = toys.toy(only="Walk")
    for name in toys.PARTS:
        other[name].name = f"other {name}"
    path = written(tmp_path / "other.glb")
    rig = api.rig_objects(toys.toy()["Toy"])
    with unchanged(), pytest.raises(api.RestrideError, match="only 2 of the parts of 'Toy Rig'"):
        api.add_clip(rig, path)


def test_shape_keys_go_with_their_clip_and_the_originals_keep_their_own():
    objects = toys.toy(only="Walk")
    head = objects["head"]
    head.shape_key_add(name="Basis")
    head.shape_key_add(name="Point").data[0].co.y -= 1
    storing.key(head.data.shape_keys, {'key_blocks["Point"].value': [0, 1]}, np.array([0, toys.PERIOD]))
    own = head.data.shape_keys.animation_data.action
    rig = api.rig_objects(head)
    result = api.follow_path(rig, curves.s_curve(3))
    copy = next(obj for obj in rig.children if obj.parent_bone == "head")
    corners = evaluated.vertices(copy, evaluated.frames_of(result)[-toys.PERIOD :])
    diagonals = np.linalg.norm(corners[:, 0] - corners[:, 7], axis=1)  # 0.52 with the key off
    assert diagonals.min() < 0.7 < 1.1 < diagonals.max()
    assert head.data.shape_keys.animation_data.action == own


@pytest.mark.parametrize("part", ["Toy", "leg.L", "head"])
def test_a_job_on_a_part_points_to_the_rigged_copy(part):
    obj, curve = toys.toy(only="Walk")[part], curves.s_curve(3)
    with unchanged(), pytest.raises(api.RestrideError, match="Make Rigged Copy"):
        api.follow_path(obj, curve)


def test_a_cancelled_or_refused_copy_leaves_nothing():
    top, skin = toys.toy()["Toy"], cast.only(cast.person(), "Walk").children[0]
    with unchanged():
        steps = api.rig_objects.steps(top)
        while "Toy Rig" not in bpy.data.objects:
            next(steps)
        steps.close()
    with unchanged(), pytest.raises(api.RestrideError, match="has an armature already"):
        api.rig_objects(skin)
