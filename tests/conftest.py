"""What every test has, on the host and inside Blender."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# No deadline, because the first example pays for importing SciPy.
settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=25,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.register_profile("thorough", settings.get_profile("quick"), derandomize=False, max_examples=1000)
settings.load_profile("quick")

pytest.register_assert_rewrite("support")


@pytest.fixture(scope="session")
def data():
    """The folder of real motion."""
    folder = os.environ.get("RESTRIDE_DATA")
    if not folder:
        pytest.skip("RESTRIDE_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def training_python():
    """A Python that has torch. `tools/dev.py` provides it to a run whose files mention this fixture."""
    if "RESTRIDE_TRAINING_PYTHON" not in os.environ:
        pytest.skip("no CPU build of torch could be installed; set RESTRIDE_TRAINING_PYTHON")
    return Path(os.environ["RESTRIDE_TRAINING_PYTHON"])
