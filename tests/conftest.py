import pytest
from hypothesis import settings

import kinase_nb as kn

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", params=kn.backends.available())
def backend(request):
    """A test that takes this runs on every back end present."""
    return request.param
