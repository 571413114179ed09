"""Real processes, launched for a described GPU."""

import asyncio
import json
import os
import signal
import subprocess
import sys
from contextlib import AsyncExitStack, aclosing

import psutil
import pytest

from tests.support.stand_in import StandIn
from tests.support.waiting import eventually, wait_until
from voicebooth.core.audio import Audio
from voicebooth.core.errors import EngineFailed, EngineUnavailable
from voicebooth.core.people import OWNER, Person
from voicebooth.core.settings import Settings
from voicebooth.models import request_type
from voicebooth.runtime.base import Finished
from voicebooth.runtime.gpu.cards import read_cards
from voicebooth.runtime.pool import open_pool

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Engines run only on Linux.")

VISITOR = Person("visitor")
OUT_OF_MEMORY = {"prints": "torch.OutOfMemoryError: CUDA out of memory.", "exits": 1}
SERVER = """
import asyncio
from voicebooth.core.settings import Settings
from voicebooth.runtime.pool import open_pool

async def main():
    async with open_pool(Settings(models=["gepard"]), serving=True) as pool:
        await pool.warm_up()
        print("ready", flush=True)
        await asyncio.Future()

asyncio.run(main())
"""
# An engine that speaks well alone. It holds short requests back, and fails the fourth.
FAILS_WHEN_FULL = """
from tests.support import stand_in

speak = stand_in._Stream._speak

async def speak_unless_full(stream):
    if stream.engine.in_flight == 4:
        stream.fault = stand_in.Fault.FAIL_NOW
    elif stream.exchange.body["max_new_tokens"] < 60:
        stream.fault = stand_in.Fault.STALL_NOW
    return await speak(stream)

stand_in._Stream._speak = speak_unless_full
stand_in.main()
"""


def request_for(pool, name, text="Hello there."):
    return request_type(pool.preset(name).id).parse({"text": text, "seed": 1})


async def speak(pool, name, person=OWNER):
    events = [event async for event in pool.speak(name, request_for(pool, name), person)]
    assert any(isinstance(event, Audio) for event in events)
    assert events[-1] == Finished()


async def report(pool, name):
    return next(model for model in (await pool.overview(OWNER)).models if model.name == name)


@pytest.fixture
def server(machine):
    """Another process, which supervises and has Gepard loaded."""
    with subprocess.Popen([sys.executable, "-c", SERVER], stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == b"ready\n"
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("in_container", [False, True])
async def test_a_small_card_swaps_and_remembers_what_it_measured(machine, in_container):
    machine.describe(24, in_container=in_container)
    async with open_pool(Settings(), serving=True) as pool:
        assert (await pool.status("gepard", OWNER)).state == "idle"
        assert not machine.launches
        await speak(pool, "Breeze-TTS-2")
        await speak(pool, "voxtral-tts")
        assert machine.running == ["voxtral-tts"]
        assert (await pool.overview(OWNER)).cards[0].models_gib == {"voxtral-tts": 15.5}
        assert pool.counters()["breeze-tts-2"].swaps == 1
    assert not machine.running
    async with open_pool(Settings(budget_gib=["voxtral-tts=19"])) as pool:
        breeze, voxtral = await report(pool, "breeze-tts-2"), await report(pool, "voxtral-tts")
    assert (breeze.budget_gib, breeze.measured) == (11.5, True)
    assert (voxtral.budget_gib, voxtral.measured) == (19, False)


@pytest.mark.parametrize(
    ("cards", "budget", "sequences"),
    [([16], [], 4), ([12], [], 2), ([24, 12], [], 2), ([24], ["breeze-tts-2=11"], 2)],
)
async def test_breeze_serves_two_guided_requests_at_once_where_there_is_room(
    machine, cards, budget, sequences
):
    machine.describe(*cards)
    fields = {"text": "Wait STALLMID.", "seed": 1, "instructions": "Calm."}
    guided = request_type("breeze-tts-2").parse(fields)
    async with open_pool(Settings(budget_gib=budget)) as pool, AsyncExitStack() as stack:
        assert pool.parallel("breeze-tts-2") == sequences
        await speak(pool, "breeze-tts-2")
        for _ in range(3):
            stream = pool.speak("breeze-tts-2", guided, OWNER)
            await anext(await stack.enter_async_context(aclosing(stream)))
        assert pool.counters()["breeze-tts-2"].speaking == sequences // 2
    stages = json.loads(machine.launches[0].flag("--stage-overrides"))
    assert stages["0"]["max_num_seqs"] == stages["1"].get("max_num_seqs", 2) == sequences
    assert stages["0"]["kv_cache_memory_bytes"] == sequences * 2**28


async def test_a_guest_launches_breeze_in_its_size_and_an_attached_one_keeps_two(machine, server):
    async with open_pool(Settings(checkpoint=["mine=breeze-tts-2:lab/tuned"])) as guest:
        await speak(guest, "mine")
        assert guest.parallel("mine") == 4
    assert '"max_num_seqs": 4' in machine.launches[-1].flag("--stage-overrides")
    with StandIn("breeze-tts-2") as engine:
        async with open_pool(Settings(engine=[f"breeze-tts-2={engine.url}"])) as pool:
            assert pool.parallel("breeze-tts-2") == 2


@pytest.mark.parametrize(
    ("chosen", "ids"),
    [("2, 0", ["2", "0"]), ("GPU-1abc", ["1"]), ("", []), ("-1", []), ("0,7,1", ["0"])],
)
def test_only_visible_cards_are_used(machine, monkeypatch, chosen, ids):
    machine.describe(24, 48, 80)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", chosen)
    assert [card.id for card in read_cards()] == ids


async def test_an_engine_gets_its_card_and_none_of_our_secrets(machine, monkeypatch):
    machine.describe(80, 24)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1")
    monkeypatch.setenv("VOICEBOOTH_API_KEY", "the owner's")
    async with open_pool(Settings()) as pool:
        await speak(pool, "gepard")
    environment = machine.launches[0].env
    assert environment["CUDA_VISIBLE_DEVICES"] == "1"
    assert environment["VLLM_GEPARD_CHUNK_FRAMES"] == "21"
    assert "VOICEBOOTH_API_KEY" not in environment


async def test_an_engine_killed_mid_sentence_says_so_and_the_next_request_works(machine):
    machine.describe(24, scripts=[{"flags": ["--real-time-factor", "0.3"]}])

    async def kill_while_speaking(pool):
        async for event in pool.speak("gepard", request_for(pool, "gepard", "Go on. " * 50), OWNER):
            if isinstance(event, Audio) and machine.running:
                os.kill(machine.launches[0].pid, signal.SIGKILL)
                await eventually(lambda: not machine.running)

    async with open_pool(Settings()) as pool:
        with pytest.raises(EngineFailed, match=r"Gepard engine crashed while speaking.*try again"):
            await kill_while_speaking(pool)
        await speak(pool, "gepard")
        assert [launch.is_gone for launch in machine.launches] == [True, False]
        assert pool.counters()["gepard"].crashes == 1


async def test_killing_the_guard_leaves_nothing_behind_and_the_engine_comes_back(machine):
    async with open_pool(Settings()) as pool:
        await speak(pool, "gepard")
        psutil.Process(machine.launches[0].pid).parent().kill()
        await eventually(lambda: len(machine.launches) == 2)
        assert machine.launches[0].is_gone


def test_no_engine_outlives_an_app_that_is_killed(machine, server):
    assert machine.running == ["gepard"]
    os.kill(machine.launches[0].pid, signal.SIGSTOP)
    server.kill()
    wait_until(lambda: machine.launches[0].is_gone)


async def test_a_second_process_uses_the_first_ones_engines_and_takes_over_after_it(
    machine, server
):
    machine.describe(19)
    async with open_pool(Settings()) as pool:
        await speak(pool, "gepard")
        assert len(machine.launches) == 1
        await speak(pool, "voxtral-tts")
        assert machine.running == ["voxtral-tts"]
        assert psutil.Process(machine.launches[1].pid).parent().ppid() == server.pid
        assert (await pool.status("gepard", VISITOR)).state == "busy"
        await pool.control("voxtral-tts", "pin")
        with pytest.raises(EngineUnavailable, match="pinned Voxtral"):
            await speak(pool, "gepard")
        server.kill()
        await eventually(lambda: not machine.running)
        await speak(pool, "gepard")


async def test_a_guest_holds_its_place_only_while_it_speaks(machine):
    async with (
        open_pool(Settings(), serving=True) as host,
        open_pool(Settings(vllm_command="no-such-program")) as guest,
    ):
        stream = guest.speak("gepard", request_for(guest, "gepard", "Wait STALLMID."), OWNER)
        async with aclosing(stream):
            while not isinstance(await anext(stream), Audio):
                pass
            assert host.counters()["gepard"].speaking == 1
        await eventually(lambda: host.counters()["gepard"].speaking == 0)


async def test_a_command_that_ends_lets_a_guest_finish_and_hands_over_to_one_that_waits(machine):
    async with open_pool(Settings()) as guest:
        async with AsyncExitStack() as stack:
            host = await stack.enter_async_context(open_pool(Settings()))
            await speak(host, "gepard")
            stream = guest.speak("gepard", request_for(guest, "gepard", "Wait STALLMID."), OWNER)
            assert isinstance(await anext(stream), Audio)
            await host.control("gepard", "unload")
            waiting = asyncio.create_task(speak(guest, "gepard"))
            await eventually(lambda: host.counters()["gepard"].waiting)
            leaving = asyncio.create_task(stack.pop_all().aclose())
        await eventually(lambda: not host.counters()["gepard"].waiting)
        assert machine.running == ["gepard"]
        assert not leaving.done()
        await stream.aclose()
        await asyncio.gather(leaving, waiting)
        assert [launch.is_gone for launch in machine.launches] == [True, False]


async def test_a_call_without_the_token_gets_no_answer(machine):
    async with open_pool(Settings(), serving=True):
        note = machine.folder / "state" / "supervisor.json"
        port = json.loads(note.read_text())["port"]
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(b'{"token": "wrong", "what": "overview", "entry": null, "details": []}\n')
        assert await reader.read() == b""
        writer.close()
        assert note.stat().st_mode & 0o077 == 0


async def test_out_of_memory_is_retried_with_the_makers_settings(machine):
    machine.describe(24, scripts=[OUT_OF_MEMORY])
    async with open_pool(Settings()) as pool:
        await speak(pool, "voxtral-tts")
    ours, makers = (launch.flag("--stage-overrides") for launch in machine.launches)
    assert json.loads(ours)["0"]["kv_cache_memory_bytes"] == 4 * 2**30
    assert makers is None


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (OUT_OF_MEMORY, "too little memory"),
        ({"prints": "RuntimeError: No CUDA GPUs are available", "exits": 1}, "no GPU"),
        ({"prints": "ImportError: Gepard TTS needs NeMo for the NanoCodec", "exits": 1}, "NeMo"),
        ({"prints": "Install it with pip install 'vllm-omni[indextts2]'", "exits": 1}, "extra"),
        ({"prints": "Cannot find any model weights with `/srv/x`", "exits": 1}, "not found"),
        ({"prints": "about to map memory", "signal": signal.SIGBUS}, "/dev/shm is too small"),
        ({"prints": "something new", "exits": 3}, "exited while loading"),
    ],
)
async def test_a_failed_start_names_its_cause_and_shows_only_the_owner_the_log(
    machine, script, cause
):
    machine.describe(24, scripts=[script] * 2)
    async with open_pool(Settings()) as pool:
        owners, visitors = await asyncio.gather(
            speak(pool, "gepard"), speak(pool, "gepard", VISITOR), return_exceptions=True
        )
        status = await pool.status("gepard", VISITOR)
    assert cause in visitors.message
    assert visitors.message.count(". ") == 0, "One sentence: the reason, and no advice."
    assert (status.state, status.message) == ("failed", visitors.message)
    assert owners.message.startswith(visitors.message)
    assert script["prints"] in owners.message
    assert script["prints"] not in visitors.message


async def test_an_engine_that_is_healthy_but_cannot_speak_is_not_ready(machine):
    machine.describe(24, scripts=[{"flags": ["--api-key", "another"]}])
    async with open_pool(Settings()) as pool:
        with pytest.raises(EngineUnavailable, match="warm-up failed"):
            await speak(pool, "gepard")
        assert not machine.running


async def test_an_engine_that_fails_with_its_places_full_is_not_ready(machine):
    machine.describe(24, scripts=[{"engine": [sys.executable, "-c", FAILS_WHEN_FULL]}])
    async with open_pool(Settings()) as pool:
        with pytest.raises(EngineUnavailable, match=r"warm-up failed \(4 requests at once\)"):
            await speak(pool, "gepard")
        assert not machine.running


@pytest.mark.parametrize(
    ("cards", "settings", "why"),
    [((), {}, "No NVIDIA GPU"), ((24,), {"vllm_command": "nowhere"}, "VOICEBOOTH_VLLM_COMMAND")],
)
async def test_a_machine_that_cannot_launch_says_why(machine, cards, settings, why):
    machine.describe(*cards)
    async with open_pool(Settings(**settings), serving=True) as pool:
        status = await pool.status("gepard", OWNER)
        assert not pool.has_engine("gepard")
    assert status.state == "absent"
    assert why in status.message


async def test_a_checkpoint_runs_beside_its_stock_model(machine, tmp_path):
    folder = tmp_path / "my voxtral-tts rival"
    folder.mkdir()
    settings = Settings(checkpoint=[f"Mine=Gepard:{folder}"], models=["gepard,MINE"])
    async with open_pool(settings, serving=True) as pool:
        await pool.warm_up()
        await speak(pool, "mine")
        assert machine.running == ["gepard", "gepard"]
        async with open_pool(Settings()) as beside:
            await speak(beside, "mine")
    assert [launch.arguments[1] for launch in machine.launches] == [
        "nineninesix/gepard-1.0",
        str(folder),
    ]


async def test_overwritten_weights_are_loaded_before_the_server_or_a_guest_speaks(
    machine, tmp_path
):
    (folder := tmp_path / "latest").mkdir()
    (folder / "config.json").write_text("{}")
    (weights := folder / "model.safetensors").write_bytes(b"first")
    settings = Settings(checkpoint=[f"latest=gepard:{folder}"], pinned=["latest"])
    async with open_pool(settings, serving=True) as server, open_pool(Settings()) as guest:
        await speak(server, "latest")
        (folder / "train.log").write_text("Step 2")
        await speak(guest, "latest")
        assert len(machine.launches) == 1
        for loads, pool in enumerate((guest, server), 2):
            weights.write_bytes(b"later")
            # As `cp -p` of an earlier step leaves it.
            os.utime(weights, (loads, loads))
            await asyncio.gather(speak(pool, "latest"), speak(pool, "latest"))
            assert (len(machine.launches), len(machine.running)) == (loads, 1)
