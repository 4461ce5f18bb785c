"""A job that fails or is cancelled, at any stage, leaves the file as it was."""

import sys

import pytest

from bl_ext.user_default.restride import api
from support import cast, curves, grounds
from support.snapshot import differences, snapshot

# Reading, planning, posing, making keys and judging: one function from each.
STAGES = {
    "armature": ["evaluate", "drape", "hold_still", "transform_channels", "written_soles", "assess"],
    "mesh": ["drape", "compress", "hold_still", "named_keys", "written_soles", "assess"],
}
JOBS = {
    "path": lambda obj, other, curve, land: api.follow_path.steps(obj, curve, ground=land),
    "loop": lambda obj, other, curve, land: api.make_loop.steps(obj),
    "join": lambda obj, other, curve, land: api.join_clips.steps(obj, "Walk", "Idle"),
    "graph": lambda obj, other, curve, land: api.synthesize.steps(obj, curve),
    "transfer": lambda obj, other, curve, land: api.transfer.steps(other, obj, "Walk"),
}


class ForcedError(Exception):
    pass


def run(steps, failing_in=None):
    def trace(frame, event, argument):
        if frame.f_code.co_name == failing_in:
            raise ForcedError

    sys.settrace(trace if failing_in else None)
    try:
        return sum(1 for _ in steps)
    finally:
        sys.settrace(None)


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("kind", STAGES)
def test_an_error_or_a_cancel_at_any_stage(kind, job):
    other = cast.only(cast.dog(), "Idle", "Walk")
    obj = cast.only(cast.person() if kind == "armature" else cast.capture(), "Idle", "Walk")
    inputs = (obj, other, curves.s_curve(2), grounds.box((-5, -5, -1), (5, 5, 0.2)))
    run(JOBS[job](*inputs))  # so that there is an earlier result to lose
    cast.forget()
    count = run(JOBS[job](*inputs))
    obj.restride.start_frame = 5  # so that any write would show
    before = snapshot()
    for stage in STAGES[kind]:
        if stage == "evaluate":
            cast.forget()
        with pytest.raises(ForcedError):
            run(JOBS[job](*inputs), stage)
    for stop in sorted({1, 2, count // 4, count // 2}):
        cast.forget()
        steps = JOBS[job](*inputs)
        for _ in range(stop):
            next(steps)
        steps.close()
    assert differences(before, snapshot()) == []
