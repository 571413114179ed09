"""Voxtral TTS. Its acoustic noise, which ignores the seed, is off, so that readings repeat."""

import base64
import os

import torch
from mistral_common.tokens.tokenizers.base import SpecialTokens
from mistral_common.tokens.tokenizers.tekken import Tekkenizer

from tests.support.real_engine.toys.parts import WIDTH, randomised, write_json

_VOICE_TOKENS = 20
_SPECIAL_TOKENS = 1000
# The engine's dummy prompt has these ids written into it, and text ids up to 5,117.
_AUDIO_TOKENS = {24: "audio", 25: "begin_audio", 35: "audio_to_text", 36: "text_to_audio"}
_AUDIO_TOKENS[34] = "transcribe"
_VOCABULARY = 5120
_LAYERS = {"dim": WIDTH, "hidden_dim": WIDTH, "head_dim": 32, "n_heads": 2, "n_kv_heads": 1}
_CODEBOOKS = {"semantic_codebook_size": 8192, "acoustic_codebook_size": 21}
_END_OF_AUDIO = 1


def write(model, folder):
    write_json(folder / "params.json", _params(model.voices))
    write_json(folder / "tekken.json", _tekken(model.voices))
    (folder / "consolidated.safetensors").touch()
    (folder / "voice_embedding").mkdir(exist_ok=True)
    for seed, voice in enumerate(model.voices):
        embedding = torch.randn(_VOICE_TOKENS, WIDTH, generator=torch.manual_seed(seed))
        torch.save(embedding, folder / f"voice_embedding/{voice}.pt")


def load(stage):
    randomised(stage)
    if stage.audio_generation:
        stage.model.acoustic_transformer._noise_scale = 0
        # It would make these two in bfloat16.
        stage.model._fake_eos_consts[torch.device("cpu")] = torch.tensor([1.0, 0.0]).unbind()
    codec = stage.audio_tokenizer or stage.model.audio_tokenizer
    codec.quantizer.bfloat16()
    codec._encoder_loaded = "REAL_ENGINE_ENCODER" in os.environ


def stop_head(stage):
    head = stage.model.acoustic_transformer.semantic_codebook_output
    return stage.model, head.weight, _END_OF_AUDIO


def _params(voices):
    acoustics = _LAYERS | {"input_dim": WIDTH, "n_layers": 1, "n_decoding_steps": 2}
    speaker = _CODEBOOKS | {
        "n_acoustic_codebook": 36,
        "acoustic_transformer_args": acoustics,
        "audio_encoding_args": {"sampling_rate": 24_000},
    }
    codec = _LAYERS | _CODEBOOKS | {"semantic_dim": 8, "n_kv_heads": 2}
    codec |= {f"{half}_transformer_lengths_str": "1,1,1,1" for half in ("encoder", "decoder")}
    codec["voice"] = {voice: number for number, voice in enumerate(voices)}
    return _LAYERS | {
        "model_type": "voxtral_tts",
        "n_layers": 1,
        "norm_eps": 1e-5,
        "vocab_size": _VOCABULARY,
        "rope_parameters": {"rope_type": "default", "rope_theta": 1e6},
        "multimodal": {"audio_model_args": speaker, "audio_tokenizer_args": codec},
    }


def _tekken(voices):
    """A token for every byte. The rest of the vocabulary is pairs that no text holds."""
    names = {each["rank"]: each["token_str"].value for each in Tekkenizer.DEPRECATED_SPECIAL_TOKENS}
    names |= {rank: SpecialTokens[name].value for rank, name in _AUDIO_TOKENS.items()}
    special = [
        {"rank": rank, "token_str": names.get(rank, f"<SPECIAL_{rank}>"), "is_control": True}
        for rank in range(max(names) + 1)
    ]
    pieces = [bytes([byte]) for byte in range(256)]
    pieces += [b"\xff" + rank.to_bytes(2) for rank in range(256, _VOCABULARY - _SPECIAL_TOKENS)]
    return {
        "config": {
            "version": "v7",
            "pattern": r"\S+|\s+",
            "default_vocab_size": _VOCABULARY,
            "default_num_special_tokens": _SPECIAL_TOKENS,
        },
        "vocab": [
            {"rank": rank, "token_bytes": base64.b64encode(piece).decode(), "token_str": None}
            for rank, piece in enumerate(pieces)
        ],
        "special_tokens": special,
        "audio": {
            "sampling_rate": 24_000,
            "frame_rate": 12.5,
            "audio_encoding_config": {"num_mel_bins": 128, "hop_length": 160, "window_size": 400},
            "voice_num_audio_tokens": dict.fromkeys(voices, _VOICE_TOKENS),
        },
    }
