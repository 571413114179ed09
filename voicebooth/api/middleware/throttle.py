"""How often, and how much at once, a visitor and their address may ask."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from voicebooth.api.access import Gate
from voicebooth.core.errors import Busy
from voicebooth.core.limits import READS_PER_WORK, Limits
from voicebooth.core.people import Person
from voicebooth.studio.usage import Usage

# Listeners have a limit of their own, and one page load fetches a hundred scripts.
_FREE = ("/listen/", "/health", "/assets", "/static", "/theme.css", "/favicon.ico")
_OPEN_RETRY_S = 2


class Throttle:
    """It stands before every route, so a new one is limited without asking to be."""

    def __init__(self, app: ASGIApp, gate: Gate, limits: Limits, usage: Usage) -> None:
        self._app = app
        self._gate = gate
        self._limits = limits
        self._usage = usage
        self._rates = FixedWindowRateLimiter(MemoryStorage())
        self._open: Counter[str] = Counter()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"].startswith(_FREE):
            await self._app(scope, receive, send)
            return
        person = self._gate.presumed(HTTPConnection(scope))
        if person.is_owner:
            await self._app(scope, receive, send)
            return
        with ExitStack() as held:
            with self._usage.counting_refusals(person) if _starts_work(scope) else nullcontext():
                self._count(person, scope)
                held.enter_context(self._held_open(person, is_counted=not _ends_work(scope)))
            await self._app(scope, receive, send)

    def _shares(self, person: Person, each: int) -> list[tuple[str, int, str]]:
        """Whom a request counts against, their limit, and how a refusal names them."""
        ceiling = int(each * self._limits.address_factor)
        return [
            (person.counted_as, each, "A visitor"),
            (person.address, ceiling, "The visitors at your address"),
        ]

    def _count(self, person: Person, scope: Scope) -> None:
        """Each kind is counted apart, so that being at one limit closes no other."""
        each, kind = self._limits.visitor_requests_per_min * READS_PER_WORK, "requests"
        if _starts_work(scope):
            each, kind = self._limits.visitor_requests_per_min, "requests that start work"
        elif _ends_work(scope):
            kind = "requests that stop or delete"
        shares = [
            (RateLimitItemPerMinute(n), key, who) for key, n, who in self._shares(person, each)
        ]
        # All are tested before any is used, so that a refused script costs its colleagues nothing.
        for rate, key, who in shares:
            if not self._rates.test(rate, kind, key):
                wait_s = self._rates.get_window_stats(rate, kind, key).reset_time - time.time()
                raise Busy(
                    f"{who} can send {rate.amount} {kind} a minute. "
                    f"Try again in {max(1, wait_s):.0f} s.",
                    retry_after_s=wait_s,
                )
        for rate, key, _ in shares:
            self._rates.hit(rate, kind, key)

    @contextmanager
    def _held_open(self, person: Person, *, is_counted: bool) -> Iterator[None]:
        shares = self._shares(person, self._limits.visitor_open_requests) if is_counted else []
        for key, most, who in shares:
            if self._open[key] >= most:
                raise Busy(
                    f"{who} can have {most} streams and other requests open at once. "
                    "Wait for one to end.",
                    retry_after_s=_OPEN_RETRY_S,
                )
        held = Counter(key for key, _, _ in shares)
        self._open += held
        try:
            yield
        finally:
            self._open -= held


def _ends_work(scope: Scope) -> bool:
    """Whoever is at a limit must still be able to stop and to delete."""
    return bool(scope["method"] == "DELETE" or scope["path"].endswith(("/stop", "/cancel")))


def _starts_work(scope: Scope) -> bool:
    if scope["method"] in ("GET", "HEAD"):
        # A link's file is encoded when it is fetched.
        return bool(scope["path"].startswith(("/api/links/", "/gradio_api/file=")))
    # The page asks this at every pause in typing.
    return not (_ends_work(scope) or scope["path"].endswith("/update/preview"))
