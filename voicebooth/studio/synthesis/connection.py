"""Asking a running Voicebooth, with patience for its limits and its restarts."""

import hmac
import secrets
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar

import httpx

from voicebooth.core import errors
from voicebooth.core.errors import (
    Busy,
    EngineUnavailable,
    InvalidInput,
    NotSignedIn,
    VoiceboothError,
)
from voicebooth.core.settings import Settings
from voicebooth.studio.storage.database import Unsaved
from voicebooth.studio.synthesis.base import OnWait, retry_while_busy
from voicebooth.studio.synthesis.local import Interrupted

T = TypeVar("T")

# Long enough for a server to be started again.
_PATIENCE_S = 300
# A server says something at least every few seconds while it speaks, but not while Whisper works.
_TIMEOUT = httpx.Timeout(180, connect=10)
_BY_CODE = {
    kind.code: kind
    for kind in (*vars(errors).values(), Interrupted, Unsaved)
    if isinstance(kind, type) and issubclass(kind, VoiceboothError)
}


class Lost(Exception):
    """The server did not answer, or broke off."""


class Connection:
    def __init__(self, settings: Settings, on_wait: OnWait) -> None:
        self.on_wait = on_wait
        self._url = _root(str(settings.server))
        key = settings.server_key.get_secret_value().strip() if settings.server_key else ""
        if not (key.isascii() and key.isprintable()):
            raise InvalidInput("VOICEBOOTH_SERVER_KEY holds characters that no key has. Check it.")
        headers = {"X-Voicebooth-Key": key or _visitor_key(settings, self._url)}
        self.http = httpx.AsyncClient(base_url=self._url, headers=headers, timeout=_TIMEOUT)
        self._has_answered = False

    async def ask(self, method: str, path: str, **given: Any) -> httpx.Response:
        async def once() -> httpx.Response:
            return await self.checked(await self.http.request(method, path, **given))

        return await self.retrying(once)

    async def retrying(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """A server that has never answered is not waited for: its address may be wrong."""
        lost_at: float | None = None

        async def busy_while_lost() -> T:
            nonlocal lost_at
            try:
                return await attempt()
            except Busy:
                lost_at = None
                raise
            except (Lost, Interrupted, httpx.TransportError) as error:
                lost_at = lost_at or time.monotonic()
                if self._has_answered and time.monotonic() < lost_at + _PATIENCE_S:
                    raise Busy(f"Waiting for {self._shown} to come back") from error
                self._has_answered = False
                raise EngineUnavailable(
                    f"The Voicebooth at {self._shown} does not answer. Check the address, and "
                    "that it is running."
                ) from error

        return await retry_while_busy(busy_while_lost, self.on_wait)

    async def checked(self, reply: httpx.Response) -> httpx.Response:
        if reply.is_success and "text/html" not in reply.headers.get("content-type", ""):
            self._has_answered = True
            return reply
        await reply.aread()
        wait = reply.headers.get("retry-after", "")
        with suppress(ValueError, LookupError, TypeError):
            error = error_from(reply.json()["error"], float(wait) if wait.isdecimal() else None)
            self._has_answered = True
            if isinstance(error, NotSignedIn):
                raise NotSignedIn(error.message, advice="Put the key in VOICEBOOTH_SERVER_KEY.")
            if error.message != "Not Found.":
                raise error
        if reply.status_code == Busy.status:
            raise Busy("The server is busy", retry_after_s=int(wait) if wait.isdecimal() else None)
        if reply.is_server_error:
            raise Lost
        raise EngineUnavailable(
            f"What answers at {self._shown} is not a Voicebooth, or is one too old for --server "
            f"(HTTP {reply.status_code}). Give the address of its page."
        )

    @property
    def _shown(self) -> str:
        return str(self._url.copy_with(userinfo=b""))


def error_from(body: dict[str, Any], retry_after_s: float | None) -> VoiceboothError:
    kind = _BY_CODE[body["code"]]
    return kind(body["message"], param=body["param"], retry_after_s=retry_after_s)


def _root(address: str) -> httpx.URL:
    """People paste the page's address, with its tab, or the API's."""
    with suppress(httpx.InvalidURL):
        url = httpx.URL(address.strip())
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16:
            path = url.path.rstrip("/").removesuffix("/v1")
            return url.copy_with(path=f"{path}/", query=None, fragment=None)
    raise InvalidInput("--server takes a Voicebooth's address, such as http://gpu-box:7860.")


def _visitor_key(settings: Settings, url: httpx.URL) -> str:
    """The same on every run, so that a visitor finds their voices, and another for each server."""
    path = settings.data_dir / "visitor-secret"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        path.touch(0o600)
        path.write_text(secrets.token_hex(32), encoding="ascii")
    return "visitor-" + hmac.new(path.read_bytes(), str(url).encode(), "sha256").hexdigest()
