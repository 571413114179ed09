"""Limits on a request's body, which hold before any route parses it."""

import asyncio
import json
import re
from itertools import accumulate

from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from voicebooth.api.access import Gate
from voicebooth.api.errors import not_unicode
from voicebooth.core.errors import Busy, InvalidInput, TooLarge
from voicebooth.core.limits import DEEPEST_JSON, MEGABYTE, MOST_JSON_MARKS, Limits
from voicebooth.core.people import Person

_BODY_WAIT_S = 120
# Visitors' inline audio is held in memory. This many of the largest requests may be, at once.
_LARGEST_AT_ONCE = 4
# These routes stream a file to disk under a limit of their own, once they know who is asking.
_UPLOADS = (
    "/api/clips",
    "/api/detect",
    "/api/remote/clips",
    "/api/text/file",
    "/api/pronunciations/import",
    "/v1/audio/voices",
)
_OWNERS_UPLOADS = "/api/listening/"
_FORM = "/gradio_api/upload"
_WITH_AUDIO = ("/v1/audio/speech", _FORM)
_STRING = re.compile(rb'"(?:[^"\\]++|\\.?)*+"?', re.DOTALL)
_NOT_A_MARK = bytes(set(range(256)) - set(b"[]{},"))
# JSON can hold a surrogate as an escape, as three bytes, or by being in UTF-16 or UTF-32.
_SIGNS_OF_SURROGATES = (b"\\ud", b"\\uD", b"\xed", b"\0")
_STEPS = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1, ord(","): 0}


class BodyLimits:
    def __init__(self, app: ASGIApp, gate: Gate, limits: Limits) -> None:
        self._app = app
        self._gate = gate
        self._limits = limits
        self._visitors_bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] in ("GET", "HEAD"):
            await self._app(scope, receive, send)
            return
        path, connection = scope["path"], HTTPConnection(scope)
        person = self._gate.presumed(connection)
        if path in _UPLOADS or (person.is_owner and path.startswith(_OWNERS_UPLOADS)):
            await self._app(scope, receive, send)
            return
        most = self._most_bytes(person, path)
        announced = int(connection.headers.get("content-length", 0))
        if announced > most:
            raise _too_large(most)
        is_chunked = "transfer-encoding" in connection.headers
        held = self._reserve(person, most if is_chunked else announced)
        try:
            body = await _read(receive, most)
            if path != _FORM:
                check_structure(body)
                _check_unicode(body)
            await self._app(scope, _replaying(body, receive), send)
        finally:
            self._visitors_bytes -= held

    def _most_bytes(self, person: Person, path: str) -> int:
        if path in _WITH_AUDIO:
            return int(self._limits.max_inline_mb * MEGABYTE)
        return self._limits.json_bytes_for(person)

    def _reserve(self, person: Person, size: int) -> int:
        if person.is_owner or size <= self._limits.json_bytes_for(person):
            return 0
        if self._visitors_bytes + size > _LARGEST_AT_ONCE * self._limits.max_inline_mb * MEGABYTE:
            raise Busy(
                "Too many recordings are being sent at once. Try again in a few seconds.",
                retry_after_s=5,
            )
        self._visitors_bytes += size
        return size


def check_structure(body: bytes) -> None:
    """Parsed, each `[]` of JSON takes thirty times its size, and each level a stack frame."""
    opened = body.count(b"[") + body.count(b"{")
    if opened <= DEEPEST_JSON and body.count(b",") <= MOST_JSON_MARKS - 2 * opened:
        return
    outside, strings = _STRING.subn(b"", body, MOST_JSON_MARKS)
    marks = outside.translate(None, _NOT_A_MARK)
    if strings >= MOST_JSON_MARKS or len(marks) > MOST_JSON_MARKS:
        raise TooLarge(f"A request's JSON can hold about {MOST_JSON_MARKS:,} values. Send fewer.")
    if max(accumulate(_STEPS[mark] for mark in marks), default=0) > DEEPEST_JSON:
        raise TooLarge(f"A request's JSON can be nested {DEEPEST_JSON} deep. Flatten it.")


def _check_unicode(body: bytes) -> None:
    """Python's JSON lets a lone surrogate in, and then nothing can store it or send it on."""
    if any(sign in body for sign in _SIGNS_OF_SURROGATES):
        try:
            json.dumps(json.loads(body), ensure_ascii=False).encode()
        except UnicodeEncodeError:
            raise not_unicode() from None
        except (ValueError, RecursionError):
            return  # It is not JSON, and the route will say so.


async def _read(receive: Receive, most: int) -> bytes:
    body, has_more = bytearray(), True
    try:
        async with asyncio.timeout(_BODY_WAIT_S):
            while has_more:
                message = await receive()
                if message["type"] == "http.disconnect":
                    raise InvalidInput("The request was broken off. Send it again.")
                body += message.get("body", b"")
                if len(body) > most:
                    raise _too_large(most)
                has_more = message.get("more_body", False)
    except TimeoutError:
        raise InvalidInput(f"The request took over {_BODY_WAIT_S} s to arrive.") from None
    return bytes(body)


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


def _too_large(most: int) -> TooLarge:
    return TooLarge(
        f"This request is over the limit of {most / MEGABYTE:.3g} MB. "
        "Send a shorter text or a smaller recording."
    )
