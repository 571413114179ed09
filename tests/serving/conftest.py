"""vLLM-Omni's real serving code for all five models, started once for the whole run."""

import pytest

from tests.support.real_engine.launch import START_TIMEOUT_S, RealEngine
from tests.support.served_models import MODELS


def pytest_itemcollected(item):
    """Any of these tests may be the one that waits for the servers to start."""
    item.add_marker(pytest.mark.timeout(START_TIMEOUT_S + 300))


@pytest.fixture(scope="session")
def real_engines(warm_vllm, tmp_path_factory):
    """By model id; also one that can clone, one that wants a key, and one to be killed."""
    folder = tmp_path_factory.mktemp("real-engines")
    engines = {model: RealEngine.stock(model, folder / model) for model in MODELS}
    engines["voxtral-encoder"] = RealEngine.stock(
        "voxtral-tts", folder / "voxtral-encoder", REAL_ENGINE_ENCODER="1"
    )
    engines["locked"] = RealEngine.stock(
        "gepard", folder / "locked", "--api-key", "sesame", "--served-model-name", "house-voice"
    )
    engines["doomed"] = RealEngine.stock("gepard", folder / "doomed")
    with warm_vllm.serving(list(engines.values())):
        yield engines
