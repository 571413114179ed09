"""Short-lived addresses, for what a browser fetches without our header: downloads and media."""

import secrets
from collections.abc import Awaitable, Callable

from fastapi import Response

from voicebooth.api.expiring_store import ExpiringStore
from voicebooth.core.errors import NotFound

_MOST_LINKS = 10_000
_ANYONE = ""

Respond = Callable[[], Awaitable[Response]]


class Links:
    def __init__(self) -> None:
        self._issued = ExpiringStore[Respond](_MOST_LINKS)

    def issue(self, respond: Respond) -> str:
        """An address under the app's root at which `respond` answers, for whoever holds it."""
        token = secrets.token_urlsafe(24)
        self._issued.put(_ANYONE, token, respond)
        return f"api/links/{token}"

    async def open(self, token: str) -> Response:
        if not (respond := self._issued.get(_ANYONE, token)):
            raise NotFound("This link has expired. Ask for the file again.")
        response = await respond()
        response.headers["Cache-Control"] = "no-store"
        return response
