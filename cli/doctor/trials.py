"""Speaking in each mode of a model, and measuring what comes back."""

import asyncio
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace

import numpy as np

from cli.terminal import tell
from core.audio import Audio
from core.errors import EngineFailed, VoiceboothError
from core.people import OWNER
from core.settings import Settings
from engines.base import Finished, Waiting
from engines.modes import mode_requests
from engines.pool import EnginePool
from engines.request import SpeechRequest
from studio.checks import check_reading, check_segment
from studio.checks.transcribe import Transcriber
from studio.checks.words import differences

# OpenAI insists on a voice, and lists none.
_OPENAI_VOICE = "alloy"


@dataclass(frozen=True)
class Trial:
    """With no audio, the model did not speak. `problems` then says why."""

    name: str
    mode: str
    problems: tuple[str, ...] = ()
    audio: Audio | None = None
    first_audio_s: float | None = None
    real_time_factor: float | None = None
    gpu_gib: float | None = None
    word_errors: str | None = None


class Examiner:
    def __init__(self, settings: Settings, pool: EnginePool, transcriber: Transcriber) -> None:
        self._settings = settings
        self._pool = pool
        self._transcriber = transcriber
        # Whisper's own trouble is no fault of a model's.
        self.whisper_problem: str | None = None

    async def examine(self, name: str) -> AsyncIterator[Trial]:
        requests = await self._requests(name)
        try:
            # Not measured: this one pays for the download and the load.
            await self._speak(name, "start", next(iter(requests.values())))
        except VoiceboothError as error:
            yield Trial(name, "start", (error.message,))
            return
        for mode, request in requests.items():
            try:
                trial = await self._speak(name, mode, request)
                yield await self._proofread(replace(trial, gpu_gib=await self._gib(name)), request)
            except VoiceboothError as error:
                yield Trial(name, mode, (error.message,))

    async def _requests(self, name: str) -> dict[str, SpeechRequest]:
        preset = self._pool.preset(name)
        requests = await asyncio.to_thread(mode_requests, preset, self._settings)
        if not preset.outside:
            return requests
        voices = (await self._pool.status(name, OWNER)).voices
        voice = {"voice": next(iter(voices), _OPENAI_VOICE)}
        return {mode: request.model_copy(update=voice) for mode, request in requests.items()}

    async def _speak(self, name: str, mode: str, request: SpeechRequest) -> Trial:
        began, told, cut_off = time.perf_counter(), "", False
        chunks: list[Audio] = []
        arrivals_s = []
        async for event in self._pool.speak(name, request, OWNER):
            if isinstance(event, Waiting):
                if (step := event.message.partition(":")[0]) != told:
                    tell(told := step)
            elif isinstance(event, Finished):
                cut_off = event.cut_off
            elif event.duration_s:
                chunks.append(event)
                arrivals_s.append(time.perf_counter() - began)
        if not chunks:
            raise EngineFailed(f"{self._pool.title(name)} gave no audio.")
        audio = Audio(np.concatenate([chunk.samples for chunk in chunks]), chunks[0].rate_hz)
        findings = check_segment(audio, request.text, cut_off=cut_off, pace=request.pace)
        problems = tuple(finding.message for finding in findings)
        return Trial(name, mode, problems, audio, arrivals_s[0], arrivals_s[-1] / audio.duration_s)

    async def _gib(self, name: str) -> float | None:
        cards = (await self._pool.overview(OWNER)).cards
        return next((card.models_gib[name] for card in cards if name in card.models_gib), None)

    async def _proofread(self, trial: Trial, request: SpeechRequest) -> Trial:
        if not trial.audio or not self._transcriber.available or self.whisper_problem:
            return trial
        try:
            heard = await self._transcriber.transcribe(trial.audio, "en")
        except VoiceboothError as error:
            self.whisper_problem = error.message
            return trial
        found, words = differences(request.text, heard)
        misread = (finding.message for finding in check_reading(request.text, heard))
        errors = sum(difference.errors for difference in found)
        problems = (*trial.problems, *misread)
        return replace(trial, problems=problems, word_errors=f"{errors} of {words}")
