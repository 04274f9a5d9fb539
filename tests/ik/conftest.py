import pytest

import maegeri
from tests.support.walking import whole_body


@pytest.fixture(scope="session")
def body_file(tmp_path_factory):
    return whole_body(tmp_path_factory.mktemp("body") / "body.osim")


@pytest.fixture(scope="session")
def body(body_file):
    return maegeri.load_model(body_file)
