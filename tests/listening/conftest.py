from contextlib import AsyncExitStack

import pytest

from tests.listening.over_http import Booth
from tests.listening.rig import KEY
from tests.support.app import App
from voicebooth.core.settings import Settings
from voicebooth.studio.studio import open_studio


@pytest.fixture(scope="session")
def closed_app(tmp_path_factory):
    """A server that is closed to visitors. `owner` is a client with the owner's key."""
    app = App(tmp_path_factory.mktemp("closed"), "--public", "--closed", api_key=KEY)
    with app, app.client(KEY) as app.owner:
        yield app


@pytest.fixture
async def start(tmp_path):
    async with AsyncExitStack() as stack:

        async def start(*engines):
            settings = Settings(
                data_dir=tmp_path / "data",
                public=True,
                closed=True,
                api_key=KEY,
                engine=[f"{engine.model_id}={engine.url}" for engine in engines],
            )
            return Booth(await stack.enter_async_context(open_studio(settings)))

        yield start
