"""Running an endpoint: from its parameters, through the speech API's path, to a result."""

import asyncio
import base64
import logging
import secrets
from collections.abc import AsyncGenerator, Coroutine
from contextlib import nullcontext
from dataclasses import dataclass
from typing import IO, Any

from fastapi import Response

from voicebooth.api.expiring_store import ExpiringStore
from voicebooth.api.routes.library import take_as_file
from voicebooth.api.speech.body import SpeechBody
from voicebooth.api.speech.ordering import Ordering
from voicebooth.api.speech.response import wait_until_whole
from voicebooth.core.errors import InvalidInput, NotFound, VoiceboothError
from voicebooth.core.people import Person
from voicebooth.models.request import SpeechRequest
from voicebooth.studio.order import Order
from voicebooth.studio.studio import Studio
from voicebooth.studio.takes.export import file_stem
from voicebooth.studio.workers.turns import Turns

_log = logging.getLogger(__name__)

_MOST_UPLOADS = 32
_PREPARED_AT_ONCE = 2
_MOST_RESULTS = 10_000
_HEARTBEAT_S = 15

Message = dict[str, Any]


@dataclass(frozen=True)
class Caller:
    """`holder` marks their uploads, sessions and results. `root` is the app's URL for them."""

    person: Person
    holder: str
    root: str


class Calls:
    def __init__(self, studio: Studio, ordering: Ordering) -> None:
        self._studio = studio
        self._ordering = ordering
        self._uploads = ExpiringStore[IO[bytes]](_MOST_UPLOADS, lambda file: file.close())
        self._preparing = Turns(_PREPARED_AT_ONCE, owners=_PREPARED_AT_ONCE)
        self._results = ExpiringStore[tuple[Person, str]](_MOST_RESULTS)
        studio.allowance.visits.watchers.append(lambda person: self._uploads.clear(person.id))

    def keep_upload(self, caller: Caller, file: IO[bytes]) -> str:
        """The name by which one call may use it."""
        self._studio.allowance.visits.check()
        name = f"upload-{secrets.token_hex(16)}"
        if self._studio.allowance.takes_recordings_from(caller.person):
            self._uploads.put(caller.holder, name, file)
        else:
            # It is the call that is refused, since Gradio's client would hide an upload's reason.
            file.close()
        return name

    async def speak(self, caller: Caller, given: dict[str, Any]) -> Message:
        """The finished take, as Gradio describes a file."""
        job = self._studio.start(caller.person, await self._order(caller, given))
        try:
            await wait_until_whole(job)
        finally:
            job.stop()
        name = f"{file_stem(job.take)}.wav"
        path = f"{secrets.token_hex(16)}/{name}"
        self._results.put(caller.holder, path, (caller.person, job.take.id))
        url = f"{caller.root}/gradio_api/file={path}"
        return {"path": path, "url": url, "orig_name": name, "meta": {"_type": "gradio.FileData"}}

    async def result(self, caller: Caller, path: str) -> Response:
        if not (found := self._results.get(caller.holder, path)):
            raise NotFound("There is no such result. It may have expired.")
        person, take_id = found
        take = self._studio.take(person, take_id)
        response = await take_as_file(self._studio, person, take, "wav")
        response.headers["Cache-Control"] = "no-store"
        return response

    async def _order(self, caller: Caller, given: dict[str, Any]) -> Order:
        fields = given.keys() & SpeechRequest.clip_fields
        # An upload stays in its file, and out of memory, until it is its turn.
        async with self._preparing.of(caller.person) if fields else nullcontext():
            inlined = {field: await self._inline(caller, field, given[field]) for field in fields}
            body = SpeechBody.from_settings(given | inlined)
            return await self._ordering.order(caller.person, body)

    async def _inline(self, caller: Caller, field: str, given: object) -> object:
        if not isinstance(given, dict):
            return given
        self._studio.allowance.admit_recording(caller.person)
        if not (file := self._uploads.take(caller.holder, str(given.get("path")))):
            raise InvalidInput(
                f"`{field}` takes a file on your own machine, given with `handle_file`. "
                "Voicebooth opens no path or URL.",
                param=field,
            )
        with file:
            encoded = await asyncio.to_thread(lambda: base64.b64encode(file.read()).decode())
        return f"data:application/octet-stream;base64,{encoded}"


class Session:
    """The calls of one client, and the messages that it has yet to read."""

    def __init__(self) -> None:
        self._running: dict[str, asyncio.Task[Message]] = {}
        self._unread: asyncio.Queue[Message] = asyncio.Queue()

    @property
    def is_idle(self) -> bool:
        return not self._running and self._unread.empty()

    def begin(self, event_id: str, call: Coroutine[None, None, Message]) -> None:
        self._unread.put_nowait({"msg": "process_starts", "event_id": event_id, "eta": None})
        task = self._running[event_id] = asyncio.create_task(call)
        task.add_done_callback(lambda _: self._end(event_id))

    def cancel(self, event_id: str | None = None) -> None:
        """One call, or all of them."""
        for name, task in self._running.items():
            if event_id in (None, name):
                task.cancel()

    async def messages(self) -> AsyncGenerator[Message]:
        """Until every call has ended. A client that stops reading cancels its calls."""
        try:
            while not self.is_idle:
                try:
                    message = await asyncio.wait_for(self._unread.get(), _HEARTBEAT_S)
                except TimeoutError:
                    message = {"msg": "heartbeat"}
                yield message
        finally:
            self.cancel()

    def _end(self, event_id: str) -> None:
        output = _output(self._running.pop(event_id))
        ending = {"msg": "process_completed", "event_id": event_id, "success": "data" in output}
        self._unread.put_nowait(ending | {"output": output})


def _output(task: asyncio.Task[Message]) -> Message:
    if task.cancelled():
        return {"error": "This call was cancelled."}
    if not (error := task.exception()):
        return {"data": [task.result()]}
    if isinstance(error, VoiceboothError):
        return {"error": error.message}
    _log.error("A call met a fault", exc_info=error)
    return {"error": "Voicebooth itself failed. Its log has the details."}
