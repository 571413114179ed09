"""Receiving a file that is sent as a request's whole body, or in a form."""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import BinaryIO, cast

from fastapi import Request
from python_multipart.exceptions import FormParserError
from starlette.datastructures import FormData
from starlette.types import Message

from voicebooth.core.errors import InvalidInput, TooLarge, writing_to_disk
from voicebooth.core.limits import MEGABYTE

# For all of a form but its file: a few short texts, and the lines between them.
_FORM_BYTES = 64 * 1024
_MOST_FIELDS = 8


@asynccontextmanager
async def uploaded_file(
    request: Request, limit_mb: float, path: Path | None = None
) -> AsyncIterator[BinaryIO]:
    """The body in a nameless temporary file, or at a `path` that the caller removes."""
    body = _limited(request, limit_mb, 0).stream()
    with writing_to_disk(), path.open("w+b") if path else tempfile.TemporaryFile() as file:
        async for block in body:
            await asyncio.to_thread(file.write, block)
        file.seek(0)
        yield cast(BinaryIO, file)


@asynccontextmanager
async def uploaded_form(request: Request, limit_mb: float) -> AsyncIterator[FormData]:
    """A form whose files, together, are held to the limit."""
    try:
        with writing_to_disk():
            form = await _limited(request, limit_mb, _FORM_BYTES).form(
                max_files=_MOST_FIELDS, max_fields=_MOST_FIELDS, max_part_size=_FORM_BYTES
            )
    except FormParserError:
        raise InvalidInput("This is not a valid multipart form.") from None
    try:
        if sum(getattr(value, "size", 0) for _, value in form.multi_items()) > limit_mb * MEGABYTE:
            raise _too_large(limit_mb)
        yield form
    finally:
        await form.close()


def _limited(request: Request, limit_mb: float, spare_bytes: int) -> Request:
    """The request, whose body is refused as soon as it is known to be past the limit."""
    room = limit_mb * MEGABYTE + spare_bytes
    if int(request.headers.get("content-length", 0)) > room:
        raise _too_large(limit_mb)

    async def counted() -> Message:
        nonlocal room
        message = await request.receive()
        if message["type"] == "http.disconnect":
            raise InvalidInput("The upload was broken off. Send it again.")
        if (room := room - len(message.get("body", b""))) < 0:
            raise _too_large(limit_mb)
        return message

    return Request(request.scope, counted)


def _too_large(limit_mb: float) -> TooLarge:
    return TooLarge(f"This file is over the limit of {limit_mb:g} MB. Send a smaller one.")
