"""What kills an engine that lacks our mends, and what people are told when a stage dies."""

import asyncio
import shlex

import pytest

from tests.support.app import events_of
from tests.support.real_engine.launch import RealEngine
from tests.support.real_engine.toys import RUNS_ON
from tests.support.speaking import SENTENCE, hear_from, make_request
from tests.support.waiting import eventually, free_port, wait_until
from voicebooth.core.engine_settings import EngineSettings
from voicebooth.core.errors import EngineFailed
from voicebooth.runtime.catalog import read_catalog
from voicebooth.runtime.gpu.cards import Card
from voicebooth.runtime.gpu.causes import StartFailed
from voicebooth.runtime.gpu.log import EngineLog
from voicebooth.runtime.gpu.process.command import arguments
from voicebooth.runtime.gpu.vllm_machine import VllmMachine

pytestmark = pytest.mark.engine

L4 = Card("0", "NVIDIA L4", 22.5, 22.5)


@pytest.fixture(autouse=True)
def _cached_toys(toy_hub, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(toy_hub))


@pytest.fixture
def machine(warm_vllm, tmp_path, monkeypatch):
    """Voicebooth's launcher by itself."""
    vllm = tmp_path / "vllm"
    vllm.write_text(f'#!/bin/sh\nexec {shlex.join(warm_vllm.command)} "$@"\n')
    vllm.chmod(0o755)
    monkeypatch.setenv("REAL_ENGINE_DIR", str(tmp_path))
    # Like the real models, these toys then take over a second to say a sentence.
    monkeypatch.setenv("REAL_ENGINE_EXTRA_TOKENS", "50")
    return VllmMachine(EngineSettings(engine_state_dir=tmp_path), str(vllm))


async def warm_up_until_it_fails(engine):
    """Whether two requests reach a stage in the same step is a matter of timing."""
    for _ in range(12):
        await engine.warm_up()


@pytest.mark.parametrize(
    ("model", "stage", "mend", "cause"),
    [
        ("indextts-2", 1, "max_num_seqs", "shape mismatch"),
        ("indextts-2.5", 0, "async_scheduling", "index out of range"),
    ],
)
async def test_without_its_mend_an_engine_dies_in_the_warm_up_and_the_owner_is_told_why(
    machine, monkeypatch, model, stage, mend, cause
):
    entry = read_catalog(EngineSettings())[model]
    monkeypatch.delitem(entry.launch.stages[stage].always, mend)
    async with machine.run(entry, L4, 12, EngineLog()) as engine:
        await engine.listening()
        with pytest.raises(StartFailed, match=rf"\(4 requests at once\).*{cause}") as failure:
            await warm_up_until_it_fails(engine)
    assert cause not in failure.value.reason


async def test_an_attached_engines_requests_fail_as_soon_as_a_later_stage_has_died(
    warm_vllm, tmp_path
):
    entry = read_catalog(EngineSettings())["indextts-2"]
    engine = RealEngine(tmp_path, arguments(entry, free_port(), None, 900, tmp_path, L4))
    with warm_vllm.serving(engine):
        request = make_request("indextts-2", seed=RUNS_ON, max_new_tokens=1000)
        hearing = asyncio.create_task(hear_from(engine, request))
        await eventually(lambda: engine.requests)
        # The request is held in the first stage, where the server itself would leave it waiting.
        engine.stage_process(0).suspend()
        engine.stage_process(1).kill()
        heard = await hearing
    assert isinstance(heard.error, EngineFailed)
    assert "one of its stages died" in heard.error.message


@pytest.mark.parametrize("model", ["voxtral-tts"])
def test_a_launched_engine_whose_stage_dies_is_replaced(real_engines, model):
    app, doomed = real_engines.app, real_engines[model]
    order = {"model": model, "text": SENTENCE * 5, "settings": {}, "seed": RUNS_ON}
    before = len(doomed.requests)
    with app.http.stream("POST", "/api/takes", json=order) as response:
        wait_until(lambda: doomed.requests[before:])
        doomed.stage_process(1).kill()
        *_, last = events_of(response)
    assert "crashed while speaking" in str(last)

    app.speak(model, SENTENCE, seed=1)
    assert app.http.get("/api/takes").json()[0]["status"] == "finished"
    assert real_engines[model].url != doomed.url
