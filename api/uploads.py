"""Receiving a file that is sent as a request's whole body."""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import BinaryIO, cast

from fastapi import Request
from starlette.requests import ClientDisconnect

from core.errors import InvalidInput, TooLarge, writing_to_disk
from core.limits import MEGABYTE


@asynccontextmanager
async def uploaded_file(request: Request, limit_mb: float) -> AsyncIterator[BinaryIO]:
    """The body in a nameless temporary file. One past the limit is refused as soon as we know."""
    too_large = TooLarge(f"This file is over the limit of {limit_mb:g} MB. Send a smaller one.")
    if int(request.headers.get("content-length", 0)) > limit_mb * MEGABYTE:
        raise too_large
    with writing_to_disk(), tempfile.TemporaryFile() as file:
        try:
            async for block in request.stream():
                if file.tell() + len(block) > limit_mb * MEGABYTE:
                    raise too_large
                await asyncio.to_thread(file.write, block)
            file.seek(0)
        except ClientDisconnect:
            raise InvalidInput("The upload was broken off. Send it again.") from None
        yield cast(BinaryIO, file)
