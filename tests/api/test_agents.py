"""What voice agents send, and what a script needs to hear back."""

import asyncio
import base64
import io
import json
from pathlib import Path

import httpx
import pytest
import soundfile

from tests.api.asking import (
    SPEECH,
    VOICE_FILE,
    audio_files,
    bearer,
    decoded,
    in_process,
    inline,
    post_voice,
    refusal,
    speak,
    visitor_key,
)
from tests.support.app import events_of
from tests.support.waiting import eventually, wait_until
from voicebooth.api.speech.headers import LONGEST_LIST
from voicebooth.core.people import OWNER

RECORDED = json.loads(Path(__file__).with_name("agents_requests.json").read_bytes())["clients"]
CLONING = {"model": "indextts-2", "ref_audio": inline(VOICE_FILE.read_bytes()), "consent": True}
ALIASES = "gpt-4o-mini-tts=indextts-2.5,tts-1=gepard,tts-1-hd=breeze-tts-2"


def warnings_of(response):
    assert response.status_code == 200, response.text
    return " ".join(json.loads(response.headers.get("x-voicebooth-warnings", "[]")))


def heard(response):
    """The seconds and the peak of a reply, as Pipecat (pcm) or LiveKit (mp3 in events) has it."""
    assert response.status_code == 200, response.text
    if response.headers["content-type"] == "audio/pcm":
        samples = memoryview(response.content).cast("h")
        return len(samples) / 24000, max(map(abs, samples)) / 32768
    *deltas, done = events_of(response)
    assert done["type"] == "speech.audio.done"
    return decoded(b"".join(base64.b64decode(event["audio"]) for event in deltas))


async def replay(client, agent):
    sent = [request for request in RECORDED[agent]["requests"] if request["body"]]
    return {
        request["body"]["input"]: await client.post(
            request["path"], json=request["body"], headers=request["headers"]
        )
        for request in sent
    }


@pytest.mark.parametrize("agent", RECORDED)
async def test_an_agents_whole_reply_is_spoken_in_a_saved_voice(engines, agent):
    settings = {"model_aliases": ALIASES, "voice_aliases": "coral=Narrator", "api_store": False}
    async with in_process(engines, **settings) as (client, studio):
        (await post_voice(client, "Narrator")).raise_for_status()
        replies = await replay(client, agent)
        voice = studio.voices.store.audio(studio.voices.store.get(OWNER, "Narrator"), 15)
        assert studio.takes.find(OWNER) == []
    assert [text for text, reply in replies.items() if heard(reply)[1] < 0.05] in ([], ["🎉"])
    sent = [request.body for request in engines["indextts-2.5"].requests]
    assert "欢迎光临" in "".join(body["input"] for body in sent)
    assert sent[-1]["input"] == "See you there!"
    assert {body["ref_audio"] for body in sent} == {voice.data_url}
    described = {body["extra_params"]["emo_text"] for body in sent}
    assert described == {"Speak in a cheerful and positive tone."}


async def test_piper_speaks_as_much_of_those_replies_as_it_can():
    async with in_process({}) as (client, studio):
        (await post_voice(client, "Narrator")).raise_for_status()
        for agent, left_out in (("pipecat", "instructions"), ("livekit", "instructions, voice")):
            for text, reply in (await replay(client, agent)).items():
                duration_s, peak = heard(reply)
                assert duration_s > 0.2
                assert (peak > 0.05) == any(map(str.isalpha, text))
                assert reply.headers["x-voicebooth-left-out"].removesuffix(", input") == left_out
                assert ("Chinese" in warnings_of(reply)) == ("欢" in text)
        assert studio.takes.find(OWNER, search="means")
        assert not studio.takes.find(OWNER, search="欢")


def test_a_text_with_nothing_to_say_gets_silence_in_every_format(app, engines):
    for audio_format in ("mp3", "opus", "aac", "flac", "wav"):
        response = speak(app.http, "👍🏽 … [pause 1s]", response_format=audio_format)
        assert "nothing to say" in warnings_of(response)
        assert "x-voicebooth-take" not in response.headers
        assert decoded(response.content) == pytest.approx((0.25, 0), abs=0.1)
    assert soundfile.info(io.BytesIO(response.content)).duration == pytest.approx(0.25, abs=0.001)
    events = speak(app.http, "---", response_format="mp3", stream=True)
    assert heard(events) == pytest.approx((0.25, 0), abs=0.1)
    assert "nothing to say" in list(events_of(events))[-1]["warnings"][0]
    assert not engines["gepard"].requests
    assert refusal(speak(app.http, "", model="tts-1"), 400)["param"] == "input"
    assert refusal(speak(app.http, "🎉", instructions="Glad."), 400)["param"] == "instructions"


async def test_under_openais_names_a_model_does_what_it_can(engines):
    voices = "echo=casual_male,host=casual_male"
    async with in_process(engines, model_aliases=ALIASES, voice_aliases=voices) as (client, _):

        async def ask(model, text="Hello there.", **fields):
            response = await speak(client, text, **{"model": model, "voice": "nova"} | fields)
            warnings = warnings_of(response)
            sent = engines[response.headers["x-voicebooth-model"]].requests[-1].body
            return sent, response.headers.get("x-voicebooth-left-out"), warnings

        others = {"instructions": "Glad.", "speed": 2, "extra_params": {"top_k": 3}}
        _, left_out, _ = await ask("TTS-1-1106", voice="casual_male", ref_text="Hi.", **others)
        assert left_out == "instructions, speed, ref_text, top_k, voice"
        sent, left_out, _ = await ask("tts-1-hd", instructions="Glad.")
        assert (sent["instructions"], left_out) == ("Glad.", None)
        for alias in ("echo", "Host"):
            _, left_out, warnings = await ask("tts-1", voice=alias)
            assert (left_out, "casual_male" in warnings) == ("voice", False)
        sent, _, warnings = await ask("tts-1-hd", instructions="温柔地说。" * 100)
        assert (len(sent["instructions"]), "first 200" in warnings) == (200, True)

        dated = "gpt-4o-mini-tts-2025-12-15"
        sent, _, warnings = await ask(dated, speed=4, instructions="Be warm. " * 400)
        assert (sent["speed"], sent["extra_params"]["emo_text"][-13:]) == (2, ". Be warm. Be")
        assert "first 596 characters" in warnings
        assert "`speed` of 2" in warnings
        sent, left_out, _ = await ask(dated, instructions="Glad.", extra_params={"emotion": "sad"})
        assert ("emo_text" in sent["extra_params"], left_out) == (False, "instructions")

        for text, spoken in {
            "Hi. [emotion sad] Привет, у меня 3 кота и собака": "Hi.",
            "Wait [pause for effect] now.": "Wait now.",
            "They said so. コーヒーを飲みます。 That is all there was to it.": "They said so.",
        }.items():
            sent, _, warnings = await ask("tts-1", text)
            assert sent["input"].startswith(spoken)
            assert all(letter.isascii() for letter in sent["input"] if letter.isalnum())
            assert "were left out" in warnings
            assert "3" not in sent["input"]
        assert "Олег" in (await ask("tts-1", "Our guest tonight is Олег, from Kyiv."))[0]["input"]

        for fields, param in (
            ({"voice": "nobody"}, "voice"),
            ({"speed": 5}, "speed"),
            ({"extra_params": {"colour": 1}}, "colour"),
            ({"model": "gepard", "input": "你好。"}, "input"),
            ({"model": "indextts-2.5", "voice": "nova", "instructions": "Glad."}, "instructions"),
        ):
            refused = await speak(client, **{"model": "tts-1"} | fields)
            assert refusal(refused, 400)["param"] == param
        refusal(await speak(client, model="gepard-1106"), 404)


async def test_a_seed_is_left_out_for_piper_only_under_openais_names(engines):
    async with in_process(engines) as (client, _):
        lenient = await speak(client, model="tts-1", voice="nova", seed=7)
        assert (lenient.status_code, lenient.headers["x-voicebooth-left-out"]) == (200, "seed")
        refusal(await speak(client, model="piper", seed=7), 400)


def test_a_whole_file_tells_of_its_faults_in_headers_that_stay_short(app):
    sound = speak(app.http, response_format="flac").headers
    assert (sound["x-voicebooth-findings"], sound["x-voicebooth-finding-count"]) == ("[]", "0")
    text = "RUNON for ever.\n\n" * 16 + "Then <" + '𝒜é"' * 12 + "|AH0> 🎉"
    response = speak(app.http, text, response_format="wav")
    findings = json.loads(response.headers["x-voicebooth-findings"])
    assert (findings[0]["segment"], findings[0]["kind"]) == (0, "cut_off")
    assert len(findings) < 16 <= int(response.headers["x-voicebooth-finding-count"])
    assert 'cannot follow <𝒜é"' in warnings_of(response)
    assert "Emoji are left out." in warnings_of(response)
    assert all(value.isascii() and len(value) <= LONGEST_LIST for _, value in response.headers.raw)


def test_an_event_stream_times_each_segment(app, engines):
    text = "[pause 0.5s] Good **morning**. [pause 2s] Good night."
    *deltas, done = events_of(speak(app.http, text, model="voxtral-tts", stream=True))
    first_s, second_s = (len(sent.samples) / 24000 for sent in engines["voxtral-tts"].requests)
    times = [time for part in done["segments"] for time in (part["start_s"], part["end_s"])]
    expected = [0.5, 0.5 + first_s, 2.5 + first_s, 2.5 + first_s + second_s]
    assert times == pytest.approx(expected, abs=0.001)
    assert [part["text"] for part in done["segments"]] == ["Good morning.", "Good night."]
    announced, sent_s = [], 0
    for delta in deltas:
        announced += [
            (part["segment"], part["start_s"], sent_s) for part in delta.get("segments", ())
        ]
        sent_s += len(base64.b64decode(delta["audio"])) / 48000
    assert announced == [(n, times[2 * n], pytest.approx(times[2 * n], abs=0.001)) for n in (0, 1)]


async def test_a_take_that_is_not_stored_leaves_nothing_however_it_ends(engines):
    visitor = bearer(visitor_key())
    async with in_process(engines, public=True, api_store=False) as (client, studio):
        for text, fields, status in (
            ("Hello.", {}, 200),
            ("Hello.", {"response_format": "wav"}, 200),
            ("🎉", {}, 200),
            ("Hello.", {"speed": 3}, 400),
            ("FAILNOW please.", {}, 502),
            ("Hello. [pause 1s] FAILNOW please.", {"response_format": "wav"}, 502),
        ):
            response = await speak(client, text, visitor, **CLONING, **fields)
            assert response.status_code == status
            assert not response.headers.keys() & {"x-voicebooth-take", "x-voicebooth-voice"}
            assert not audio_files(studio)
        assert (await client.get("/api/takes", headers=visitor)).json() == []

        text = "STALLMID is where this one stops for good."
        running = asyncio.create_task(speak(client, text, visitor, response_format="wav"))
        await eventually(lambda: audio_files(studio))
        (await client.delete("/api/me", headers=visitor)).raise_for_status()
        assert not audio_files(studio)
        refusal(await running, 503)

        assert "x-voicebooth-take" not in (await speak(client, store=True)).headers
        take = (await speak(client, headers=visitor, store=True)).headers["x-voicebooth-take"]
        assert (await client.get(f"/api/takes/{take}", headers=visitor)).is_success


def test_nor_does_one_whose_client_leaves(app):
    def in_scratch():
        return list((app.data_dir / "scratch").rglob("*.pcm"))

    body = {"model": "gepard", "input": "STALLMID is never to be stored.", "store": False}
    with app.http.stream("POST", SPEECH, json=body | {"stream_format": "audio"}) as response:
        assert response.is_success
        assert in_scratch()
    wait_until(lambda: not in_scratch())
    assert app.http.get("/api/takes?search=never to be stored").json() == []


async def test_a_take_that_is_not_stored_counts_as_disk_until_it_is_read(engines):
    visitor, unread = bearer(visitor_key()), asyncio.Event()
    async with in_process(engines, public=True, visitor_disk_mb=0.01) as (client, studio):
        app = client._transport.app

        async def not_reading(scope, receive, send):
            async def held(message):
                await unread.wait()
                await send(message)

            await app(scope, receive, held)

        slow = httpx.AsyncClient(transport=httpx.ASGITransport(not_reading), base_url="http://x")
        waiting = asyncio.create_task(speak(slow, headers=visitor, store=False))
        await eventually(lambda: audio_files(studio) and not studio.jobs)
        assert "can keep" in refusal(await speak(client, headers=visitor), 429)["message"]
        unread.set()
        assert (await waiting).is_success
        assert (await speak(client, headers=visitor)).is_success


def test_open_webui_gets_its_own_shapes_and_speaks(app):
    base = "/open-webui/v1/audio"
    voices = app.http.get(f"{base}/voices").json()["voices"]
    names = app.http.get("/v1/audio/voices").json()["voices"]
    assert {voice["id"]: voice["name"] for voice in voices} == {name: name for name in names}
    assert {"id": "tts-1", "name": "tts-1"} in app.http.get(f"{base}/models").json()["models"]
    body = {"model": "voxtral-tts", "input": "Hello there.", "voice": "casual_male"}
    assert decoded(app.http.post(f"{base}/speech", json=body).content)[1] > 0.05


@pytest.mark.parametrize("audio_format", ["mp3", "opus", "aac"])
def test_a_compressed_file_tells_of_its_faults_unless_it_is_streamed(app, audio_format):
    fields = {"text": "RUNON for ever.", "response_format": audio_format}
    whole = speak(app.http, **fields)
    assert "cut_off" in whole.headers["x-voicebooth-findings"]
    for how in ({"stream_format": "audio"}, {"headers": {"X-Stainless-Raw-Response": "stream"}}):
        streamed = speak(app.http, **fields, **how)
        assert "x-voicebooth-findings" not in streamed.headers
        assert decoded(streamed.content)[0] == pytest.approx(decoded(whole.content)[0], abs=0.1)


async def test_a_text_that_the_model_cannot_read_goes_to_one_that_can(engines):
    async with in_process(engines) as (client, _):
        reply = await speak(client, "我喜欢这个 app。", model="tts-1", voice="alloy")
    assert "Piper voice cannot read text in Chinese" in warnings_of(reply)
    assert heard(reply)[1] > 0.05
    assert "我喜欢" in engines[reply.headers["x-voicebooth-model"]].requests[-1].body["input"]


async def test_a_text_that_nobody_can_read_fails_without_stopping_an_agent():
    async with in_process({}) as (client, _):

        def ask(text="欢迎光临。", **fields):
            return speak(client, text, model="tts-1", voice="alloy", **fields)

        for audio_format in ("wav", "mp3"):
            error = refusal(await ask(response_format=audio_format), 400)
            assert "cannot read text in Chinese" in error["message"]
        # Pipecat and LiveKit go on only after a sentence that brought audio.
        raw = await ask()
        assert (raw.headers["x-voicebooth-left-out"], heard(raw)[1] > 0.05) == ("input", True)
        delta, last = events_of(await ask(stream_format="sse"))
        assert (delta["type"], last["type"]) == ("speech.audio.delta", "speech.audio.error")
        assert "Chinese" in last["error"]["message"]
        assert heard(await ask("It means welcome."))[0] > 0.5
