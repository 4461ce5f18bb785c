"""Real captures and downloaded rigs. Lengths are in hundredths of the hip height."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from support import cast, curves, evaluated, measures, rigs

WALKS = {
    "accad-male1/Male1_B3_Walk.bvh": 2,
    "cmu/16_15.bvh": 2,
    "bandai/dataset-2_walk_normal_001.bvh": 2,
    "dog-mann/D1_007_KAN01_001.bvh": 4,
}


@pytest.mark.parametrize("name", WALKS)
def test_a_capture_on_its_own_path_is_blenders_own_import(data, name):
    obj = api.import_clips([data / name])
    result = api.follow_path(obj, api.fit_path(obj), lock_feet=False)
    bpy.ops.preferences.addon_enable(module="io_anim_bvh")
    bpy.ops.import_anim.bvh(filepath=str(data / name))
    span, names = result.sources[0], obj.pose.bones.keys()
    theirs = evaluated.heads(
        bpy.context.object, np.linspace(span.clip_start, span.clip_end, result.frame_end), names
    )
    apart = np.linalg.norm(evaluated.heads(obj, evaluated.frames_of(result)) - theirs, axis=-1).max()
    print(f"apart {100 * apart / obj.restride.size:.4f}")
    assert 100 * apart / obj.restride.size < 0.09


@pytest.mark.parametrize(("name", "legs"), WALKS.items())
def test_a_captured_walk_on_an_arc_and_an_s_curve(data, name, legs):
    obj, tips = api.import_clips([data / name]), legs == 4
    source = cast.recorded(obj, tips=tips)
    assert len(obj.restride.legs) == legs
    arc = cast.motion(
        api.follow_path(obj, curves.arc(25 * source.size, 2 * source.size), timing="KEEP_SPEED"), tips=tips
    )
    print(
        f"arc: slide {arc.slide(source.planted):.2f} of {source.slide():.1f}, pop {arc.pop / source.pop:.2f}"
    )
    assert arc.slide(source.planted) < 2
    assert arc.pop < 1.5 * source.pop

    curve = curves.s_curve((40 if tips else 20) * source.size)
    walk = cast.motion(api.follow_path(obj, curve), tips=tips)
    heights = np.where(walk.planted, walk.toes[1:, :, 2], np.nan)
    climb = (
        100 * np.ptp([np.nanmedian(part, axis=0).mean() for part in np.array_split(heights, 4)]) / walk.size
    )
    print(
        f"fill: speed {walk.speed / source.speed:.2f}, climb {climb:.2f}, support {walk.support():.2f} of "
        f"{source.support():.1f}, gap {walk.gap(curve):.1f}, "
        f"end {walk.end_miss(curve):.1f}, pop {walk.pop / source.pop:.2f}"
    )
    assert walk.speed == pytest.approx(source.speed, rel=0.15)
    assert climb < 1.5
    assert walk.support() < 2.5
    assert walk.gap(curve) < 5
    assert walk.end_miss(curve) < 15
    assert walk.pop < 1.5 * source.pop


@pytest.mark.parametrize(
    "name", ["B1_StandToWalk", "B2_WalkToStand", "B6_WalkBackwards", "B22_SideStepLeft", "B24_WalkToCrouch"]
)
def test_stops_and_odd_directions_do_not_spin(data, name):
    obj = api.import_clips([data / "accad-male1" / f"Male1_{name}.bvh"])
    frames = range(1, int(obj.animation_data.action.frame_range[1]) + 1)
    recorded = cast.heading(obj, frames, "LeftUpLeg", "RightUpLeg")
    api.follow_path(obj, curves.poly([(0, 0), (2000, 0)]), timing="KEEP_SPEED")
    assert np.degrees(np.ptp(cast.heading(obj, frames, "LeftUpLeg", "RightUpLeg") - recorded)) < 25


@pytest.mark.parametrize(("name", "clip", "legs", "pace"), rigs.DOWNLOADED)
def test_a_downloaded_rig_walks_at_its_own_pace(data, name, clip, legs, pace):
    obj = rigs.download(data / "rigs" / name)
    api.add_clip(obj, rigs.action_like(clip))
    api.play_clip(obj)
    curve = curves.s_curve(8 * np.ptp(rigs.skin(obj, [1])[..., 2]))
    result = api.follow_path(obj, curve)
    walk = cast.motion(result)
    sole = measures.sole_speed(rigs.skin(obj, evaluated.frames_of(result)), walk.fps, walk.size)
    print(f"speed {walk.speed:.3g}, sole {sole / walk.speed:.1%}, end {walk.end_miss(curve):.1f}")
    assert len(obj.restride.legs) == legs
    assert walk.speed == pytest.approx(pace, rel=0.15)
    assert sole < 0.1 * walk.speed
    assert walk.end_miss(curve) < 15


def test_a_kick_is_not_taken_for_a_walk_in_place(data):
    obj = rigs.download(data / "rigs" / "horse-animations.glb")
    api.add_clip(obj, rigs.action_like("Kick"))
    with pytest.raises(api.RestrideError, match="goes nowhere"):
        api.fit_path(obj)
