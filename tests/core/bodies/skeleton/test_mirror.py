"""Swapping left and right."""

import re
from dataclasses import replace

import numpy as np
import pytest

from support import libraries


@pytest.mark.parametrize("kind", ["biped", "quadruped"])
@pytest.mark.parametrize("rest", [True, False])
def test_a_mirrored_turn_is_the_mirror_image(kind, rest):
    body, clips = libraries.skeleton(kind)
    body = body if rest else replace(body, rig=replace(body.rig, rest=None))
    turn, names = clips["Turn Left"], body.rig.names
    twin = body.mirrored(turn)
    swapped = [
        names.index(re.sub(r"\.[LR]$", lambda side: ".L" if side[0] == ".R" else ".R", name))
        for name in names
    ]
    assert body.trace(twin, np.array(swapped)) == pytest.approx(
        body.trace(turn, np.arange(len(names))) * [1, -1, 1], abs=0.01
    )
    assert np.diff(twin.track.yaw) == pytest.approx(-np.diff(turn.track.yaw))
    assert np.array_equal(twin.contacts[:, 0], turn.contacts[:, 1])
    assert body.mirrored(twin).poses == pytest.approx(turn.poses, abs=1e-4 if rest else 0.06)
