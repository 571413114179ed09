import base64
import io
import json
import socket

import httpx
import openai
import pytest
import soundfile

from tests.api.asking import (
    SPEECH,
    VOICE_FILE,
    decoded,
    inline,
    recording,
    refusal,
    save_voice,
    speak,
)
from tests.support.app import events_of
from tests.support.served_models import MODELS
from tests.support.waiting import wait_until
from voicebooth.facts import get_preset

FORMATS = ["mp3", "opus", "aac", "flac", "wav", "pcm"]
TEXT = "The lamp was lit, and the harbour was quiet."
LONG = " ".join(f"This is sentence number {n} of a rather long reading." for n in range(12))


@pytest.fixture
def client(app):
    with openai.OpenAI(base_url=f"{app.url}/v1", api_key="anything", max_retries=0) as client:
        yield client


def seconds_sent(engine, model):
    return sum(len(request.samples) for request in engine.requests) / get_preset(model).rate_hz


def seconds_in(data, audio_format):
    if audio_format == "pcm":
        return len(data) / 2 / 24000
    duration_s, peak = decoded(data)
    assert peak > 0.05
    return duration_s


@pytest.mark.parametrize(
    "stream_format", [openai.omit, "audio", "sse"], ids=["plain", "raw", "sse"]
)
@pytest.mark.parametrize("audio_format", FORMATS)
def test_openais_client_gets_playable_audio(client, engines, audio_format, stream_format):
    data = client.audio.speech.create(
        model="gepard",
        voice="alloy",
        input=TEXT,
        response_format=audio_format,
        stream_format=stream_format,
    ).content
    if stream_format == "sse":
        *deltas, done = events_of(httpx.Response(200, content=data))
        assert {event["type"] for event in deltas} == {"speech.audio.delta"}
        assert done["type"] == "speech.audio.done"
        data = b"".join(base64.b64decode(event["audio"]) for event in deltas)
    expected_s = seconds_sent(engines["gepard"], "gepard")
    assert seconds_in(data, audio_format) == pytest.approx(expected_s, abs=0.12)


@pytest.mark.parametrize("audio_format", ["wav", "flac"])
def test_a_whole_file_states_its_length(app, engines, audio_format):
    info = soundfile.info(io.BytesIO(speak(app.http, response_format=audio_format).content))
    assert info.frames == len(engines["gepard"].requests[0].samples)


def test_mp3_is_the_default(client):
    response = client.audio.speech.create(model="gepard", voice="alloy", input=TEXT).response
    assert response.headers["content-type"] == "audio/mpeg"
    assert b"synthetic speech" in response.content


@pytest.mark.parametrize("stream_format", ["audio", "sse"])
@pytest.mark.parametrize("audio_format", FORMATS)
def test_audio_comes_while_the_engine_speaks_and_leaving_cancels(
    client, engines, audio_format, stream_format
):
    with client.audio.speech.with_streaming_response.create(
        model="voxtral-tts",
        voice="alloy",
        input="STALLMID is where this one stops for good, long before its end.",
        response_format=audio_format,
        stream_format=stream_format,
    ) as response:
        chunks = response.iter_bytes()
        assert next(chunks)
        assert engines["voxtral-tts"].in_flight == 1
    wait_until(lambda: engines["voxtral-tts"].requests[0].aborted)


@pytest.mark.parametrize("audio_format", ["pcm", "wav"])
def test_leaving_before_any_audio_cancels(app, engines, audio_format):
    body = json.dumps({"model": "gepard", "input": "STALLNOW", "response_format": audio_format})
    head = f"POST {SPEECH} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    with socket.create_connection(("127.0.0.1", app.port)) as connection:
        connection.sendall((head + body).encode())
        wait_until(lambda: engines["gepard"].requests)
    wait_until(lambda: engines["gepard"].requests[0].aborted)


@pytest.mark.parametrize("model", [*MODELS, "piper", "tts-1"])
def test_every_model_speaks_with_openais_voices_and_says_who_it_is(client, engines, model):
    response = client.audio.speech.create(
        model=model, voice="nova", input=TEXT, response_format="pcm", speed=1.0
    ).response
    assert response.headers["x-voicebooth-model"] == model.replace("tts-1", "piper")
    if model in MODELS:
        expected_s = seconds_sent(engines[model], model)
        assert seconds_in(response.content, "pcm") == pytest.approx(expected_s, abs=0.002)
    else:
        assert 1.5 < seconds_in(response.content, "pcm") < 5


def test_a_long_text_is_split_and_the_take_is_in_the_library(app, engines):
    response = speak(app.http, LONG, seed=7)
    take = app.http.get(f"/api/takes/{response.headers['x-voicebooth-take']}").json()
    assert len(engines["gepard"].requests) == len(take["segments"]) > 1
    assert (take["seed"], response.headers["x-voicebooth-seed"]) == (7, "7")
    assert seconds_in(response.content, "pcm") == pytest.approx(take["duration_s"], abs=0.002)


def test_vllm_omnis_fields_reach_the_engine(app, engines):
    response = speak(
        app.http,
        model="breeze-tts-2",
        voice="default",
        ref_audio=inline(VOICE_FILE.read_bytes()),
        ref_text="What is said.",
        instructions="Slowly.",
        seed=5,
        max_new_tokens=200,
        extra_params={"guidance_scale": 3, "top_k": 20},
        stream=True,
    )
    assert list(events_of(response))[-1]["type"] == "speech.audio.done"
    sent = engines["breeze-tts-2"].requests[0].body
    assert (sent["ref_text"], sent["instructions"]) == ("What is said.", "Slowly.")
    assert (sent["seed"], sent["max_new_tokens"]) == (5, 200)
    assert (sent["extra_params"]["guidance_scale"], sent["extra_params"]["top_k"]) == (3, 20)
    assert sent["ref_audio"].startswith("data:audio/wav;base64,")


def test_an_emotion_clip_is_inline_too(app, engines):
    extra = {"emo_audio": inline(recording(3)), "emo_alpha": 0.5}
    assert speak(app.http, model="indextts-2", voice="alloy", extra_params=extra).is_success
    sent = engines["indextts-2"].requests[0].body
    assert sent["ref_audio"] != sent["extra_params"]["emo_audio"]


def test_a_hub_id_or_no_model_will_do(app):
    by_id = speak(app.http, model=get_preset("gepard").hub_id)
    assert by_id.headers["x-voicebooth-model"] == "gepard"
    assert speak(app.http, model=None).headers["x-voicebooth-model"] == next(iter(MODELS))


def test_a_repeated_clip_is_stored_once_and_again_if_deleted(app):
    def clip_used():
        response = speak(app.http, model="indextts-2", ref_audio=inline(recording(4.25)))
        return response.headers["x-voicebooth-voice"]

    first = clip_used()
    assert clip_used() == first
    app.http.delete(f"/api/voices/{first}").raise_for_status()
    assert clip_used() != first


def test_the_transcript_of_a_clip_that_was_cut_is_never_sent(app, engines):
    fields = {"ref_audio": inline(recording(50)), "ref_text": "All fifty seconds."}
    error = refusal(speak(app.http, model="breeze-tts-2", **fields), 400)
    assert "Send a shorter `ref_audio`" in error["message"]
    assert not engines["breeze-tts-2"].requests


def test_a_saved_voice_is_listed_and_speaks(app, client, engines):
    save_voice(app.http, "Zoë of the API").raise_for_status()
    listed = app.http.get("/v1/audio/voices").json()
    assert {"Zoë of the API", "casual_male", "en_US-john-medium"} <= set(listed["voices"])
    models = next(voice["models"] for voice in listed["data"] if voice["name"] == "Zoë of the API")
    assert models == ["breeze-tts-2", "indextts-2", "indextts-2.5"]
    assert app.http.get("/v1/audio/voices?model=gepard").json()["voices"] == ["default"]
    client.audio.speech.create(model="breeze-tts-2", voice={"id": "zoë of the api"}, input=TEXT)
    assert engines["breeze-tts-2"].requests[0].body["ref_text"] == "What is said."


def test_models_are_listed_with_their_aliases(client):
    models = {model.id: model for model in client.models.list()}
    assert {*MODELS, "piper", "tts-1"} <= models.keys()
    assert "guidance_scale" in models["breeze-tts-2"].extra_params
    assert client.models.retrieve("tts-1").root == "piper"


@pytest.mark.parametrize(
    ("fields", "param"),
    [
        ({"colour": "red"}, "colour"),
        ({"guidance_scale": 3}, "guidance_scale"),
        ({"instructions": "Whisper."}, "instructions"),
        ({"speed": 1.5}, "speed"),
        ({"ref_audio": inline(b"x")}, "ref_audio"),
        ({"extra_params": {"top_k": 3}}, "top_k"),
        ({"extra_params": {"seed": 3}}, "seed"),
        ({"response_format": "ogg"}, "response_format"),
        ({"voice": "nobody"}, "voice"),
        ({"seed": -1}, "seed"),
        ({"model": "piper", "seed": 1}, "seed"),
        ({"model": "indextts-2", "voice": "alloy", "ref_text": "Words."}, "ref_text"),
        ({"model": "indextts-2", "ref_audio": inline(b"not audio")}, "ref_audio"),
        ({"model": "indextts-2", "ref_audio": "data:audio/wav;base64,A"}, "ref_audio"),
        ({"model": "voxtral-tts", "ref_audio": inline(VOICE_FILE.read_bytes())}, "ref_audio"),
        ({"input": " "}, "input"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unknown_or_unusable_field_is_refused_by_name(app, engines, fields, param):
    assert refusal(speak(app.http, **fields), 400)["param"] == param
    assert not any(engine.requests for engine in engines.values())


def test_no_path_or_url_is_opened(app, engines, bait):
    for place in (bait.url, str(VOICE_FILE), VOICE_FILE.as_uri()):
        for fields in ({"ref_audio": place}, {"extra_params": {"emo_audio": place}}):
            error = refusal(speak(app.http, model="indextts-2", voice="alloy", **fields), 400)
            assert "opens no path or URL" in error["message"]
        refusal(speak(app.http, model="indextts-2", voice=place), 400)
    assert not bait.was_called()
    assert not engines["indextts-2"].requests


def test_openais_client_raises_its_own_errors(client):
    with pytest.raises(openai.NotFoundError, match="Choose from"):
        client.audio.speech.create(model="nothing", voice="alloy", input=TEXT)
    with pytest.raises(openai.NotFoundError, match="/docs"):
        client.get("/nowhere", cast_to=object)


def test_a_body_saved_by_notepad_needs_no_content_type(app):
    body = '{\r\n"model": "Gepard", "input": "Hello.", "response_format": "WAV"\r\n}'
    assert decoded(app.http.post(SPEECH, content=body.encode("utf-8-sig")).content)[0] > 0.2


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b"\xff", b'{"input": "\\ud800"}'])
def test_a_body_that_is_no_request_is_refused(app, body):
    refusal(app.http.post(SPEECH, content=body), 400)


@pytest.mark.parametrize("how", [{}, {"stream_format": "sse"}, {"response_format": "wav"}])
def test_a_failure_before_any_audio_is_an_http_error(app, how):
    assert refusal(speak(app.http, "FAILNOW please.", **how), 502)["code"] == "engine_failed"


def test_a_failure_midway_never_looks_like_a_whole_file(app):
    text = "FAILMID comes in the middle of this sentence, after some audio."
    for audio_format in ("pcm", "mp3"):
        with pytest.raises(httpx.RemoteProtocolError):
            speak(app.http, text, response_format=audio_format, stream_format="audio")
    for audio_format in ("wav", "mp3"):
        refusal(speak(app.http, text, response_format=audio_format), 502)
    first, *_, last = events_of(speak(app.http, text, stream_format="sse"))
    assert (first["type"], last["type"]) == ("speech.audio.delta", "speech.audio.error")
    assert last["partial_audio"]


def test_the_last_event_tells_of_a_take_that_was_cut_off(app):
    *_, done = events_of(speak(app.http, "RUNON for ever.", stream_format="sse"))
    assert "cut_off" in [finding["kind"] for finding in done["findings"]]
