"""Responses that are sent as they are made."""

import asyncio
import json
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from typing import Any

from fastapi.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

EVENT_STREAM = "text/event-stream"
UNBUFFERED = {"Cache-Control": "no-store, no-transform", "X-Accel-Buffering": "no"}


class LiveResponse(StreamingResponse):
    """Closes its source as soon as the client goes, even while the source has nothing to send."""

    def __init__(
        self, source: AsyncGenerator[bytes], media_type: str, headers: Mapping[str, str] = {}
    ) -> None:
        super().__init__(source, headers={**UNBUFFERED, **headers}, media_type=media_type)
        self._source = source

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with aclosing(self._source):
            sending = asyncio.create_task(self.stream_response(send))
            leaving = asyncio.create_task(self.listen_for_disconnect(receive))
            try:
                await asyncio.wait([sending, leaving], return_when=asyncio.FIRST_COMPLETED)
            finally:
                sending.cancel()
                leaving.cancel()
                await asyncio.wait([sending, leaving])
        if not sending.cancelled():
            sending.result()


def server_event(kind: str, **fields: Any) -> bytes:
    """JSON has no line breaks, so its audio need not be searched for them."""
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode()
