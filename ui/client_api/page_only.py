"""Keeping Gradio's own server to what is the same for everyone: the page and its description."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from api.errors import error_response
from core.errors import NotFound
from ui.assets import STATIC

# `gradio_client` returns the cookies that come with `/config`. This one tells keyless clients
# apart, so that the name of an upload or a result is of no use to another. No browser needs it.
CLIENT_COOKIE = "voicebooth-client"

_PAGES = ("", "/config", "/gradio_api/info", "/theme.css", "/favicon.ico", "/robots.txt")
_FOLDERS = ("/assets/", "/static/", "/svelte/")
_AFTER_CONFIG = b"<script data-gradio-mode>"
# Addresses in Gradio's template that would leave the prefix.
_MENDED = {
    b'<link rel="manifest" href="/manifest.json" />': b"",
    b'new URL(root || "/", window.location.href)': b'new URL(".", window.location.href)',
}


class PageOnly:
    """A list of what is open, so that a route which a later Gradio adds is closed."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope["path"].rstrip("/")
        if scope["method"] in ("GET", "HEAD") and (path in _PAGES or path.startswith(_FOLDERS)):
            # Without the query, in which `deep_link` would name a file to read.
            plain = {**scope, "query_string": b""}
            adapt = {"": _rooted_by_the_browser, "/config": _with_cookie}.get(path)
            await self._app(plain, receive, adapt(send) if adapt else send)
        else:
            missing = NotFound(f"There is no {scope['method']} route here. /docs lists them.")
            await error_response(missing)(scope, receive, send)


def _rooted_by_the_browser(send: Send) -> Send:
    script = b"<script>" + (STATIC / "root.js").read_bytes() + b"</script>"

    async def send_page(message: Message) -> None:
        if message["type"] == "http.response.start":
            del MutableHeaders(scope=message)["Content-Length"]
        elif page := message.get("body"):
            for old, new in {_AFTER_CONFIG: script + _AFTER_CONFIG, **_MENDED}.items():
                page = page.replace(old, new, 1)
            message["body"] = page
        await send(message)

    return send_page


def _with_cookie(send: Send) -> Send:
    async def send_with_cookie(message: Message) -> None:
        if message["type"] == "http.response.start":
            cookie = f"{CLIENT_COOKIE}={secrets.token_hex(16)}; HttpOnly; SameSite=Strict"
            MutableHeaders(scope=message).append("Set-Cookie", cookie)
        await send(message)

    return send_with_cookie
