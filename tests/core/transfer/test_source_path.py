"""The target's travel on the source's path."""

from support import libraries
from support.libraries import skeleton
from support.transfers import backwards, repertoire, transfer


def test_a_target_that_only_walks_forwards_turns_round_for_a_source_that_backs_away():
    body, clips = skeleton("biped")
    source = libraries.repertoire(body, [backwards(clips["Start and Stop"]), clips["Walk"]])
    plan = transfer(source, "Backwards", repertoire("quadruped")).plan
    half_way = plan.track[[len(plan) // 2]]
    ahead = half_way.to_local(plan.track.position[[-1]])[0, 0]
    assert ahead > 0.5
    assert any("backwards" in warning for warning in plan.warnings)
