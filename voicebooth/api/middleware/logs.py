"""A line for each request and each take, under the request's id. No line holds text or audio."""

import asyncio
import logging
import re
import secrets
import time
from contextvars import ContextVar

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from voicebooth.api.errors import error_response
from voicebooth.core.errors import VoiceboothError
from voicebooth.core.people import SHOWCASE
from voicebooth.studio.takes.job import Job

_log = logging.getLogger(__name__)
_request_id: ContextVar[str] = ContextVar("request_id", default="-")

# nginx's status for a client that left before any answer.
_CLIENT_LEFT = 499
_USABLE_ID = re.compile(r"[\w.-]{8,64}", re.ASCII)


def start_logging() -> None:
    def stamp(record: logging.LogRecord) -> bool:
        record.request_id = _request_id.get()
        return True

    handler = logging.StreamHandler()
    handler.addFilter(stamp)
    logging.basicConfig(
        format="%(asctime)s %(levelname)s [%(request_id)s] %(message)s",
        handlers=[handler],
        force=True,
    )
    _log.setLevel(logging.INFO)
    # A stream that fails is left unfinished on purpose, and its take's line says why.
    logging.getLogger("uvicorn.error").addFilter(
        lambda record: "without completing response" not in str(record.msg)
    )


class RequestLog:
    """The outermost layer, so it also turns whatever was raised into the error's shape."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        given = Headers(scope=scope).get("x-request-id", "")
        request_id = given if _USABLE_ID.fullmatch(given) else secrets.token_hex(8)
        _request_id.set(request_id)
        began, status = time.monotonic(), 0

        async def stamped(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                ours = [(b"x-request-id", request_id.encode())]
                message["headers"] = [*message.get("headers", ()), *ours]
            await send(message)

        try:
            await self._app(scope, receive, stamped)
        except asyncio.CancelledError:
            _log.info("The request was still open when the server stopped")
        except Exception as error:
            if not isinstance(error, VoiceboothError):
                _log.exception("A request met a fault")
                error = VoiceboothError(
                    f"Voicebooth itself failed. Its log has the details, under {request_id}."
                )
            if not status:
                await error_response(error)(scope, receive, stamped)
        if scope["method"] not in ("GET", "HEAD") or status >= 500:
            # The route's pattern, since a path can hold a voice's name or a secret link.
            route = getattr(scope.get("route"), "path", "") or "-"
            took_ms = 1000 * (time.monotonic() - began)
            _log.info("%s %s %d %.0f ms", scope["method"], route, status or _CLIENT_LEFT, took_ms)


def log_take(job: Job) -> None:
    """A watcher of the studio. An error's message can quote the text, so only its code is kept."""

    def ended(_: object) -> None:
        take = job.take
        _log.info(
            "take=%s model=%s by=%s status=%s error=%s characters=%d audio_s=%.1f",
            take.id,
            take.engine,
            job.person.id if job.person.is_owner or job.person == SHOWCASE else "visitor",
            take.status,
            job.error.code if job.error else "-",
            len(take.text),
            take.duration_s,
        )

    job.task.add_done_callback(ended)
