"""vLLM-Omni's real serving code, attached as an outside server."""

import numpy as np
import pytest

from core.errors import EngineRefused
from core.settings import Settings
from studio.studio import open_studio
from tests.support.speaking import SENTENCE
from tests.support.takes import make, samples_of

pytestmark = pytest.mark.engine


async def test_it_speaks_whole_and_streamed_and_its_refusals_are_passed_on(real_engines):
    settings = Settings(
        engine=[f"house={real_engines['locked'].url}", f"clone={real_engines['breeze-tts-2'].url}"],
        engine_key=["house=sesame"],
    )
    async with open_studio(settings) as studio:
        whole = samples_of(studio, await make(studio, "house", SENTENCE, seed=1))
        streamed = await make(studio, "house", SENTENCE, seed=1, stream_format="audio")
        assert len(whole) > 48000
        np.testing.assert_allclose(samples_of(studio, streamed), whole, atol=4)
        assert (await make(studio, "clone", SENTENCE, voice="piper-lj")).duration_s > 1
        with pytest.raises(EngineRefused, match="max_new_tokens"):
            await make(studio, "house", SENTENCE, max_new_tokens="0")
