"""The recording that a clip's voice is compared with."""

import asyncio
from contextlib import suppress
from pathlib import Path

from voicebooth.core.errors import NotFound
from voicebooth.listening.plans.folders import Folder
from voicebooth.listening.plans.items import Item
from voicebooth.listening.plans.plan import Lineup, System
from voicebooth.studio.lines.line import REFERENCE
from voicebooth.studio.synthesis.orders import Orders


class References:
    """The line's own, else the plan's, else the saved voice that spoke, else a true recording."""

    def __init__(self, orders: Orders, plan: Lineup) -> None:
        self._orders = orders
        self._plan = plan
        self._folder: Folder | None = None
        self._voices: dict[str, bytes | None] = {}

    async def open(self) -> None:
        if not (reference := self._plan.reference):
            return
        if reference.folder:
            self._folder = await asyncio.to_thread(Folder, Path(reference.folder))
            self._folder.require_any([item.id for item in self._plan.sentences])
        elif reference.voice and not await self._voice(reference.voice):
            raise NotFound(f"The reference “{reference.voice}” is not a saved voice.")

    async def of(self, system: System, item: Item) -> bytes | None:
        if item.reference:
            return await asyncio.to_thread(self._orders.files.read, item.reference)
        if (own := item.settings.get("voice")) and (clip := await self._voice(str(own))):
            return clip
        if self._folder and self._folder.has(item.id):
            return await asyncio.to_thread(self._folder.read, item.id)
        plans = self._plan.reference and self._plan.reference.voice
        # An outside server's voice is its own, even if a saved one has the same name.
        is_outside = system.model and (await self._orders.model(system.model)).is_outside
        spoke = None if is_outside else system.settings.get("voice")
        for name in (plans, spoke, system.settings.get(REFERENCE)):
            if name and (clip := await self._voice(str(name))):
                return clip
        return await asyncio.to_thread(self._orders.files.read, item.truth) if item.truth else None

    async def _voice(self, name: str) -> bytes | None:
        """A model's own voice has no recording."""
        if name not in self._voices:
            clip = None
            with suppress(NotFound):
                clip = await self._orders.synthesizer.voice_clip(name)
            self._voices[name] = clip
        return self._voices[name]
