"""Speech to text with Whisper, which runs in a child process so that it never slows the app."""

import asyncio
import json
import subprocess
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import regex

from core.audio import Audio
from core.errors import Busy, EngineFailed, EngineUnavailable, InvalidInput
from studio.audio.voice_activity import FRAME_S, Speech, frames_of

MOST_WAITING = 8

_RATE_HZ = 16000
_WINDOW_FRAMES = round(30 / FRAME_S)
# Given silence, Whisper makes words up.
_SILENT_DB = -60
_WORKER = Path(__file__).with_name("whisper_worker.py")
_SPACE_IN_CJK = regex.compile(r"(?<=[\p{Han}\p{Hiragana}。，]) (?=[\p{Han}\p{Hiragana}])")


class Transcriber:
    def __init__(self, model_name: str) -> None:
        self._model_name = model_name
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="whisper")
        self._child: subprocess.Popen[bytes] | None = None
        self._starting = threading.Lock()
        self._closed = False
        self._waiting = 0

    @property
    def available(self) -> bool:
        return not self._is_off and all(map(find_spec, ("torch", "transformers")))

    @property
    def how_to_get(self) -> str:
        if self._is_off:
            return "Transcription is switched off. Unset VOICEBOOTH_WHISPER_MODEL to switch it on."
        return (
            "Automatic transcripts need the transcribe extra. Run `make transcribe`, or install "
            'Voicebooth as `".[transcribe]"`, and start it again.'
        )

    @property
    def absence(self) -> InvalidInput:
        return InvalidInput("Whisper is not available here.", advice=self.how_to_get)

    @property
    def _is_off(self) -> bool:
        return self._model_name.lower() == "off"

    async def transcribe(self, audio: Audio, language: str | None = None) -> str:
        """What is said, or "" for silence. `language` is a code like `en`; None detects it."""
        if not self.available:
            raise self.absence
        if self._waiting >= MOST_WAITING:
            raise Busy("Many clips are waiting for a transcript. Try again soon.", retry_after_s=10)
        self._waiting += 1
        try:
            # A window at a time: a long clip takes turns with others, and stops when cancelled.
            loop, windows, parts = asyncio.get_running_loop(), windows_of(audio), []
            while window := await asyncio.to_thread(next, windows, None):
                parts.append(await loop.run_in_executor(self._thread, self._ask, window, language))
        finally:
            self._waiting -= 1
        return joined_transcripts(parts)

    def close(self) -> None:
        self._closed = True
        self._stop_child()

    def _ask(self, window: Audio, language: str | None) -> str:
        child, pcm = self._running_child(), window.resampled(_RATE_HZ).pcm16()
        assert child.stdin is not None and child.stdout is not None  # noqa: PT018
        try:
            header = json.dumps({"bytes": len(pcm), "language": language})
            child.stdin.write(header.encode() + b"\n" + pcm)
            child.stdin.flush()
            reply = json.loads(child.stdout.readline())
        except (OSError, ValueError) as error:
            self._stop_child()
            raise EngineFailed("Whisper stopped before it had finished. Try again.") from error
        if "not_loaded" in reply:
            self._stop_child()
            raise EngineUnavailable(
                f"Whisper could not be loaded ({reply['not_loaded']}).",
                advice="Its first use needs a connection to Hugging Face; check that, and "
                "VOICEBOOTH_WHISPER_MODEL.",
            )
        if "failed" in reply:
            raise EngineFailed(f"Whisper could not transcribe this clip ({reply['failed']}).")
        return str(reply["text"])

    def _running_child(self) -> subprocess.Popen[bytes]:
        if self._child and self._child.poll() is not None:
            self._stop_child()
        with self._starting:
            if self._closed:
                raise EngineUnavailable("Voicebooth is shutting down.")
            self._child = self._child or subprocess.Popen(
                # -P keeps the worker's own folder off the import path.
                [sys.executable, "-P", str(_WORKER), self._model_name],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
            return self._child

    def _stop_child(self) -> None:
        with self._starting:
            child, self._child = self._child, None
        if child:
            child.kill()
            # Leaving the block closes the pipes and waits for the child.
            with suppress(OSError), child:
                pass


def joined_transcripts(parts: list[str]) -> str:
    return _SPACE_IN_CJK.sub("", " ".join(filter(None, parts)))


def windows_of(audio: Audio) -> Iterator[Audio]:
    """The parts that hold sound, each within Whisper's 30 s and ending at a pause."""
    speech, (count, frame_samples) = Speech.find(audio), frames_of(audio).shape
    start = 0
    while speech.loud_db > _SILENT_DB and speech.active[start:].any():
        start = max(start, speech.span(start)[0] - 10)
        end = start + _WINDOW_FRAMES
        end = speech.best_pause(end - _WINDOW_FRAMES // 2, end) if end < count else count + 1
        yield Audio(audio.samples[start * frame_samples : end * frame_samples], audio.rate_hz)
        start = end
