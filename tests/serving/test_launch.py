"""What vLLM would choose and load as we launch it, on described cards with no CUDA toolkit."""

import json
import os
import subprocess
from functools import partial
from pathlib import Path

import pytest

from tests.support.real_engine.launch import RUN_PROBE, VLLM_COMMAND
from tests.support.served_models import MODELS
from voicebooth.core.engine_settings import EngineSettings
from voicebooth.runtime.catalog import read_catalog
from voicebooth.runtime.gpu.cards import Card
from voicebooth.runtime.gpu.process.command import arguments, environment

pytestmark = pytest.mark.engine

ROOT = Path(__file__).parents[2]
SWITCH = "VLLM_USE_FLASHINFER_SAMPLER"
CAPABILITIES = {
    "A100": (8, 0),
    "A10G": (8, 6),
    "L4": (8, 9),
    "H100": (9, 0),
    "B200": (10, 0),
    "B300": (10, 3),
    "RTX 5090": (12, 0),
    "GB10": (12, 1),
}
# Triton needs only a C compiler, and the others come compiled in our wheels.
NEED_NO_NVCC = {"TRITON_ATTN", "FLASH_ATTN", "CUDNN_ATTN", "SDPA"}


def launch_with(state_dir, entry, name):
    card = Card("0", name, 80, 80, capability=float("{}.{}".format(*CAPABILITIES[name])))
    return {
        "capability": CAPABILITIES[name],
        "arguments": arguments(entry, 8000, 0.25, 900, state_dir, card),
        "environment": environment(entry, str(VLLM_COMMAND), card, "key"),
    }


def questions(state_dir):
    launch = partial(launch_with, state_dir)
    entries = read_catalog(EngineSettings())
    for model in MODELS:
        for name in CAPABILITIES:
            yield ("attention", model, name), launch(entries[model], name)
        ours = launch(entries[model], "L4")
        yield ("imports", model), ours
        yield ("sampler", model), ours
    for name in CAPABILITIES:
        yield ("diffusion_attention", name), launch(entries["indextts-2"], name)

    bare = launch(entries["voxtral-tts"], "B200")
    bare["environment"].pop(SWITCH, None)
    words = bare["arguments"]
    del words[words.index("--stage-overrides") :]
    yield ("sampler", "left to vLLM"), bare
    yield ("attention", "left to vLLM"), bare


@pytest.fixture(scope="module")
def ask(toy_hub, tmp_path_factory):
    """Every question is put to one process, because importing vLLM is most of the wait."""
    folder = tmp_path_factory.mktemp("described-card")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv(SWITCH, raising=False)
        patch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(toy_hub))
        asked = {key: {"ask": key[0], **question} for key, question in questions(folder)}
    probe = ROOT / "tests/support/real_engine/probes/described_card.py"
    run = subprocess.run(
        [*RUN_PROBE, probe, "answers"],
        input=json.dumps(list(asked.values())),
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(ROOT), "HF_HUB_CACHE": str(toy_hub)},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr[-4000:]
    replies = dict(zip(asked, json.loads((folder / "answers").read_text()), strict=True))

    def answer(*key):
        assert "error" not in replies[key], replies[key]["error"]
        return replies[key]["answer"]

    return answer


def test_vllm_left_to_itself_samples_with_flashinfer(ask):
    assert ask("sampler", "left to vLLM") is True


@pytest.mark.parametrize("model", MODELS)
def test_our_environment_turns_flashinfers_sampler_off(ask, model):
    assert ask("sampler", model) is False


def test_vllm_left_to_itself_attends_with_flashinfer_on_a_b200(ask):
    assert ask("attention", "left to vLLM") == ["FLASHINFER"]


@pytest.mark.parametrize("model", MODELS)
def test_no_card_gets_an_attention_back_end_that_needs_nvcc(ask, model):
    picked = {name: set(ask("attention", model, name)) for name in CAPABILITIES}
    assert all(picked.values())
    assert {name: some for name, some in picked.items() if some - NEED_NO_NVCC} == {}


def test_the_second_stage_of_indextts_needs_no_nvcc_on_any_card(ask):
    picked = {name: ask("diffusion_attention", name) for name in CAPABILITIES}
    assert {name: one for name, one in picked.items() if one not in NEED_NO_NVCC} == {}


@pytest.mark.parametrize("model", MODELS)
def test_every_module_that_a_pipeline_names_imports_under_our_pins(ask, model):
    modules = ask("imports", model)
    parts = {"worker", "core.sched", "model_executor.models"}
    if model != "gepard":
        parts.add("model_executor.stage_input_processors")
    for part in parts:
        assert any(module.startswith(f"vllm_omni.{part}.") for module in modules), modules
