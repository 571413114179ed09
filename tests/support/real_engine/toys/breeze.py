"""Breeze-TTS-2. The two parts that exist only as CUDA graphs run their own eager code."""

import torch
from safetensors.torch import save_file
from vllm_omni.model_executor.models.breeze_tts_2 import modeling_breeze
from vllm_omni.model_executor.models.breeze_tts_2.depth_decoder import BreezeDepthDecoder

from tests.support.real_engine.toys.parts import (
    TRANSFORMER,
    WIDTH,
    byte_tokenizer,
    randomised,
    write_json,
)

_DEPTH_ROPE = {
    "rope_type": "llama3",
    "rope_theta": 500_000,
    "factor": 32.0,
    "low_freq_factor": 0.002,
    "high_freq_factor": 0.008,
    "original_max_position_embeddings": 16,
}
_CONFIG = {
    "model_type": "breeze",
    "architectures": ["BreezeForConditionalGeneration"],
    "dtype": "bfloat16",
    "backbone_model_type": "qwen3",
    "text_encoder_proj_type": "linear",
    "codebook_eos_token_id": 0,
    "backbone_config": TRANSFORMER,
    "depth_decoder_config": TRANSFORMER
    | {"num_codebooks": 16, "vocab_size": 2051, "audio_embed_size": WIDTH}
    | {"rope_parameters": _DEPTH_ROPE, "max_position_embeddings": 33},
    "text_encoder_config": TRANSFORMER
    | {"vocab_size": 512, "eoi_token_index": 500, "dropout_rate": 0.0}
    | {"sliding_window": 64, "layer_types": ["sliding_attention"]},
}
_CODEC_PART = TRANSFORMER | {"num_key_value_heads": 2, "codebook_dim": 16}
_CODEC = {
    "model_type": "qwen3_tts_tokenizer_12hz",
    "encoder_config": _CODEC_PART
    | {"num_filters": 2, "num_quantizers": 16, "upsample_groups": WIDTH}
    | {"vector_quantization_hidden_dimension": 16},
    "decoder_config": _CODEC_PART | {"latent_dim": 32, "decoder_dim": 32},
}


def write(_model, folder):
    write_json(folder / "config.json", _CONFIG)
    write_json(folder / "audio_tokenizer/config.json", _CODEC)
    # The codec's loader also sets its chunk sizes, so it runs, and needs a file to open.
    save_file({}, folder / "audio_tokenizer/model.safetensors")
    byte_tokenizer().save_pretrained(folder)


def load(stage):
    randomised(stage)
    if not isinstance(stage, modeling_breeze.BreezeForConditionalGeneration):
        # Or it would clip, and one reading be much like another.
        stage.decoder.decoder[-1].conv.weight.mul_(0.05)
        stage.load_weights(())


def stop_head(stage):
    return stage.model, stage.lm_head.weight, stage.config.eos_token_id


def _frames_one_by_one(self, hidden, first, *, generators, guidance_scale, **sampling):
    guidance = None if guidance_scale == 1 else guidance_scale

    def frame(row, generator):
        # A guided request's second row comes after the first rows of all the requests.
        own = hidden[row :: len(generators)]
        cache = self._allocate_cache(own)
        return self._generate_frame(
            own, first[[row]], cache, generator=generator, guidance_scale=guidance, **sampling
        )

    return torch.cat([frame(*each) for each in enumerate(generators)])


def _eager_text_encoder(encoder, projection, *_, **__):
    return modeling_breeze.BreezeTextEncoderCompiled(encoder, projection)


BreezeDepthDecoder.generate_frames = _frames_one_by_one
modeling_breeze.BreezeTextEncoderGraph = _eager_text_encoder
