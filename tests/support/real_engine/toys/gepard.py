"""Gepard, whose codec the real NeMo restores from the hub's cache."""

from tests.support.real_engine.toys.gepard_codec import publish_toy
from tests.support.real_engine.toys.parts import TRANSFORMER, byte_tokenizer, randomised, write_json

_CONFIG = TRANSFORMER | {
    "model_type": "qwen3_5_text",
    "architectures": ["Qwen3_5ForCausalLM"],
    # The real size, since the prompt's special tokens lie near its end.
    "vocab_size": 248_320,
    "tie_word_embeddings": True,
    "layer_types": ["full_attention"],
    "max_position_embeddings": 4096,
    "rope_parameters": {"rope_type": "default", "rope_theta": 1e7, "partial_rotary_factor": 1.0},
}


def write(_model, folder):
    write_json(folder / "config.json", _CONFIG)
    write_json(folder / "gepard_config.json", {})
    byte_tokenizer().save_pretrained(folder)


def load(stage):
    randomised(stage)
    publish_toy(stage.config.codec_id)


def stop_head(stage):
    return stage.model, stage.stop_head.weight, 0
