"""Serving ordinary Gradio handlers, such as `button.click(fn, inputs, outputs)`.

Gradio's own queue knows neither who is asking nor the visitors' limits, and a session's name is
enough to read from it. So `static/gradio.js` posts each call here, with the person's key. A call is
one request, which stays open until the handler ends, so every limit on requests holds for it.
"""

import asyncio
import logging
from contextlib import AbstractAsyncContextManager, nullcontext
from contextvars import ContextVar
from html import escape
from typing import Any

import gradio as gr
from fastapi import APIRouter, FastAPI, Request, Response
from pydantic import BaseModel, Field

from voicebooth.api.dependencies import Asker
from voicebooth.core.errors import NotFound, VoiceboothError
from voicebooth.core.limits import Limits
from voicebooth.core.people import Person
from voicebooth.page import gradio_internals as internals
from voicebooth.page.gradio_internals import Handler, Message
from voicebooth.page.sessions import Sessions

router = APIRouter(prefix="/api", include_in_schema=False)

_log = logging.getLogger(__name__)
_asker: ContextVar[Person] = ContextVar("asker")


def asker() -> Person:
    """Inside a handler: the person whose key came with the call."""
    if not (person := _asker.get(None)):
        raise VoiceboothError("Nobody is asking yet. Call `asker()` inside a handler.")
    return person


def this_page() -> gr.Blocks:
    """Inside a tab's `build`: the page, as in `this_page().load(fn, None, box)`."""
    if not (page := internals.page_being_built()):
        raise VoiceboothError("No page is being built. Call `this_page()` inside a tab's `build`.")
    return page


class _Call(BaseModel):
    fn_index: int
    data: list[Any]
    session_hash: str = Field(max_length=100)
    trigger_id: int | None = None
    event_data: Any = None


class _Handlers:
    def __init__(self, page: gr.Blocks, handlers: dict[int, Handler], limits: Limits) -> None:
        self._page = page
        self._handlers = handlers
        self._sessions = Sessions(page, limits.visitor_expiry_h * 3600)
        self._turns: dict[str, asyncio.Semaphore] = {}

    async def answer(self, person: Person, call: _Call, request: Request) -> Response:
        """What the page is to show, which ends with the handler's result or its error."""
        if not (handler := self._handlers.get(call.fn_index)):
            raise NotFound("The page has no such handler. Reload it.")
        said: list[Message] = []
        token = _asker.set(person)
        try:
            async with self._turn(handler):
                session = self._sessions.of(person, call.session_hash)
                given = dict(call) | {"session_hash": session.name}
                done = await internals.run(self._page, handler, given, session.state, request, said)
            return internals.as_response([*said, done])
        except Exception as error:
            return internals.as_response([*said, internals.failure(_shown(error, person, handler))])
        finally:
            _asker.reset(token)

    def _turn(self, handler: Handler) -> AbstractAsyncContextManager[None]:
        group, most = internals.turns_of(handler)
        return self._turns.setdefault(group, asyncio.Semaphore(most)) if most else nullcontext()


def _shown(error: Exception, person: Person, handler: Handler) -> gr.Error:
    if isinstance(error, gr.Error):
        return error
    if isinstance(error, VoiceboothError):
        # Gradio shows a message as HTML.
        return gr.Error(escape(error.told_to(person).message))
    _log.error("%s met a fault", internals.name_of(handler), exc_info=error)
    return gr.Error("Voicebooth itself failed. Its log has the details.")


def serve_handlers(
    app: FastAPI, page: gr.Blocks, handlers: dict[int, Handler], limits: Limits
) -> None:
    app.state.handlers = _Handlers(page, handlers, limits)
    app.include_router(router)


@router.post("/handlers")
async def call_handler(call: _Call, person: Asker, request: Request) -> Response:
    handlers: _Handlers = request.app.state.handlers
    return await handlers.answer(person, call, request)
