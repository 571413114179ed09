"""The pins of requirements-gpu.txt work together. A server's /health would pass without these."""

import json
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.engine

PINS = Path(__file__).parents[2] / "requirements-gpu.txt"
PROBE = """
import json
from importlib.metadata import distributions
from pathlib import Path

from vllm_omni.model_executor.models.indextts2.text_processing_v2_5 import normalize_indextts25_text

texts = {"en": "I paid $12.", "zh": "我有12个苹果", "ja": "今日は晴れです", "es": "Tengo 12 gatos"}
Path("report.json").write_text(json.dumps({
    "normalised": [normalize_indextts25_text(text, lang=lang) for lang, text in texts.items()],
    "installed": [f"{package.name}=={package.version}" for package in distributions()],
}))
"""


@pytest.fixture(scope="module")
def probe(warm_vllm, tmp_path_factory):
    folder = tmp_path_factory.mktemp("probe")
    run = subprocess.run([*warm_vllm.command, "python", PROBE], cwd=folder, capture_output=True)
    assert (folder / "report.json").exists(), run.stderr.decode()[-4000:]
    return json.loads((folder / "report.json").read_text())


def test_indextts_normalises_text_in_the_environment_that_holds_gepards_codec(probe):
    assert probe["normalised"] == [
        "i paid twelve dollars.",
        "我有十二个苹果",
        "今日 は 晴れ です",
        # Left alone: NeMo's grammars, which would be rebuilt for every request, are not installed.
        "TENGO 12 GATOS",
    ]


def test_the_environment_under_test_is_the_pinned_one(probe):
    def plain(pin):
        return pin.lower().translate(str.maketrans("_.", "--"))

    pins = [line for line in PINS.read_text().splitlines() if not line.startswith("#")]
    assert set(map(plain, pins)) <= set(map(plain, probe["installed"]))
