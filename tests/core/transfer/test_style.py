"""Which of a target's many ways to stand it takes."""

from dataclasses import replace

import numpy as np

from restride.core.maths.signals import column
from support import libraries
from support.libraries import skeleton
from support.transfers import holding, played, repertoire, transfer


def test_a_standing_source_never_gets_a_crouch_though_the_library_is_mostly_that():
    done = transfer(repertoire("quadruped"), "Idle", repertoire("biped", ("Crouch", "Wave", "Walk", "Idle")))
    assert played(done) == {"Idle"}
    assert done.plan.warnings == ()


def test_the_plain_stand_wins_over_the_commoner_ones_that_hold_something():
    body, clips = skeleton("biped")
    others = [holding(clips["Idle"], amount) for amount in (0.6, 0.7, 0.8, 0.9)]
    target = libraries.repertoire(body, [*others, clips["Idle"], clips["Walk"]])
    distance = {clip.name: own.distance.mean() for clip, own in target.styles.items() if clip.name != "Walk"}
    assert distance.pop("Idle") + 0.03 < min(distance.values())
    assert played(transfer(repertoire("quadruped"), "Idle", target)) == {"Idle"}


def test_labels_choose_how_the_target_stands():
    body, clips = skeleton("biped")
    target = libraries.repertoire(
        body,
        list(clips.values()),
        [("Crouch", "idle"), *((name, "busy") for name in ("Idle", "Wave", "Start and Stop"))],
    )
    assert played(transfer(repertoire("quadruped"), "Idle", target)) == {"Crouch"}


def test_a_stand_with_a_swinging_arm_is_not_plain_though_its_mean_pose_is():
    body, clips = skeleton("biped")
    idle = clips["Idle"]
    swing = 0.4 * np.sin(2 * np.pi * np.arange(idle.last + 1) / idle.fps)
    arm = holding(idle, 1).poses - idle.poses
    swinging = replace(idle, name="Swinging", poses=idle.poses + column(swing, arm) * arm)
    styles = libraries.repertoire(body, [swinging, idle, clips["Walk"]]).styles
    distance = {clip.name: own.distance.mean() for clip, own in styles.items()}
    assert distance["Swinging"] > distance["Idle"] + 0.05
