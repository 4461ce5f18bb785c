"""The director's notes on real motion. Figures come from the evaluated scene; -s shows them."""

import numpy as np
import pytest

from bl_ext.user_default.restride import api
from support import cast, curves, measures, weight


@pytest.fixture
def walker(data):
    """One capture of a walk, in centimetres."""
    return api.import_clips([next((data / "accad-male1").glob("Male1_B3_*"))])


def test_one_walk_meets_three_speeds_with_no_standing(walker):
    speeds = [(0, 120), (1 / 3, 70), (2 / 3, 160)]
    result = api.synthesize(walker, curves.poly([(0, 0), (2400, 0)]), speeds=speeds)
    walk = cast.motion(result)
    reached = 800 * 30 / np.diff(np.interp([0, 800, 1600, 2400], walk.hips[:, 0], range(len(walk.hips))))
    slowest = np.abs(weight.velocity(walk.hips)).min()
    print(reached, slowest, walk.slide())
    assert reached == pytest.approx([120, 70, 160], rel=0.04)
    assert slowest > 60
    assert walk.slide() < 2
    assert not result.warnings


@pytest.mark.parametrize("job", [api.follow_path, api.synthesize], ids=["one clip", "graph"])
def test_a_step_is_moved_the_first_half_locked_and_the_end_moved(walker, job):
    curve = curves.poly([(0, 0), (600, 100), (1200, 0), (1800, 0)])
    plain = cast.motion(job(walker, curve))
    start, stop = measures.runs(plain.planted[:, 0])[3]
    moved = cast.motion(api.move_step(walker, (start + stop) // 2, 0, (20, 20, 0)))
    miss = np.linalg.norm((moved.toes - plain.toes)[start:stop, 0] - (20, 20, 0), axis=1).max()
    slide = measures.ground_speed(moved.toes, 30)[start:stop, 0].mean()
    api.lock_range(walker, 165)
    curve.data.splines[0].points[-1].co = (1900, 500, 0, 1)
    result = api.update_live(walker)
    after = cast.motion(result)
    join = measures.pop(after.joints[160:200], after.hips[160:200], 30) / plain.pop
    print(f"miss {miss:.2f} cm, slide {slide:.2f} cm/s, pop at the join {join:.2f}")
    assert miss < 1
    assert slide < 2
    assert np.array_equal(after.joints[:165], moved.joints[:165])
    assert join < 1.2
    assert after.end_miss(curve) < 15
    assert not result.warnings
