"""Stride statistics and phase tracks of the sample bodies."""

from dataclasses import replace

import numpy as np
import pytest

from restride.core.analysis.gaits import Gait
from restride.core.steps import finish
from support import libraries
from support.libraries import skeleton
from support.transfers import clip_of, repertoire, transfer


def test_a_walks_traits_are_those_of_its_track():
    person = repertoire("biped")
    walk = finish(person.phase_track(clip_of(person, "Walk")))
    clip, traits = walk.clip, walk.traits
    distance = np.linalg.norm(clip.track.position[-1] - clip.track.position[0]) / person.body.size
    assert traits.going.all()
    assert (traits.gait == Gait.WALK).all()
    assert traits.speed.mean() == pytest.approx(distance / clip.seconds, rel=0.02)
    assert traits.direction.mean(axis=0) == pytest.approx([0.8, 0], abs=0.1)
    assert np.ptp(walk.phase) == pytest.approx(clip.seconds / person.stats.stride, rel=0.05)


def test_a_body_with_no_feet_keeps_time_by_its_sway():
    body, clips = skeleton("quadruped")
    footless = [
        replace(clip, feet=clip.feet[:, :0], contacts=clip.contacts[:, :0]) for clip in clips.values()
    ]
    target = libraries.repertoire(body, footless)
    assert target.stats.stride == pytest.approx(20 / 30, abs=0.02)
    assert np.ptp(transfer(repertoire("biped"), "Walk", target).phase) == pytest.approx(4, abs=0.1)
