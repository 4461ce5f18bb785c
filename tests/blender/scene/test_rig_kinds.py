"""One walk, stored in many ways, gives one result in the world."""

import functools

import bpy
import numpy as np
import pytest
from mathutils import Euler, Matrix

from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.scene.blocks.keys import Channel, write_channels
from support import cast, creatures, curves, evaluated, session, storing
from support.storing import LEGS, PERSON, build

ODD_NAMES = {"hips": 'ns:"hips"', "thigh.L": "бедро]\\", "toe.R": "つま先'"}


def solved(obj, job="path"):
    """(frames, bones, 3)."""
    bpy.context.scene.frame_start = 1
    obj.restride.slow_for_turns = 0  # or the least difference of pace may add a frame
    if job == "path":
        result = api.follow_path(obj, curves.s_curve(5))
    elif job == "loop":
        result = api.make_loop(obj)
    elif job == "graph":
        result = api.synthesize(obj, curves.s_curve(5))
    elif job == "transfer":
        api.detect(obj)
        result = api.transfer(build(), obj, travel="SAME")
    else:
        api.detect(obj)
        result = api.join_clips(obj, *[obj.restride.clips[0].name] * 2)
    assert result.object == obj
    obj.hide_viewport = False
    obj.data.pose_position = "POSE"
    names = [name if name in obj.pose.bones else ODD_NAMES[name] for name in PERSON.bones]
    return evaluated.heads(obj, evaluated.frames_of(result), names)


@functools.cache
def plain(job):
    joints = solved(build(), job)
    session.reset()
    return joints


def under_a_parent():
    world = Matrix.LocRotScale((1, 2, 0), Euler((0, 0, 1)), (2, 2, 2))
    obj, parent = build(world=world), bpy.data.objects.new("Parent", None)
    bpy.context.scene.collection.objects.link(parent)
    parent.matrix_world, obj.parent, obj.matrix_basis = world, parent, Matrix()
    return obj


def changed(change, **options):
    def make():
        obj = build(**options)
        change(obj)
        return obj

    return make


def each_bone(**values):
    def change(bones):
        for bone in bones:
            for name, value in values.items():
                setattr(bone, name, value)

    return change


def mixed_modes(bones):
    modes = ["QUATERNION", "XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX", "AXIS_ANGLE"]
    for index, bone in enumerate(bones):
        bone.rotation_mode = modes[index % len(modes)]


def loose_feet(bones):
    bones["foot.L"].parent = bones["foot.R"].parent = None


def decoys(bones):
    for side in (-1, 1):
        bone = bones.new("helper")
        bone.head, bone.tail, bone.parent, bone.use_deform = (
            (0.1 * side, 0, 0),
            (0.1 * side, 0.2, 0),
            bones["root"],
            False,
        )


def stale_pose(obj):
    """The walk leaves the arms' scale unkeyed, and another action has just played with it."""
    walk = obj.animation_data.action
    for curve in cast.fcurves(walk):
        if curve.data_path.endswith("scale"):
            cast.compat.channels_for(walk, obj).fcurves.remove(curve)
    storing.key(
        obj, {'pose.bones["upper_arm.L"].scale': [(2, 2, 2)]}, np.ones(1), "Flex"
    ).use_fake_user = True
    bpy.context.scene.frame_set(1)
    cast.compat.assign(obj, walk)


def over_the_nla(obj):
    walk = obj.animation_data.action
    other = storing.key(
        obj, {'pose.bones["root"].location': [(0, 0, 1), (3, 0, 1)]}, np.array([1.0, 200]), "Lift"
    )
    obj.animation_data.nla_tracks.new().strips.new("Lift", 1, other)
    cast.compat.assign(obj, walk)


def in_the_nla(obj):
    animation = obj.animation_data
    track = animation.nla_tracks.new()
    track.strips.new("Walk", 1, animation.action)
    animation.action, track.is_solo = None, True


def tweaked_under_a_track(obj):
    animation, walk = obj.animation_data, obj.animation_data.action
    track = animation.nla_tracks.new()
    track.strips.new("Walk", 1, walk).select = True
    other = storing.key(obj, {'pose.bones["root"].location': [(0, 0, 1)]}, np.ones(1), "Lift")
    animation.nla_tracks.new().strips.new("Lift", 1, other).select = False
    animation.action, animation.nla_tracks.active = None, track
    api.add_clip(obj, walk)
    animation.use_tweak_mode = True


def shifted_cycles(obj):
    """One stride, with each channel's keys starting somewhere else, repeated by modifiers."""
    for index, curve in enumerate(cast.fcurves(obj.animation_data.action)):
        start = index % 9
        for number in reversed(range(len(curve.keyframe_points))):
            if not start <= number <= start + 32:
                curve.keyframe_points.remove(curve.keyframe_points[number], fast=True)
        cycles = curve.modifiers.new("CYCLES")
        cycles.mode_before = cycles.mode_after = "REPEAT_OFFSET"
        curve.update()


def at_another_rate(obj):
    api.add_clip(obj, obj.animation_data.action, fps=24)


def in_a_second_slot(obj):
    action = obj.animation_data.action
    if not hasattr(action, "slots"):
        pytest.skip("This Blender has no action slots.")
    other = bpy.data.objects.new("Lamp", None)
    other.animation_data_create().action = action
    other.keyframe_insert("location", frame=500)
    obj.animation_data.action = None
    api.add_clip(obj, action)


def moved_after_keying(obj):
    obj.location, obj.rotation_euler.z = (5, -3, 1.5), 2


def with_travel_on(place):
    return lambda obj: setattr(obj.restride, "travel", place)


def under_a_moving_parent(obj):
    parent = bpy.data.objects.new("Lift", None)
    bpy.context.scene.collection.objects.link(parent)
    obj.parent = parent
    storing.key(parent, {"location": [(0, 0, 0), (4, 1, 0)]}, np.array([70.0, 150]), "Ride")


def with_deltas(obj):
    obj.delta_location, obj.delta_rotation_euler.z, obj.restride.travel = (2, 0, 0), 0.7, "OBJECT"


def on_a_follow_path_constraint(obj):
    follow, walk = obj.constraints.new("FOLLOW_PATH"), obj.animation_data.action
    follow.target, follow.use_fixed_location = curves.poly([(0, 0), storing.TRAVEL[-1, :2, 3]]), True
    travel = Channel(follow.path_from_id("offset_factor"), 0, "", np.linspace(0, 1, len(storing.POSES)))
    write_channels(walk, obj, [travel], 1)
    bpy.context.scene.frame_set(20)


def dragging_tail(depth):
    def edit(bones):
        joints = np.linspace((0, 0.1, 0.95), (0, 0.75, depth), 5)
        for number in range(4):
            bone = bones.new(f"tail{number}")
            bone.head, bone.tail, bone.parent = (
                *joints[number : number + 2],
                bones.get(f"tail{number - 1}") or bones["hips"],
            )

    return lambda: build(edit=edit, travel=None)


Y_UP = Matrix.Rotation(np.pi / 2, 4, "X")
WAYS = {
    "travel on a root bone": lambda: build(travel="root"),
    "travel on the object": lambda: build(travel="object"),
    "in place": lambda: build(travel=None),
    "scale 0.01, turned 90 degrees": lambda: build(world=Y_UP @ Matrix.Scale(0.01, 4), travel="object"),
    "scale 100": lambda: build(world=Matrix.Scale(100, 4)),
    "under a parent": under_a_parent,
    "under a moving parent": changed(under_a_moving_parent),
    "moved": changed(moved_after_keying),
    "feet that are roots": lambda: build(edit=loose_feet),
    "helpers on the floor": lambda: build(edit=decoys, travel=None),
    "no inherited rotation": lambda: build(
        edit=each_bone(use_inherit_rotation=False, use_local_location=False)
    ),
    "no inherited scale": lambda: build(
        edit=each_bone(inherit_scale="NONE"), stretch=dict.fromkeys(["spine", "thigh.L"], (1.3, 1, 0.8))
    ),
    "scaled bones": lambda: build(stretch=dict.fromkeys(["chest", "shin.R"], (1.5, 1.5, 1.5))),
    "every rotation mode": lambda: build(pose=mixed_modes),
    "odd names": lambda: build(names=ODD_NAMES),
    "a stale pose": changed(stale_pose),
    "keys 0.8 apart": changed(at_another_rate, frames=0.8 * np.arange(1, len(storing.POSES) + 1)),
    "cycle modifiers": changed(shifted_cycles),
    "a second slot": changed(in_a_second_slot),
    "over an NLA track": changed(over_the_nla),
    "in the NLA": changed(in_the_nla),
    "tweaked under a track": changed(tweaked_under_a_track),
    "deltas": changed(with_deltas),
    "on a Follow Path constraint": changed(on_a_follow_path_constraint, travel=None),
    "a tail on the floor": dragging_tail(0.03),
    "a tail through the floor": dragging_tail(-0.15),
    "hidden": changed(lambda obj: setattr(obj, "hide_viewport", True)),
    "in rest position": changed(lambda obj: setattr(obj.data, "pose_position", "REST")),
    **{f"written on {place}": changed(with_travel_on(place)) for place in ("HIPS", "ROOT", "OBJECT")},
    "in place, written on a turned object": changed(
        with_travel_on("OBJECT"), world=Y_UP @ Matrix.Scale(0.01, 4), travel=None
    ),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_path_result_is_the_same(way):
    wanted = plain("path")
    obj = WAYS[way]()
    for _ in range(2):  # the second time, the first result is playing
        joints = solved(obj)
        assert joints.shape == wanted.shape
        assert np.linalg.norm(joints - wanted, axis=-1).max() < 0.005 * 0.95


@pytest.mark.parametrize("job", ["loop", "join", "graph", "transfer"])
@pytest.mark.parametrize(
    "way",
    [
        "travel on the object",
        "in place",
        "scale 0.01, turned 90 degrees",
        "feet that are roots",
        "written on ROOT",
    ],
)
def test_the_other_jobs_stay_planted(way, job):
    joints = solved(WAYS[way](), job)
    feet = joints[:, [PERSON.bones.index(bone) for bone in LEGS if bone.startswith(("foot", "toe"))]]
    assert cast.measures.support_speed(feet, 30) < 0.01
    assert cast.measures.ground_speed(joints[:, 0], 30).mean() == pytest.approx(1.25, rel=0.03)


@pytest.mark.parametrize("place", ["HIPS", "ROOT", "OBJECT"])
def test_the_travel_is_where_the_user_wants_it(place):
    obj = changed(with_travel_on(place), travel="root")()
    obj.restride.lean = 0  # a root stays with the feet, and a leaning body's hips are beside them
    hips = solved(obj)[:, 0]
    root = evaluated.heads(obj, range(1, len(hips) + 1), ["root"])[:, 0]
    moving = {
        curve.data_path
        for curve in cast.fcurves(obj.animation_data.action)
        if np.ptp(evaluated.read(curve.keyframe_points, "co", 2)[:, 1]) > 1
    }
    assert {path for path in moving if path.endswith("location")} == {
        "HIPS": {'pose.bones["hips"].location'},
        "ROOT": {'pose.bones["root"].location'},
        "OBJECT": {"location"},
    }[place]
    assert np.abs(root - (place != "HIPS") * hips * [1, 1, 0]).max() < 0.1
    bpy.context.scene.frame_set(50)
    api.play_clip(obj)
    assert obj.location.length == 0


def test_an_unevenly_scaled_rig_keeps_its_feet_planted():
    obj = build(travel=None)
    obj.scale = (1.5, 0.8, 1)
    assert cast.motion(api.follow_path(obj, curves.s_curve(5))).support() < 1


def test_a_clip_plays_as_before_when_it_is_assigned_by_hand():
    obj = build(travel=None)
    walk = obj.animation_data.action
    for curve in [each for each in cast.fcurves(walk) if '"root"' in each.data_path]:
        cast.compat.channels_for(walk, obj).fcurves.remove(curve)
    before = evaluated.heads(obj, [10])
    bpy.context.scene.frame_set(api.follow_path(obj, curves.s_curve(5)).frame_end)
    cast.compat.assign(obj, walk)
    assert evaluated.heads(obj, [10]) == pytest.approx(before, abs=1e-5)


@pytest.mark.parametrize("travel", ["hips", None])
def test_animation_on_twos(travel):
    obj = build(travel=travel)
    for curve in cast.fcurves(obj.animation_data.action):
        keys = evaluated.read(curve.keyframe_points, "co", 2)
        keys[1::2, 1] = keys[:-1:2, 1]
        curve.keyframe_points.foreach_set("co", keys.ravel())
    result = api.follow_path(obj, curves.s_curve(5, swing=0.2))  # a tighter one would slow it, and lean it
    walk = cast.motion(result)
    assert "each pose for 2 frames" in result.warnings[0]
    assert walk.hips[:, 2].mean() == pytest.approx(storing.POSES[:, 0, 2, 3].mean(), abs=0.01)
    assert walk.speed == pytest.approx(1.25, rel=0.05)
    assert walk.support() < 1


def test_a_root_bone_is_added_on_request_and_changes_no_clip():
    obj, curve = cast.dog(), curves.s_curve(3)
    wanted = cast.motion(api.follow_path(obj, curve)).joints
    obj.restride.travel = "ROOT"
    with pytest.raises(api.RestrideError, match="Add Root Bone"):
        api.follow_path(obj, curve)
    assert bpy.ops.restride.add_root_bone() == {"FINISHED"}
    assert np.abs(cast.motion(api.follow_path(obj, curve)).joints - wanted).max() < 0.002


def test_custom_properties_and_face_keys_follow_the_new_timing():
    obj, clock = cast.person(), np.array([1.0, 129])
    walk, skin = obj.animation_data.action, obj.children[0]
    obj.restride.clips.clear()
    obj.pose.bones["head"]["mood"] = 0.0
    for frame in (1, 33, 65, 97, 129):
        obj.pose.bones["head"]["mood"] = float(frame)
        obj.pose.bones["head"].keyframe_insert('["mood"]', frame=frame)
    skin.shape_key_add()
    smile = skin.shape_key_add(name='smile "wide"')
    face = storing.key(skin.data.shape_keys, {smile.path_from_id("value"): [0, 1]}, clock, "Face")
    api.add_clip(obj, walk, fps=15)
    for _ in range(2):
        api.follow_path(obj, curves.s_curve(20), timing="KEEP_SPEED")
    bpy.context.scene.frame_set(129)  # half way, at half the rate
    assert obj.pose.bones["head"]["mood"] == pytest.approx(65)
    assert smile.value == pytest.approx(0.5)
    assert len([action for action in bpy.data.actions if "on Path" in action.name]) == 2
    api.play_clip(obj)
    assert skin.data.shape_keys.animation_data.action == face


def test_a_library_override_keeps_its_result_and_its_settings(tmp_path):
    library, shot = str(tmp_path / "library.blend"), str(tmp_path / "shot.blend")
    wanted = plain("path")
    build()
    bpy.ops.wm.save_as_mainfile(filepath=library)
    scene = session.reset()
    with bpy.data.libraries.load(library, link=True) as (_, linked):
        linked.objects = ["Rig"]
    scene.collection.objects.link(linked.objects[0])
    with pytest.raises(api.RestrideError, match="library override"):
        api.detect(linked.objects[0])
    obj = linked.objects[0].override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
    assert np.abs(solved(obj) - wanted).max() < 0.005
    bpy.ops.wm.save_as_mainfile(filepath=shot)
    bpy.ops.wm.open_mainfile(filepath=shot)
    obj = next(each for each in bpy.data.objects if each.override_library)
    assert np.abs(evaluated.heads(obj, range(1, len(wanted) + 1), PERSON.bones) - wanted).max() < 0.005
    assert [(clip.name, clip.action.name) for clip in obj.restride.clips] == [("Walk", "Walk")]
    assert obj.restride.curve.name == "S-curve"


@pytest.mark.parametrize(("legs", "bones"), [(2, 2), (2, 5), (4, 3), (4, 7), (6, 2), (6, 4), (8, 3), (8, 6)])
def test_any_number_of_legs_and_leg_bones(legs, bones):
    obj, toes = creatures.creature(legs, bones)
    obj.restride.slow_for_turns = 0
    walk = cast.motion(api.follow_path(obj, curves.s_curve(6)), tips=True)
    assert sorted(leg.toe for leg in obj.restride.legs) == toes
    assert walk.speed == pytest.approx(creatures.STRIDE * 30 / creatures.PERIOD, rel=0.03)
    assert walk.planted.mean() > 0.55
    assert walk.slide() < 1
    assert "Faces 0°" in obj.restride.clips[0].findings[2].name
