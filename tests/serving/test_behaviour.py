"""Errors, cut-offs and cancelling. Each scenario runs on the real server and on the stand-in."""

import asyncio
import json
from contextlib import aclosing

import httpx
import pytest

from core.errors import EngineFailed, EngineRefused, EngineStalled, WrongModel
from engines.base import Finished
from tests.support.served_models import FAILURE_MESSAGE, MODELS, VOXTRAL_VOICES, Fault
from tests.support.speaking import SENTENCE, client_for, clip, hear, listen, make_request
from tests.support.stand_in import StandIn
from tests.support.waiting import eventually

pytestmark = pytest.mark.engine

PARAGRAPH = " ".join([SENTENCE] * 3)
STREAMING = [model for model, served in MODELS.items() if served.later_chunk_tokens]


@pytest.fixture(params=MODELS)
def model(request):
    return request.param


@pytest.fixture
def stand_in(model):
    with StandIn(model) as engine:
        yield engine


@pytest.fixture(params=["real", "stand-in"])
def engine(request, model, real_engines, stand_in):
    return real_engines[model] if request.param == "real" else stand_in


def on_the_wire(url, body):
    """A reply, less the wording of a refusal and the counts of input that nothing reads."""
    reply = httpx.post(f"{url}/v1/audio/speech", json=body, timeout=60)
    kind = reply.headers["content-type"]
    if reply.is_error:
        error = reply.json()["error"]
        return reply.status_code, kind, sorted(error), error["type"], error["code"]
    events = []
    for block in reply.text.split("\n\n")[:-1]:
        name, data = block.split("\n")
        event = json.loads(data.removeprefix("data: "))
        events.append((name, event | {"usage": event.get("usage", {}).get("output_tokens")}))
    return reply.status_code, kind, events


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"seed": 8},
        {"input": "很久以前，山下住着一只狐狸。"},
        {"max_new_tokens": 12},
        {"speed": 1.25},
        {"input": " "},
        {"model": "another"},
        {"input": f"{SENTENCE} {Fault.FAIL_NOW}"},
        {"input": f"{SENTENCE} {Fault.FAIL_MIDWAY}"},
        {"input": f"{SENTENCE} {Fault.RUN_ON}"},
    ],
    ids=str,
)
def test_the_stand_in_answers_as_the_real_server_does(real_engines, stand_in, model, change):
    body = make_request(model, PARAGRAPH).body() | change
    assert on_the_wire(stand_in.url, body) == on_the_wire(real_engines[model].url, body)


def test_the_stand_in_describes_itself_as_the_real_server_does(real_engines, stand_in, model):
    def description(url):
        card = httpx.get(f"{url}/v1/models").json()["data"][0]
        voices = httpx.get(f"{url}/v1/audio/voices").json()
        return httpx.get(f"{url}/health").status_code, card["id"], card["root"], voices

    assert description(stand_in.url) == description(real_engines[model].url)


async def test_the_samples_heard_are_the_samples_made(engine, model):
    served = MODELS[model]
    heard = await hear(engine.url, make_request(model, PARAGRAPH, seed=5))
    samples = served.tokens_to_say(PARAGRAPH) * served.samples_per_token
    assert heard.pcm == served.sound(PARAGRAPH, 5, 0, samples).tobytes()
    assert heard.finished == Finished(cut_off=False)


async def test_a_ready_engine_says_so_and_lists_only_voices_that_work(engine, model):
    async with client_for(model, engine.url) as client:
        status = await client.status()
    assert status.state == "ready"
    assert sorted(status.voices) == (sorted(VOXTRAL_VOICES) if model == "voxtral-tts" else [])


async def test_a_cut_off_is_told_from_a_take_that_just_fits(engine, model):
    needed = MODELS[model].tokens_to_say(SENTENCE)
    for cap, cut_off in ((needed + 1, False), (needed - 1, True)):
        heard = await hear(engine.url, make_request(model, max_new_tokens=cap))
        assert heard.finished == Finished(cut_off)


async def test_running_on_is_a_cut_off_even_with_a_full_context(real_engines):
    fields = {"ref_audio": clip(30), "ref_text": SENTENCE * 7, "instructions": "Slowly. " * 20}
    request = make_request("breeze-tts-2", f"{SENTENCE * 6} {Fault.RUN_ON}", **fields)
    assert request.token_cap == request.token_room < 1000
    heard = await hear(real_engines["breeze-tts-2"].url, request)
    assert heard.finished == Finished(cut_off=True)


@pytest.mark.parametrize("fault", [Fault.FAIL_NOW, Fault.FAIL_MIDWAY])
async def test_a_failure_keeps_its_audio_and_the_next_request_works(engine, model, fault):
    async with client_for(model, engine.url) as client:
        heard = await listen(client, make_request(model, f"{SENTENCE} {fault}"))
        assert (await listen(client, make_request(model))).finished
    assert isinstance(heard.error, EngineFailed)
    assert FAILURE_MESSAGE in heard.error.message
    assert len(heard.chunks) == (fault == Fault.FAIL_MIDWAY and model in STREAMING)


@pytest.mark.parametrize("model", STREAMING)
async def test_closing_the_stream_midway_aborts_the_request(engine, model):
    before = engine.aborts
    request = make_request(model, f"{SENTENCE} {Fault.STALL_MIDWAY}")
    async with client_for(model, engine.url) as client:
        async with aclosing(client.speak(request)) as events:
            await anext(events)
            assert engine.aborts == before
        await eventually(lambda: engine.aborts == before + 1)


async def test_cancelling_before_any_audio_aborts_the_request(engine, model):
    requests, aborts = len(engine.requests), engine.aborts
    async with client_for(model, engine.url) as client:
        task = asyncio.create_task(listen(client, make_request(model, Fault.STALL_NOW)))
        await eventually(lambda: len(engine.requests) > requests)
        task.cancel()
        await eventually(lambda: engine.aborts == aborts + 1)


@pytest.mark.parametrize("model", ["gepard"])
async def test_a_stall_is_reported_and_aborted(engine, model):
    before = engine.aborts
    heard = await hear(engine.url, make_request(model, Fault.STALL_NOW), stall_s=3)
    assert isinstance(heard.error, EngineStalled)
    await eventually(lambda: engine.aborts == before + 1)


async def test_an_engine_is_never_taken_for_another_model(engine, model):
    before = len(engine.requests)
    for other in MODELS.keys() - {model}:
        assert isinstance((await hear(engine.url, make_request(other))).error, WrongModel)
    assert len(engine.requests) == before


async def test_an_engine_under_another_name_is_still_known_and_wants_its_key(real_engines):
    url = real_engines["locked"].url
    assert "wants a key" in (await hear(url, make_request("gepard"))).error.message
    assert (await hear(url, make_request("gepard"), key="sesame")).finished
    wrong = await hear(url, make_request("breeze-tts-2"), key="sesame")
    assert "holds Gepard" in wrong.error.message


async def test_a_voxtral_wrongly_said_to_have_its_encoder_explains_itself(real_engines):
    request = make_request("voxtral-tts", encoder=True, ref_audio=clip())
    heard = await hear(real_engines["voxtral-tts"].url, request)
    assert isinstance(heard.error, EngineRefused)
    assert "encoder weights" in heard.error.message


@pytest.mark.parametrize("model", ["gepard"])
async def test_a_server_that_is_killed_midway_fails_as_the_stand_in_does(real_engines, stand_in):
    doomed = real_engines["doomed"]
    request = make_request("gepard", f"{SENTENCE} {Fault.STALL_MIDWAY}")
    async with client_for("gepard", doomed.url) as client:
        events = client.speak(request)
        await anext(events)
        doomed.process.kill()
        with pytest.raises(EngineFailed) as real:
            await anext(events)
        assert "is down" in (await client.status()).message
    imitation = await hear(stand_in.url, make_request("gepard", f"{SENTENCE} {Fault.DIE_MIDWAY}"))
    assert imitation.error.message == real.value.message
