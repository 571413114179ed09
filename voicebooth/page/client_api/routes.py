"""The routes that Gradio's clients call, in the shapes that they expect."""

import json
import secrets
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Annotated, Any

import gradio as gr
from fastapi import APIRouter, Body, Depends, FastAPI, Request, Response
from pydantic import BaseModel, Field
from starlette.datastructures import UploadFile

from voicebooth.api.dependencies import Asker
from voicebooth.api.leaving import WHILE_CONNECTED
from voicebooth.api.streaming import EVENT_STREAM, LiveResponse
from voicebooth.core.errors import InvalidInput, NotFound, writing_to_disk
from voicebooth.page.client_api.calls import Caller, Calls, Message, Session
from voicebooth.page.client_api.page_only import CLIENT_COOKIE
from voicebooth.page.client_api.shelf import Shelf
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


class _Desk:
    def __init__(self, page: gr.Blocks, calls: Calls) -> None:
        self.calls = calls
        self.sessions: Shelf[Session] = Shelf(_MOST_SESSIONS)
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
    app.state.desk = _Desk(page, Calls(studio, app.state.ordering))
    app.include_router(router)


async def _desk(request: Request) -> _Desk:
    desk: _Desk = request.app.state.desk
    return desk


async def _caller(request: Request, person: Asker) -> Caller:
    cookie = request.cookies.get(CLIENT_COOKIE, "")[:100]
    holder = f"cookie {cookie}" if person.is_keyless else person.id
    prefix = request.app.state.studio.settings.root_path
    return Caller(person, holder, str(request.base_url).rstrip("/") + prefix)


Desk = Annotated[_Desk, Depends(_desk)]
TheCaller = Annotated[Caller, Depends(_caller)]


@router.post("/upload")
async def upload(request: Request, caller: TheCaller, desk: Desk) -> list[str]:
    with writing_to_disk():
        form = await request.form(max_files=2, max_fields=0)
    files = [file for _, file in form.multi_items() if isinstance(file, UploadFile)]
    return [desk.calls.keep_upload(caller, file.file) for file in files]


@router.get("/file={path:path}", dependencies=WHILE_CONNECTED)
async def download(path: str, caller: TheCaller, desk: Desk) -> Response:
    return await desk.calls.result(caller, path)


@router.post("/queue/join")
async def join(call: _Joining, caller: TheCaller, desk: Desk) -> dict[str, str]:
    return desk.begin(caller, call.fn_index, call.data, call.session_hash)


@router.get("/queue/data")
async def follow(session_hash: str, caller: TheCaller, desk: Desk) -> Response:
    return LiveResponse(_as_queue(desk.session(caller, session_hash)), EVENT_STREAM)


@router.post("/cancel")
async def cancel(event: _Cancelling, caller: TheCaller, desk: Desk) -> dict[str, bool]:
    desk.session(caller, event.session_hash).cancel(event.event_id)
    return {"success": True}


@router.post("/call/{name}")
async def call(name: str, given: _Positional, caller: TheCaller, desk: Desk) -> dict[str, str]:
    return desk.begin(caller, name, given.data)


@router.post("/call/v2/{name}")
async def call_by_names(
    name: str, given: Annotated[dict[str, Any], Body()], caller: TheCaller, desk: Desk
) -> dict[str, str]:
    return desk.begin(caller, name, given)


@router.get("/call/{name}/{event_id}")
@router.get("/call/v2/{name}/{event_id}")
async def outcome(event_id: str, caller: TheCaller, desk: Desk) -> Response:
    return LiveResponse(_as_outcome(desk.session(caller, event_id)), EVENT_STREAM)


async def _as_queue(session: Session) -> AsyncGenerator[bytes]:
    closing, last = _data({"msg": "close_stream"}), b""
    async with aclosing(session.messages()) as messages:
        async for message in messages:
            if session.is_idle:
                # In one piece with the result, or the client's next call may trust this stream.
                last = _data(message)
                break
            yield _data(message)
    yield last + closing


async def _as_outcome(session: Session) -> AsyncGenerator[bytes]:
    async with aclosing(session.messages()) as messages:
        async for message in messages:
            if not (output := message.get("output")):
                yield b"event: heartbeat\n" + _data(None)
            elif message["success"]:
                yield b"event: complete\n" + _data(output["data"])
            else:
                yield b"event: error\n" + _data(output)


def _data(value: Message | list[Message] | None) -> bytes:
    return f"data: {json.dumps(value)}\n\n".encode()
