"""Marking a visitor's request from its first byte, long before a route has its upload."""

from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from voicebooth.api.access import Gate
from voicebooth.studio.visits import Visits


class MarkVisits:
    def __init__(self, app: ASGIApp, gate: Gate, visits: Visits) -> None:
        self._app = app
        self._gate = gate
        self._visits = visits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] in ("GET", "HEAD", "DELETE"):
            await self._app(scope, receive, send)
            return

        async def checked() -> Message:
            message = await receive()
            if message["type"] == "http.request":
                self._visits.check()
            return message

        with self._visits.visit(self._gate.presumed(HTTPConnection(scope))):
            await self._app(scope, checked, send)
