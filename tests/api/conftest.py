import pytest

from tests.support.cluster import Cluster


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """`maegeri serve` alone, on SQLite and threads."""
    folder = tmp_path_factory.mktemp("server")
    with Cluster(folder, f"sqlite:///{folder / 'jobs.sqlite'}") as alone:
        alone.process = alone.api()
        yield alone
