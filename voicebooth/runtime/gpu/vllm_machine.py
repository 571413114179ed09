"""This machine, where an engine is a `vllm serve` process."""

import asyncio
import json
import os
import secrets
import signal
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

import httpx

from voicebooth.core.engine_settings import EngineSettings
from voicebooth.core.errors import EngineError
from voicebooth.core.tasks import side_by_side
from voicebooth.models.modes import concurrent_requests, mode_requests
from voicebooth.models.request import SpeechRequest
from voicebooth.runtime.catalog import Entry
from voicebooth.runtime.client import OmniClient
from voicebooth.runtime.gpu.cards import Card, read_cards
from voicebooth.runtime.gpu.causes import Cause, StartFailed, explain
from voicebooth.runtime.gpu.host_memory import read_host_memory
from voicebooth.runtime.gpu.log import EngineLog
from voicebooth.runtime.gpu.machine import Address
from voicebooth.runtime.gpu.preflight.check import fault_in
from voicebooth.runtime.gpu.preflight.models import check_model
from voicebooth.runtime.gpu.process import command, download
from voicebooth.runtime.gpu.process.child import Child, running

_STARTING_POLL_S = 0.25
_HEALTH_EVERY_S = 5
_HEALTH_WAIT_S = 10
# A busy engine may be slow to answer; one that never answers is hung.
_SILENCES_ALLOWED = 6
_LAST_WORDS_S = 0.3


class VllmMachine:
    def __init__(self, settings: EngineSettings, vllm: str) -> None:
        self._settings = settings
        self._vllm = vllm

    async def cards(self) -> list[Card]:
        return await asyncio.to_thread(read_cards)

    async def free_host_gib(self) -> float:
        return (await asyncio.to_thread(read_host_memory)).free_gib

    async def download(self, entry: Entry, log: EngineLog) -> None:
        # Other models' weights may have filled the disk since the app started.
        check = await asyncio.to_thread(lambda: check_model(entry, read_cards()))
        if fault := fault_in([check], self._settings):
            raise StartFailed(f"{entry.title} could not start.", advice=fault)
        if not self._settings.download_weights:
            return
        others = json.dumps(entry.launch.also_fetches)
        program = [sys.executable, "-P", download.__file__, entry.weights, others]
        async with running(program, {**os.environ, "HF_HUB_DISABLE_PROGRESS_BARS": "1"}, log) as it:
            status = await it.ended()
        if status:
            raise _failure(entry, log, "its weights could not be downloaded")

    @asynccontextmanager
    async def run(
        self, entry: Entry, card: Card, budget_gib: float | None, log: EngineLog
    ) -> AsyncIterator["VllmEngine"]:
        port = _free_port()
        address = Address(f"http://127.0.0.1:{port}", secrets.token_hex(16))
        share = None if budget_gib is None else budget_gib / card.total_gib
        start_s, state_dir = self._settings.engine_start_s, self._settings.engine_state_dir
        arguments = await asyncio.to_thread(
            command.arguments, entry, port, share, start_s, state_dir, card
        )
        environment = command.environment(entry, self._vllm, card, address.key)
        log.add(f"Starting on GPU {card.id}: vllm {' '.join(arguments)}")
        async with (
            httpx.AsyncClient(base_url=address.url, trust_env=False) as http,
            running([self._vllm, *arguments], environment, log) as child,
        ):
            yield VllmEngine(entry, self._settings, address, child.session, child, http, log)


@dataclass
class VllmEngine:
    _entry: Entry
    _settings: EngineSettings
    address: Address
    session: int
    _child: Child
    _http: httpx.AsyncClient
    _log: EngineLog

    async def listening(self) -> None:
        while self._child.status is None:
            if await self._healthy():
                return
            await asyncio.sleep(_STARTING_POLL_S)
        raise await self._failed("its engine exited while loading")

    async def warm_up(self) -> None:
        """The health check passes with parts missing, so only audio in every mode counts.

        Some stages fail only when requests reach them together, so the places are filled too.
        """
        preset, settings = self._entry.preset, self._settings
        alone = await asyncio.to_thread(mode_requests, preset, settings)
        rounds = {mode: [request] for mode, request in alone.items()}
        together = await asyncio.to_thread(
            concurrent_requests, preset, settings, self._entry.parallel
        )
        rounds[f"{len(together)} requests at once"] = together
        url, key = self.address.url, self.address.key
        client = OmniClient(preset, url, stall_s=settings.engine_start_s, key=key, launched=True)

        async def speak(request: SpeechRequest) -> None:
            # The client raises unless audio comes.
            async for _ in client.speak(request):
                pass

        async with AsyncExitStack() as stack:
            stack.push_async_callback(client.close)
            for name, requests in rounds.items():
                try:
                    await side_by_side(len(requests), speak, requests)
                except EngineError as error:
                    self._log.add(error.message)
                    raise await self._failed(f"its warm-up failed ({name})") from error

    async def is_alive(self) -> bool:
        return self._child.status is None and await self._healthy() is not False

    async def died(self) -> None:
        silences = 0
        while silences < _SILENCES_ALLOWED:
            try:
                status = await asyncio.wait_for(self._child.ended(), _HEALTH_EVERY_S)
            except TimeoutError:
                if (healthy := await self._healthy()) is False:
                    break
                silences = 0 if healthy else silences + 1
            else:
                self._log.add(_describe_exit(status))
                return
        self._log.add("The engine failed its health check.")

    async def _healthy(self) -> bool | None:
        """None where it did not answer in time."""
        try:
            return (await self._http.get("/health", timeout=_HEALTH_WAIT_S)).is_success
        except httpx.TimeoutException:
            return None
        except httpx.HTTPError:
            return False

    async def _failed(self, what: str) -> StartFailed:
        # The line that tells why may still be in the pipe.
        await asyncio.sleep(_LAST_WORDS_S)
        if self._child.status is not None:
            self._log.add(_describe_exit(self._child.status))
        return _failure(self._entry, self._log, what)


def _failure(entry: Entry, log: EngineLog, otherwise: str) -> StartFailed:
    stock = entry.weights == entry.preset.hub_id
    page = f"huggingface.co/{entry.weights}" if stock else "the checkpoint's page on the hub"
    return explain(entry.title, page, log.causes, Cause("", otherwise, log.crash_advice))


def _describe_exit(status: int) -> str:
    names = {128 + number.value: number.name for number in signal.Signals}
    how = f"was ended by {names[status]}" if status in names else f"exited with status {status}"
    return f"The engine {how}."


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])
