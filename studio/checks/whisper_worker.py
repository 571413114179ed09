"""The child process that runs Whisper.

A request on standard input is a line of JSON (`bytes`, `language`) and then that much 16 kHz PCM.
A reply is a line of JSON. The process ends when its input does, which is when the app has gone.
"""

import json
import os
import queue
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import psutil

Request = tuple[bytes, str | None]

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


def load_whisper(name: str) -> _Whisper:
    """From the cache if it is whole there. Asked by name, the hub client waits for the network."""
    from huggingface_hub import try_to_load_from_cache

    with suppress(Exception):
        # A download fetches this file last.
        if isinstance(last := try_to_load_from_cache(name, "generation_config.json"), str):
            return _Whisper(str(Path(last).parent))
    return _Whisper(name)


def _read_requests(source: BinaryIO, requests: queue.Queue[Request]) -> None:
    try:
        while line := source.readline():
            header = json.loads(line)
            requests.put((source.read(header["bytes"]), header["language"]))
    finally:
        os._exit(0)


def step_back() -> None:
    """Speech that somebody is waiting for comes first, and Ctrl+C is the app's to handle."""
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(10)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    do_without_torchaudio()


def do_without_torchaudio() -> None:
    """transformers imports it if it is there, and it may not match the build of torch."""
    sys.modules["torchaudio"] = None  # type: ignore[assignment]


def main(model_name: str) -> None:
    step_back()
    # The pipes get descriptors of their own, out of the reach of libraries that print or read.
    source, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    requests: queue.Queue[Request] = queue.Queue()
    threading.Thread(target=_read_requests, args=(source, requests), daemon=True).start()
    whisper = None
    while request := requests.get():
        try:
            whisper = whisper or load_whisper(model_name)
            reply = {"text": whisper.transcribe(*request)}
        except Exception as error:
            # Visitors see the reply, so the details go only to the log.
            print(f"Whisper: {error}", file=sys.stderr)
            reply = {"failed" if whisper else "not_loaded": type(error).__name__}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
