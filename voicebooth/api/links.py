"""Short-lived addresses, for what a browser fetches without our header: downloads and media."""

import secrets
import time
from collections.abc import Awaitable, Callable

from fastapi import Response

from voicebooth.core.errors import NotFound

LIFETIME_S = 600
_MOST_LINKS = 10_000

Respond = Callable[[], Awaitable[Response]]


class Links:
    def __init__(self) -> None:
        self._issued: dict[str, tuple[float, Respond]] = {}

    def issue(self, respond: Respond) -> str:
        """An address under the app's root at which `respond` answers, for whoever holds it."""
        now = time.monotonic()
        for token, (expires_at, _) in list(self._issued.items()):
            if expires_at > now and len(self._issued) < _MOST_LINKS:
                break
            del self._issued[token]
        token = secrets.token_urlsafe(24)
        self._issued[token] = (now + LIFETIME_S, respond)
        return f"api/links/{token}"

    async def open(self, token: str) -> Response:
        expires_at, respond = self._issued.get(token, (0, None))
        if respond is None or expires_at <= time.monotonic():
            raise NotFound("This link has expired. Ask for the file again.")
        response = await respond()
        response.headers["Cache-Control"] = "no-store"
        return response
