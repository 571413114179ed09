"""Every engine that the app can speak through, by name."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager

from core.errors import EngineUnavailable, InvalidInput
from core.people import Person
from core.settings import Settings
from engines.base import Engine, EngineStatus, SpeechEvent
from engines.client import OmniClient
from engines.piper import PiperEngine, PiperRequest
from engines.request import SpeechRequest
from presets import all_presets, get_preset
from presets.schema import Preset


class EnginePool:
    """A name is a model's id, or the name given to a checkpoint."""

    def __init__(self, settings: Settings) -> None:
        self._piper = PiperEngine()
        self._engines: dict[str, Engine] = {PiperRequest.model: self._piper}
        for entry in settings.engine:
            model, _, url = entry.partition("=")
            if not url.startswith(("http://", "https://")):
                raise InvalidInput(f"--engine takes MODEL=URL, not {entry!r}.")
            self._engines[model] = OmniClient(
                get_preset(model), url, stall_s=settings.engine_stall_s
            )
        self._places = {name: asyncio.Semaphore(self.parallel(name)) for name in self._engines}

    def names(self) -> list[str]:
        return list(all_presets())

    def preset(self, name: str) -> Preset:
        """The model behind a name, or `NotFound`."""
        return get_preset(name)

    def parallel(self, name: str) -> int:
        return self.preset(name).parallel

    def has_engine(self, name: str) -> bool:
        """Whether one is attached or can be launched. It asks nobody."""
        return name in self._engines

    async def status(self, name: str, person: Person) -> EngineStatus:
        if name not in self._engines:
            return EngineStatus("absent", self._how_to_get(name))
        return await self._engines[name].status()

    async def speak(
        self, name: str, request: SpeechRequest, person: Person
    ) -> AsyncGenerator[SpeechEvent]:
        if name not in self._engines:
            raise EngineUnavailable(self._how_to_get(name))
        async with self._places[name], aclosing(self._engines[name].speak(request)) as events:
            async for event in events:
                yield event

    async def warm_up(self) -> None:
        """What a server does in the background once it is listening."""
        await self._piper.warm_up()

    async def close(self) -> None:
        for engine in self._engines.values():
            await engine.close()

    def _how_to_get(self, name: str) -> str:
        return (
            f"{self.preset(name).title} has no engine here. It needs an NVIDIA GPU: run "
            f"`make run-gpu` on a machine with one, or attach an engine with `--engine {name}=URL`."
        )


@asynccontextmanager
async def open_pool(settings: Settings, *, serving: bool = False) -> AsyncIterator[EnginePool]:
    pool = EnginePool(settings)
    try:
        yield pool
    finally:
        await pool.close()
