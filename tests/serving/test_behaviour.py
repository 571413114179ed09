"""Endings, cut-offs, cancelling and keys. The stand-in must answer as the real engine does."""

import asyncio
import base64
import json
from contextlib import aclosing

import httpx
import numpy as np
import pytest

from tests.support.real_engine.toys import RUNS_ON, tokens_spoken
from tests.support.served_models import MODELS, VOXTRAL_VOICES, Fault
from tests.support.speaking import SENTENCE, client_for, clip, hear, hear_from, make_request
from tests.support.stand_in import StandIn
from tests.support.waiting import eventually
from voicebooth.core.errors import EngineRefused, WrongModel
from voicebooth.runtime.base import Finished

pytestmark = pytest.mark.engine

STREAMING = [model for model, served in MODELS.items() if served.later_chunk_tokens]


@pytest.fixture
def stand_in(model, engine, monkeypatch):
    if variable := MODELS[model].later_chunk_variable:
        monkeypatch.setenv(variable, engine.env[variable])
    with StandIn(model, api_key=engine.key) as stand_in:
        yield stand_in


def on_the_wire(url, key, body):
    """A reply, less its sound, the wording of a refusal, and the counts that nothing reads."""
    headers = {"Authorization": f"Bearer {key}"}
    reply = httpx.post(f"{url}/v1/audio/speech", json=body, headers=headers, timeout=120)
    kind = reply.headers["content-type"]
    if reply.is_error:
        error = reply.json()["error"]
        return (reply.status_code, kind, sorted(error), error["type"], error["code"]), []
    events, lengths = [], []
    for block in reply.text.split("\n\n")[:-1]:
        name, data = block.split("\n")
        event = json.loads(data.removeprefix("data: "))
        if "audio" in event:
            lengths.append(len(base64.b64decode(event.pop("audio"))) // 2)
        events.append((name, event | {"usage": event.get("usage", {}).get("output_tokens")}))
    return (reply.status_code, kind, events), lengths


@pytest.mark.parametrize(
    "change", [{}, {"speed": 1.25}, {"input": " "}, {"model": "another"}], ids=str
)
def test_the_stand_in_answers_as_the_real_engine_does(engine, stand_in, model, change):
    request = make_request(model, f"{SENTENCE} {Fault.RUN_ON}", seed=RUNS_ON, max_new_tokens=58)
    body = request.body() | change
    imitation, its_lengths = on_the_wire(stand_in.url, engine.key, body)
    real, lengths = on_the_wire(engine.url, engine.key, body)
    assert imitation == real
    # IndexTTS rounds its codes to frames of another length, and IndexTTS2 drops the last.
    assert its_lengths == pytest.approx(lengths, rel=0 if model in STREAMING else 0.03)


def test_the_stand_in_describes_itself_as_the_real_engine_does(engine, stand_in):
    def description(url):
        with httpx.Client(base_url=url, headers={"Authorization": f"Bearer {engine.key}"}) as http:
            card = http.get("/v1/models").json()["data"][0]
            voices = http.get("/v1/audio/voices").json()
            return http.get("/health").status_code, {"id", "root"} <= card.keys(), voices

    assert description(stand_in.url) == description(engine.url)


async def test_a_reading_ends_by_itself_and_repeats_with_its_seed_alone(engine, model):
    # These two seeds give readings of one length.
    first, again, other = [await hear_from(engine, make_request(model, seed=n)) for n in (5, 5, 29)]
    assert first.finished == Finished(cut_off=False)
    expected = tokens_spoken(5) * MODELS[model].samples_per_token
    assert len(first.samples) == pytest.approx(expected, rel=0 if model in STREAMING else 0.05)
    np.testing.assert_array_equal(first.samples, engine.samples_sent(engine.requests[-3]))
    assert again.pcm == first.pcm
    # Voxtral ignores the seed, and its toy has no noise.
    assert (other.pcm == first.pcm) == (model == "voxtral-tts")


async def test_a_ready_engine_says_so_and_lists_only_voices_that_work(engine, model):
    async with client_for(model, engine.url, key=engine.key) as client:
        status = await client.status()
    assert status.state == "ready"
    assert sorted(status.voices) == (sorted(VOXTRAL_VOICES) if model == "voxtral-tts" else [])


async def test_a_cut_off_is_told_from_a_reading_that_just_fits(engine, model):
    # The stop token counts too.
    needed = tokens_spoken(7) + 1
    for cap, cut_off in ((needed + 1, False), (needed - 1, True)):
        heard = await hear_from(engine, make_request(model, seed=7, max_new_tokens=cap))
        assert heard.finished == Finished(cut_off), heard.error


@pytest.mark.parametrize("model", STREAMING)
async def test_closing_the_stream_midway_aborts_the_request(engine, model):
    before = engine.aborts
    async with client_for(model, engine.url, key=engine.key) as client:
        request = make_request(model, seed=RUNS_ON, max_new_tokens=1000)
        async with aclosing(client.speak(request)) as events:
            await anext(events)
            assert engine.aborts == before
        await eventually(lambda: engine.aborts > before)


async def test_an_engine_is_never_taken_for_another_model(engine, model):
    before = len(engine.requests)
    hearings = (hear_from(engine, make_request(other)) for other in MODELS.keys() - {model})
    assert {type(heard.error) for heard in await asyncio.gather(*hearings)} == {WrongModel}
    assert len(engine.requests) == before


async def test_an_engine_under_another_name_wants_its_key(house_engine):
    request = make_request("voxtral-tts")
    assert "wants a key" in (await hear(house_engine.url, request)).error.message
    assert (await hear_from(house_engine, request)).finished


async def test_a_voxtral_wrongly_said_to_have_its_encoder_explains_itself(house_engine):
    heard = await hear_from(
        house_engine, make_request("voxtral-tts", encoder=True, ref_audio=clip())
    )
    assert isinstance(heard.error, EngineRefused)
    assert "encoder weights" in heard.error.message
