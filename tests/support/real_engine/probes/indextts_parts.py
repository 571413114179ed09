"""Takes IndexTTS from our command line to samples, on a CPU, with random weights in small sizes.

    python indextts_parts.py REPORT CLIP '{"NAME": ["serve", ...]}'

It fills the empty files that it finds in the hub's cache and the checkpoints. Every loader is
vLLM-Omni's own. GPT-2's layers, which need a GPU, are stood in, and the codes are made up.
"""

import argparse
import json
import sys
import tempfile
import traceback
from pathlib import Path

import soundfile
import torch
import transformers
from huggingface_hub.constants import HF_HUB_CACHE
from safetensors.torch import save_model
from vllm.config import DeviceConfig, VllmConfig, set_current_vllm_config
from vllm.distributed import init_distributed_environment, initialize_model_parallel
from vllm.model_executor.models import registry
from vllm.platforms import current_platform
from vllm_omni.config.resolver import resolve_omni_config
from vllm_omni.diffusion.attention import selector
from vllm_omni.diffusion.attention.backends.sdpa import SDPABackend, SDPAImpl
from vllm_omni.engine import arg_utils, stage_init_utils
from vllm_omni.model_executor.models.indextts2 import indextts2_talker
from vllm_omni.model_executor.models.indextts2.codec import EnhancedCodec
from vllm_omni.model_executor.models.indextts2.indextts2_s2mel_decoder import IndexTTS2S2MelDecoder
from vllm_omni.model_executor.models.indextts2.prompt_utils import (
    build_indextts2_prefill_prompt_ids,
)
from vllm_omni.model_executor.models.indextts2.s2mel.modules.bigvgan import BigVGAN
from vllm_omni.model_executor.models.indextts2.s2mel.modules.commons import AttrDict
from vllm_omni.model_executor.models.indextts2.utils.campplus.dtdnn import CAMPPlus
from vllm_omni.model_executor.models.indextts2.utils.maskgct.repcodec_model import RepCodec

from tests.support.indextts_files import EMOTION_MODEL, snapshot_in
from tests.support.real_engine.model_files import toy_tokenizer, write_indextts_vocabulary

TEXT = "Good morning"
CODES = 25
WIDTH = 64
# The engine fixes the width of w2v-bert's features, and takes them from this layer.
FEATURES, FEATURE_LAYER = 1024, 17
EMOTION_ROWS = 73
BIGVGAN = {
    "num_mels": 80,
    "upsample_initial_channel": 16,
    "upsample_rates": [16, 16],
    "upsample_kernel_sizes": [32, 32],
    "resblock": "1",
    "resblock_kernel_sizes": [3],
    "resblock_dilation_sizes": [[1]],
    "activation": "snakebeta",
    "snake_logscale": True,
}


def stand_in_for_the_gpu():
    # Each model class would be inspected in a new process, at a second import.
    registry._run_in_subprocess = lambda inspect: inspect()
    stage_init_utils.resolve_worker_cls = lambda settings: settings.update(worker_cls="none")
    arg_utils.validate_worker_omni_connector = lambda *_: None
    indextts2_talker.GPT2Block = lambda *_, **__: torch.nn.LayerNorm(WIDTH)
    selector._cached_get_backend_cls = lambda *_: SDPABackend
    SDPAImpl.forward = SDPAImpl.forward_cuda
    current_platform.device_type = "cpu"
    with set_current_vllm_config(VllmConfig(device_config=DeviceConfig("cpu"))):
        init_distributed_environment(1, 0, f"file://{tempfile.mkdtemp(dir='.')}/group", 0, "gloo")
        initialize_model_parallel()


def fill_cache():
    def fill(repository, name, write):
        if (path := snapshot_in(Path(HF_HUB_CACHE), repository) / name).exists():
            write(path)

    config = transformers.Wav2Vec2BertConfig(
        hidden_size=FEATURES, num_hidden_layers=FEATURE_LAYER, intermediate_size=8
    )
    # Layers that the file lacks are drawn at random on loading, which spares 400 MB of disk.
    one_layer = transformers.Wav2Vec2BertModel(
        type(config)(num_hidden_layers=1, intermediate_size=8)
    )
    extractor = transformers.SeamlessM4TFeatureExtractor()
    w2v = "facebook/w2v-bert-2.0"
    fill(w2v, "config.json", config.to_json_file)
    fill(w2v, "preprocessor_config.json", extractor.to_json_file)
    fill(w2v, "model.safetensors", lambda path: save_model(one_layer, path))

    fill("amphion/MaskGCT", "semantic_codec/model.safetensors", lambda p: save_model(RepCodec(), p))
    campplus = CAMPPlus(feat_dim=80, embedding_size=192).state_dict()
    fill("funasr/campplus", "campplus_cn_common.bin", lambda path: torch.save(campplus, path))

    vocoder = "nvidia/bigvgan_v2_22khz_80band_256x"
    generator = {"generator": BigVGAN(AttrDict(BIGVGAN)).state_dict()}
    fill(vocoder, "config.json", lambda path: path.write_text(json.dumps(BIGVGAN)))
    fill(vocoder, "bigvgan_generator.pt", lambda path: torch.save(generator, path))


def fill_checkpoint(folder, talker, decoder):
    write_indextts_vocabulary(folder)
    # vLLM pads the head, and leaves it uninitialised.
    head = torch.nn.Linear(WIDTH, talker.number_mel_codes).state_dict(prefix="mel_head.")
    torch.save(talker.state_dict() | head, folder / "gpt.pth")
    parts = {name: part.state_dict() for name, part in decoder.s2mel.models.items()}
    torch.save({"net": parts}, folder / "s2mel.pth")
    statistics = {"mean": torch.zeros(FEATURES), "var": torch.ones(FEATURES)}
    torch.save(statistics, folder / "wav2vec2bert_stats.pt")
    torch.save(torch.randn(EMOTION_ROWS, 192), folder / "feat1.pt")
    torch.save(torch.randn(EMOTION_ROWS, WIDTH), folder / "feat2.pt")
    if (folder / "codec.pth").exists():
        codec = EnhancedCodec(**decoder.config.semantic_codec)
        torch.save({"model": codec.state_dict()}, folder / "codec.pth")

    tokenizer = toy_tokenizer()
    tokenizer.chat_template = "{{ messages[-1].content }}"
    tokenizer.save_pretrained(folder / EMOTION_MODEL)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "head_dim": 2, "num_hidden_layers": 1}
    config = transformers.Qwen3Config(vocab_size=len(tokenizer), **sizes)
    emotion_model = transformers.Qwen3ForCausalLM(config)
    # It then stops at its first token, whichever that is.
    emotion_model.generation_config.eos_token_id = list(range(len(tokenizer)))
    emotion_model.generation_config.pad_token_id = 0
    emotion_model.save_pretrained(folder / EMOTION_MODEL)


def model_configs(arguments):
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("model")
    parser.add_argument("--deploy-config")
    parser.add_argument("--stage-overrides", type=json.loads)
    options, _ = parser.parse_known_args(arguments[1:])
    resolved = resolve_omni_config(
        options.model,
        trust_remote_code=True,
        deploy_config_path=options.deploy_config,
        cli_overrides={},
        stage_overrides=options.stage_overrides,
        strategy_config_path=None,
    )
    for stage in resolved.stage_configs:
        yield stage_init_utils.build_vllm_config(stage, options.model)[0]


def shrink(config):
    config.gpt.update(model_dim=WIDTH, layers=1)
    for encoder in ("condition_module", "emo_condition_module"):
        config.gpt[encoder].update(output_size=16, linear_units=16, num_blocks=1)
    config.semantic_codec.update(vocos_dim=16, vocos_intermediate_dim=16, vocos_num_layers=1)
    config.s2mel["DiT"].update(depth=1)
    config.s2mel["wavenet"].update(num_layers=1)
    config.diffusion_steps = 1


def build(model_class, config):
    shrink(config.model_config.hf_config)
    with set_current_vllm_config(config):
        return model_class(vllm_config=config).eval()


def speak(arguments, clip):
    first, second = model_configs(arguments)
    # What the server does with the first stage's config, before it listens.
    stage_init_utils.build_stage0_input_processor(first)
    first.model_config.get_diff_sampling_param()
    talker = build(indextts2_talker.IndexTTS2TalkerForConditionalGeneration, first)
    decoder = build(IndexTTS2S2MelDecoder, second)
    folder, model_type = talker.model_path, talker.config.model_type
    fill_checkpoint(Path(folder), talker, decoder)
    talker.load_weights(())
    decoder.load_weights(())

    request = {"text": TEXT, "voice": clip, "lang": "en", "text_normalization": False}
    prompt = build_indextts2_prefill_prompt_ids(
        folder, TEXT, model_type=model_type, lang="en", text_normalization=False
    )
    modes = {
        "clone": {},
        "clip": {"emo_audio": (clip[0][::-1], clip[1])},
        "vector": {"emo_vector": [1, 0, 0, 0, 0, 0, 0, 0]},
        "description": {"use_emo_text": True, "emo_text": "Delighted."},
    }
    prefills = {}
    for mode, settings in modes.items():
        information = {name: [value] for name, value in (request | settings).items()}
        _, embeddings, update = talker.preprocess(torch.tensor(prompt), None, **information)
        prefills[mode] = embeddings.norm().item()

    codes = {"mel_codes": torch.arange(CODES), "latent": torch.randn(CODES, 1280)}
    output = decoder(torch.zeros(1), model_intermediate_buffer=[update["meta"] | codes])
    audio = output.multimodal_outputs["audio"]
    return {
        "model_types": [model_type, decoder.config.model_type],
        "prefills": prefills,
        "samples_per_code": audio.numel() / CODES,
        "spread": audio.std().item(),
    }


def main(report, clip_path, command_lines):
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    samples, rate = soundfile.read(clip_path)
    clip = (samples[:rate].tolist(), rate)
    stand_in_for_the_gpu()
    fill_cache()
    results = {}
    for name, arguments in json.loads(command_lines).items():
        try:
            results[name] = speak(arguments, clip)
        except Exception:
            results[name] = {"error": traceback.format_exc()}
    Path(report).write_text(json.dumps(results))


if __name__ == "__main__":
    main(*sys.argv[1:])
