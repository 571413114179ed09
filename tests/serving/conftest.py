"""All five models in the real engine, launched once for the whole run by one Voicebooth."""

import re
from collections.abc import Mapping

import pytest

from tests.runtime.gpu.described_machine import DescribedMachine
from tests.support.app import App
from tests.support.hub_cache import keep
from tests.support.indextts_files import MAKERS_FILES, download
from tests.support.real_engine.launch import START_TIMEOUT_S, RealEngine
from tests.support.served_models import MODELS
from tests.support.waiting import wait_until
from voicebooth.core.engine_settings import EngineSettings
from voicebooth.runtime.catalog import read_catalog


def pytest_itemcollected(item):
    """Any of these tests may be the one that waits for the engines to start."""
    item.add_marker(pytest.mark.timeout(START_TIMEOUT_S + 300))


class LaunchedEngines(Mapping):
    """By model id, the engine that `app` runs now. Asking for one loads it, if need be."""

    def __init__(self, app, machine):
        self.app, self.machine = app, machine

    def __getitem__(self, model):
        if self.report(model)["state"] != "ready":
            self.app.http.post(f"/api/engines/{model}", json={"action": "load"}).raise_for_status()
            wait_until(lambda: self._has_loaded(model), START_TIMEOUT_S, poll_s=0.5)
        launches = self.machine.launches
        number = max(n for n, launch in enumerate(launches) if launch.model == model)
        folder = self.machine.folder / f"engine-{number}"
        return RealEngine(folder, launches[number].arguments, launches[number].env)

    def __iter__(self):
        return iter(MODELS)

    def __len__(self):
        return len(MODELS)

    def report(self, model):
        """Its row in the Engines tab."""
        rows = self.app.http.get("/api/engines").json()["models"]
        return next(row for row in rows if row["name"] == model)

    def _has_loaded(self, model):
        report = self.report(model)
        assert report["state"] != "failed", "\n".join([report["message"], *report["log"][-40:]])
        return report["state"] == "ready"


@pytest.fixture(scope="session")
def toy_hub(warm_vllm):
    """The hub's cache as Voicebooth's downloads would leave it, for the toys to fill."""
    entries = read_catalog(EngineSettings())
    for model in MAKERS_FILES:
        download(entries[model], warm_vllm.hub)
    keep(warm_vllm.hub, MODELS["voxtral-tts"].hub_id, ["params.json", "tekken.json"])
    return warm_vllm.hub


@pytest.fixture(scope="session")
def real_engines(warm_vllm, toy_hub, tmp_path_factory):
    """On a described card that holds them all, with no `nvcc` on the path and no network."""
    folder = tmp_path_factory.mktemp("real-engines")
    machine = DescribedMachine(folder / "machine")
    machine.describe(80, vllm=warm_vllm.command)
    variables = machine.environment | {
        "PATH": machine.path_with(),
        "CUDA_VISIBLE_DEVICES": "0",
        "HF_HUB_CACHE": toy_hub,
        "HF_HUB_OFFLINE": "1",
        "REAL_ENGINE_ENCODER": "1",
        "voxtral_encoder": True,
    }
    with App(folder, **variables) as app:
        yield LaunchedEngines(app, machine)
    wait_until(lambda: not machine.running)


@pytest.fixture(params=MODELS)
def model(request):
    return request.param


@pytest.fixture
def engine(real_engines, model):
    """It must be alive, and the same process, when the test has ended."""
    engine = real_engines[model]
    yield engine
    if not engine.is_ready():
        wait_until(lambda: "engine crashed" in real_engines.app.log)
        pytest.fail(re.findall(r".*engine crashed.*", real_engines.app.log)[-1])


@pytest.fixture(scope="module")
def house_engine(warm_vllm, tmp_path_factory):
    """Somebody's own Voxtral, with the open checkpoint, another name and a key."""
    folder = tmp_path_factory.mktemp("house")
    weights = folder / "Voxtral-4B-TTS-2603"
    engine = RealEngine.stock(
        "voxtral-tts", folder, "--served-model-name", "house-voice", weights=weights
    )
    engine.env["VLLM_API_KEY"] = "sesame"
    with warm_vllm.serving(engine):
        yield engine
