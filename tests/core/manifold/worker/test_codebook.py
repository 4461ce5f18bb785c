"""The shared codebook."""

import pytest


def test_unused_codes_move_to_where_the_amplitudes_are():
    torch = pytest.importorskip("torch")
    from restride.core.manifold.worker.codebook import Codebook

    torch.manual_seed(0)
    codebook = Codebook(8, 4, characters=2, decay=0.99)
    amplitudes = [torch.randn(256, 4) + 5 for _ in range(2)]
    assert len(codebook.nearest(amplitudes[0]).unique()) < 4
    for _ in range(20):
        codebook.reinitialise(amplitudes)
    assert min(len(codebook.nearest(each).unique()) for each in amplitudes) >= 6
