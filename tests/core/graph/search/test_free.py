"""Free motion."""

import numpy as np
import pytest

from support.searches import GAITS, library, playing, solve


@pytest.mark.parametrize("names", [(), GAITS])
def test_free_motion_is_varied_endless_level_and_set_by_its_seed(names):
    plan = solve(library(*names), frames=6000, seed=1)[0]
    assert len(plan) == 6000
    assert set(playing(plan)) == {each.name for each in library(*names).nodes.clips}
    assert len(set(playing(plan)[-1500:])) > 1
    assert np.ptp(plan.track.position[:, 2]) < 0.02
    same, other = (solve(library(*names), frames=600, seed=seed)[0] for seed in (1, 2))
    assert same.row == pytest.approx(plan.row[:600], abs=1e-3)
    assert not np.allclose(other.row, same.row)
