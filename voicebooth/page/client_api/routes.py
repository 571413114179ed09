"""The routes that Gradio's clients call, in the shapes that they expect."""

import json
import secrets
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Annotated, Any

import gradio as gr
from fastapi import APIRouter, Body, Depends, FastAPI, Request, Response
from fastapi.sse import format_sse_event
from pydantic import BaseModel, Field
from starlette.datastructures import UploadFile

from voicebooth.api.dependencies import Asker, from_state
from voicebooth.api.expiring_store import ExpiringStore
from voicebooth.api.leaving import WHILE_CONNECTED
from voicebooth.api.streaming import EVENT_STREAM, LiveResponse
from voicebooth.core.errors import InvalidInput, NotFound, writing_to_disk
from voicebooth.page.client_api.calls import Caller, Calls, Message, Session
from voicebooth.page.client_api.page_only import CLIENT_COOKIE
from voicebooth.page.gradio_internals import endpoints_of
from voicebooth.studio.studio import Studio

router = APIRouter(prefix="/gradio_api", include_in_schema=False)

_MOST_SESSIONS = 10_000


class _Positional(BaseModel):
    data: list[Any]


class _Joining(_Positional):
    fn_index: int
    session_hash: str = Field(max_length=100)


class _Cancelling(BaseModel):
    session_hash: str
    event_id: str


class _ClientQueue:
    """What takes the place of Gradio's queue: each client's calls, by session."""

    def __init__(self, page: gr.Blocks, calls: Calls) -> None:
        self.calls = calls
        self.sessions = ExpiringStore[Session](_MOST_SESSIONS)
        self._endpoints = endpoints_of(page)

    def begin(
        self,
        caller: Caller,
        endpoint: object,
        values: list[Any] | dict[str, Any],
        session: str = "",
    ) -> dict[str, str]:
        """Without a `session`, the call has one of its own, named as the event is."""
        if not (gather := self._endpoints.get(endpoint)):
            raise NotFound("There is no such endpoint. `Client.view_api()` lists them.")
        try:
            given = gather(**values) if isinstance(values, dict) else gather(*values)
        except TypeError as error:
            raise InvalidInput(f"These parameters do not fit the endpoint: {error}.") from None
        event_id = secrets.token_hex(16)
        home = self.sessions.get(caller.holder, session or event_id) or Session()
        self.sessions.put(caller.holder, session or event_id, home)
        home.begin(event_id, self.calls.speak(caller, given))
        return {"event_id": event_id}

    def session(self, caller: Caller, name: str) -> Session:
        if session := self.sessions.get(caller.holder, name):
            return session
        raise NotFound("There is no such session or event. It may have expired.")


def add_client_routes(app: FastAPI, page: gr.Blocks, studio: Studio) -> None:
    app.state.client_queue = _ClientQueue(page, Calls(studio, app.state.ordering))
    app.include_router(router)


async def _caller(request: Request, person: Asker) -> Caller:
    cookie = request.cookies.get(CLIENT_COOKIE, "")[:100]
    holder = f"cookie {cookie}" if person.is_keyless else person.id
    prefix = request.app.state.studio.settings.root_path
    return Caller(person, holder, str(request.base_url).rstrip("/") + prefix)


TheQueue = Annotated[_ClientQueue, from_state("client_queue")]
TheCaller = Annotated[Caller, Depends(_caller)]


@router.post("/upload")
async def upload(request: Request, caller: TheCaller, queue: TheQueue) -> list[str]:
    with writing_to_disk():
        form = await request.form(max_files=2, max_fields=0)
    files = [file for _, file in form.multi_items() if isinstance(file, UploadFile)]
    return [queue.calls.keep_upload(caller, file.file) for file in files]


@router.get("/file={path:path}", dependencies=WHILE_CONNECTED)
async def download(path: str, caller: TheCaller, queue: TheQueue) -> Response:
    return await queue.calls.result(caller, path)


@router.post("/queue/join")
async def join(call: _Joining, caller: TheCaller, queue: TheQueue) -> dict[str, str]:
    return queue.begin(caller, call.fn_index, call.data, call.session_hash)


@router.get("/queue/data")
async def follow(session_hash: str, caller: TheCaller, queue: TheQueue) -> Response:
    return LiveResponse(_as_queue(queue.session(caller, session_hash)), EVENT_STREAM)


@router.post("/cancel")
async def cancel(event: _Cancelling, caller: TheCaller, queue: TheQueue) -> dict[str, bool]:
    queue.session(caller, event.session_hash).cancel(event.event_id)
    return {"success": True}


@router.post("/call/{name}")
async def call(name: str, given: _Positional, caller: TheCaller, queue: TheQueue) -> dict[str, str]:
    return queue.begin(caller, name, given.data)


@router.post("/call/v2/{name}")
async def call_by_names(
    name: str, given: Annotated[dict[str, Any], Body()], caller: TheCaller, queue: TheQueue
) -> dict[str, str]:
    return queue.begin(caller, name, given)


@router.get("/call/{name}/{event_id}")
@router.get("/call/v2/{name}/{event_id}")
async def outcome(event_id: str, caller: TheCaller, queue: TheQueue) -> Response:
    return LiveResponse(_as_outcome(queue.session(caller, event_id)), EVENT_STREAM)


async def _as_queue(session: Session) -> AsyncGenerator[bytes]:
    closing, last = _event({"msg": "close_stream"}), b""
    async with aclosing(session.messages()) as messages:
        async for message in messages:
            if session.is_idle:
                # In one piece with the result, or the client's next call may trust this stream.
                last = _event(message)
                break
            yield _event(message)
    yield last + closing


async def _as_outcome(session: Session) -> AsyncGenerator[bytes]:
    async with aclosing(session.messages()) as messages:
        async for message in messages:
            if not (output := message.get("output")):
                yield _event(None, "heartbeat")
            elif message["success"]:
                yield _event(output["data"], "complete")
            else:
                yield _event(output, "error")


def _event(data: Message | list[Message] | None, name: str | None = None) -> bytes:
    return format_sse_event(event=name, data_str=json.dumps(data))
