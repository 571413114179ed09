"""Attached engines and checkpoints, and the settings that name them."""

import asyncio
from contextlib import aclosing

import pytest

from tests.support.stand_in import Fault, StandIn
from tests.support.waiting import eventually
from voicebooth.core.errors import Busy, EngineUnavailable, VoiceboothError
from voicebooth.core.people import OWNER, Person
from voicebooth.core.settings import Settings
from voicebooth.core.text import expected_duration_s
from voicebooth.facts import all_presets
from voicebooth.models.modes import concurrent_requests, mode_requests
from voicebooth.runtime.base import Finished, Waiting
from voicebooth.runtime.pool import open_pool


@pytest.fixture(autouse=True)
def _no_gpu(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")


def stream(pool, name, person=OWNER, **changes):
    request = next(iter(mode_requests(pool.preset(name), Settings()).values()))
    return pool.speak(name, request.model_copy(update=changes), person)


async def speak(pool, name, person=OWNER):
    return [event async for event in stream(pool, name, person)]


@pytest.mark.parametrize("model", all_presets())
def test_every_mode_in_a_preset_makes_a_valid_request(model):
    preset = all_presets()[model]
    requests = mode_requests(preset, Settings(voxtral_encoder=True))
    assert list(requests) == (list(preset.launch.modes) if preset.launch else ["preset voice"])


@pytest.mark.parametrize("places", [2, 4, 32])
@pytest.mark.parametrize("model", [one.id for one in all_presets().values() if one.launch])
def test_the_concurrent_round_fills_the_places_with_unlike_requests_that_end_together(
    model, places
):
    preset = all_presets()[model]
    requests = concurrent_requests(preset, Settings(), places)
    assert sum(request.weight for request in requests) == places
    assert len({request.seed for request in requests}) == len(requests)
    first, second, *_ = requests
    assert len(first.text) != len(second.text)
    assert first.token_cap == second.token_cap
    for request in requests:
        cap_s = request.token_cap * preset.samples_per_token / preset.rate_hz
        assert cap_s < expected_duration_s(request.text) / 2


def test_the_concurrent_round_mixes_modes_and_clips():
    breeze = concurrent_requests(all_presets()["breeze-tts-2"], Settings(), 4)
    assert [request.weight for request in breeze] == [2, 1, 1]
    index = concurrent_requests(all_presets()["indextts-2"], Settings(), 4)
    assert len({frozenset(request.body()["extra_params"]) for request in index}) == 4
    assert len({request.ref_audio.duration_s for request in index}) == 3


@pytest.mark.parametrize(("told", "peak"), [([], 1), (["IndexTTS-2=3"], 3)])
async def test_an_attached_indextts2_gets_one_request_at_a_time_unless_told(told, peak):
    with StandIn("indextts-2", first_chunk_s=60) as engine:
        settings = Settings(engine=[f"indextts-2={engine.url}"], engine_parallel=told)
        async with open_pool(settings) as pool:
            tasks = [asyncio.create_task(speak(pool, "indextts-2")) for _ in range(5)]
            await eventually(lambda: engine.in_flight == peak)
            counts = pool.counters()["indextts-2"]
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            assert (counts.speaking, counts.waiting) == (peak, 5 - peak)
            assert not pool.counters()["indextts-2"].speaking


async def test_a_request_hears_its_place():
    with StandIn("gepard") as engine:
        attached = {"engine": [f"gepard={engine.url}"], "engine_parallel": ["gepard=1"]}
        async with open_pool(Settings(**attached)) as pool:
            second = stream(pool, "gepard", Person("bob"))
            async with aclosing(stream(pool, "gepard", text="Wait STALLMID.")) as first:
                assert not isinstance(await anext(first), Waiting)
                assert await anext(second) == Waiting("Waiting for Gepard: number 1 in line")
            assert [event async for event in second][-1] == Finished()


async def test_one_visitor_cannot_fill_the_queue_and_a_full_one_says_when_to_retry():
    attached = {"engine": ["gepard=http://127.0.0.1:9"], "engine_parallel": ["gepard=1"]}
    async with open_pool(Settings(**attached, queue_limit=4)) as pool:

        def order(name, take_id):
            pool.check_room("gepard", Person(name))
            pool.enrol("gepard", Person(name), take_id, "Hello.")

        order("ann", "1"), order("ann", "2")
        with pytest.raises(Busy):
            order("ann", "3")
        order("bob", "4"), order("bob", "5"), order("cat", "6")
        with pytest.raises(Busy, match="Too many requests are waiting for Gepard") as refusal:
            order("dan", "7")
        assert refusal.value.retry_after_s > 0
        order(OWNER.id, "8")


async def test_only_the_owner_reads_the_paths_and_addresses_in_an_engines_failure(monkeypatch):
    reason = "cannot read '/srv/weights/a.bin' from 192.0.2.7:9000 or tcp://stage:1"
    monkeypatch.setattr("tests.support.stand_in.FAILURE_MESSAGE", reason)
    with StandIn("gepard") as engine:
        engine.next_faults.extend([Fault.FAIL_NOW] * 2)
        async with open_pool(Settings(engine=[f"gepard={engine.url}"])) as pool:
            tries = [speak(pool, "gepard", person) for person in (OWNER, Person("ann"))]
            owners, visitors = await asyncio.gather(*tries, return_exceptions=True)
    assert reason in owners.message
    assert "cannot read '[removed] from [removed] or [removed]" in visitors.message


async def test_an_attached_engine_takes_a_key():
    with StandIn("gepard", api_key="c2VjcmV0==") as engine:
        attached = [f" Gepard = {engine.url}"]
        async with open_pool(Settings(engine=attached, engine_key=["gepard=c2VjcmV0=="])) as pool:
            assert (await speak(pool, "GEPARD"))[-1] == Finished()
        async with open_pool(Settings(engine=attached)) as pool:
            with pytest.raises(EngineUnavailable, match="wants a key"):
                await speak(pool, "gepard")


async def test_a_checkpoint_may_be_a_running_engine_and_a_command_beside_the_server_finds_it():
    with StandIn("gepard", served_name="team/tuned") as engine:
        async with (
            open_pool(Settings(checkpoint=[f"tuned=gepard:{engine.url}"]), serving=True),
            open_pool(Settings()) as beside,
        ):
            assert beside.title("Tuned") == "tuned (Gepard)"
            assert (await speak(beside, "tuned"))[-1] == Finished()
            assert not beside.has_engine("gepard")
        async with open_pool(Settings()) as later:
            assert "tuned" not in later.names()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"engine": ["http://localhost:1"]}, "MODEL=URL"),
        ({"engine": ["gepard=localhost:1"]}, "not such a URL"),
        ({"engine": ["gepard=http://localhost:port"]}, "not such a URL"),
        ({"engine": ["voxtral=http://localhost:1"]}, "called 'voxtral'. Write voxtral-tts,"),
        ({"engine": ["breeze=http://localhost:1"]}, "Write breeze-tts-2,"),
        ({"engine": ["indextts2=http://localhost:1"]}, "Write indextts-2 or indextts-2.5,"),
        ({"engine": ["gepart=http://localhost:1"]}, "Write gepard,"),
        ({"engine": ["my qwen=http://localhost:1"]}, "cannot be called 'my qwen'"),
        ({"engine": ["qwen=localhost:1"]}, "not such a URL"),
        ({"engine_model": ["gepard=tts-1"]}, "not an outside server"),
        ({"engine": ["a=http://me:pw@localhost:1"], "engine_key": ["a=k"]}, "Keep one"),
        ({"engine": ["piper=http://localhost:1"]}, "takes no engine"),
        ({"engine": ["gepard=http://localhost:1", "GEPARD=http://localhost:2"]}, "twice"),
        ({"engine_key": ["SECRET"]}, "MODEL=KEY"),
        ({"engine_key": ["SECRET=="]}, "MODEL=KEY"),
        ({"engine_parallel": ["gepard=2"]}, "attached engine"),
        ({"budget_gib": ["gepard=nan"]}, "number above 0"),
        ({"checkpoint": ["gepard=gepard:a/b"]}, "name of its own"),
        ({"checkpoint": ["../up=gepard:a/b"]}, "name of its own"),
        ({"checkpoint": ["mine=/some/folder"]}, "MODEL is one of"),
        ({"checkpoint": ["mine=gepard:./missing"]}, "no folder ./missing"),
        ({"checkpoint": ["mine=gepard:--help"]}, "no folder --help"),
        ({"checkpoint": [f"mine=gepard:{__file__}"]}, "folder that holds it"),
        ({"models": ["gepard,leopard"]}, "no model called 'leopard'"),
    ],
)
async def test_a_wrong_setting_is_refused_at_start_with_its_cause(settings, cause):
    with pytest.raises(VoiceboothError, match=cause) as refusal:
        async with open_pool(Settings(**settings)):
            pass
    assert "secret" not in refusal.value.message.lower()
