import gc
import os
import sys
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from tests.support import warm_start
from tests.support.app import ROOT, App, attached
from tests.support.browser import FEWER_PROCESSES, HEADLESS_SHELL, Booth, chromium
from tests.support.piper_once import share_voices
from tests.support.real_engine.launch import WarmVllm
from tests.support.served_models import MODELS
from tests.support.stand_in import StandIn
from voicebooth.core.settings import Settings
from voicebooth.studio.studio import open_studio

hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
hypothesis_settings.load_profile("seeded")


def pytest_configure():
    # Hundreds of processes import the same modules, and each would compile them again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False
    # Tests run side by side, and a pool of threads that waits for a busy core only spins.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "ORT_INTRA_OP_NUM_THREADS"):
        os.environ.setdefault(name, "1")
    # Each import of vLLM would start two more Pythons, to build GPU tools that no test uses.
    os.environ.setdefault("HUMMING_DISABLE_PARALLEL_BUILD", "1")
    # `gradio_client` reports each start to the hub unless this variable says otherwise.
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    # So does ONNX Runtime, from a thread that a fork would lose.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    share_voices()
    gc.disable()


def pytest_collection_finish():
    warm_start.allow()
    # What the tests' modules hold lasts the whole run, and the collector need not walk it again.
    gc.freeze()
    gc.enable()


@pytest.fixture(autouse=True)
def _own_settings(monkeypatch, tmp_path):
    """No test sees a developer's settings, library or running engines."""
    for name in [name for name in os.environ if name.startswith("VOICEBOOTH_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("VOICEBOOTH_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("VOICEBOOTH_ENGINE_STATE_DIR", str(tmp_path / "engine-state"))
    monkeypatch.setenv("VOICEBOOTH_WHISPER_MODEL", "off")


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("The outside test data is not in ../shared/data.")
    return folder


@pytest.fixture(scope="session")
def warm_vllm(tmp_path_factory):
    """One import of vLLM-Omni for the whole run, from which its servers are forked."""
    with WarmVllm(tmp_path_factory.mktemp("toy-hub")) as warm:
        yield warm


@pytest.fixture(scope="session")
def _stand_ins():
    with ExitStack() as stack:
        yield {model: stack.enter_context(StandIn(model)) for model in MODELS}


@pytest.fixture
def engines(_stand_ins):
    """A fast stand-in for each of the five models, with nothing in its record."""
    for engine in _stand_ins.values():
        engine.requests.clear()
        engine.next_faults.clear()
        engine.recording = None
        engine.first_chunk_s = engine.real_time_factor = engine.jitter_s = engine.peak_in_flight = 0
    return _stand_ins


@pytest.fixture
async def studio(engines):
    """A studio in the test's own loop, with `engines` attached."""
    flags = [f"{model}={engine.url}" for model, engine in engines.items()]
    async with open_studio(Settings(engine=flags)) as studio:
        yield studio


@pytest.fixture(scope="session")
def _app(_stand_ins, tmp_path_factory):
    with App(tmp_path_factory.mktemp("app"), *attached(_stand_ins), unattended_s=3) as app:
        yield app


@pytest.fixture
def app(_app, engines):
    """A server on loopback with `engines` attached. Tests share it, and its library."""
    return _app


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps the thread's event loop busy, so async tests go in other modules."""
    with chromium(*FEWER_PROCESSES, preferred=HEADLESS_SHELL) as browser:
        yield browser


@pytest.fixture
def booth(browser, app):
    with Booth(browser, app.url) as booth:
        yield booth
