import os
import subprocess
import sys
from contextlib import aclosing

import huggingface_hub.constants
import pytest

from tests.support.app import ROOT
from tests.support.waiting import wait_until
from voicebooth.core.audio import Audio
from voicebooth.core.errors import EngineUnavailable, InvalidInput
from voicebooth.models import request_type
from voicebooth.runtime import piper_voices
from voicebooth.runtime.base import Waiting
from voicebooth.runtime.piper import PiperEngine


async def events_of(engine, text, **settings):
    async with aclosing(
        engine.speak(request_type("piper").parse({"text": text, **settings}))
    ) as events:
        return [event async for event in events]


async def duration_s(engine, text, **settings):
    events = await events_of(engine, text, **settings)
    return sum(event.duration_s for event in events if isinstance(event, Audio))


@pytest.fixture
async def engine():
    engine = PiperEngine()
    yield engine
    await engine.close()


async def test_it_streams_a_sentence_at_a_time_at_the_speed_asked_for(engine):
    text = "The ferry leaves at dawn. The harbour is already awake."
    assert sum(isinstance(event, Audio) for event in await events_of(engine, text)) == 2
    assert await duration_s(engine, text, speed=0.5) > 1.8 * await duration_s(engine, text, speed=2)


async def test_double_brackets_are_read_as_words(engine, monkeypatch):
    from piper import PiperVoice

    said = []
    phonemize = PiperVoice.phonemize
    monkeypatch.setattr(
        PiperVoice, "phonemize", lambda *given: said.append(phonemize(*given)) or said[-1]
    )
    await events_of(engine, "See [[Meeting notes]] first.")
    await events_of(engine, "See Meeting notes first.")
    assert said[0] == said[1]


async def test_the_usual_voice_loads_once_and_while_the_loop_is_blocked(engine, monkeypatch):
    downloader = PiperEngine()
    await events_of(downloader, "Hello.")
    await downloader.close()
    loaded, load = [], piper_voices.open_voice
    monkeypatch.setattr(piper_voices, "open_voice", lambda *p: loaded.append(p) or load(*p))
    await engine.begin_loading()
    wait_until(lambda: loaded)
    assert await duration_s(engine, "Hello.") > 0.2
    assert len(loaded) == 1


async def test_a_voice_downloads_on_first_use_with_progress(engine, monkeypatch, tmp_path):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    events = await events_of(engine, "Hello.")
    assert isinstance(events[0], Waiting)
    assert any(isinstance(event, Audio) for event in events)
    assert list((tmp_path / "hub").rglob("en_US-ljspeech-medium.onnx"))


async def test_with_no_hub_it_says_what_is_needed_and_recovers(engine, monkeypatch, tmp_path):
    with monkeypatch.context() as offline:
        offline.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        offline.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
        with pytest.raises(EngineUnavailable, match="needs a connection"):
            await events_of(engine, "Hello.")
        assert (await engine.status()).state == "failed"
    assert await duration_s(engine, "Hello.") > 0.2
    assert (await engine.status()).state == "ready"


@pytest.mark.parametrize("name", ["john", "../../etc-passwd-low", "en_US-a/b-medium"])
def test_what_is_not_a_voices_name_never_becomes_a_path(name):
    with pytest.raises(InvalidInput, match="not the name of a Piper voice"):
        request_type("piper").parse({"text": "Hello.", "voice": name})


def test_onnx_runtimes_telemetry_is_switched_off_before_it_is_imported():
    code = (
        "import os, sys; from voicebooth.runtime.piper_voices import why_piper_cannot_load as load;"
        "print('onnxruntime' in sys.modules, load(), os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    plain = {name: value for name, value in os.environ.items() if not name.startswith("ORT_")}
    printed = subprocess.check_output([sys.executable, "-c", code], env=plain, cwd=ROOT, text=True)
    assert printed.split() == ["False", "None", "1"]
