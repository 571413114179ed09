"""What Whisper's worker process does. Nothing large is imported until the model is loaded."""

import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from voicebooth.core.audio import Audio
from voicebooth.core.errors import EngineFailed, EngineUnavailable

_RATE_HZ = 16000
# Far more than anyone says, and an end to the loops that Whisper can fall into.
_TOKENS_PER_S, _MOST_TOKENS = 14, 440


class _Whisper:
    def __init__(self, name: str) -> None:
        import torch
        from transformers import WhisperForConditionalGeneration, WhisperProcessor

        # Busy threads would spin against the app's for the same cores.
        torch.set_num_threads(max(1, min(4, torch.get_num_threads() - 1)))
        self._processor = WhisperProcessor.from_pretrained(name)
        self._model = WhisperForConditionalGeneration.from_pretrained(name, dtype=torch.float32)

    def transcribe(self, pcm: bytes, language: str | None) -> str:
        samples = np.frombuffer(pcm, "<i2").astype(np.float32) / 32768
        inputs = self._processor(samples, sampling_rate=_RATE_HZ, return_tensors="pt")
        tokens = self._model.generate(
            inputs.input_features,
            max_new_tokens=min(_MOST_TOKENS, 20 + _TOKENS_PER_S * len(samples) // _RATE_HZ),
            **self._language_options(language),
        )
        return str(self._processor.batch_decode(tokens, skip_special_tokens=True)[0]).strip()

    def _language_options(self, language: str | None) -> dict[str, Any]:
        config = self._model.generation_config
        if not getattr(config, "is_multilingual", False):
            return {}
        code = (language or "")[:2].lower()
        return {
            "task": "transcribe",
            "language": code if f"<|{code}|>" in config.lang_to_id else None,
        }


def folder_of(name: str, last_file: str = "config.json") -> Path | None:
    """The folder that a model's name is, or else its place in the hub's cache."""
    from huggingface_hub import try_to_load_from_cache

    with suppress(OSError, ValueError):
        if Path(name).is_dir():
            return Path(name)
        if isinstance(found := try_to_load_from_cache(name, last_file), str):
            return Path(found).parent
    return None


def load_whisper(name: str) -> _Whisper:
    """From the cache if it is whole there. Asked by name, the hub client waits for the network."""
    prepare_for_models()
    # A download fetches this file last.
    if folder := folder_of(name, "generation_config.json"):
        with suppress(Exception):
            return _Whisper(str(folder))
    return _Whisper(name)


_loaded = cache(load_whisper)


def hear(model_name: str, window: Audio, language: str | None) -> str:
    whisper = None
    try:
        whisper = _loaded(model_name)
        return whisper.transcribe(window.resampled(_RATE_HZ).pcm16(), language)
    except Exception as error:
        # Visitors see the message, so the details go only to the log.
        print(f"Whisper: {error}", file=sys.stderr)
        kind = type(error).__name__
        if whisper:
            raise EngineFailed(f"Whisper could not transcribe this clip ({kind}).") from None
        raise EngineUnavailable(
            f"Whisper could not be loaded ({kind}).",
            advice="Its first use needs a connection to Hugging Face; check that, and "
            "VOICEBOOTH_WHISPER_MODEL.",
        ) from None


def prepare_for_models() -> None:
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    do_without_torchaudio()


def do_without_torchaudio() -> None:
    """transformers imports it if it is there, and it may not match the build of torch."""
    sys.modules["torchaudio"] = None  # type: ignore[assignment]
