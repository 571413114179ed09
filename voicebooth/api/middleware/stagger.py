"""Letting requests for speech in one at a time, so that the first do not wait for the last."""

import asyncio

from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from voicebooth.api.access import Gate

_SPEECH = ("/v1/audio/speech", "/api/takes")


class StaggerRequests:
    """A request takes several turns of the event loop to reach its engine.

    Let in together, requests would take each step together, and none would get there until all
    had been read and checked. Nothing is held while a request runs, so none can block another.
    """

    def __init__(self, app: ASGIApp, gate: Gate) -> None:
        self._app = app
        self._gate = gate
        # The owner does not stand behind a crowd of visitors.
        self._turns = {is_owner: asyncio.Lock() for is_owner in (True, False)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") == "POST" and scope["path"].endswith(_SPEECH):
            is_owner = self._gate.presumed(HTTPConnection(scope)).is_owner
            async with self._turns[is_owner]:
                await asyncio.sleep(0)
        await self._app(scope, receive, send)
