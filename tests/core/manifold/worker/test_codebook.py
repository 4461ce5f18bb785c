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


def test_points_with_no_weight_do_not_count_in_the_energy_distance():
    torch = pytest.importorskip("torch")
    from restride.core.manifold.worker.codebook import energy_distance

    here, both = (torch.zeros(2, 1), torch.ones(2)), torch.tensor([[0.0], [4.0]])
    assert energy_distance(here, (both, torch.tensor([1.0, 1.0]))) == pytest.approx(2, abs=0.01)
    assert energy_distance(here, (both, torch.tensor([1.0, 0.0]))) == pytest.approx(0, abs=0.01)
