"""What every engine does, and what it tells its caller."""

import time
from collections.abc import AsyncGenerator
from dataclasses import dataclass, field, replace
from typing import Literal, Protocol

from voicebooth.core.audio import Audio
from voicebooth.core.errors import VoiceboothError
from voicebooth.core.people import Person
from voicebooth.models.request import SpeechRequest


@dataclass(frozen=True)
class Waiting:
    """Why there is no sound yet, in words for a person. `progress` runs from 0 to 1."""

    message: str
    progress: float | None = None


@dataclass
class Timing:
    """An engine's own time for one request, with no wait in a queue or for a model to load."""

    first_audio_s: float = 0
    working_s: float = 0
    _began: float = field(default_factory=time.monotonic, repr=False)

    def note_audio(self) -> None:
        self.working_s = time.monotonic() - self._began
        self.first_audio_s = self.first_audio_s or self.working_s


@dataclass(frozen=True)
class Finished:
    """The last event of a request that did not fail. `cut_off`: it reached its length cap."""

    cut_off: bool = False
    timing: Timing | None = field(default=None, compare=False)


SpeechEvent = Waiting | Audio | Finished

# `idle` can speak after a wait; `busy` and the last two cannot speak now.
State = Literal["ready", "idle", "starting", "busy", "failed", "absent"]


@dataclass(frozen=True)
class EngineStatus:
    """`message` is shown to visitors too, so it holds no address and no log."""

    state: State
    message: str
    # The preset voices that a running engine lists, where it has said.
    voices: tuple[str, ...] = ()
    # What the page shows, where it is more exact than the state's own name.
    label: str | None = None
    # The end of `message` that is for the owner alone.
    advice: str = ""

    @classmethod
    def of(cls, state: State, error: VoiceboothError, label: str | None = None) -> "EngineStatus":
        return cls(state, error.message, label=label, advice=error.advice)

    def told_to(self, person: Person) -> "EngineStatus":
        if person.is_owner:
            return self
        return replace(self, message=self.message.removesuffix(self.advice).rstrip(), advice="")


class Engine(Protocol):
    def speak(self, request: SpeechRequest) -> AsyncGenerator[SpeechEvent]:
        """Stream one request. Closing the iterator cancels it; a failure is an `EngineError`."""

    async def status(self) -> EngineStatus:
        """Say how the engine is, without loading anything."""

    async def close(self) -> None: ...
