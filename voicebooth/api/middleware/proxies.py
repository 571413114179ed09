"""Standing behind a proxy: the visitor's real address, and a path prefix."""

import logging

from starlette.datastructures import Headers
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from voicebooth.core.settings import Settings

_log = logging.getLogger(__name__)


class BehindProxy:
    """The page's addresses are all relative, so a prefix only has to be taken off."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._trusting = ProxyHeadersMiddleware(app, settings.trusted_proxies)  # type: ignore[arg-type]
        self._prefix = settings.root_path
        self._may_warn = not settings.trusted_proxies

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            self._warn_once(scope)
            if self._prefix and scope["path"] == self._prefix:
                folder = f"./{self._prefix.rpartition('/')[2]}/"
                await RedirectResponse(folder)(scope, receive, send)
                return
            if scope["path"].startswith(f"{self._prefix}/"):
                scope["path"] = scope["path"].removeprefix(self._prefix)
        await self._trusting(scope, receive, send)  # type: ignore[arg-type]

    def _warn_once(self, scope: Scope) -> None:
        if self._may_warn and "x-forwarded-for" in Headers(scope=scope):
            self._may_warn = False
            _log.warning(
                "Requests are forwarded by %s, so all visitors share that address's limits. "
                "If it is your proxy, name it in VOICEBOOTH_TRUSTED_PROXIES.",
                scope["client"][0],
            )
