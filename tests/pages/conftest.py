import pytest

from tests.support.browser import opened_pages
from tests.support.cluster import Cluster

EXPECTED = ("409", "422")  # which the browser logs, although the page deals with them


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    """`maegeri serve` alone. The tests share it, so each finds its own jobs by their names."""
    folder = tmp_path_factory.mktemp("server")
    with Cluster(folder, f"sqlite:///{folder / 'jobs.sqlite'}", lease_seconds=20) as alone:
        alone.api()
        yield alone


@pytest.fixture
def page(browser, server):
    size = {"width": 1280, "height": 900}
    with opened_pages(browser, server, "/#/cluster", EXPECTED, viewport=size) as opened:
        yield opened
