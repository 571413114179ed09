"""Lending the supervisor's engines to other Voicebooth processes on this machine.

A call is one line of JSON on a loopback connection, and so is each answer. A borrowed engine is
held for as long as the connection stays open, so a guest that is killed holds nothing.
"""

import asyncio
import json
import secrets
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from voicebooth.core.errors import VoiceboothError
from voicebooth.core.people import Person
from voicebooth.runtime.announcement import write_private
from voicebooth.runtime.catalog import Entry
from voicebooth.runtime.gpu.machine import Address
from voicebooth.runtime.gpu.policy.supervisor import Supervisor

FINISH_S = 30
_CALL_WAIT_S = 10


@asynccontextmanager
async def hosting(supervisor: Supervisor, note: Path) -> AsyncIterator[None]:
    """Answer guests, who find the port and the token in `note`."""
    host = _Host(supervisor)
    server = await asyncio.start_server(host.receive, "127.0.0.1", 0)
    try:
        write_private(note, {"port": server.sockets[0].getsockname()[1], "token": host.token})
        yield
    finally:
        note.unlink(missing_ok=True)
        server.close()
        await host.see_out()


class _Host:
    def __init__(self, supervisor: Supervisor) -> None:
        self.token = secrets.token_hex(16)
        self._supervisor = supervisor
        self._calls: set[asyncio.Task[None]] = set()
        self._speaking: set[asyncio.StreamWriter] = set()
        self._writers: set[asyncio.StreamWriter] = set()

    def receive(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        call = asyncio.create_task(self._attend(reader, writer))
        self._calls.add(call)
        self._writers.add(writer)
        call.add_done_callback(self._calls.discard)

    async def see_out(self) -> None:
        """Guests who are speaking may finish. The others lose nothing: one of them takes over."""
        for writer in self._writers - self._speaking:
            writer.close()
        if self._calls:
            await asyncio.wait(self._calls, timeout=FINISH_S)
        for call in self._calls:
            call.cancel()

    async def _attend(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            with suppress(OSError, ValueError, LookupError, TypeError):
                call = json.loads(await asyncio.wait_for(reader.readline(), _CALL_WAIT_S))
                if secrets.compare_digest(call["token"], self.token):
                    answering = asyncio.create_task(self._answer(call, writer))
                    try:
                        await reader.read(1)
                    finally:
                        answering.cancel()
        finally:
            writer.close()
            self._writers.discard(writer)
            self._speaking.discard(writer)

    async def _answer(self, call: dict[str, Any], writer: asyncio.StreamWriter) -> None:
        try:
            name = ""
            if call["entry"]:
                self._supervisor.add(entry := Entry(**call["entry"]))
                name = entry.name
            if call["what"] == "borrow":
                await self._lend(writer, name, call.get("take_id"), *call["details"])
            else:
                _send(writer, await self._result(call["what"], name, call["details"]))
        except VoiceboothError as error:
            wait_s = error.retry_after_s
            _send(writer, {"error": error.code, "message": error.message, "retry_after_s": wait_s})
        finally:
            writer.close()

    async def _lend(
        self,
        writer: asyncio.StreamWriter,
        name: str,
        take_id: str | None,
        person_id: str,
        weight: int,
    ) -> None:
        events = self._supervisor.borrow(name, Person(person_id), weight, take_id)
        async with aclosing(events):
            async for event in events:
                _send(writer, asdict(event))
                if isinstance(event, Address):
                    self._speaking.add(writer)
                    await asyncio.Future()

    async def _result(self, what: str, name: str, details: list[Any]) -> dict[str, Any]:
        supervisor = self._supervisor
        call: list[Any] = [what, *details]
        match call:
            case "why_crashed", address, stalled:
                return {"why": await supervisor.why_crashed(name, Address(**address), stalled)}
            case "status", person_id:
                return asdict(await supervisor.status(name, Person(person_id)))
            case ("overview",):
                return (await supervisor.overview()).model_dump()
            case "preload", pin:
                await supervisor.preload(name, pin)
            case "control", action:
                await supervisor.control(name, action)
        return {}


def _send(writer: asyncio.StreamWriter, answer: dict[str, Any]) -> None:
    writer.write(json.dumps(answer).encode() + b"\n")
