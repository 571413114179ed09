"""How other Voicebooth processes on this machine use the supervisor's engines.

A call is one line of JSON on a loopback connection, and so is each answer. A borrowed engine is
held for as long as the connection stays open, so a guest that is killed holds nothing.
"""

import asyncio
import json
import secrets
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from core.errors import Busy, Conflict, EngineUnavailable, NotFound, VoiceboothError
from core.people import Person
from engines.announcement import write_private
from engines.base import EngineStatus, Waiting
from engines.catalog import Entry
from engines.reports import Action, Overview
from engines.sharing.machine import Address
from engines.sharing.supervisor import Supervisor

_LONGEST_ANSWER = 2**24
_CALL_WAIT_S = 10
_ERRORS = {kind.code: kind for kind in (Busy, Conflict, NotFound)}


@asynccontextmanager
async def hosting(supervisor: Supervisor, note: Path) -> AsyncIterator[None]:
    """Answer guests, who find the port and the token in `note`."""
    token = secrets.token_hex(16)

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, ValueError, LookupError, TypeError):
            call = json.loads(await asyncio.wait_for(reader.readline(), _CALL_WAIT_S))
            if secrets.compare_digest(call["token"], token):
                answering = asyncio.create_task(_answer(supervisor, call, writer))
                try:
                    await reader.read(1)
                finally:
                    answering.cancel()
        writer.close()

    server = await asyncio.start_server(answer, "127.0.0.1", 0)
    try:
        write_private(note, {"port": server.sockets[0].getsockname()[1], "token": token})
        yield
    finally:
        note.unlink(missing_ok=True)
        server.close()


async def _answer(
    supervisor: Supervisor, call: dict[str, Any], writer: asyncio.StreamWriter
) -> None:
    def send(**answer: Any) -> None:
        writer.write(json.dumps(answer).encode() + b"\n")

    try:
        if entry := call["entry"]:
            supervisor.add(Entry(**entry))
        match call["what"], entry and entry["name"], *call["details"]:
            case "borrow", name, person_id, weight:
                async with aclosing(supervisor.borrow(name, Person(person_id), weight)) as events:
                    async for event in events:
                        send(**asdict(event))
                        if isinstance(event, Address):
                            await asyncio.Future()
            case "has_crashed", name, address, stalled:
                send(crashed=await supervisor.has_crashed(name, Address(**address), stalled))
            case "status", name, person_id:
                send(**asdict(await supervisor.status(name, Person(person_id))))
            case "preload", name, pin:
                await supervisor.preload(name, pin)
                send()
            case "control", name, action:
                await supervisor.control(name, action)
                send()
            case "overview", _:
                send(**(await supervisor.overview()).model_dump())
    except VoiceboothError as error:
        send(error=error.code, message=error.message, retry_after_s=error.retry_after_s)
    finally:
        writer.close()


class Guest:
    """Stands where the supervisor would, in a process that is not the one that supervises."""

    def __init__(self, note: Path, entries: dict[str, Entry]) -> None:
        self._note = note
        self._entries = entries

    async def borrow(
        self, name: str, person: Person, weight: int
    ) -> AsyncGenerator[Waiting | Address]:
        async with aclosing(self._answers("borrow", name, person.id, weight)) as answers:
            async for answer in answers:
                if "url" in answer:
                    yield Address(**answer)
                    return
                yield Waiting(**answer)

    async def has_crashed(self, name: str, address: Address, stalled: bool) -> bool:
        return bool((await self._ask("has_crashed", name, asdict(address), stalled))["crashed"])

    async def status(self, name: str, person: Person) -> EngineStatus:
        answer = await self._ask("status", name, person.id)
        return EngineStatus(answer["state"], answer["message"])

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
        self, what: str, name: str | None, *details: Any
    ) -> AsyncGenerator[dict[str, Any]]:
        entry = asdict(self._entries[name]) if name else None
        with suppress(OSError):
            host = json.loads(self._note.read_bytes())
            reader, writer = await asyncio.open_connection(
                "127.0.0.1", host["port"], limit=_LONGEST_ANSWER
            )
            try:
                call = {"token": host["token"], "what": what, "entry": entry, "details": details}
                writer.write(json.dumps(call).encode() + b"\n")
                async for line in reader:
                    yield _unless_an_error(json.loads(line))
            finally:
                writer.close()
        raise EngineUnavailable(
            "The Voicebooth that ran this machine's engines has just stopped. Try again."
        )


def _unless_an_error(answer: dict[str, Any]) -> dict[str, Any]:
    if "error" in answer:
        kind = _ERRORS.get(answer["error"], EngineUnavailable)
        raise kind(answer["message"], retry_after_s=answer["retry_after_s"])
    return answer
