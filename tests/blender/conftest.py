import pytest

from support import session


@pytest.fixture(autouse=True)
def scene():
    """Every test starts from an empty 30 fps scene, with the extension enabled."""
    return session.reset()
