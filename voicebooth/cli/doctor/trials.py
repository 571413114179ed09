"""Speaking with a model in each mode, with its places full, and for a whole take."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable
from dataclasses import dataclass, replace

from voicebooth.cli.doctor.voice import SAME_VOICE, TAKE_TEXT, VoiceCheck
from voicebooth.cli.terminal import tell
from voicebooth.core.audio import Audio
from voicebooth.core.errors import EngineFailed, VoiceboothError
from voicebooth.core.people import OWNER
from voicebooth.core.settings import Settings
from voicebooth.core.tasks import side_by_side
from voicebooth.models.modes import concurrent_requests, mode_requests, modes_of
from voicebooth.models.request import SpeechRequest
from voicebooth.runtime.base import Finished, Waiting
from voicebooth.runtime.pool import EnginePool
from voicebooth.studio.checks import check_reading, check_segment
from voicebooth.studio.checks.transcribe import Transcriber
from voicebooth.studio.checks.words import differences
from voicebooth.studio.order import Order

# OpenAI insists on a voice, and lists none.
_OPENAI_VOICE = "alloy"
_TAKE = "whole take"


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
    likeness: float | None = None


class Examiner:
    def __init__(
        self, settings: Settings, pool: EnginePool, transcriber: Transcriber, voices: VoiceCheck
    ) -> None:
        self._voices = voices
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
            trial = await self._attempt(name, mode, self._speak(name, mode, request))
            yield await self._proofread(trial, request)
        # An outside server may charge for each request.
        if (preset := self._pool.preset(name)).outside:
            return
        places = self._pool.parallel(name)
        if together := await asyncio.to_thread(concurrent_requests, preset, self._settings, places):
            mode = f"{len(together)} at once"
            yield await self._attempt(name, mode, self._speak_together(name, mode, together))
        order = Order(model=name, text=TAKE_TEXT, settings=modes_of(preset)[next(iter(requests))])
        yield await self._attempt(name, _TAKE, self._make_take(order))

    async def _attempt(self, name: str, mode: str, speaking: Awaitable[Trial]) -> Trial:
        try:
            return replace(await speaking, gpu_gib=await self._gib(name))
        except VoiceboothError as error:
            return Trial(name, mode, (error.message,))

    async def _speak_together(self, name: str, mode: str, requests: list[SpeechRequest]) -> Trial:
        """The slowest one's figures. They are all cut off on purpose, so that is no problem."""
        trials: list[Trial] = []

        async def speak(request: SpeechRequest) -> None:
            trials.append(await self._speak(name, mode, request))

        await side_by_side(len(requests), speak, requests)
        audio = Audio.joined([trial.audio for trial in trials if trial.audio])
        return replace(trials[-1], problems=(), audio=audio)

    async def _make_take(self, order: Order) -> Trial:
        audio, facts = await self._voices.take(order)
        problems = list(dict.fromkeys(finding.message for finding in facts.findings))
        likeness = await self._voices.likeness(audio, facts)
        if likeness is not None and likeness < SAME_VOICE:
            problems.append(
                f"The voice seems to change: two segments have a likeness of {likeness:.2f}, and "
                f"one speaker's is usually over {SAME_VOICE}."
            )
        first_audio_s = facts.first_audio_ms and facts.first_audio_ms / 1000
        trial = Trial(order.model, _TAKE, tuple(problems), audio, first_audio_s)
        return replace(trial, real_time_factor=facts.real_time_factor, likeness=likeness)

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
        audio = Audio.joined(chunks)
        findings = check_segment(audio, request.text, cut_off=cut_off, pace=request.pace)
        problems = tuple(finding.message for finding in findings)
        return Trial(name, mode, problems, audio, arrivals_s[0], arrivals_s[-1] / audio.duration_s)

    async def _gib(self, name: str) -> float | None:
        report = await self._pool.launch_report(name)
        return report.used_gib if report else None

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
