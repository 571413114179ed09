"""Outside servers: what they are sent, and the many ways in which they answer."""

import io
import os
import struct
import threading
import time
from contextlib import asynccontextmanager
from itertools import repeat

import numpy as np
import pytest

from tests.support.outside_server import OutsideServer, encoded, tone
from tests.support.takes import make, samples_of, sent_clip
from voicebooth.core import errors
from voicebooth.core.audio import Audio
from voicebooth.core.people import OWNER, Person
from voicebooth.core.settings import Settings
from voicebooth.facts import example_clip_path, example_voices
from voicebooth.listening.plans.items import Item
from voicebooth.listening.plans.plan import Lineup, System
from voicebooth.listening.scores.references import References
from voicebooth.models.outside import OutsideRequest
from voicebooth.runtime.base import Finished
from voicebooth.runtime.outside.client import route_url
from voicebooth.runtime.pool import open_pool
from voicebooth.studio.order import Order
from voicebooth.studio.studio import open_studio
from voicebooth.studio.synthesis.base import CheckOptions
from voicebooth.studio.synthesis.local import LocalSynthesizer
from voicebooth.studio.synthesis.orders import Orders
from voicebooth.studio.takes.export import tags_of

KEY = "sk-secret"
HELLO = OutsideRequest(text="Hello there.")
WAV = encoded(tone())
HALF = encoded(tone()[:12000])


@pytest.fixture
def server():
    with OutsideServer() as server:
        yield server


def attaching(server, **settings):
    return Settings(engine=[f"qwen={server.url}"], engine_key=[f"qwen={KEY}"], **settings)


@asynccontextmanager
async def pool_of(server, **settings):
    async with open_pool(attaching(server, **settings)) as pool:
        yield pool


async def heard(pool, person=OWNER):
    *sound, last = [event async for event in pool.speak("qwen", HELLO, person)]
    assert last == Finished()
    assert 0 < last.timing.first_audio_s <= last.timing.working_s
    assert {audio.rate_hz for audio in sound} == {48000}
    return np.concatenate([audio.samples for audio in sound])


def with_length(length, wav=WAV):
    return wav[:4] + struct.pack("<I", length) + wav[8:40] + struct.pack("<I", length) + wav[44:]


async def test_every_form_of_reply_gives_the_same_sound(server):
    replies = {
        "plain": WAV,
        "streamed, as OpenAI and vLLM-Omni do": with_length(0xFFFFFFFF),
        "streamed, with a length of nothing": with_length(0),
        "in pieces that split samples": lambda: (WAV[i : i + 999] for i in range(0, len(WAV), 999)),
        "tags at the end": WAV + b"LIST\x05\0\0\0INFOx\0",
        "a file for each sentence": HALF + HALF,
        "float": encoded(tone(44100), 44100, subtype="FLOAT"),
        "8 bits": encoded(tone(), subtype="PCM_U8"),
        "stereo, 24 bits": encoded(np.c_[tone(48000), tone(48000)], 48000, "WAVEX", "PCM_24"),
        "FLAC, labelled as WAV": encoded(np.c_[tone(), tone()], form="FLAC"),
        "MP3": encoded(tone(), form="MP3"),
        "Opus": encoded(tone(), form="OGG", subtype="OPUS"),
        "bare": WAV[44:],
    }
    async with pool_of(server) as pool:
        for name, reply in replies.items():
            server.answer(reply, content_type="audio/pcm" if name == "bare" else "audio/wav")
            samples = await heard(pool)
            assert len(samples) == 48000, name
            assert np.abs(samples - tone(48000))[2000:-2000].max() < 0.05, name
        server.answer(encoded(tone(44100, hz=19000), 44100))
        assert (await heard(pool)).std() == pytest.approx(tone().std(), rel=0.02)


async def test_a_streamed_wav_is_heard_before_its_end(server):
    released = threading.Event()

    def held_back():
        yield with_length(0xFFFFFFFF)
        released.wait(60)

    server.answer(held_back)
    async with pool_of(server, engine_stall_s=10) as pool:
        events = pool.speak("qwen", HELLO, OWNER)
        assert isinstance(await anext(events), Audio)
        released.set()
        assert [event async for event in events][-1] == Finished()


async def test_each_failure_names_its_cause_and_never_the_key(server):
    openai = {"error": {"message": f"No voice for {KEY}.", "code": None}}
    kokoro = {"detail": {"error": "validation_error", "message": "Voice 'x' not found"}}
    fastapi = {"detail": [{"loc": ["body", "pitch"], "msg": "Too high"}]}
    unpaid = {"error": {"message": "You exceeded your quota", "code": "insufficient_quota"}}
    endless = with_length(0, encoded(np.zeros(1), 4000, subtype="PCM_U8")) + bytes(4000 * 301)
    cases = [
        (400, openai, errors.EngineRefused, r"No voice for \[key\]\. Name one of its voices"),
        (400, kokoro, errors.EngineRefused, "refused the request: Voice 'x' not found"),
        (422, fastapi, errors.EngineRefused, "`pitch`: Too high"),
        (401, openai, errors.EngineUnavailable, "VOICEBOOTH_ENGINE_KEY to qwen=KEY"),
        (429, unpaid, errors.EngineUnavailable, "wants payment: You exceeded"),
        (404, {"error": "no such model"}, errors.EngineUnavailable, "no such model. Check its URL"),
        (502, b"<html>Bad Gateway", errors.EngineUnavailable, r"\(HTTP 502\): it sent a web page"),
        (500, b"Oh\x1b[2J no", errors.EngineFailed, r"while speaking: Oh \[2J no"),
        (200, openai, errors.EngineFailed, r"no audio \(No voice for \[key\]\)"),
        (200, b"", errors.EngineFailed, "it sent no audio"),
        (200, with_length(0)[:44], errors.EngineFailed, "it sent no audio"),
        (200, WAV[:9000], errors.EngineFailed, "ended early"),
        (200, with_length(9000), errors.EngineFailed, "damaged"),
        (200, encoded(tone(), subtype="ULAW"), errors.EngineFailed, "cannot be read"),
        (200, b"#EXTM3U\n#EXTINF:1,\na.wav\n", errors.EngineFailed, "not audio"),
        (200, endless, errors.EngineFailed, "more than 300 s"),
        (200, lambda: repeat(bytes(2**20)), errors.EngineFailed, "larger than 128 MB"),
    ]
    async with pool_of(server) as pool:
        for status, reply, kind, cause in cases:
            server.answer(reply, status)
            with pytest.raises(kind, match=cause) as failure:
                await heard(pool)
            assert KEY not in failure.value.message
        for header, wait_s in [("7", 7), ("soon", 5), ("Fri, 01 Jan 2100 00:00:00 GMT", 600)]:
            server.answer(openai, 429, retry_after=header)
            with pytest.raises(errors.Busy) as busy:
                await heard(pool)
            assert busy.value.retry_after_s == wait_s
        server.answer(b"", 307, location=f"{server.url}/elsewhere")
        with pytest.raises(errors.EngineUnavailable, match="redirects"):
            await heard(pool)
    assert "/elsewhere" not in [path for path, _, _ in server.asked]


async def test_a_reply_that_drips_for_ever_is_ended(server):
    def dripping():
        yield with_length(0)
        while True:
            time.sleep(0.02)
            yield bytes(2)

    server.answer(dripping)
    async with pool_of(server, engine_stall_s=0.05, engine_model=["qwen=a"]) as pool:
        with pytest.raises(errors.EngineStalled):
            await heard(pool)


async def test_the_served_model_is_the_one_that_was_set_or_else_the_only_likely_one(server):
    for listed, setting, served in [
        (None, [], "tts-1"),
        (["Qwen/Qwen3-TTS"], [], "Qwen/Qwen3-TTS"),
        (["tts-1", "Qwen"], [], "Qwen"),
        (["whisper-1", "tts-1"], [], "tts-1"),
        (["a", "b"], ["qwen=Big-One"], "Big-One"),
    ]:
        if listed:
            server.list_models(*listed)
        async with pool_of(server, engine_model=setting) as pool:
            await heard(pool)
        assert server.spoken[-1] == {"model": served, "input": HELLO.text, "response_format": "wav"}
    async with pool_of(server) as pool:
        with pytest.raises(errors.EngineUnavailable, match=r"ENGINE_MODEL to qwen=.* one of a, b"):
            await heard(pool)
    assert {key for _, key, _ in server.asked} == {f"Bearer {KEY}"}


async def test_polling_its_status_asks_for_no_speech_and_for_its_lists_only_once(server):
    server.answer({"voices": ["default", "ann", {"id": "bob"}]}, path="/v1/audio/voices")
    async with pool_of(server) as pool:
        for _ in range(3):
            status = await pool.status("qwen", OWNER)
        assert (status.state, status.voices) == ("ready", ("ann", "bob"))
        assert "lists no models" in status.message
        with pytest.raises(errors.NotFound):
            await heard(pool, Person("visitor"))
    assert [path for path, _, _ in server.asked] == ["/v1/models", "/v1/audio/voices?model=tts-1"]


def test_a_url_is_taken_as_each_service_gives_it():
    for given, asked in {
        "http://host:8880": "http://host:8880/v1/audio/speech",
        "http://v2/": "http://v2/v1/audio/speech",
        "https://host/openai/v1/": "https://host/openai/v1/audio/speech",
        "https://host/v1/openai": "https://host/v1/openai/audio/speech",
        "https://host/tts/audio/speech?version=3": "https://host/tts/audio/speech?version=3",
    }.items():
        assert route_url(given, "/audio/speech") == asked


async def test_a_text_goes_whole_and_as_typed_with_only_the_settings_given(server):
    text = f"Привет, {'это длинное предложение, ' * 12}на 25 €."
    typed = {"volume": "0.5", "fast": "true", "code": "007", "n": '"7"', "more": '{"k": [1]}'}
    async with open_studio(attaching(server)) as studio:
        take = await make(studio, "QWEN", text, voice="af_bella+af_sky", speed="1.5", **typed)
        assert server.spoken == [
            {"model": "tts-1", "input": text, "response_format": "wav", "speed": 1.5}
            | {"voice": "af_bella+af_sky", "volume": 0.5, "fast": True, "code": "007", "n": "7"}
            | {"more": {"k": [1]}}
        ]
        assert (take.seed, take.warnings) == (None, [])
        await make(studio, "qwen", "Hello.", seed=3, language="English")
        assert server.spoken[-1].items() >= {"seed": 3, "language": "English"}.items()
        await make(studio, "qwen", "It costs $5.", reading="spell")
        assert server.spoken[-1]["input"] == "It costs five dollars."
        for name, value in {"model": "x", "stream": "true", "speed": "9", "n": np.nan}.items():
            with pytest.raises(errors.InvalidInput, match=f"`{name}`"):
                studio.start(OWNER, Order(model="qwen", text="Hello.", settings={name: value}))
    async with open_studio(Settings()) as studio:
        kept = studio.take(OWNER, take.id)
        assert len(samples_of(studio, kept)) >= 48000
        assert tags_of(kept)["artist"] == "qwen (Outside server) (synthetic speech)"
        with pytest.raises(errors.NotFound, match="no model called 'qwen'"):
            studio.again(OWNER, take.id)


async def test_a_saved_voice_is_sent_only_when_asked_for_and_a_take_keeps_its_speakers(server):
    recording = example_clip_path(example_voices()["piper-lj"]).read_bytes()
    async with open_studio(attaching(server)) as studio:

        async def save(name):
            clip = await studio.add_recording(
                OWNER, io.BytesIO(recording), label=name, longest_s=30, transcript="Her words."
            )
            return await studio.voices.save(OWNER, clip.id, name, clip.transcript)

        ann = await save("Ann")
        take = await make(studio, "qwen", f"[voice {ann.id}] Good morning. [voice nova] Bye.")
        cloned, named = server.spoken
        assert ("voice" in cloned, cloned["ref_text"]) == (False, "Her words.")
        assert len(sent_clip(cloned["ref_audio"])[0]) > 24000
        await save("nova")
        assert [voice.name for voice in studio.catalogue.model("qwen", [ann]).voices] == [ann.id]
        plan = Lineup.model_construct(reference=None)
        references = References(Orders(LocalSynthesizer(studio)), plan)
        for model, is_compared in (("qwen", False), ("indextts-2", True)):
            system = System(name="A", model=model, settings={"voice": "nova"})
            assert bool(await references.of(system, Item(id="a", text="Bye."))) == is_compared
        await make(studio, "qwen", "Bye.", voice="nova")
        assert server.spoken[-1] == named
        await make(studio, "qwen", "Good morning.", ref_audio="Ann")
        assert server.spoken[-1] == cloned
        await studio.remake(OWNER, take.id, 1).wait()
        assert server.spoken[-1] == named
        assert named["voice"] == "nova"
        studio.voices.remove(OWNER, ann.id)
        with pytest.raises(errors.InvalidInput, match="not in your library any more"):
            studio.again(OWNER, take.id)


async def test_a_name_has_another_identity_once_something_else_speaks_under_it(tmp_path):
    async def identity(name, **settings):
        async with open_pool(Settings(**settings)) as pool:
            return pool.identity(name)

    here, there = "http://127.0.0.1:1", "http://127.0.0.1:2"
    assert await identity("gepard") != await identity("gepard", engine=[f"gepard={here}"])
    assert await identity("a", engine=[f"a={here}/v1?key=k"], engine_key=["a=k"]) == here
    (weights := tmp_path / "model.safetensors").touch()
    found = [await identity("a", checkpoint=[f"a=gepard:{tmp_path}"])]
    os.utime(weights, (2e9, 2e9))
    for settings in (
        {"checkpoint": [f"a=gepard:{tmp_path}"]},
        {"checkpoint": [f"a=gepard:{there}"]},
        {"checkpoint": ["a=gepard:team/tuned"]},
        {"engine": [f"a={here}"]},
        {"engine": [f"a={here}"], "engine_model": ["a=b"]},
    ):
        found.append(await identity("a", **settings))
    assert len(set(found)) == 6


async def test_a_server_that_stays_at_its_limit_is_given_up_on(server, tmp_path, monkeypatch):
    monkeypatch.setattr("voicebooth.studio.synthesis.local._WAITS_FOR_AN_OUTSIDE_SERVER", 1)
    server.answer(b"", 429, retry_after="1")
    async with open_studio(attaching(server, data_dir=tmp_path)) as studio:
        with pytest.raises(errors.EngineUnavailable, match="refused one line 2 times"):
            async with LocalSynthesizer(studio).speak(
                Order(model="qwen", text="Hi."), CheckOptions()
            ):
                pass


async def test_a_server_that_passes_over_recordings_gets_none_and_makes_no_clone(server):
    server.clones = False
    async with open_studio(attaching(server)) as studio:
        for _ in range(2):
            with pytest.raises(errors.EngineRefused, match="does not clone"):
                await make(studio, "qwen", "Hello.", ref_audio="piper-lj", ref_text="Her words.")
        assert studio.takes.find(OWNER) == []
    [trial] = server.spoken
    assert len(trial["ref_audio"]) < 100
    assert trial["ref_text"] != "Her words."


async def test_a_refusal_with_another_cause_does_not_show_that_a_server_clones(server):
    server.clones = False
    async with open_studio(attaching(server)) as studio:
        for status, refusal in ((400, "no such voice"), (200, "does not clone")):
            server.answer(encoded(tone()) if status == 200 else {"detail": refusal}, status)
            with pytest.raises(errors.EngineRefused, match=refusal):
                await make(studio, "qwen", "Hello.", ref_audio="piper-lj", ref_text="Her words.")
