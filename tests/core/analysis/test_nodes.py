"""The rate at which a library is sampled."""

from restride.core.analysis.nodes import node_rate
from support.searches import blank_clip


def test_a_long_library_gets_a_coarser_rate_and_a_slow_one_keeps_its_own():
    assert node_rate([blank_clip("short", 12_000, 120)]) == 30
    assert node_rate([blank_clip("long", 96_000, 60)]) == 15
    assert node_rate([blank_clip("film", 100, 24)]) == 24
