import pytest
from hypothesis import settings

from ufldl import data

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def sample():
    return data.load("mnist-sample")
