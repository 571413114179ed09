"""The real engine, attached as an outside server."""

import numpy as np
import pytest

from tests.support.speaking import SENTENCE
from tests.support.takes import make, samples_of
from voicebooth.core.errors import EngineRefused
from voicebooth.core.settings import Settings
from voicebooth.studio.studio import open_studio

pytestmark = pytest.mark.engine

# A toy reads for longest with this one.
SEED = 23


async def test_it_speaks_whole_and_streamed_and_its_refusals_are_passed_on(real_engines):
    servers = {"house": real_engines["gepard"], "clone": real_engines["breeze-tts-2"]}
    settings = Settings(
        engine=[f"{name}={server.url}" for name, server in servers.items()],
        engine_key=[f"{name}={server.key}" for name, server in servers.items()],
    )
    async with open_studio(settings) as studio:
        whole = samples_of(studio, await make(studio, "house", SENTENCE, seed=SEED))
        streamed = await make(studio, "house", SENTENCE, seed=SEED, stream_format="audio")
        assert len(whole) > 24000
        np.testing.assert_allclose(samples_of(studio, streamed), whole, atol=4)
        cloned = await make(studio, "clone", SENTENCE, seed=SEED, voice="piper-lj")
        assert cloned.duration_s > 1
        with pytest.raises(EngineRefused, match="max_new_tokens"):
            await make(studio, "house", SENTENCE, max_new_tokens="0")
