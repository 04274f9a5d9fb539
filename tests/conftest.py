import contextlib
import gc
import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from maegeri.settings.environment import load_settings
from maegeri.store.database import Database
from tests.support.browser import BROWSERS, launched
from tests.support.cluster import Cluster
from tests.support.servers import Postgres, Redis

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=50,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# A shell starts background jobs deaf to Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
_SERVED = {"browser", "chromium", "cluster", "postgres", "redis", "server"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if _SERVED & set(item.fixturenames):
            item.add_marker(pytest.mark.server)
        if item.path.parent.name == "pages" and "[firefox" in item.name and "main_task" not in item.keywords:
            item.add_marker(pytest.mark.long)


def pytest_collection_finish():
    # Tracing a kernel makes many small objects. Left alone, the collector would answer them by
    # searching all that the suite has imported, again and again.
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(scope="session", autouse=True)
def shared_home(tmp_path_factory):
    """No test touches the user's own settings or jobs; all share one cache of kernels."""
    folder = tmp_path_factory.mktemp("home")
    # The processes of pytest-xdist have their folders side by side, so none compiles what another has.
    beside = tmp_path_factory.getbasetemp().parent if "PYTEST_XDIST_WORKER" in os.environ else folder
    (beside / "shared kernels").mkdir(exist_ok=True)
    (folder / "kernels").symlink_to(beside / "shared kernels")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("MAEGERI_")]:
            patch.delenv(name)
        patch.setenv("MAEGERI_HOME", str(folder))
        yield folder


@pytest.fixture
def own_database(tmp_path, monkeypatch):
    """Points the settings at an empty SQLite database, and works in a folder of its own."""
    monkeypatch.setenv("MAEGERI_DATABASE_URL", f"sqlite:///{tmp_path / 'jobs.sqlite'}")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def database(own_database):
    with contextlib.closing(Database(load_settings())) as opened:
        yield opened


@pytest.fixture(scope="session")
def postgres():
    server = Postgres()
    yield server
    server.remove()


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.server)])
def each_database(request, own_database, monkeypatch):
    if request.param == "postgresql":
        monkeypatch.setenv("MAEGERI_DATABASE_URL", request.getfixturevalue("postgres").new_database())
    with contextlib.closing(Database(load_settings())) as opened:
        yield opened


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request, tmp_path_factory):
    with launched(request.param, tmp_path_factory.mktemp("downloads")) as opened:
        yield opened


@pytest.fixture
def chromium():
    """For a test that is too slow to repeat in each browser, or that needs fingers or a folder."""
    with launched("chromium") as opened:
        yield opened


@pytest.fixture
def redis():
    server = Redis()
    yield server
    server.stop()


@pytest.fixture
def cluster(tmp_path, postgres, redis, own_database):
    """With no process started yet. The test's own searches use a separate SQLite database."""
    with Cluster(tmp_path, postgres.new_database(), redis.url) as made:
        yield made
        for log in sorted(tmp_path.glob("process*/log")):
            print(log, log.read_text()[-3000:])  # shown only if the test failed
