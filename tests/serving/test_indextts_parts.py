"""IndexTTS loads every part under our pins, offline, from what we download, and makes samples."""

import json
import math
import os
import subprocess

import huggingface_hub.constants
import pytest

from core.engine_settings import EngineSettings
from engines.catalog import read_catalog
from engines.sharing.process.command import arguments
from tests.support.app import ROOT
from tests.support.indextts_files import download, write_indextts_files
from tests.support.served_models import MODELS

pytestmark = pytest.mark.engine

PROBE = ROOT / "tests/support/real_engine/probes/indextts_parts.py"
CLIP = ROOT / "presets/voices/piper-lj.flac"
# The stock IndexTTS2, and a 2.5 checkpoint whose folder is named after the other.
CASES = {"indextts-2": ("indextts-2", "indextts2"), "tuned": ("indextts-2.5", "indextts2_5")}


@pytest.fixture(scope="module")
def report(warm_vllm, tmp_path_factory):
    folder = tmp_path_factory.mktemp("indextts")
    cache, tuned = folder / "hub", write_indextts_files("indextts-2.5", folder / "indextts2")
    entries = read_catalog(EngineSettings(checkpoint=[f"tuned=indextts-2.5:{tuned}"]))
    lines = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(cache))
        for name in CASES:
            download(entries[name], cache)
            lines[name] = arguments(entries[name], 8000, 0.5, 900, folder / "state")
    environment = os.environ | {"HF_HUB_CACHE": str(cache), "VLLM_CACHE_ROOT": str(folder / "vllm")}
    command = [*warm_vllm.command, "script", PROBE, "report.json", CLIP, json.dumps(lines)]
    run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert (folder / "report.json").exists(), run.stderr[-4000:]
    return json.loads((folder / "report.json").read_text())


@pytest.fixture(params=CASES)
def case(request, report):
    result = report[request.param]
    assert "error" not in result, result["error"]
    return (*CASES[request.param], result)


def test_both_stages_are_configured_as_the_right_version(case):
    _, model_type, result = case
    assert result["model_types"] == [model_type, model_type]


def test_each_way_of_giving_an_emotion_makes_its_own_prompt(case):
    *_, result = case
    assert all(map(math.isfinite, result["prefills"].values()))
    assert len(set(result["prefills"].values())) == 4


def test_codes_become_sound_of_the_expected_length(case):
    model, _, result = case
    assert result["samples_per_code"] == pytest.approx(MODELS[model].samples_per_token, rel=0.02)
    assert result["spread"] > 0
