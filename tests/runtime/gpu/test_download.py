"""Fetching weights with the real hub client, from a hub of the test's own."""

import sys

import pytest

from tests.runtime.gpu.hub import WEIGHTS
from tests.runtime.gpu.test_processes import speak
from voicebooth.core.errors import EngineUnavailable
from voicebooth.core.people import Person
from voicebooth.core.settings import Settings
from voicebooth.runtime.pool import open_pool

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Engines run only on Linux.")


async def test_weights_that_cannot_be_had_are_named_and_cost_no_loaded_model(machine, hub):
    async with open_pool(Settings(checkpoint=["mine=voxtral-tts:nobody/nothing"])) as pool:
        await speak(pool, "gepard")
        assert next(hub.cache.glob("*gepard-1.0/snapshots/*/model.bin")).read_bytes() == WEIGHTS
        with pytest.raises(EngineUnavailable, match=r"gated.*huggingface.co/mistralai.*HF_TOKEN"):
            await speak(pool, "voxtral-tts")
        with pytest.raises(EngineUnavailable, match="gated") as told:
            await speak(pool, "voxtral-tts", person=Person("ann"))
        assert "HF_TOKEN" not in told.value.message
        with pytest.raises(EngineUnavailable, match="weights were not found"):
            await speak(pool, "mine")
        assert [launch.is_gone for launch in machine.launches] == [False]


async def test_offline_with_no_weights_says_so(machine, hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    async with open_pool(Settings()) as pool:
        with pytest.raises(EngineUnavailable, match="Check the connection"):
            await speak(pool, "gepard")
