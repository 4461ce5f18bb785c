"""A manifold with no training, for the code that uses one."""

from types import SimpleNamespace

import numpy as np
import pytest

from restride.core.manifold.learned import LearnedRepertoire
from restride.core.manifold.model import Encoding


@pytest.fixture
def coded():
    """Makes a `LearnedRepertoire` with the phase of the footfalls, and a given code for each clip's name."""

    def make(footfalls, codes):
        def encode(body, phase_track):
            yield from ()
            rows, code = phase_track.rows, codes[phase_track.clip.name]
            return Encoding(rows, phase_track.phase, np.ones(len(rows)), np.full(len(rows), code))

        ellipses = np.eye(3)[:, :, None] * [1.0, 1.0]
        return LearnedRepertoire(footfalls, SimpleNamespace(encode=encode, ellipses=ellipses))

    return make
