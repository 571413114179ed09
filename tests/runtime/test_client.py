"""The vLLM-Omni client, against the stand-in on real HTTP."""

import asyncio
import http.server
import itertools
import threading
from contextlib import aclosing, contextmanager

import psutil
import pytest

from tests.support.served_models import FAILURE_MESSAGE, MODELS, VOXTRAL_VOICES
from tests.support.speaking import SENTENCE, client_for, hear, listen, make_request
from tests.support.stand_in import Fault, StandIn
from tests.support.waiting import eventually, free_port
from voicebooth.core.errors import (
    EngineFailed,
    EngineRefused,
    EngineStalled,
    EngineUnavailable,
    WrongModel,
)
from voicebooth.runtime.base import Finished


@pytest.fixture
def gepard():
    with StandIn("gepard") as engine:
        yield engine


def saying(fault=""):
    return make_request("gepard", f"{SENTENCE} {fault}")


@contextmanager
def answering(status, content_type, body, models=b'{"data": [{"id": "mine"}]}'):
    """A server that gives one fixed answer to every speech request."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.answer(200, "application/json", models)

        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.answer(status, content_type, body)

        def answer(self, code, kind, content):
            self.send_response(code)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(content)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.mark.parametrize("model", MODELS)
async def test_the_samples_heard_are_the_samples_sent(model):
    with StandIn(model) as engine:
        heard = await hear(engine.url, make_request(model))
    assert [chunk.pcm16() for chunk in heard.chunks] == engine.requests[0].chunks
    assert {chunk.rate_hz for chunk in heard.chunks} == {MODELS[model].sample_rate}
    assert heard.finished == Finished(cut_off=False)


@pytest.mark.parametrize("ending", ["/", "/v1", "/v1/"])
async def test_an_address_may_end_as_openai_clients_write_it(gepard, ending):
    assert (await hear(gepard.url + ending, saying())).finished


async def test_reaching_the_cap_is_a_cut_off(gepard):
    assert (await hear(gepard.url, saying(Fault.RUN_ON))).finished == Finished(cut_off=True)


async def test_an_engine_that_is_down_is_named_without_its_address():
    port = free_port()
    async with client_for("gepard", f"http://127.0.0.1:{port}") as client:
        error, status = (await listen(client, saying())).error, await client.status()
    assert isinstance(error, EngineUnavailable)
    assert "Gepard engine is down" in error.message
    assert str(port) not in error.message
    assert (status.state, status.message) == ("failed", error.message)


@pytest.mark.parametrize(
    ("wanted", "served_name"),
    [
        ("gepard", "BreezeBlue/Breeze-TTS-2"),
        ("indextts-2", "IndexTeam/IndexTTS-2.5"),
        ("indextts-2", "/models/indextts2_5"),
        ("indextts-2.5", "IndexTeam/IndexTTS-2"),
        ("breeze-tts-2", "/hub/models--mistralai--Voxtral-4B-TTS-2603/snapshots/0a1b"),
    ],
)
async def test_an_engine_that_holds_another_model_is_sent_nothing(wanted, served_name):
    with StandIn(wanted, served_name=served_name) as engine:
        heard = await hear(engine.url, make_request(wanted))
    assert isinstance(heard.error, WrongModel)
    assert engine.requests == []


@pytest.mark.parametrize("name", ["my-tune", "indextts2-5000-steps", "/srv/gepard/IndexTTS-2"])
async def test_a_fine_tune_may_have_any_name(name):
    with StandIn("indextts-2", served_name=name) as engine:
        assert (await hear(engine.url, make_request("indextts-2"))).finished


async def test_an_engine_seen_to_hold_another_model_no_longer_speaks(gepard):
    async with client_for("gepard", gepard.url) as client:
        assert (await listen(client, saying())).finished
        gepard.served_name = MODELS["voxtral-tts"].hub_id
        assert "holds Voxtral TTS" in (await client.status()).message
        assert isinstance((await listen(client, saying())).error, WrongModel)


@pytest.mark.parametrize(
    ("fault", "kind", "words", "chunks"),
    [
        (Fault.REFUSE, EngineRefused, "refused the request: stand-in refused", 0),
        (Fault.FAIL_NOW, EngineFailed, FAILURE_MESSAGE, 0),
        (Fault.FAIL_MIDWAY, EngineFailed, FAILURE_MESSAGE, 1),
        (Fault.DIE_MIDWAY, EngineFailed, "the connection broke", 1),
        (Fault.END_MIDWAY, EngineFailed, "ended early", 1),
    ],
)
async def test_a_failure_says_which_keeps_the_audio_and_passes(gepard, fault, kind, words, chunks):
    async with client_for("gepard", gepard.url) as client:
        heard = await listen(client, saying(fault))
        assert (await listen(client, saying())).finished
    assert isinstance(heard.error, kind)
    assert words in heard.error.message
    assert (len(heard.chunks), heard.finished) == (chunks, None)


@pytest.mark.parametrize(("fault", "chunks"), [(Fault.STALL_NOW, 0), (Fault.STALL_MIDWAY, 1)])
async def test_a_stall_is_reported_and_its_request_closed(gepard, fault, chunks):
    heard = await hear(gepard.url, saying(fault), stall_s=1.5)
    assert isinstance(heard.error, EngineStalled)
    assert len(heard.chunks) == chunks
    await eventually(lambda: gepard.aborts == 1)


@pytest.mark.parametrize(("fault", "chunks"), [(Fault.STALL_NOW, 0), (Fault.STALL_MIDWAY, 1)])
async def test_a_request_that_a_dead_engine_leaves_waiting_fails_with_the_cause(
    gepard, fault, chunks
):
    gepard.healthy = False
    heard = await hear(gepard.url, saying(fault))
    assert "one of its stages died" in heard.error.message
    assert len(heard.chunks) == chunks


async def test_one_dead_replica_behind_a_balancer_fails_no_request_of_another():
    answers = itertools.cycle([False, False, True])

    class Balanced(StandIn):
        healthy = property(lambda _: next(answers), lambda *_: None)

    with Balanced("gepard", first_chunk_s=2.5) as engine:
        assert (await hear(engine.url, saying())).finished


async def test_closing_the_stream_aborts_the_request(gepard):
    async with client_for("gepard", gepard.url) as client:
        async with aclosing(client.speak(saying(Fault.STALL_MIDWAY))) as events:
            await anext(events)
            assert gepard.in_flight == 1
        await eventually(lambda: gepard.aborts == 1)


async def test_cancelling_before_any_audio_aborts_the_request(gepard):
    async with client_for("gepard", gepard.url) as client:
        task = asyncio.create_task(listen(client, saying(Fault.STALL_NOW)))
        await eventually(lambda: gepard.in_flight)
        task.cancel()
        await eventually(lambda: gepard.aborts == 1)


async def test_connections_that_are_no_longer_used_are_closed(gepard):
    def held():
        connections = psutil.Process().net_connections()
        return [c for c in connections if c.raddr and c.raddr.port == gepard.port]

    async with client_for("gepard", gepard.url) as client:
        await asyncio.gather(*(listen(client, saying()) for _ in range(4)))
        assert held()
        await eventually(lambda: not held())


@pytest.mark.parametrize("key", [None, "wrong"])
async def test_an_engine_with_a_key_speaks_only_for_that_key(gepard, key):
    gepard.api_key = "sesame"
    assert "wants a key" in (await hear(gepard.url, saying(), key=key)).error.message
    assert (await hear(gepard.url, saying(), key="sesame")).finished


async def test_status_lists_the_voices_that_work_and_follows_health():
    with StandIn("voxtral-tts") as engine:
        async with client_for("voxtral-tts", engine.url) as client:
            ready = await client.status()
            engine.healthy = False
            sick = await client.status()
    assert (ready.state, sorted(ready.voices)) == ("ready", sorted(VOXTRAL_VOICES))
    assert sick.state == "failed"
    assert "503" in sick.message


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ((200, "text/html", b"<h1>Welcome</h1>"), "not a vLLM-Omni"),
        ((404, "text/plain", b"Not found"), "not a vLLM-Omni"),
        ((200, "text/event-stream", b"data: [1]\n\n"), "not a vLLM-Omni"),
        ((200, "text/event-stream", b"", b"<h1>Welcome</h1>"), "not a vLLM-Omni"),
        ((200, "text/event-stream", b"", b'{"data": ["mine"]}'), "not a vLLM-Omni"),
        ((200, "text/event-stream", b'data: {"type": "speech.audio.done"}\n\n'), "no audio"),
        ((502, "text/html", b"Bad gateway"), "not ready"),
        ((500, "text/plain", b"Out of memory"), "Out of memory"),
    ],
)
async def test_a_strange_answer_is_explained(answer, words):
    with answering(*answer) as url:
        assert words in (await hear(url, saying())).error.message
