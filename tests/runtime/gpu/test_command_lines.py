"""Every command line that we make or ship, through vLLM-Omni's own parser and resolver."""

import huggingface_hub.constants
import pytest
import yaml

from tests.runtime.gpu.described_machine import ROOT
from tests.support.hub_cache import keep, touch
from tests.support.indextts_files import download, write_indextts_files
from tests.support.served_models import MODELS, model_id_for
from voicebooth.core.engine_settings import EngineSettings
from voicebooth.runtime.catalog import read_catalog
from voicebooth.runtime.gpu.cards import Card
from voicebooth.runtime.gpu.process.command import arguments
from voicebooth.runtime.gpu.sizing import sized_for

pytestmark = pytest.mark.engine

GIB = 2**30
L4 = Card("0", "NVIDIA L4", 22.5, 22.5)
# None stands for the second try, with the makers' memory settings.
CARDS_GIB = (24, 80, None)
# Checkpoints in the makers' layout, under names that say nothing or mislead.
INDEXTTS_CHECKPOINTS = {
    "plain": ("indextts-2", "{runs}/step-4000"),
    "misleading": ("indextts-2", "{runs}/indextts2_5"),
    "on-the-hub": ("indextts-2", "our-lab/narrator"),
    "newer": ("indextts-2.5", "{runs}/indextts2"),
}
FIRST_STAGES = {"indextts-2": "indextts2_talker", "indextts-2.5": "indextts2_5_talker"}


def shipped_commands():
    """By the model's id, each `vllm` command line of the Kubernetes files."""
    for path in (ROOT / "deploy").glob("kubernetes*.yaml"):
        for document in yaml.safe_load_all(path.read_text()):
            pod = document["spec"].get("template", {}).get("spec", {})
            for words in filter(None, (one.get("command") for one in pod.get("containers", ()))):
                yield ("shipped", model_id_for(words[2])), words[1:]


def indextts_commands(folder, cache):
    for name, (model, place) in INDEXTTS_CHECKPOINTS.items():
        if (weights := place.format(runs=folder / "runs")) != place:
            write_indextts_files(model, folder / weights)
        entry = read_catalog(EngineSettings(checkpoint=[f"{name}={model}:{weights}"]))[name]
        download(entry, cache)
        yield name, arguments(entry, 8000, 0.5, 900, folder / "state", L4)


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hub")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(folder))
        yield folder


@pytest.fixture(scope="module")
def resolved(warm_vllm, tmp_path_factory, cache):
    folder = tmp_path_factory.mktemp("tuned")
    touch(folder, ["params.json", "tekken.json"])
    keep(cache, MODELS["voxtral-tts"].hub_id, ["params.json", "tekken.json"])
    state = tmp_path_factory.mktemp("state")
    entries = read_catalog(EngineSettings(checkpoint=[f"tuned=voxtral-tts:{folder}"]))
    lines = {
        (model, gib): arguments(
            entries[model], 8000, gib and entries[model].estimate_gib / gib, 900, state, L4
        )
        for model in MODELS
        for gib in CARDS_GIB
    }
    lines["larger"] = arguments(sized_for(entries["breeze-tts-2"], [L4]), 8000, 0.5, 900, state, L4)
    lines["tuned"] = arguments(entries["tuned"], 8000, 0.5, 900, state, L4)
    lines.update(shipped_commands())
    lines.update(indextts_commands(tmp_path_factory.mktemp("indextts"), cache))
    runs = warm_vllm.resolve(lines.values(), tmp_path_factory.mktemp("resolved"))
    assert not [run.log[-2000:] for run in runs if run.stages is None]
    return {key: run.stages for key, run in zip(lines, runs, strict=True)}


def shares(stages):
    return [stage["gpu_memory_utilization"] for stage in stages]


@pytest.mark.parametrize("model", MODELS)
def test_each_stage_gets_the_same_memory_on_any_card_and_a_fixed_cache(resolved, model):
    stages_gib, cache_gib = MODELS[model].stages_gib, MODELS[model].cache_gib
    for card_gib in (24, 80):
        stages = resolved[model, card_gib]
        assert [share * card_gib for share in shares(stages)] == pytest.approx(stages_gib, abs=0.05)
        assert stages[0]["kv_cache_memory_bytes"] == cache_gib * GIB


@pytest.mark.parametrize("model", MODELS)
def test_the_second_try_has_the_makers_memory_settings(resolved, model):
    assert shares(resolved[model, None]) == MODELS[model].makers_shares


@pytest.mark.parametrize("card_gib", CARDS_GIB)
def test_indextts2_never_splits_a_prefill_and_breeze_can_be_guided(resolved, card_gib):
    first = resolved["indextts-2", card_gib][0]
    assert (first["enable_chunked_prefill"], first["max_num_batched_tokens"]) == (False, 2560)
    assert resolved["breeze-tts-2", card_gib][0]["max_num_seqs"] >= 2


@pytest.mark.parametrize("model", FIRST_STAGES)
def test_a_stock_indextts_resolves_by_its_hub_id_and_never_attends_with_flashinfer(resolved, model):
    first = resolved[model, None][0]
    assert first["model_stage"] == FIRST_STAGES[model]
    assert first["attention_backend"] == "TRITON_ATTN"


@pytest.mark.parametrize("name", INDEXTTS_CHECKPOINTS)
def test_an_indextts_checkpoint_of_any_name_resolves_to_its_own_version(resolved, name):
    model, _ = INDEXTTS_CHECKPOINTS[name]
    assert resolved[name][0]["model_stage"] == FIRST_STAGES[model]


def test_a_checkpoint_and_the_manifest_resolve_to_their_models(resolved):
    assert shares(resolved["tuned"]) == [0.44, 0.06]
    assert "tuned" in resolved["tuned"][0]["model"]
    assert shares(resolved["shipped", "breeze-tts-2"]) == MODELS["breeze-tts-2"].makers_shares


def test_a_larger_breeze_has_four_sequences_in_both_stages(resolved):
    assert [stage["max_num_seqs"] for stage in resolved["larger"]] == [4, 4]


@pytest.mark.parametrize("model", FIRST_STAGES)
def test_indextts_decodes_in_25_steps_and_keeps_the_rest_of_its_stock_decoder(resolved, model):
    decoder = resolved[model, 24][1]["hf_overrides"]
    assert (decoder["diffusion_steps"], decoder["s2mel_dit_bf16"]) == (25, True)


@pytest.mark.parametrize("model", ["breeze-tts-2", *FIRST_STAGES])
def test_the_kubernetes_files_give_an_engine_all_that_a_launch_does(resolved, model):
    def settings(key):
        return [{**stage, "model": None, "port": None} for stage in resolved[key]]

    assert settings(("shipped", model)) == settings((model, None))
