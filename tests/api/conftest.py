import select
import socket

import pytest

from tests.support.app import App, attached


@pytest.fixture(scope="session")
def _public(_stand_ins, tmp_path_factory):
    app = App(
        tmp_path_factory.mktemp("public"),
        "--public",
        *attached(_stand_ins),
        trusted_proxies="127.0.0.1",
        root_path="kept/",
        visitor_requests_per_min=10_000,
    )
    with app:
        app.key = (app.data_dir / "api-key").read_text().strip()
        with app.client(app.key) as app.owner:
            yield app


@pytest.fixture
def public(_public, engines):
    """A server with `--public`, shared by tests. `http` is keyless, and `owner` signed in."""
    return _public


class Bait:
    """A port of our own that nothing should ever call."""

    def __init__(self, listener):
        self._listener = listener
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}/voice.wav"

    def was_called(self):
        return bool(select.select([self._listener], [], [], 0)[0])


@pytest.fixture
def bait():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield Bait(listener)
