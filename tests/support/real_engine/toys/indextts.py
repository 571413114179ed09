"""IndexTTS2 and 2.5. Every part is read by vLLM-Omni's own loader.

Only the files that a test has laid out, empty, are filled. A part that Voicebooth would not have
downloaded is therefore missing here too.
"""

from functools import partial
from pathlib import Path

import torch
import transformers
from huggingface_hub.constants import HF_HUB_CACHE
from safetensors.torch import save_model
from transformers.models.wav2vec2_bert import modeling_wav2vec2_bert
from vllm_omni.model_executor.models.indextts2 import configuration_indextts2 as configuration
from vllm_omni.model_executor.models.indextts2.codec import EnhancedCodec
from vllm_omni.model_executor.models.indextts2.s2mel.modules.bigvgan import BigVGAN
from vllm_omni.model_executor.models.indextts2.s2mel.modules.commons import AttrDict
from vllm_omni.model_executor.models.indextts2.utils.campplus.dtdnn import CAMPPlus
from vllm_omni.model_executor.models.indextts2.utils.maskgct import repcodec_model

from tests.support.hub_cache import snapshot_in
from tests.support.indextts_files import BPE_FILE, EMOTION_MODEL, TIKTOKEN_FILE
from tests.support.real_engine.toys.indextts_vocabulary import sentencepiece_model, tiktoken_ranks
from tests.support.real_engine.toys.parts import WIDTH, byte_tokenizer, randomised, write_json

# The engine fixes the width of w2v-bert's features, and takes them from this layer.
_FEATURES, _FEATURE_LAYER = 1024, 17
_EMOTION_ROWS = 73
_VOCOS = {"vocos_dim": 16, "vocos_intermediate_dim": 16, "vocos_num_layers": 1}
_BIGVGAN = {
    "num_mels": 80,
    "upsample_initial_channel": 8,
    "upsample_rates": [16, 16],
    "upsample_kernel_sizes": [32, 32],
    "resblock": "1",
    "resblock_kernel_sizes": [3],
    "resblock_dilation_sizes": [[1]],
    "activation": "snakebeta",
    "snake_logscale": True,
}


def write(_model, folder):
    _fill(folder / BPE_FILE, lambda path: path.write_bytes(sentencepiece_model()))
    _fill(folder / TIKTOKEN_FILE, lambda path: path.write_bytes(tiktoken_ranks()))


def load(stage):
    folder = Path(stage.model_path)
    (_fill_decoder if hasattr(stage, "s2mel") else _fill_talker)(stage, folder)
    stage.load_weights(())


def stop_head(stage):
    return stage.final_norm, stage.mel_head.weight, stage.stop_mel_token


def _fill(path, write):
    if path.exists() and not path.stat().st_size:
        write(path)


def _fill_cached(repository, name, write):
    _fill(snapshot_in(Path(HF_HUB_CACHE), repository) / name, write)


def _saving(content):
    return partial(torch.save, content)


def _fill_talker(talker, folder):
    # The makers' file has GPT-2's layers transposed, and a head that is not padded.
    weights = {
        name: value.t() if ".c_" in name else value
        for name, value in randomised(talker).state_dict().items()
    }
    weights |= torch.nn.Linear(WIDTH, talker.number_mel_codes).state_dict(prefix="mel_head.")
    # It is fond of the start token, which the second stage cannot decode.
    weights["mel_head.bias"][talker.start_mel_token] = 10
    statistics = {"mean": torch.zeros(_FEATURES), "var": torch.ones(_FEATURES)}
    _fill(folder / "gpt.pth", _saving(weights))
    _fill(folder / "wav2vec2bert_stats.pt", _saving(statistics))
    _fill(folder / "feat1.pt", _saving(torch.randn(_EMOTION_ROWS, 192)))
    _fill(folder / "feat2.pt", _saving(torch.randn(_EMOTION_ROWS, WIDTH)))
    _fill(folder / EMOTION_MODEL / "config.json", lambda path: _write_emotion_model(path.parent))

    w2v = "facebook/w2v-bert-2.0"
    config = transformers.Wav2Vec2BertConfig(num_hidden_layers=_FEATURE_LAYER)
    extractor = transformers.SeamlessM4TFeatureExtractor()
    encoder = transformers.Wav2Vec2BertModel(config)
    _fill_cached(w2v, "config.json", config.to_json_file)
    _fill_cached(w2v, "preprocessor_config.json", extractor.to_json_file)
    _fill_cached(w2v, "model.safetensors", partial(save_model, encoder))
    codec = partial(save_model, repcodec_model.RepCodec())
    _fill_cached("amphion/MaskGCT", "semantic_codec/model.safetensors", codec)
    campplus = CAMPPlus(feat_dim=80, embedding_size=192).state_dict()
    _fill_cached("funasr/campplus", "campplus_cn_common.bin", _saving(campplus))


def _fill_decoder(decoder, folder):
    decoder.s2mel_dit_bf16 = False
    parts = decoder.s2mel.models
    if "gpt_layer" in parts:
        # It has the real GPT-2's width written into it.
        parts["gpt_layer"][0] = torch.nn.Linear(WIDTH, parts["gpt_layer"][0].out_features)
    weights = {name: randomised(part).state_dict() for name, part in parts.items()}
    _fill(folder / "s2mel.pth", _saving({"net": weights}))
    codec = randomised(EnhancedCodec(**decoder.config.semantic_codec))
    _fill(folder / "codec.pth", _saving({"model": codec.state_dict()}))

    vocoder = "nvidia/bigvgan_v2_22khz_80band_256x"
    generator = randomised(BigVGAN(AttrDict(_BIGVGAN))).state_dict()
    _fill_cached(vocoder, "config.json", lambda path: write_json(path, _BIGVGAN))
    _fill_cached(vocoder, "bigvgan_generator.pt", _saving({"generator": generator}))


def _write_emotion_model(folder):
    tokenizer = byte_tokenizer()
    tokenizer.chat_template = "{{ messages[-1].content }}"
    tokenizer.save_pretrained(folder)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "head_dim": 2, "num_hidden_layers": 1}
    sizes |= {"num_attention_heads": 1, "num_key_value_heads": 1}
    model = transformers.Qwen3ForCausalLM(
        transformers.Qwen3Config(vocab_size=len(tokenizer), **sizes)
    )
    # It then answers "7", which is JSON but names no emotion.
    [seven] = tokenizer.encode("7")
    model.generation_config.suppress_tokens = [n for n in range(len(tokenizer)) if n != seven]
    model.generation_config.eos_token_id = seven
    model.generation_config.pad_token_id = 0
    model.save_pretrained(folder)


def _shrink(sizes):
    """The makers' layout has no config.json, so the engine takes every size from its defaults."""
    sizes.update(hidden_size=WIDTH, num_attention_heads=1)
    sizes["gpt"].update(layers=1, heads=1)
    for encoder in ("condition_module", "emo_condition_module"):
        sizes["gpt"][encoder].update(output_size=16, linear_units=16, num_blocks=1)
    sizes["semantic_codec"].update(_VOCOS)
    sizes["s2mel"]["length_regulator"].update(channels=16)
    sizes["s2mel"]["DiT"].update(depth=1, hidden_dim=16, content_dim=16, num_heads=1)
    sizes["s2mel"]["wavenet"].update(num_layers=1, hidden_dim=16)


class _SkippedLayer(torch.nn.Module):
    """For w2v-bert's layers, which cannot be made narrow."""

    def __init__(self, _config):
        super().__init__()

    def forward(self, hidden, *_, **__):
        return hidden, None


_shrink(configuration.IndexTTS2Config._DEFAULTS)
_shrink(configuration.IndexTTS25Config._DEFAULTS)
repcodec_model.RepCodec = partial(repcodec_model.RepCodec, **_VOCOS)
modeling_wav2vec2_bert.Wav2Vec2BertEncoderLayer = _SkippedLayer
