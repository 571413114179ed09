"""Speaking through this machine's GPUs, whichever process supervises them."""

import asyncio
import time
from collections.abc import AsyncGenerator, Collection
from contextlib import AsyncExitStack, aclosing, suppress

from filelock import FileLock, Timeout

from voicebooth.core.engine_settings import EngineSettings
from voicebooth.core.errors import (
    EngineError,
    EngineFailed,
    EngineRefused,
    EngineStalled,
    EngineUnavailable,
)
from voicebooth.core.people import Person
from voicebooth.models.request import SpeechRequest
from voicebooth.runtime.base import SpeechEvent, Waiting
from voicebooth.runtime.catalog import Entry
from voicebooth.runtime.client import OmniClient
from voicebooth.runtime.gpu.lending.guest import Guest, HostGone
from voicebooth.runtime.gpu.lending.host import FINISH_S, hosting
from voicebooth.runtime.gpu.machine import Address
from voicebooth.runtime.gpu.policy.budgets import Budgets
from voicebooth.runtime.gpu.policy.supervisor import Supervisor
from voicebooth.runtime.gpu.preflight.faults import Faults
from voicebooth.runtime.gpu.process.command import find_vllm
from voicebooth.runtime.gpu.process.guard import STOP_GRACE_S
from voicebooth.runtime.gpu.vllm_machine import VllmMachine
from voicebooth.runtime.playback import Need
from voicebooth.runtime.reports import Counters

_ELECTION_TRIES = 20
_ELECTION_POLL_S = 0.1
_HANDOVER_S = FINISH_S + STOP_GRACE_S + 20


class SharedGpu:
    """Whoever holds the lock supervises. The kernel frees it when that process ends."""

    def __init__(
        self, settings: EngineSettings, entries: dict[str, Entry], pinned: Collection[str]
    ) -> None:
        self._pinned = pinned
        self._settings = settings
        self._entries = entries
        self._folder = settings.engine_state_dir.expanduser()
        self._note = self._folder / "supervisor.json"
        self._supervisor: Supervisor | None = None
        self._electing = asyncio.Lock()
        self._clients: dict[str, tuple[Address, OmniClient]] = {}
        self._stack = AsyncExitStack()
        self.faults = Faults(settings, entries)

    @property
    def own_obstacle(self) -> str | None:
        """Why this process could not launch an engine itself."""
        return self.faults.of_machine()

    @property
    def obstacle(self) -> str | None:
        """Why no engine can be had, neither from this process nor from another."""
        return self.own_obstacle if self.own_obstacle and not self._hosted_elsewhere() else None

    def obstacle_for(self, name: str) -> str | None:
        """The same for one model, with what to install or change."""
        return self.obstacle if self.own_obstacle else self.faults.of_model(name)

    async def lender(self) -> Supervisor | Guest:
        if self._supervisor:
            return self._supervisor
        async with self._electing:
            for _ in range(_ELECTION_TRIES):
                if self._supervisor or (not self.own_obstacle and await self._take_over()):
                    assert self._supervisor
                    return self._supervisor
                if self._hosted_elsewhere():
                    return Guest(self._note, self._entries)
                await asyncio.sleep(_ELECTION_POLL_S)
        raise HostGone("Another Voicebooth is still stopping its engines. Try again.")

    async def speak(
        self,
        name: str,
        request: SpeechRequest,
        person: Person,
        take_id: str | None = None,
        need: Need | None = None,
    ) -> AsyncGenerator[SpeechEvent]:
        async with aclosing(self._borrow(name, person, request.weight, take_id, need)) as lease:
            async for address in lease:
                if isinstance(address, Waiting):
                    yield address
                    continue
                try:
                    async with aclosing(self._client(name, address).speak(request)) as events:
                        async for event in events:
                            yield event
                except EngineError as error:
                    await self._raise_if_crashed(name, address, error)
                    raise

    async def preload(self, name: str) -> None:
        """Waits, as a request does, for a supervisor that is ending to hand over."""
        deadline = time.monotonic() + _HANDOVER_S
        while True:
            try:
                return await (await self.lender()).preload(name, name in self._pinned)
            except HostGone:
                if self.own_obstacle or time.monotonic() > deadline:
                    raise
            await asyncio.sleep(_ELECTION_POLL_S)

    async def add(self, entry: Entry) -> None:
        await self.faults.change(entry.name, entry)
        if self._supervisor:
            # A command beside us may have lent the name to other weights.
            self._supervisor.retire(entry.name, unless=entry)
            self._supervisor.add(entry)

    async def remove(self, name: str) -> None:
        await self.faults.change(name, None)
        if self._supervisor:
            self._supervisor.retire(name)

    def counters(self) -> dict[str, Counters]:
        return self._supervisor.counters() if self._supervisor else {}

    async def close(self) -> None:
        await self._stack.aclose()
        for _, client in self._clients.values():
            await client.close()

    async def _borrow(
        self, name: str, person: Person, weight: int, take_id: str | None, need: Need | None
    ) -> AsyncGenerator[Waiting | Address]:
        """A request that is still waiting when the supervisor ends goes to the next one."""
        deadline = None
        while True:
            try:
                lender = await self.lender()
                if isinstance(lender, Supervisor):
                    lease = lender.borrow(name, person, weight, take_id, need)
                else:
                    lease = lender.borrow(name, person, weight, take_id)
                async with aclosing(lease):
                    async for event in lease:
                        deadline = None
                        yield event
                return
            except HostGone:
                deadline = deadline or time.monotonic() + _HANDOVER_S
                if self.own_obstacle or time.monotonic() > deadline:
                    raise
            yield Waiting("Waiting for another Voicebooth to hand over the GPU")
            await asyncio.sleep(_ELECTION_POLL_S)

    async def _raise_if_crashed(self, name: str, address: Address, error: EngineError) -> None:
        if isinstance(error, EngineRefused):
            return
        stalled = isinstance(error, EngineStalled)
        if why := await (await self.lender()).why_crashed(name, address, stalled):
            raise EngineFailed(
                f"The {self._entries[name].title} engine crashed while speaking. "
                "It is being restarted: try again.",
                advice=why,
            ) from error

    def _client(self, name: str, address: Address) -> OmniClient:
        known = self._clients.get(name)
        if known and known[0] == address:
            return known[1]
        preset, stall_s = self._entries[name].preset, self._settings.engine_stall_s
        client = OmniClient(preset, address.url, stall_s=stall_s, key=address.key, launched=True)
        # The old one's engine has gone, and its connections with it.
        self._clients[name] = address, client
        return client

    def _hosted_elsewhere(self) -> bool:
        if not self._note.exists():
            return False
        with suppress(Timeout), self._lock():
            return False
        return True

    def _lock(self) -> FileLock:
        return FileLock(self._folder / "supervisor.lock", timeout=0, thread_local=False)

    async def _take_over(self) -> bool:
        vllm = find_vllm(self._settings) or "vllm"
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            async with AsyncExitStack() as stack:
                stack.enter_context(self._lock())
                budgets = Budgets(self._folder / "budgets.json")
                supervisor = Supervisor(self._settings, VllmMachine(self._settings, vllm), budgets)
                stack.push_async_callback(supervisor.close)
                for entry in self._entries.values():
                    supervisor.add(entry, pinned=entry.name in self._pinned)
                await stack.enter_async_context(hosting(supervisor, self._note))
                self._supervisor, self._stack = supervisor, stack.pop_all()
        except Timeout:
            return False
        except OSError as error:
            raise EngineUnavailable(
                f"Engines cannot be launched, because their state cannot be written "
                f"({error.strerror}).",
                advice="Set VOICEBOOTH_ENGINE_STATE_DIR to a folder that can be.",
            ) from error
        return True
