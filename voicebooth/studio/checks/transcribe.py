"""Speech to text with Whisper, which runs in a worker process so that it never slows the app."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from importlib.util import find_spec

import regex

from voicebooth.core.audio import Audio
from voicebooth.core.errors import Busy, InvalidInput
from voicebooth.core.people import OWNER, Person
from voicebooth.studio.audio.voice_activity import FRAME_S, Speech, frames_of
from voicebooth.studio.checks.whisper_worker import hear
from voicebooth.studio.workers import Bounds, Workers

# For one visitor, and for all of them together. The owner is never refused.
MOST_WAITING = 8
_MOST_FOR_ALL = 64
# Room for the largest Whisper. To load it again would cost more than to end a window.
MODEL_BOUNDS = Bounds(cpu_s=1800, memory_mb=16_000, idle_s=900, grace_s=60)

_WINDOW_FRAMES = round(30 / FRAME_S)
# Given silence, Whisper makes words up.
_SILENT_DB = -60
_SPACE_IN_CJK = regex.compile(r"(?<=[\p{Han}\p{Hiragana}。，]) (?=[\p{Han}\p{Hiragana}])")


class Transcriber:
    def __init__(self, model_name: str) -> None:
        self._model_name = model_name
        self.workers = Workers("Whisper", [MODEL_BOUNDS])
        self._waiting: Counter[str] = Counter()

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

    async def transcribe(
        self, audio: Audio, language: str | None = None, *, person: Person = OWNER
    ) -> str:
        """What is said, or "" for silence. `language` is a code like `en`; None detects it."""
        if not self.available:
            raise self.absence
        own = Counter([] if person.is_owner else [person.counted_as])
        if own and (
            self._waiting[person.counted_as] >= MOST_WAITING
            or self._waiting.total() >= _MOST_FOR_ALL
        ):
            raise Busy("Many clips are waiting for a transcript. Try again soon.", retry_after_s=10)
        self._waiting += own
        try:
            # A window at a time, so that a long clip takes turns with others.
            windows, parts = windows_of(audio), []
            while window := await asyncio.to_thread(next, windows, None):
                heard = await self.workers.run(person, hear, self._model_name, window, language)
                parts.append(heard)
        finally:
            self._waiting -= own
        return joined_transcripts(parts)

    def close(self) -> None:
        self.workers.close()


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
