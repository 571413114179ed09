"""Piper: the built-in voice, which runs in this process on the CPU."""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

import regex
from pydantic import Field, field_validator

from core.audio import Audio
from core.errors import EngineError, EngineFailed
from engines.base import EngineStatus, Finished, SpeechEvent, Timing
from engines.piper_voices import PiperVoices, piper_problem
from engines.request import Number, SpeechRequest, slider

if TYPE_CHECKING:
    from piper import PiperVoice

_VOICE_NAME = regex.compile(r"[a-z]{2,3}_[A-Z]{2}-\w{1,60}-(x_low|low|medium|high)")
# Piper brings every sentence to full scale; this leaves room for resampling and encoding.
_VOLUME = 0.89


class PiperRequest(SpeechRequest):
    """Piper takes no seed: its noise is drawn inside the model, and cannot be repeated."""

    model = "piper"

    voice: str = Field(default_factory=lambda: PiperRequest.preset().voices[0].name)
    speed: Number = Field(1.0, ge=0.25, le=4, json_schema_extra=slider(0.5, 2, 0.05))

    @classmethod
    def preset_voice(cls, name: str) -> str | None:
        return super().preset_voice(name) or (name if _VOICE_NAME.fullmatch(name) else None)

    @property
    def languages(self) -> tuple[str, ...]:
        return (self.language,)

    @property
    def language(self) -> str:
        return self.voice.partition("_")[0]

    @property
    def pace(self) -> float:
        return self.speed

    @field_validator("voice")
    @classmethod
    def _named_like_a_voice(cls, name: str) -> str:
        if known := cls.preset_voice(name):
            return known
        raise ValueError(f"{name!r} is not the name of a Piper voice, like en_US-john-medium")


class PiperEngine:
    def __init__(self) -> None:
        self._voices = PiperVoices(PiperRequest.preset().hub_id)
        # One thread: a sentence already uses every core, and a cancelled one must end first.
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="piper")

    async def speak(self, request: SpeechRequest) -> AsyncGenerator[SpeechEvent]:
        assert isinstance(request, PiperRequest)
        loading = self._voices.load(request.voice)
        while not loading.task.done():
            yield loading.waiting()
            await asyncio.wait([loading.task], timeout=0.2)
        sentences = _synthesize(loading.task.result(), request)
        loop, timing = asyncio.get_running_loop(), Timing()
        while audio := await loop.run_in_executor(self._thread, next, sentences, None):
            timing.note_audio()
            yield audio
        yield Finished(timing=timing)

    async def begin_loading(self) -> bool:
        """Whether the usual voice is on disk. If so, a thread has been set to load it."""
        voice = PiperRequest.preset().voices[0].name
        if is_on_disk := await asyncio.to_thread(self._voices.is_downloaded, voice):
            self._voices.load(voice)
            # The load reaches its thread in the loop's next turn, and the caller may then block.
            await asyncio.sleep(0)
        return is_on_disk

    async def warm_up(self) -> None:
        """Load the usual voice if it is on disk, so that the first click does not wait for it."""
        if await self.begin_loading():
            try:
                async for _ in self.speak(PiperRequest(text="Ready.")):
                    pass
            except EngineError:
                return  # `status` and the next request say why.

    async def status(self) -> EngineStatus:
        if problem := await asyncio.to_thread(piper_problem) or self._voices.problem:
            return EngineStatus.of("failed", problem)
        return EngineStatus("ready", "Ready on the CPU. A voice downloads when it is first used.")

    async def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)


def _synthesize(voice: "PiperVoice", request: PiperRequest) -> Iterator[Audio]:
    from piper import SynthesisConfig

    config = SynthesisConfig(length_scale=voice.config.length_scale / request.speed, volume=_VOLUME)
    try:
        for sentence in voice.synthesize(request.sent.text, config):
            audio = Audio(sentence.audio_float_array, sentence.sample_rate)
            yield audio.resampled(request.preset().rate_hz)
    except Exception as error:
        raise EngineFailed(f"Piper could not speak this text: {error}") from error
