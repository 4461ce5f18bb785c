"""Cues keep their places, one button animates, and the sidebar stays with its character."""

from pathlib import Path

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.operators.live import unmet_cues
from bl_ext.user_default.restride.operators.shown_cues import cue_line, cues_of
from bl_ext.user_default.restride.scene.selection import active_character
from bl_ext.user_default.restride.scene.units import in_scene_units
from support import cast, curves, evaluated, grounds, session
from support.snapshot import unchanged

CORNERS = [(0, 0), (4, 0), (8, 0), (10, 1)]


@pytest.fixture
def person():
    return cast.only(cast.person(), "Idle", "Walk", "Run")


def places(obj):
    """(cues, 2), where the viewport shows them."""
    return cue_line(bpy.context, obj).at([cue.share for cue in cues_of(bpy.context, obj)])[:, :2]


def standing_place(result):
    hips = evaluated.heads(result.object, evaluated.frames_of(result)[::3], ["hips"])[:, 0, :2]
    return np.median(hips[1:][np.linalg.norm(np.diff(hips, axis=0), axis=1) < 0.01], axis=0)


def test_cues_keep_their_places_through_edits_and_a_new_drawing(person):
    curve, share = curves.poly(CORNERS), 1 / curves.length_of(CORNERS)
    asked = {"behaviours": [(3 * share, "idle", 1), (6 * share, "run")], "speeds": [(1 * share, 1.1)]}
    api.synthesize(person, curve, **asked)
    wanted = np.array([(1, 0), (3, 0), (6, 0)])
    assert places(person) == pytest.approx(wanted, abs=1e-3)
    assert api.update_live(person) is None

    curve.data.splines[0].points[-1].co.xy = 15, 3
    assert standing_place(api.update_live(person)) == pytest.approx([3, 0], abs=0.1)
    curve.location.y = 2
    bpy.context.view_layer.update()
    assert places(person) == pytest.approx(wanted + [0, 2], abs=1e-3)

    api.draw_path(person, [(-3, 2.4), (9, 2.4)])
    assert places(person) == pytest.approx(wanted + [0, 2.4], abs=0.02)
    assert standing_place(api.update_live(person)) == pytest.approx([3, 2.4], abs=0.1)


def test_a_draft_follows_each_kind_of_cue_with_the_clips_of_the_last_search(person):
    asked = {"markers": [(0.25, 55)], "behaviours": [(0.5, "idle", 1)], "speeds": [(0.625, 1.2)]}
    first = api.synthesize(person, curves.poly(CORNERS[:3]), **asked)
    graph, last = person.restride_graph, first
    edits = [(graph.markers[0], "frame", 75, 20), (graph.stretches[0], "seconds", 2, 30)]
    for row, name, value, longer in [*edits, (graph.speeds[0], "speed", 0.6, 3 / 1.2 * 30)]:
        setattr(row, name, value)
        draft = api.update_live(person, dragging=True)
        assert draft.frame_end - last.frame_end == pytest.approx(longer, rel=0.1), name
        assert [span.clip for span in draft.sources] == [span.clip for span in first.sources]
        last = draft
    assert evaluated.heads(person, [75], ["hips"])[0, 0, 0] == pytest.approx(2, abs=0.1)
    graph.stretches[0].share = 0.45
    assert standing_place(api.update_live(person, dragging=True)) == pytest.approx([3.6, 0], abs=0.1)


def test_a_path_that_is_drawn_the_other_way_keeps_the_order_of_its_cues(person):
    person.restride.curve = curves.poly([(0, 0), (10, 0)])
    for share, frame in ((0.2, 50), (0.6, 150)):
        marker = person.restride_graph.markers.add()
        marker.share, marker.frame = share, frame
    api.draw_path(person, [(10, 0), (0, 0)])
    assert np.array(api.listed_request(person)["markers"]) == pytest.approx(np.array([(0.4, 50), (0.8, 150)]))


def test_cues_that_have_only_shares_open_in_their_places(person, tmp_path):
    """As format 1 stored them."""
    person.restride.curve = curves.poly([(0, 0), (5, 0), (10, 0)])
    graph = person.restride_graph
    for row, share in ((graph.stretches.add(), 0.25), (graph.markers.add(), 0.4)):
        row.share = share
        for name in ("point", "parameter", "controls"):
            row.property_unset(name)
    graph.property_unset("anchored_on")
    session.reopen(tmp_path)
    person = bpy.data.objects["Person"]
    assert places(person) == pytest.approx(np.array([(2.5, 0), (4, 0)]))
    api.drag_path(person.restride.curve, 1, (5, 5))
    assert places(person) == pytest.approx(np.array([(2.5, 0), (4, 0)]), abs=1e-4)


def test_the_cues_of_the_first_format_are_anchored():
    bpy.ops.wm.open_mainfile(
        filepath=str(Path(__file__).parents[1] / "format_1_results.blend"), load_ui=False
    )
    person = bpy.data.objects["Person"]
    assert person.restride.source == "ALL"
    assert places(person) == pytest.approx(np.array([(0, 0), (2, 0)]))
    assert all(row.controls for row in person.restride_graph.stretches)


def test_animate_repeats_a_script_from_one_clip_or_from_all(person):
    curve, door = curves.poly(CORNERS[:3]), session.empty("Door", (2, 3, 0))
    stops, facings = [(0.25, "idle", 1.0), (0.75, "idle", 1.0)], [(0.25, door), (0.75, (6.0, -3.0, 0.0))]
    api.synthesize(person, curve, behaviours=stops, facings=facings, speeds=[(0.5, 1.0)])
    listed, keys = api.listed_request(person), cast.key_values(person.animation_data.action)
    assert (listed["facings"], listed["speeds"]) == (facings, [(0.5, 1.0)])
    api.animate(person, "ONE")
    assert (person.animation_data.action.name, person.restride.source) == ("Walk on Path", "ONE")
    person.restride.source = "ALL"
    assert bpy.ops.restride.animate() == {"FINISHED"}
    assert cast.key_values(person.animation_data.action) == keys


def test_a_gesture_labels_its_clip_and_a_cue_that_is_refused_stays_in_red():
    person = cast.only(cast.person(), "Idle", "Walk", "Wave")
    person.restride.curve = curves.poly(CORNERS[:2])
    bpy.ops.restride.add_cue(kind="GESTURE", behaviour="Wave", share=0.5)
    assert "Wave" in {span.name for span in person.animation_data.action.restride_result.spans}
    bpy.ops.restride.add_cue(kind="MARKER", share=0.25)  # on the first frame
    shown = [(cue.kind, cue.is_unmet) for cue in cues_of(bpy.context, person)]
    assert shown == [("MARKER", True), ("GESTURE", False)]
    assert "later frame" in unmet_cues(person)[0].message
    person.restride_graph.markers[0].frame = 30
    assert unmet_cues(person) == []


def test_an_imported_library_is_named_and_measured(tmp_path):
    sample = cast.samples.biped()
    names = {"Idle": "Ann_01_Idle", "Run": "Ann_02_Quick", "Walk": "Ann_03_Walk"}
    obj = api.import_clips(
        [
            cast.write_bvh(tmp_path / f"{name}.bvh", sample, sample.clips[clip])
            for clip, name in names.items()
        ],
        scale=0.01,
    )
    assert (obj.name, obj.restride.clip_index) == ("Ann", 2)
    with unchanged():
        steps = api.survey_clips.steps(obj)
        next(steps)
        steps.close()
    api.survey_clips(obj)
    assert [clip.gait for clip in obj.restride.clips] == ["idle", "run", "walk"]
    assert [clip.speed for clip in obj.restride.clips] == pytest.approx([0, 3, 1.3], abs=0.1)


def test_the_sidebar_stays_with_the_character_while_its_set_is_selected(person):
    dog, floor, table, door = (
        cast.only(cast.dog(), "Walk"),
        *(grounds.box((0, 0, 0), (1, 1, 1)) for _ in range(3)),
    )
    table.modifiers.new("Bevel", "BEVEL")
    door.keyframe_insert("location")
    person.restride.ground = floor
    floor.modifiers.new("Scatter", "NODES")

    def shown(obj):
        bpy.context.view_layer.objects.active = obj
        return active_character(bpy.context)

    lamp = session.empty("Lamp", (0, 0, 3))
    assert [shown(each) for each in (dog, table, lamp, None)] == [dog] * 4
    assert [shown(each) for each in (floor, table)] == [person] * 2
    person.restride_graph.stretches.add().target = door
    assert shown(door) == person
    person.restride_graph.stretches.clear()
    assert shown(door) == door  # it moves, so it may be meant as a character
    shown(table)
    bpy.ops.restride.choose_character()
    assert shown(table) == table


@pytest.mark.parametrize(
    ("system", "scale", "shown"),
    [
        ("METRIC", 1, "off by 4.2 cm at 1.2 m/s"),
        ("METRIC", 10, "off by 42 cm at 12 m/s"),
        ("IMPERIAL", 1, 'off by 1.65" at 3.9 ft/s'),
        ("NONE", 1, "off by 0.042 units at 1.2 units/s"),
    ],
)
def test_messages_are_shown_in_the_units_of_the_scene(scene, system, scale, shown):
    scene.unit_settings.system, scene.unit_settings.scale_length = system, scale
    assert in_scene_units("off by 0.042 units at 1.2 units a second") == shown
