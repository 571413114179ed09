"""What every engine does, and what it tells its caller."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass
from typing import Literal, Protocol

from core.audio import Audio
from engines.request import SpeechRequest


@dataclass(frozen=True)
class Waiting:
    """Why there is no sound yet, in words for a person. `progress` runs from 0 to 1."""

    message: str
    progress: float | None = None


@dataclass(frozen=True)
class Finished:
    """The last event of a request that did not fail. `cut_off`: it reached its length cap."""

    cut_off: bool = False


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


class Engine(Protocol):
    def speak(self, request: SpeechRequest) -> AsyncGenerator[SpeechEvent]:
        """Stream one request. Closing the iterator cancels it; a failure is an `EngineError`."""

    async def status(self) -> EngineStatus:
        """Say how the engine is, without loading anything."""

    async def close(self) -> None: ...
