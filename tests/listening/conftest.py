import pytest

from tests.listening.rig import KEY
from tests.support.app import App


@pytest.fixture(scope="session")
def closed_app(tmp_path_factory):
    """A server that is closed to visitors. `owner` is a client with the owner's key."""
    app = App(tmp_path_factory.mktemp("closed"), "--public", "--closed", api_key=KEY)
    with app, app.client(KEY) as app.owner:
        yield app
