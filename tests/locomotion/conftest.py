import pytest

from tests.support.gait import stored_genome


@pytest.fixture(scope="session")
def walk():
    return stored_genome("geyer_herr")
