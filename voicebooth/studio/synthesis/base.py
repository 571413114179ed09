"""What a batch, an evaluation or a notebook needs of a studio, on this machine or another."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar

from pydantic import BaseModel

from voicebooth.core.audio import Audio
from voicebooth.core.errors import Busy, InvalidInput
from voicebooth.studio.audio.encode import synthetic_speech_tags
from voicebooth.studio.audio.finish import Blocks, Finish
from voicebooth.studio.checks import Doubt, Finding
from voicebooth.studio.order import Order
from voicebooth.studio.takes.captions import Cue

T = TypeVar("T")

# Is told why there is no sound yet, such as a model that is loading.
OnWait = Callable[[str], None]
# Is told what is being done, and how many of how many are done.
OnProgress = Callable[[str, int, int], None]


async def retry_while_busy(attempt: Callable[[], Awaitable[T]], on_wait: OnWait) -> T:
    while True:
        try:
            return await attempt()
        except Busy as busy:
            on_wait(busy.message)
            await asyncio.sleep(busy.retry_after_s or 1)


class Origin(BaseModel):
    """What speaks under a name, as a report gives it."""

    model: str
    checkpoint: str | None
    weights: str


class ModelFacts(BaseModel):
    """`places` is how many requests its engine serves at once.

    `is_remote`: an attached or outside server speaks, whose weights may change unseen.
    """

    name: str
    title: str
    places: int
    settings: list[str]
    clones: bool
    draws_seed: bool
    is_remote: bool = True
    is_outside: bool = False
    switches_emotion: bool = False
    origin: Origin | None = None


class Recording(BaseModel):
    """A recording that was made into a clip, and `notes` on what was done to it."""

    clip_id: str
    notes: list[str]


class CheckOptions(BaseModel):
    """`mend`: doubtful segments are tried again. `proofread`: Whisper judges them too."""

    mend: bool = True
    proofread: bool = False


class Spoken(BaseModel):
    """How a text came out. The times are the engine's own, with no wait for a queue or a load."""

    model: str
    title: str
    licence: str
    rate_hz: int
    seed: int | None
    duration_s: float
    first_audio_ms: float | None
    real_time_factor: float | None
    retries: int
    findings: list[Finding]
    doubts: list[Doubt]
    warnings: list[str]
    cues: list[Cue]
    # Why Whisper, which was asked to judge it, could not.
    unchecked: str | None = None

    def refuse_cut_off(self) -> None:
        for doubt in self.doubts:
            if doubt.is_cut_off:
                raise InvalidInput(f"Segment {doubt.segment} was cut off on every try. Reword it.")


@dataclass(frozen=True)
class Sound:
    """Its `blocks` can be read until the `speak` that gave it ends. Reading blocks."""

    facts: Spoken
    blocks: Blocks

    def whole(self) -> Audio:
        return Audio.joined([*self.blocks()])

    def write(self, path: Path, audio_format: str, finish: Finish) -> list[str]:
        tags = synthetic_speech_tags(self.facts.title, self.facts.licence)
        return finish.write(path, self.blocks, audio_format, self.facts.rate_hz, tags)


class Synthesizer(Protocol):
    async def model(self, name: str) -> ModelFacts: ...

    async def stamp(self, order: Order) -> str:
        """It changes with what the engine would be sent, what is known of it, and the watermark."""

    async def check(self, order: Order) -> None: ...

    async def add_recording(
        self, data: bytes, *, model: str, field: str, label: str, transcript: str
    ) -> Recording:
        """With no `model`, it is prepared as a voice for them all."""

    async def remove_recording(self, clip_id: str) -> None: ...

    async def voice_clip(self, name: str) -> bytes:
        """A saved voice, as a WAV file."""

    def speak(self, order: Order, checks: CheckOptions) -> AbstractAsyncContextManager[Sound]:
        """A full queue is waited out."""
