"""Putting the studio, the routes and the page together, and running them."""

import asyncio
import gc
import logging
import math
import os
import signal
import socket
import sqlite3
import sys
from urllib.parse import quote

import psutil
import uvicorn
from fastapi import FastAPI

from voicebooth.api.app import create_app
from voicebooth.api.middleware.logs import start_logging
from voicebooth.core.errors import VoiceboothError
from voicebooth.core.settings import Settings
from voicebooth.studio.expiry import expire
from voicebooth.studio.showcase.upkeep import Upkeep
from voicebooth.studio.studio import Studio, open_studio

_log = logging.getLogger(__name__)

# After the drain, for the takes that were cut short to be stored and to tell their clients.
_LAST_WORDS_S = 2
_SAFE_KEY_CHARS = 16
_SWEEP_EVERY_S = 60
# The event loop can wait this long for a busy thread after each read or write. Python's is 5 ms.
_THREAD_TURN_S = 0.0002
# Longer than most clients and proxies keep an idle connection, or a request may meet its closing.
# Uvicorn's own 5 s is just what httpx, and so OpenAI's library, allows.
_KEEP_ALIVE_S = 75
# A browser keeps up to six connections, and a service usually starts with room for 1,024.
_OPEN_FILES = 65_536


class _Server(uvicorn.Server):
    """On SIGTERM it takes no new requests, and gives running takes a while to finish."""

    def __init__(self, app: FastAPI, studio: Studio) -> None:
        self._studio = studio
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            proxy_headers=False,
            ws="none",
            timeout_keep_alive=_KEEP_ALIVE_S,
            timeout_graceful_shutdown=math.ceil(studio.settings.drain_s + _LAST_WORDS_S),
        )
        super().__init__(config)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        asyncio.get_running_loop().call_later(self._studio.settings.drain_s, self._interrupt)
        await super().shutdown(sockets)

    def _interrupt(self) -> None:
        for job in self._studio.jobs.values():
            job.stop("interrupted")


async def run_server(settings: Settings) -> None:
    start_logging()
    sys.setswitchinterval(_THREAD_TURN_S)
    _make_room_for_connections()
    with _listen(settings) as listener:
        async with open_studio(settings, serving=True) as studio:
            # Building the app takes one core for seconds, so Piper's voice loads on another.
            await studio.pool.begin_loading()
            app = _build_app(studio)
            # Uvicorn raises its signal again when it is done, and the studio has yet to close.
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda *_: None)
            server = _Server(app, studio)
            chores = asyncio.create_task(_chores(server, app, studio, listener))
            try:
                await server.serve([listener])
            finally:
                chores.cancel()


def _build_app(studio: Studio) -> FastAPI:
    # What is made here lasts. Left to the collector, each walk through it would halt every stream.
    gc.disable()
    app = create_app(studio)
    # Gradio takes seconds to import, so whatever can be refused is refused before it.
    from voicebooth.page.mount import mount_page

    mount_page(app, studio)
    gc.freeze()
    gc.enable()
    return app


def _make_room_for_connections() -> None:
    if sys.platform == "linux":
        process = psutil.Process()
        allowed, most = process.rlimit(psutil.RLIMIT_NOFILE)
        process.rlimit(psutil.RLIMIT_NOFILE, (max(allowed, min(most, _OPEN_FILES)), most))


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        raise VoiceboothError(
            f"Cannot listen on {settings.host}, port {settings.port}: {error.strerror}. "
            "Choose another with --host or --port."
        ) from error
    # Connections inherit this. Without it, a small first chunk can wait 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def _chores(
    server: uvicorn.Server, app: FastAPI, studio: Studio, listener: socket.socket
) -> None:
    while not server.started:
        await asyncio.sleep(0.01)
    _greet(studio.settings, listener.getsockname()[1], app.state.gate.owner_key)
    async with asyncio.TaskGroup() as group:
        group.create_task(studio.pool.warm_up())
        if studio.settings.is_public and studio.settings.showcase and not studio.settings.closed:
            group.create_task(Upkeep(studio).run())
        while True:
            await studio.checkpoints.follow()
            await studio.usage.save()
            try:
                await expire(studio)
            except VoiceboothError as error:
                _log.error("Old data could not be deleted. %s", error.message)
            except (OSError, sqlite3.Error):
                _log.exception("Old data could not be deleted")
            await asyncio.sleep(min(_SWEEP_EVERY_S, 3600 * studio.settings.visitor_expiry_h))


def _greet(settings: Settings, port: int, owner_key: str) -> None:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}"
    print(f"Voicebooth is at {address}", flush=True)
    if 0 < len(owner_key) < _SAFE_KEY_CHARS:
        _log.warning("VOICEBOOTH_API_KEY could be guessed. Give it %d characters.", _SAFE_KEY_CHARS)
    if owner_key and not settings.api_key:
        if space := os.environ.get("SPACE_HOST"):
            address = f"https://{space.partition(',')[0]}"
        print(f"Sign in as the owner: {address}/#key={quote(owner_key, safe='')}", flush=True)
