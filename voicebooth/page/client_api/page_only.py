"""Keeping Gradio's own server to what is the same for everyone: the page and its description."""

import secrets
from collections.abc import Awaitable, Callable
from functools import partial

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from voicebooth.api.errors import error_response
from voicebooth.core.errors import NotFound
from voicebooth.page.gradio_internals import CONFIG_PATH, PAGE_PATH, is_open, mended

# `gradio_client` returns the cookies that come with `/config`. This one tells keyless clients
# apart, so that the name of an upload or a result is of no use to another. No browser needs it.
CLIENT_COOKIE = "voicebooth-client"


class PageOnly:
    """A list of what is open, so that a route which a later Gradio adds is closed."""

    def __init__(self, app: ASGIApp, head: Callable[[], Awaitable[bytes]]) -> None:
        self._app = app
        self._adapters: dict[str, Callable[[Send], Send]] = {
            PAGE_PATH: partial(_mending, head),
            CONFIG_PATH: _with_cookie,
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope["path"].rstrip("/")
        if scope["method"] in ("GET", "HEAD") and is_open(path):
            # Without the query, in which `deep_link` would name a file to read.
            plain = {**scope, "query_string": b""}
            adapt = self._adapters.get(path)
            await self._app(plain, receive, adapt(send) if adapt else send)
        else:
            missing = NotFound(f"There is no {scope['method']} route here. /docs lists them.")
            await error_response(missing)(scope, receive, send)


def _mending(head: Callable[[], Awaitable[bytes]], send: Send) -> Send:
    async def send_page(message: Message) -> None:
        if message["type"] == "http.response.start":
            del MutableHeaders(scope=message)["Content-Length"]
        elif page := message.get("body"):
            message["body"] = mended(page, await head())
        await send(message)

    return send_page


def _with_cookie(send: Send) -> Send:
    async def send_with_cookie(message: Message) -> None:
        if message["type"] == "http.response.start":
            cookie = f"{CLIENT_COOKIE}={secrets.token_hex(16)}; HttpOnly; SameSite=Strict"
            MutableHeaders(scope=message).append("Set-Cookie", cookie)
        await send(message)

    return send_with_cookie
