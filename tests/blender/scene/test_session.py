"""A warm Blender gives the same take as a fresh one, and Live runs for edits to its inputs and no other."""

import random

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.scene.blocks import keys
from support import cast, curves, evaluated, grounds, nodes, session, storing


class Shot:
    """A character with one of every kind of input, and an edit for each."""

    def __init__(self, obj, seed):
        self.obj, self.dice = cast.only(obj, "Walk", "Run"), random.Random(seed)
        self.settings, self.graph = obj.restride, obj.restride_graph
        self.curve = curves.s_curve(4, kind=curves.nurbs, count=6)
        self.hook, self.target = session.empty("Hook"), session.empty("Target", (1.2, 0.9, 0.05))
        self.curve.modifiers.new("Hook", "HOOK").object = self.hook
        self.curve.modifiers["Hook"].vertex_indices_set([3])
        self.floor = grounds.box((-9, -9, -1), (9, 9, 0))
        self.lift = nodes.move(self.floor, (0, 0, 0))
        self.ground = grounds.collection(self.floor)
        obj.parent = session.empty("Parent")
        self.target.parent = session.empty("Target's Parent")
        api.add_hold(obj, 0, self.target, 30, 34)
        self.walk = self.settings.clips["Walk"]

    def some(self, most=0.05):
        return self.dice.uniform(0.3, 1) * most

    def edits(self):
        settings, some = self.settings, self.some
        return {
            "curve point": lambda: api.drag_path(self.curve, self.dice.random(), (some(0.3), some(0.3))),
            "curve object": lambda: add(self.curve, "location", 1, some()),
            "hook": lambda: add(self.hook, "location", 1, some(0.3)),
            "ground's vertex": lambda: add(self.floor.data.vertices[7], "co", 2, some()),
            "ground's faces": self.floor.data.flip_normals,
            "ground's node": lambda: add(self.lift.inputs["Translation"], "default_value", 2, some()),
            "ground's member": lambda: self.ground.objects.link(
                grounds.box((2, -9, -1), (9, 9, 0.2 + some()))
            ),
            "target": lambda: add(self.target, "location", 0, some()),
            "target's parent": lambda: add(self.target.parent, "location", 1, some()),
            "hold": lambda: setattr(settings.holds[0], "end", settings.holds[0].end + 1),
            "parent": lambda: add(self.obj.parent, "scale", slice(None), some()),
            "object": lambda: add(self.obj, "location", 2, some()),
            "start": lambda: setattr(settings, "start_frame", settings.start_frame + 2),
            "rate": lambda: setattr(bpy.context.scene.render, "fps", bpy.context.scene.render.fps - 1),
            "clip's rate": lambda: setattr(self.walk, "fps", self.walk.fps + 1),
            "trim": self.trim,
            "plant": self.plant,
            "facing": lambda: setattr(settings, "facing", settings.facing + some()),
            "lock feet": lambda: setattr(settings, "lock_feet", not settings.lock_feet),
        }

    def trim(self):
        self.walk.use_frames = True
        self.walk.frames[0] += 3

    def plant(self):
        self.walk.use_plants = True
        for plant in self.walk.plants:
            plant.end -= 1

    def graph_edits(self):
        graph = self.graph
        return {
            "seed": lambda: setattr(graph, "seed", graph.seed + 1),
            "alpha": lambda: setattr(graph, "alpha", 2 * graph.alpha),
            "mirror": lambda: setattr(graph, "mirror", not graph.mirror),
            "stretch": lambda: setattr(graph.stretches[1], "share", graph.stretches[1].share - self.some()),
            "label": lambda: api.label_clip(self.obj, "Walk", "" if graph.labels else "limp", (20, 45)),
        }


class RigShot(Shot):
    def __init__(self, seed):
        super().__init__(cast.person(), seed)
        self.gaze = session.empty("Gaze", (0, -9, 1.6))
        self.look = self.obj.pose.bones["head"].constraints.new("DAMPED_TRACK")
        self.look.target, self.look.influence = self.gaze, 0.1
        self.limit = self.obj.pose.bones["shin.L"].constraints.new("LIMIT_ROTATION")
        self.limit.owner_space, self.limit.use_limit_x, self.limit.influence = "LOCAL", True, 0.02

    def edits(self):
        some, skin = self.some, self.obj.children[0]
        return super().edits() | {
            "constraint": lambda: setattr(self.limit, "influence", self.limit.influence + some()),
            "constraint's target": lambda: add(self.gaze, "location", 0, some(2)),
            "source key": lambda: add(self.hip_keys()[20], "co", 1, some()),
            "source keys in bulk": self.write_in_bulk,
            "skin": lambda: [add(each, "co", 2, -0.01) for each in skin.data.vertices if each.co.z < 0.03],
            "travel": lambda: setattr(
                self.settings, "travel", "HIPS" if self.settings.travel == "OBJECT" else "OBJECT"
            ),
        }

    def hip_keys(self):
        own = (
            each
            for each in cast.fcurves(self.walk.action)
            if each.data_path.endswith('"thigh.R"].rotation_quaternion')
        )
        return list(own)[1].keyframe_points

    def write_in_bulk(self):
        """Blender reports no such write."""
        points = evaluated.read(self.hip_keys(), "co", 2)
        points[10:50, 1] += self.some(0.02)
        self.hip_keys().foreach_set("co", points.ravel())


class MeshShot(Shot):
    def __init__(self, seed):
        super().__init__(cast.capture(), seed)

    def edits(self):
        surface, shape = self.obj.restride_surface, self.walk.object.data.shape_keys.key_blocks[20]
        return super().edits() | {
            "tolerance": lambda: setattr(surface, "tolerance", 2 * surface.tolerance),
            "source shape": lambda: add(shape.points[5], "co", 0, self.some()),
        }


def add(owner, name, index, amount):
    values = np.array(getattr(owner, name))
    values[index] += amount
    setattr(owner, name, values.tolist())


def follow(shot):
    return api.follow_path(
        shot.obj, shot.curve, "Walk", lock_feet=shot.settings.lock_feet, ground=shot.ground
    )


def synthesize(shot):
    asked = api.listed_request(shot.obj) | {"curve": shot.curve}
    asked["behaviours"] = asked["behaviours"] or [(0, "walk"), (0.7, "run")]
    return api.synthesize(shot.obj, **asked, lock_feet=shot.settings.lock_feet, ground=shot.ground)


@pytest.mark.parametrize(
    ("kind", "job", "share"), [(RigShot, follow, 1), (RigShot, synthesize, 0.2), (MeshShot, follow, 0.4)]
)
def test_after_each_random_edit_live_gives_what_a_cleared_cache_does(kind, job, share):
    """Each case makes all the edits that only it has, and this `share` of the common ones."""
    shot = kind(seed=10)
    edits = shot.edits()
    own = [name for name in edits if name not in Shot.edits(shot) and (job == follow or "source" in name)]
    names = shot.dice.sample(sorted(Shot.edits(shot)), round(share * len(Shot.edits(shot)))) + own
    if job == synthesize:
        edits |= shot.graph_edits()
        names += [*shot.graph_edits(), "label"]
    shot.dice.shuffle(names)
    job(shot)
    for name in names:
        edits[name]()
        bpy.context.scene.frame_set(shot.dice.randrange(1, 90))
        live = api.update_live(shot.obj)
        assert live, name
        warm = cast.shown(live, 9)
        assert api.update_live(shot.obj) is None, name
        cast.forget()
        shot.graph.pop("graph", None)
        fresh = cast.shown(job(shot), 9)
        assert warm.shape == fresh.shape, name
        assert np.abs(warm - fresh).max() < 1e-4, name


def test_a_bulk_write_to_one_key_of_a_large_library_is_noticed():
    obj = cast.only(cast.person(), "Walk", "Idle")
    for _ in range(18):
        api.add_clip(obj, obj.restride.clips["Idle"].action.copy(), frames=(1, 4))
    api.synthesize(obj, frames=20)
    for clip in (obj.restride.clips[index] for index in (0, 4, 19)):
        own = max((each.keyframe_points for each in cast.fcurves(clip.action)), key=len)
        points = evaluated.read(own, "co", 2)
        points[2, 1] += 0.1
        own.foreach_set("co", points.ravel())
        assert api.update_live(obj)
        assert api.update_live(obj) is None


def test_a_constraint_target_that_hangs_from_the_rig_follows_the_clip_and_not_the_last_take():
    obj = cast.only(cast.person(), "Walk")
    marker = session.empty("Marker", (0.5, 0.3, 0.5))
    marker.parent, marker.parent_type, marker.parent_bone = obj, "BONE", "head"
    track = obj.pose.bones["forearm.L"].constraints.new("DAMPED_TRACK")
    track.target = marker
    obj.restride.bake_copy, curve = True, curves.s_curve(3)
    first = cast.shown(api.follow_path(obj, curve))
    cast.compat.assign(obj, None)
    cast.forget()
    assert np.abs(cast.shown(api.follow_path(obj, curve)) - first).max() < 1e-4


def test_a_pose_that_the_result_takes_over_is_remembered():
    obj, curve = cast.only(cast.person(), "Walk"), curves.s_curve(3)
    walk = obj.restride.clips["Walk"].action
    for each in cast.fcurves(walk):
        if '"foot.L"].rot' in each.data_path:
            cast.compat.channels_for(walk, obj).fcurves.remove(each)
    obj.pose.bones["foot.L"].rotation_quaternion = (0.99, 0, 0, 0.141)
    first = cast.shown(api.follow_path(obj, curve))
    assert any('"foot.L"].rot' in each.data_path for each in cast.fcurves(obj.animation_data.action))
    cast.forget()
    assert np.abs(cast.shown(api.follow_path(obj, curve)) - first).max() < 1e-5


def other_scene(obj):
    scene = bpy.data.scenes.new("At 24")
    scene.collection.objects.link(obj)
    bpy.context.window_manager.windows[0].scene = scene


def deselect_keys(obj):
    for key in cast.fcurves(obj.restride.clips["Walk"].action)[4].keyframe_points:
        key.select_control_point = False


def edit_the_curve(obj):
    bpy.context.view_layer.objects.active = obj.restride.curve
    bpy.ops.object.mode_set(mode="EDIT")


NO_INPUTS = {
    "selecting": lambda obj: [each.select_set(True) for each in bpy.context.scene.objects],
    "scrubbing": lambda obj: bpy.context.scene.frame_set(55),
    "hiding": lambda obj: [setattr(each, "hide_viewport", True) for each in bpy.context.scene.objects],
    "the render range": lambda obj: setattr(bpy.context.scene, "frame_start", 40),
    "another scene": other_scene,
    "renaming objects": lambda obj: [
        setattr(each, "name", f"Z {each.name}") for each in list(bpy.data.objects)
    ],
    "renaming a clip": lambda obj: setattr(obj.restride.clips["Walk"], "name", "Stroll"),
    "renaming its action": lambda obj: setattr(obj.restride.clips["Walk"].action, "name", "Take 7"),
    "choosing a clip": lambda obj: setattr(obj.restride, "clip_index", 0),
    "a prop": lambda obj: grounds.box((5, 5, 0), (6, 6, 1)),
    "a custom property": lambda obj: obj.restride.curve.__setitem__("approved", 1),
    "a material": lambda obj: obj.restride.ground.data.materials.append(bpy.data.materials.new("Grass")),
    "selecting keys": deselect_keys,
    "Edit Mode on the curve": edit_the_curve,
}


@pytest.mark.parametrize("job", [api.follow_path, api.synthesize], ids=["path", "graph"])
def test_what_is_no_input_solves_nothing(job, tmp_path):
    obj, ground = cast.only(cast.person(), "Walk"), grounds.box((-9, -9, -1), (9, 9, 0))
    for frame, height in ((1, 0), (60, 2)):
        ground.location.z = height
        ground.keyframe_insert("location", frame=frame)
    bpy.context.scene.frame_set(1)
    job(obj, curves.s_curve(3, kind=curves.bezier, count=4), ground=ground)
    path = str(tmp_path / "shot.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    for name, change in NO_INPUTS.items():
        bpy.ops.wm.open_mainfile(filepath=path, load_ui=True)
        obj = bpy.data.objects["Person"]
        change(obj)
        assert api.update_live(obj) is None, name
        api.drag_path(obj.restride.curve, 1, (0.3, 0))
        live = api.update_live(obj)
        assert (live.frame_start, obj.animation_data.action.restride_result.frame_end) == (1, live.frame_end)
        assert abs(live.frame_end - 3.2 / 1.25 * 30) < 12, name
        assert max(list(obj.animation_data.action.restride_result["trail"])[3::4]) < 0.1, name


def slide_along_x(obj, *, on_a_track=False):
    playing = obj.animation_data and obj.animation_data.action
    storing.key(obj, {"location": [(0, 0, 0), (3, 0, 0)]}, np.array([1.0, 60]), "Slide")
    if on_a_track:
        cast.compat.push_down(obj.animation_data)
        cast.compat.assign(obj, playing)
    return obj


def with_a_keyed_prop(obj):
    prop = slide_along_x(grounds.box((0, 0, 0), (0.1, 0.1, 0.1)))
    prop.parent, prop.parent_type, prop.parent_bone = obj, "BONE", "hand.L"


FROM_FRAME_TO_FRAME = {
    "a keyed parent": lambda obj: setattr(obj, "parent", slide_along_x(session.empty("Cart"))),
    "an NLA track": lambda obj: slide_along_x(obj, on_a_track=True),
    "a driver": lambda obj: setattr(
        obj.pose.bones["head"].driver_add("scale", 0).driver, "expression", "1 + frame / 900"
    ),
    "a keyed prop": with_a_keyed_prop,
}


@pytest.mark.parametrize("animate", FROM_FRAME_TO_FRAME.values(), ids=FROM_FRAME_TO_FRAME)
def test_scrubbing_solves_nothing_whatever_is_animated(animate, scene):
    dog, obj = cast.only(cast.dog(), "Walk"), cast.only(cast.person(), "Walk")
    animate(obj)
    api.follow_path(obj, curves.s_curve(3))
    api.transfer(obj, dog)
    for frame in (1, 30, 55):
        scene.frame_set(frame)
        assert (api.update_live(obj), api.update_live(dog)) == (None, None)


def test_a_hold_on_the_characters_own_prop_is_met_in_this_take():
    obj, grip = cast.only(cast.person(), "Walk"), session.empty("Grip", (0, 0, 0))
    grip.parent, grip.parent_type, grip.parent_bone = obj, "BONE", "hips"
    grip.matrix_world.translation = obj.matrix_world @ obj.pose.bones["hand.L"].head
    api.add_hold(obj, "hand.L", grip, 30, 50)
    for curve in (curves.s_curve(4), curves.arc(4, -3)):
        api.follow_path(obj, curve)
        bpy.context.scene.frame_set(40)
        assert (obj.pose.bones["hand.L"].head - grip.matrix_world.translation).length < 0.002


def test_a_curve_that_would_travel_with_its_character_is_refused():
    obj, curve = cast.person(), curves.s_curve(3)
    curve.parent, obj.restride.travel = obj, "OBJECT"
    with pytest.raises(api.RestrideError, match="hangs from 'Person'"):
        api.follow_path(obj, curve)


def test_another_jobs_settings_solve_nothing():
    obj, curve = cast.only(cast.person(), "Walk"), curves.s_curve(3)
    api.follow_path(obj, curve)
    obj.restride_graph.seed, obj.restride_graph.alpha = 3, 0.5
    assert api.update_live(obj) is None
    api.synthesize(obj, frames=None)
    obj.restride.timing, bpy.context.scene.frame_end = "STRETCH", 40
    api.drag_path(curve, 0.5, (1, 1))
    assert api.update_live(obj) is None
    obj.restride_graph.seed = 4
    assert api.update_live(obj).frame_end == 250


OTHER_JOBS = {
    "loop": lambda obj, dog: api.make_loop(obj),
    "join": lambda obj, dog: api.join_clips(obj, "Walk", "Run"),
    "transfer": lambda obj, dog: api.transfer(dog, obj, "Walk"),
    "crowd": lambda obj, dog: api.synthesize_crowd(obj, [curves.s_curve(3)])[0],
}


@pytest.mark.parametrize("job", OTHER_JOBS.values(), ids=OTHER_JOBS)
def test_every_job_is_live(job):
    dog, obj = cast.only(cast.dog(), "Walk"), cast.only(cast.person(), "Walk", "Run")
    result = job(obj, dog)
    action, before = result.object.animation_data.action, cast.shown(result)
    assert api.update_live(result.object) is None
    result.object.restride.start_frame = 11
    live = api.update_live(result.object)
    assert (live.frame_start, live.object.animation_data.action) == (11, action)
    assert np.abs(cast.shown(live) - before).max() < 1e-4
    obj.restride.clips["Walk"].fps = 24
    assert api.update_live(result.object)


def test_a_mesh_crowd_follows_each_curve():
    obj, paths = cast.only(cast.capture(), "Walk"), [curves.s_curve(2), curves.arc(2, 3)]
    first, second = api.synthesize_crowd(obj, paths)
    before = cast.shown(first)
    paths[1].location.y = 4
    live = api.update_live(obj)
    assert live.object == second.object
    assert cast.shown(live)[0, :, 1].mean() == pytest.approx(4, abs=0.2)
    assert np.array_equal(cast.shown(first), before)


def test_each_character_has_its_own_start_frame(scene):
    person, dog, curve = cast.person(), cast.dog(), curves.s_curve(3)
    scene.frame_start = 101
    assert api.follow_path(person, curve).frame_start == person.restride.start_frame == 101
    scene.frame_start, dog.restride.start_frame = 7, -20
    assert [api.make_loop(each).frame_start for each in (person, dog)] == [101, -20]


def test_the_view_of_keys_in_memory_agrees_with_blender():
    obj = session.empty("Keyed")
    for frame, value in ((1, 3), (4.5, -2), (9, 7)):
        obj.location.x = value
        obj.keyframe_insert("location", index=0, frame=frame)
    [curve] = cast.fcurves(obj.animation_data.action)
    own = curve.keyframe_points
    own[1].interpolation, own[1].easing, own[1].back, own[1].amplitude, own[1].period = (
        "BACK",
        "EASE_OUT",
        2,
        3,
        4,
    )
    view = keys.keyframes(curve)
    for index, part in enumerate(("handle_left", "co", "handle_right")):
        assert np.array_equal(view["points"][:, index, :2], evaluated.read(own, part, 2))
    for name in ("interpolation", "easing"):
        assert view[name].tolist() == evaluated.read(own, name, 1, np.int32).ravel().tolist()
    assert view["easing_settings"][1].tolist() == [2, 3, 4]
