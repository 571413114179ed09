"""The engine of Piper, the built-in voice, which runs in this process on the CPU."""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from voicebooth.core.audio import Audio
from voicebooth.core.errors import EngineError, EngineFailed
from voicebooth.facts import get_preset
from voicebooth.models import request_type
from voicebooth.models.request import SpeechRequest
from voicebooth.runtime.base import EngineStatus, Finished, SpeechEvent, Timing
from voicebooth.runtime.piper_voices import PiperVoices, piper_problem

if TYPE_CHECKING:
    from piper import PiperVoice

_MODEL = "piper"
# Piper brings every sentence to full scale; this leaves room for resampling and encoding.
_VOLUME = 0.89


class PiperEngine:
    def __init__(self) -> None:
        self._voices = PiperVoices(get_preset(_MODEL).hub_id)
        # One thread: a sentence already uses every core, and a cancelled one must end first.
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="piper")

    async def speak(self, request: SpeechRequest) -> AsyncGenerator[SpeechEvent]:
        loading = self._voices.load(dict(request)["voice"])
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
        voice = get_preset(_MODEL).voices[0].name
        if is_on_disk := await asyncio.to_thread(self._voices.is_downloaded, voice):
            self._voices.load(voice)
            # The load reaches its thread in the loop's next turn, and the caller may then block.
            await asyncio.sleep(0)
        return is_on_disk

    async def warm_up(self) -> None:
        """Load the usual voice if it is on disk, so that the first click does not wait for it."""
        if await self.begin_loading():
            try:
                async for _ in self.speak(request_type(_MODEL)(text="Ready.")):
                    pass
            except EngineError:
                return  # `status` and the next request say why.

    async def status(self) -> EngineStatus:
        if problem := await asyncio.to_thread(piper_problem) or self._voices.problem:
            return EngineStatus.of("failed", problem)
        return EngineStatus("ready", "Ready on the CPU. A voice downloads when it is first used.")

    async def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)


def _synthesize(voice: "PiperVoice", request: SpeechRequest) -> Iterator[Audio]:
    from piper import SynthesisConfig

    config = SynthesisConfig(length_scale=voice.config.length_scale / request.pace, volume=_VOLUME)
    try:
        for sentence in voice.synthesize(request.sent.text, config):
            audio = Audio(sentence.audio_float_array, sentence.sample_rate)
            yield audio.resampled(request.preset().rate_hz)
    except Exception as error:
        raise EngineFailed(f"Piper could not speak this text: {error}") from error
