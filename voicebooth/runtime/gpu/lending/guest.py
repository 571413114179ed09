"""Using the engines of the process that supervises. `host` describes the protocol."""

import asyncio
import json
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from voicebooth.core.errors import Busy, Conflict, EngineUnavailable, NotFound
from voicebooth.core.people import Person
from voicebooth.runtime.base import EngineStatus, Waiting
from voicebooth.runtime.catalog import Entry
from voicebooth.runtime.gpu.machine import Address
from voicebooth.runtime.reports import Action, Overview

_LONGEST_ANSWER = 2**24
_ERRORS = {kind.code: kind for kind in (Busy, Conflict, NotFound)}


class HostGone(EngineUnavailable):
    """The process that supervised has ended, or is about to."""


class Guest:
    """Stands where the supervisor would, in a process that is not the one that supervises."""

    def __init__(self, note: Path, entries: dict[str, Entry]) -> None:
        self._note = note
        self._entries = entries

    async def borrow(
        self, name: str, person: Person, weight: int, take_id: str | None
    ) -> AsyncGenerator[Waiting | Address]:
        answers = self._answers("borrow", name, person.counted_as, weight, take_id=take_id)
        async with aclosing(answers):
            async for answer in answers:
                if "url" in answer:
                    yield Address(**answer)
                    return
                yield Waiting(**answer)

    async def why_crashed(self, name: str, address: Address, stalled: bool) -> str | None:
        return (await self._ask("why_crashed", name, asdict(address), stalled)).get("why")

    async def status(self, name: str, person: Person) -> EngineStatus:
        answer = await self._ask("status", name, person.counted_as)
        return EngineStatus(answer["state"], answer["message"], label=answer.get("label"))

    async def preload(self, name: str, pin: bool) -> None:
        await self._ask("preload", name, pin)

    async def control(self, name: str, action: Action) -> None:
        await self._ask("control", name, action)

    async def overview(self) -> Overview:
        return Overview(**await self._ask("overview", None))

    async def _ask(self, what: str, name: str | None, *details: Any) -> dict[str, Any]:
        async with aclosing(self._answers(what, name, *details)) as answers:
            return await anext(answers)

    async def _answers(
        self, what: str, name: str | None, *details: Any, take_id: str | None = None
    ) -> AsyncGenerator[dict[str, Any]]:
        entry = asdict(self._entries[name]) if name else None
        with suppress(OSError):
            host = json.loads(self._note.read_bytes())
            reader, writer = await asyncio.open_connection(
                "127.0.0.1", host["port"], limit=_LONGEST_ANSWER
            )
            try:
                call = {"token": host["token"], "what": what, "entry": entry, "details": details}
                writer.write(json.dumps(call | {"take_id": take_id}).encode() + b"\n")
                async for line in reader:
                    yield _unless_an_error(json.loads(line))
            finally:
                writer.close()
        raise HostGone(
            "The Voicebooth that ran this machine's engines has just stopped. Try again."
        )


def _unless_an_error(answer: dict[str, Any]) -> dict[str, Any]:
    if "error" in answer:
        kind = _ERRORS.get(answer["error"], EngineUnavailable)
        raise kind(answer["message"], retry_after_s=answer["retry_after_s"])
    return answer
