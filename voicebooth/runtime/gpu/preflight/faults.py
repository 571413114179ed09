"""The preflight's answers, kept for a process that asks with every request."""

import asyncio
import time

from voicebooth.core.engine_settings import EngineSettings
from voicebooth.runtime.catalog import Entry
from voicebooth.runtime.gpu.preflight import Preflight

_BELIEVED_S = 3


class Faults:
    """What passed is not looked at again. A fault is, so that mending it needs no restart."""

    def __init__(self, settings: EngineSettings, entries: dict[str, Entry]) -> None:
        self._settings = settings
        self._entries = entries
        self._preflight: Preflight | None = None
        self._models: dict[str, str | None] = {}
        self._looked_at = 0.0
        self._looking = asyncio.Lock()

    @property
    def has_gpu(self) -> bool:
        return self._known().has_gpu

    def of_machine(self) -> str | None:
        return self._known().fault

    def of_model(self, name: str) -> str | None:
        self._known()
        return self._models.get(name)

    async def refresh(self, name: str | None = None) -> None:
        """Look again, off the event loop, if a fault stands in the way of this model."""
        if self._preflight and not self._preflight.fault and not self._models.get(name or ""):
            return
        async with self._looking:
            if not self._preflight or time.monotonic() - self._looked_at > _BELIEVED_S:
                await asyncio.to_thread(self._look)

    async def change(self, name: str, entry: Entry | None) -> None:
        """Add an entry to those that were given, or take one away."""
        async with self._looking:
            self._models.pop(name, None)
            self._entries.pop(name, None)
            if entry:
                self._entries[name] = entry
                await asyncio.to_thread(self._look)

    def _known(self) -> Preflight:
        return self._preflight or self._look()

    def _look(self) -> Preflight:
        preflight = self._preflight
        if not preflight or preflight.fault:
            preflight = Preflight(self._settings)
        if not preflight.fault:
            self._models |= {
                name: preflight.fault_of(entry)
                for name, entry in self._entries.items()
                if name not in self._models or self._models[name]
            }
        self._preflight, self._looked_at = preflight, time.monotonic()
        return preflight
