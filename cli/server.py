"""Putting the studio, the routes and the page together, and running them."""

import asyncio
import logging
import signal
import socket

import uvicorn
from fastapi import FastAPI

from api.app import create_app
from core.errors import VoiceboothError
from core.settings import Settings
from studio.studio import Studio, open_studio

_log = logging.getLogger(__name__)

_DRAIN_S = 8
_SWEEP_EVERY_S = 600


async def run_server(settings: Settings) -> None:
    with _listen(settings) as listener:
        async with open_studio(settings, serving=True) as studio:
            # Gradio takes seconds to import, so whatever can be refused is refused before it.
            from ui.page import mount_page

            app = create_app(studio)
            mount_page(app, studio)
            config = uvicorn.Config(
                app, log_level="warning", proxy_headers=False, timeout_graceful_shutdown=_DRAIN_S
            )
            # Uvicorn raises its signal again when it is done, and the studio has yet to close.
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda *_: None)
            server = uvicorn.Server(config)
            chores = asyncio.create_task(_chores(server, app, studio, listener))
            try:
                await server.serve([listener])
            finally:
                chores.cancel()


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
        while True:
            try:
                await asyncio.to_thread(studio.voices.store.sweep)
            except (OSError, VoiceboothError):
                _log.exception("Old uploads could not be deleted")
            await asyncio.sleep(_SWEEP_EVERY_S)


def _greet(settings: Settings, port: int, owner_key: str) -> None:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}"
    print(f"Voicebooth is at {address}", flush=True)
    if owner_key and not settings.api_key:
        print(f"Sign in as the owner: {address}/#key={owner_key}", flush=True)
