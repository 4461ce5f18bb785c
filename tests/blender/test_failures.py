"""A job that fails or is cancelled, at any stage, leaves the file as it was."""

import sys

import bpy
import pytest

from bl_ext.user_default.restride import api
from support import cast, curves, grounds
from support.snapshot import differences, snapshot

# Reading, planning, posing, judging, writing and reporting: one function from each.
STAGES = {
    "armature": [
        "evaluate",
        "lean",
        "hold_still",
        "assess",
        "transform_channels",
        "write_channels",
        "write_record",
    ],
    "mesh": ["lean", "compress", "hold_still", "assess", "key_shapes", "write_channels", "write_record"],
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


def trimmed(obj):
    """Fewer clips make for quicker snapshots."""
    clips = obj.restride.clips
    for name in set(clips.keys()) - {"Idle", "Walk"}:
        if clips[name].action:
            bpy.data.actions.remove(clips[name].action)
        clips.remove(clips.find(name))
    obj.restride.clip_index = clips.find("Walk")
    return obj


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("kind", STAGES)
def test_an_error_or_a_cancel_at_any_stage(kind, job):
    other = trimmed(cast.dog())
    obj = trimmed(cast.person() if kind == "armature" else cast.capture())
    inputs = (obj, other, curves.s_curve(2), grounds.box((-5, -5, -1), (5, 5, 0.2)))
    run(JOBS[job](*inputs))  # so that there is an earlier result to lose
    cast.forget()
    count = run(JOBS[job](*inputs))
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
