"""The NumPy encoder against the network in torch."""

import numpy as np
import pytest

from restride.core.manifold.encoder import encode_windows
from restride.core.manifold.worker.recipes import MEASURES, RECIPES


def test_the_numpy_encoder_equals_torch():
    torch = pytest.importorskip("torch")
    from restride.core.manifold.worker.network import Autoencoder

    recipe = RECIPES["QUICK"]
    torch.manual_seed(1)
    network = Autoencoder(recipe, 12).double()
    with torch.no_grad():
        for parameter in network.parameters():
            parameter.mul_(2)  # or the outputs would be little but their biases
    windows, measures = torch.randn(40, recipe.samples, 12).double(), torch.rand(40, MEASURES).double()
    theirs = [each.detach().numpy() for each in network.encode(windows, measures)]
    weights = {name: value.numpy() for name, value in network.state_dict().items()}
    ours = encode_windows(weights, windows.numpy(), measures.numpy(), exact_phase=True)
    assert np.exp(2j * np.pi * ours.phase) == pytest.approx(theirs[0] @ [1, 1j], abs=1e-3)
    assert ours.frequency == pytest.approx(theirs[1], abs=1e-6)
    assert ours.amplitude == pytest.approx(theirs[2], abs=1e-6)
    assert min(ours.frequency.std(), ours.amplitude.std(axis=0).min()) > 1e-3
    plain = torch.nn.functional.conv1d(windows.mT, network.first.weight, network.first.bias, padding="same")
    assert torch.allclose(network.first(windows), plain.mT)

    # An encoder of format 1 has weights for only the speed, or for no measure, and reads no other.
    for count in (0, 1):
        older = weights | {"amplitude.0.weight": weights["amplitude.0.weight"][:, : count - MEASURES]}
        read = encode_windows(older, windows.numpy(), measures.numpy(), exact_phase=False)
        theirs = network.encode(windows, measures * (torch.arange(MEASURES) < count))
        assert read.amplitude == pytest.approx(theirs.amplitude.detach().numpy(), abs=1e-6)
