"""Each limit, just under and far over, on a server whose memory and processor time are capped."""

import io
import json
import sys
from contextlib import ExitStack
from itertools import chain, count

import av
import numpy as np
import psutil
import pytest

from tests.api.asking import (
    SPEECH,
    VOICES,
    bearer,
    in_process,
    inline,
    post_voice,
    recording,
    refusal,
    save_voice,
    speak,
    upload,
    visitor_key,
)
from tests.support.app import App, attached, events_of
from tests.support.waiting import wait_until
from voicebooth.core.limits import DEEPEST_JSON, MEGABYTE, MOST_JSON_MARKS, READS_PER_WORK

LIMITS = {
    "max_text_chars": 2000,
    "max_upload_mb": 3,
    "max_recording_s": 60,
    "max_inline_mb": 2,
    "visitor_text_chars": 500,
    "visitor_upload_mb": 1,
    "visitor_recording_s": 20,
    "visitor_pauses_s": 120,
    "visitor_requests_per_min": 15,
    "visitor_parallel_takes": 2,
    "visitor_open_requests": 4,
    "visitor_voices": 2,
    "visitor_disk_mb": 4,
    "address_factor": 2,
    "queue_limit": 4,
}
SPARE_MEMORY_BYTES = 700 * MEGABYTE
SPARE_PROCESSOR_S = 90
STALLED = "STALLMID is where this one stops for good, long before its end."
_addresses = (f"192.0.2.{number}" for number in count(1))


@pytest.fixture(scope="module")
def _capped(_stand_ins, tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("Only Linux can cap a running process.")
    flags = ["--public", *attached(_stand_ins)]
    others = {"api_key": "mine", "trusted_proxies": "127.0.0.0/8", "MALLOC_ARENA_MAX": 2}
    others["engine_parallel"] = "gepard=16,voxtral-tts=1"
    with App(tmp_path_factory.mktemp("capped"), *flags, **LIMITS, **others) as app:
        # Whatever loads on first use does so before the cap.
        speak(app.http, model="piper", response_format="mp3").raise_for_status()
        upload(app.http, recording(3)).raise_for_status()
        process = psutil.Process(app.process.pid)
        memory = process.memory_info().data + SPARE_MEMORY_BYTES
        seconds = int(sum(process.cpu_times()[:2])) + SPARE_PROCESSOR_S
        process.rlimit(psutil.RLIMIT_DATA, (memory, memory))
        process.rlimit(psutil.RLIMIT_CPU, (seconds, seconds))
        yield app


@pytest.fixture
def meet(_capped, engines):
    """Gives clients. Each is a new visitor, at this test's own address unless told otherwise."""
    here = next(_addresses)
    with ExitStack() as stack:

        def meet(key="", address=here):
            client = stack.enter_context(_capped.client(visitor_key() if key == "" else key))
            client.headers["X-Forwarded-For"] = address
            return client

        yield meet
    wait_until(lambda: not any(engine.in_flight for engine in engines.values()))
    assert _capped.http.get("/health").is_success
    assert "Traceback" not in _capped.log


def too_many(response):
    message = refusal(response, 429)["message"]
    assert int(response.headers["Retry-After"]) >= 1
    return message


def too_large(response):
    return refusal(response, 413)["message"]


def text_of(characters):
    return ("Go on. " * characters)[:characters]


def endless(megabytes):
    """A body that does not say how long it is."""
    return (b" " * MEGABYTE for _ in range(megabytes))


def held(stack, client, model="gepard"):
    body = {"model": model, "input": STALLED, "response_format": "pcm"}
    return stack.enter_context(client.stream("POST", SPEECH, json=body))


@pytest.mark.parametrize(("key", "most"), [("", 500), (None, 500), ("mine", 2000)])
def test_text(meet, key, most):
    client = meet(key)
    assert speak(client, text_of(most)).is_success
    for size in (most + 1, 200_000):
        assert f"holds {most:,}" in too_large(speak(client, text_of(size)))
        for route in ("/api/takes", "/api/text/segments"):
            too_large(client.post(route, json={"model": "gepard", "text": text_of(size)}))
    too_large(client.post("/api/text/file?name=a.txt", content=text_of(200_000)))


def test_pauses(meet):
    assert speak(meet(), "One. [pause 60s] Two. [pause 59s] Three.").is_success
    assert "120 s of pauses" in too_large(speak(meet(), "Go. [pause 60s] " * 29))


@pytest.mark.parametrize(("key", "most_mb"), [("", 1), ("mine", 3)])
def test_upload_size(meet, key, most_mb):
    client = meet(key)
    assert upload(client, recording(5).ljust(most_mb * MEGABYTE, b"\0")).is_success
    for body in (bytes(most_mb * MEGABYTE + 1), endless(100)):
        assert f"{most_mb} MB" in too_large(upload(client, body))
    assert post_voice(client, "Largest", recording(5).ljust(most_mb * MEGABYTE, b"\0")).is_success
    assert f"{most_mb} MB" in too_large(post_voice(client, "X", bytes(most_mb * MEGABYTE + 1)))
    head = b'--x\r\nContent-Disposition: form-data; name="audio_sample"; filename="a"\r\n\r\n'
    form = {"Content-Type": "multipart/form-data; boundary=x"}
    too_large(client.post(VOICES, content=chain([head], endless(100)), headers=form))


@pytest.mark.parametrize(("key", "most_s"), [("", 20), ("mine", 60)])
def test_recording_length(meet, key, most_s):
    assert upload(meet(key), recording(most_s, "FLAC")).is_success
    assert f"{most_s} s" in too_large(upload(meet(key), recording(most_s + 1, "FLAC")))
    assert f"{most_s} s" in too_large(post_voice(meet(key), "X", recording(most_s + 1, "FLAC")))


def test_a_small_file_of_many_hours_is_refused_without_being_expanded(meet):
    """Expanded, its four hours would take twice the memory that the server has to spare."""
    file = io.BytesIO()
    with av.open(file, "w", "flac") as container:
        stream = container.add_stream("flac", 4000, layout="mono", options={"frame_size": "60000"})
        for minute in range(4 * 60):
            frame = av.AudioFrame.from_ndarray(np.zeros((1, 240_000), np.int16), "s16", "mono")
            frame.sample_rate, frame.pts = 4000, minute * 240_000
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    assert len(file.getvalue()) < 100_000
    assert "longer than 20 s" in too_large(upload(meet(), file.getvalue()))
    cloning = {"model": "indextts-2", "ref_audio": inline(file.getvalue()), "consent": True}
    assert "longer than 20 s" in too_large(speak(meet(), **cloning))


def test_size_of_a_request_with_inline_audio(meet):
    body = json.dumps({"model": "gepard", "input": "Hello."}).encode()
    assert meet().post(SPEECH, content=body.ljust(2 * MEGABYTE)).is_success
    for route in (SPEECH, "/gradio_api/upload"):
        for large in (body.ljust(2 * MEGABYTE + 1), endless(100)):
            assert "2 MB" in too_large(meet().post(route, content=large))


@pytest.mark.parametrize(
    "route", ["/api/takes", "/api/voices", "/api/listening/tests", "/gradio_api/queue/join"]
)
def test_size_of_any_other_request(meet, route):
    assert "over the limit" in too_large(meet().post(route, content=endless(20)))


def test_the_room_for_audio_is_not_room_for_other_settings(meet):
    for fields in ({"voice": "a" * MEGABYTE}, {"extra_params": {"emo_vector": "0," * 900_000}}):
        assert "far too long" in too_large(speak(meet(), model="indextts-2", **fields))


def test_nesting_and_number_of_json_values(meet):
    def with_colour(value):
        return meet().post(SPEECH, content=f'{{"input": "[[,]] \\" {{", "colour": {value}}}')

    for under in ("[" * (DEEPEST_JSON - 1) + "]" * (DEEPEST_JSON - 1), [0] * (MOST_JSON_MARKS - 9)):
        assert refusal(with_colour(under), 400)["param"] == "colour"
    assert "nested" in too_large(with_colour("[" * DEEPEST_JSON + "]" * DEEPEST_JSON))
    for over in ("[" * 1_000_000, "[" + "[]," * 600_000, "[" + '"",' * 600_000):
        assert "values" in too_large(with_colour(over))
    assert speak(meet("mine"), "Yes, " * 5 + "[pause 0.1s] no, " * 20).is_success


def test_rate_for_a_visitor_then_for_their_address(meet):
    def preview(client):
        return client.post("/api/text/segments", json={"model": "gepard", "text": "Hello."})

    first, colleague = meet(), meet()
    assert all(preview(first).is_success for _ in range(15))
    for _ in range(40):
        assert "A visitor can send 15" in too_many(preview(first))
    assert all(preview(colleague).is_success for _ in range(15))
    # Clearing the browser's storage, or sending no key, gives nothing more.
    for key in ("", None):
        assert "your address can send 30" in too_many(preview(meet(key)))
    assert preview(meet(address=next(_addresses))).is_success
    assert all(preview(meet("mine")).is_success for _ in range(2))
    assert first.delete("/api/me").is_success


def test_every_way_to_start_work_is_counted(meet):
    client = meet(None)
    for _ in range(15):
        refusal(client.post(SPEECH, json={}), 400)
    takes = ["", "/x/resume", "/x/export", "/x/clip", "/x/segments/0/remake"]
    routes = [f"/api/takes{end}" for end in (*takes, "/x/segments/0/proofread")]
    routes += ["/api/clips", "/api/clips/x/transcript", "/api/clips/x/stretch", "/api/text/file"]
    routes += ["/api/compare/clips", "/gradio_api/upload", "/gradio_api/queue/join", SPEECH]
    routes += [VOICES, "/open-webui/v1/audio/speech"]
    for route in routes:
        too_many(client.post(route, json={}))
    too_many(client.get("/api/links/x"))
    assert client.get("/listen/page/listen.js").is_success


def test_rate_of_other_requests(meet):
    client = meet()
    assert all(client.get("/api/me").is_success for _ in range(15 * READS_PER_WORK))
    assert "150 requests a minute" in too_many(client.get("/api/me"))
    assert client.delete("/api/me").status_code == 204


def test_an_ipv6_network_is_one_address_and_a_forged_one_is_ignored(meet):
    for number in range(15):
        client = meet(None, f"198.51.100.{number}, 2001:db8::{number + 1}")
        refusal(client.post(SPEECH, json={}), 400)
    too_many(meet(None, "2001:db8::ffff").post(SPEECH, json={}))
    refusal(meet(None, "2001:db8:0:1::1").post(SPEECH, json={}), 400)


async def test_a_forwarded_address_is_believed_only_from_a_trusted_proxy(engines, caplog):
    async with in_process(engines, public=True, visitor_requests_per_min=1) as (client, _):
        assert (await speak(client, headers={"X-Forwarded-For": "192.0.2.1"})).is_success
        too_many(await speak(client, headers={"X-Forwarded-For": "192.0.2.2"}))
    assert caplog.text.count("VOICEBOOTH_TRUSTED_PROXIES") == 1


def test_parallel_takes(meet):
    first, colleague = meet(), meet()
    take = speak(first).headers["x-voicebooth-take"]
    with ExitStack() as stack:
        assert all(held(stack, first).is_success for _ in range(2))
        for _ in range(8):
            assert "A visitor can have 2 takes" in too_many(speak(first))
        for work in ("resume", "segments/0/remake"):
            too_many(first.post(f"/api/takes/{take}/{work}"))
        assert all(held(stack, colleague).is_success for _ in range(2))
        assert "your address can have 4 takes" in too_many(speak(meet()))
        assert all(held(stack, meet("mine")).is_success for _ in range(5))


def test_open_streams(meet):
    client = meet()
    with ExitStack() as stack:
        take = held(stack, client).headers["x-voicebooth-take"]
        for _ in range(3):
            assert stack.enter_context(client.stream("GET", f"/api/takes/{take}/stream")).is_success
        for _ in range(20):
            assert "4 streams" in too_many(client.get(f"/api/takes/{take}/stream"))
        assert client.post(f"/api/takes/{take}/stop").is_success
    wait_until(lambda: client.get("/api/me").is_success)


def test_queue_length(meet):
    owner, order = meet("mine"), {"model": "voxtral-tts", "text": "Hello."}
    with ExitStack() as stack:
        held(stack, owner, "voxtral-tts")
        waiting = [
            stack.enter_context(owner.stream("POST", "/api/takes", json=order)) for _ in "1234"
        ]
        streams = [events_of(response) for response in waiting]
        takes = [next(events)["id"] for events in streams]
        assert all(any(event["type"] == "waiting" for event in events) for events in streams)
        visitor = meet()
        assert "waiting for Voxtral" in too_many(speak(visitor, model="voxtral-tts"))
        assert "waiting for Voxtral" in too_many(visitor.post("/api/takes", json=order))
        assert 'queue_length{model="voxtral-tts"} 4.0' in owner.get("/metrics").text
        one_more = events_of(stack.enter_context(owner.stream("POST", "/api/takes", json=order)))
        takes.append(next(one_more)["id"])
        assert any("number 5 in line" in event.get("message", "") for event in one_more)
        for take in takes:
            owner.post(f"/api/takes/{take}/stop").raise_for_status()


def test_saved_voices(meet):
    client = meet()
    assert all(save_voice(client, name).is_success for name in ("One", "Two"))
    assert "2 voices" in too_many(save_voice(client, "Three"))
    assert "2 voices" in too_many(post_voice(client, "Three"))
    client.delete("/api/voices/One").raise_for_status()
    assert client.post("/api/voices", json={"clip": "Two", "name": "Three"}).is_success


def test_disk_for_a_visitor_then_for_their_address(meet):
    def fill(client, uploads):
        # Each counts as 1.8 MB: the recording, and the clip that is cut from it.
        assert all(upload(client, recording(19, "FLAC")).is_success for _ in range(uploads))

    first, colleague = meet(), meet()
    fill(first, 3)
    for response in (upload(first), speak(first)):
        assert "A visitor can keep 4 MB" in too_many(response)
    fill(colleague, 2)
    assert "your address can keep 8 MB" in too_many(speak(meet()))
    first.delete("/api/me").raise_for_status()
    assert speak(first).is_success


async def test_disk_for_all_visitors_together(engines):
    settings = {"public": True, "api_key": "mine", "all_visitors_disk_mb": 0.04}
    async with in_process(engines, **settings) as (client, _):
        assert (await speak(client, headers=bearer(visitor_key()))).is_success
        assert "All visitors" in too_many(await speak(client, headers=bearer(visitor_key())))
        assert (await speak(client, headers=bearer("mine"))).is_success
