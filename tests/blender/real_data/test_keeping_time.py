"""Transfer on downloaded rigs and captures: beats, a change of style, and several bodies at once."""

import os
from pathlib import Path

import bpy
import numpy as np

from bl_ext.user_default.restride import api
from support import cast, evaluated, measures, sheets
from support.phase_scores import Recorded, add_retimed, keep_clips, named, wing_phase


def test_a_swim_and_a_dance_of_changing_tempo_drive_a_birds_wings(data):
    person = api.import_clips(data / "rigs" / "AnimationLibrary_Godot_Standard.gltf")
    bpy.data.batch_remove(person.children_recursive)  # skins make every change of frame slow
    keep_clips(person, "Walk_Loop", "Idle_Loop", "Swim_Fwd_Loop", "Dance_Loop")
    bird = api.import_clips(data / "zoo" / "m2m_bird.glb")
    tempo = 1 + 0.3 * np.sin(2 * np.pi * np.arange(150) / 120)
    for cycle, name in (("Swim_Fwd_Loop", "First"), ("Dance_Loop", "Second")):
        laps = add_retimed(person, cycle, tempo, name)
        result = api.transfer(person, bird, name)
        assert {span.clip for span in result.sources} == {"Flap"}
        assert measures.stride_lock(laps, wing_phase(result)) >= 0.8
        assert result.warnings == ()
        assert evaluated.heads(bird, evaluated.frames_of(result))[..., 2].min() > -0.01


def test_elderly_walks_keep_the_path_and_the_steps_of_normal_ones(data):
    normal, elderly = (
        api.import_clips(sorted((data / "bandai").glob(f"*_walk*_{style}_00[12].bvh")))
        for style in ("normal", "elderly")
    )
    source = Recorded(normal)
    for way in ("walk", "walk-turn-right"):
        clip = f"dataset-2_{way}_normal_001"
        motion, theirs = cast.motion(api.transfer(normal, elderly, clip, travel="SAME")), source.strides(clip)
        gaps = np.linalg.norm((motion.hips - source.clip(clip)[2])[:, :2], axis=1) / motion.size
        assert gaps.mean() < 0.15
        ours = measures.stride_phase(motion.planted[:, 0], motion.fps)
        assert measures.stride_lock(theirs, ours) > 0.8
        assert abs(np.angle(np.nanmean(np.exp(2j * np.pi * (theirs - ours))))) < 0.1 * 2 * np.pi


def test_one_walk_drives_a_dog_a_dragon_and_a_robot_at_once(data):
    human = api.import_clips(named(sorted((data / "accad-male1").glob("*.bvh")), "B3"), scale=0.01)
    bodies = [
        api.import_clips(data / file)
        for file in ("rigs/Husky.glb", "zoo/m2m_dragon.glb", "zoo/mech_Leela.glb")
    ]
    for place, (body, size) in enumerate(zip(bodies, (0.6, 0.5, 0.8), strict=True), 1):
        body.scale *= size / body.restride.size
        body.location.y = 2.0 * place
    results = api.transfer(human, bodies)
    theirs, frames = (
        Recorded(human, centimetres=100).strides("Male1_B3_Walk"),
        evaluated.frames_of(results[0]),
    )
    for result in results:
        assert evaluated.frames_of(result) == frames
        ours = measures.stride_phase(cast.motion(result, tips=True).planted[:, 0], 30)
        assert measures.stride_lock(theirs, ours) > 0.8
    if folder := os.environ.get("RESTRIDE_SCREENSHOTS"):
        shown = [human, *(result.object for result in results)]
        sheets.contact_sheet(Path(folder) / "three-bodies.png", shown, frames, strobes=2, close_ups=0)
