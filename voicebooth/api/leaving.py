"""Ending a route's work when its client has left."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import Depends, Request
from starlette.types import Receive

from voicebooth.core.errors import InvalidInput


async def until_gone(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


@asynccontextmanager
async def while_connected(request: Request) -> AsyncIterator[None]:
    """Cancels the block when the client leaves. The body must have been read."""

    async def watch() -> None:
        await until_gone(request.receive)
        scope.reschedule(0)

    try:
        async with asyncio.timeout(None) as scope:
            watching = asyncio.create_task(watch())
            try:
                yield
            finally:
                watching.cancel()
    except TimeoutError:
        if not scope.expired():
            raise
        raise InvalidInput("The request was broken off. Send it again.") from None


async def _connected(request: Request) -> AsyncIterator[None]:
    async with while_connected(request):
        yield


# The `dependencies` of a route that does not read its own body.
WHILE_CONNECTED = [Depends(_connected, scope="function")]
