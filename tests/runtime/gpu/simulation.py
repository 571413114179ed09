"""The real supervisor on a simulated clock, over a machine whose engines are only bookkeeping."""

import asyncio
import itertools
import math
import os
import selectors
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from voicebooth.core.engine_settings import EngineSettings
from voicebooth.core.errors import VoiceboothError
from voicebooth.core.people import OWNER
from voicebooth.runtime.base import Waiting
from voicebooth.runtime.catalog import read_catalog
from voicebooth.runtime.gpu.cards import Card
from voicebooth.runtime.gpu.causes import StartFailed
from voicebooth.runtime.gpu.host_memory import host_estimate_gib
from voicebooth.runtime.gpu.machine import Address
from voicebooth.runtime.gpu.policy.budgets import Budgets
from voicebooth.runtime.gpu.policy.supervisor import Supervisor
from voicebooth.runtime.gpu.sizing import sized_for

BREEZE, INDEX2, INDEX25, VOXTRAL, GEPARD = MODELS = (
    "breeze-tts-2",
    "indextts-2",
    "indextts-2.5",
    "voxtral-tts",
    "gepard",
)
LONGEST_RUN_S = 40_000
# For stories about the rules, which need models that do not fit together on 24 GiB.
LARGE_BUDGETS_GIB = dict(zip(MODELS, (14, 20, 20, 20, 4), strict=True))


class _SkippingSelector(selectors.DefaultSelector):
    time = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "Everything waits for something that will never happen."
        self.time += timeout
        assert self.time < LONGEST_RUN_S, "Something never ended."
        return []


class _SimulatedLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        self._skipping = _SkippingSelector()
        super().__init__(self._skipping)

    def time(self):
        return self._skipping.time


def now():
    return asyncio.get_running_loop().time()


@dataclass(eq=False)
class Engine:
    machine: "Machine"
    name: str
    card_id: str
    uses_gib: float
    stock_settings: bool
    session: int
    host_gib: float
    speaking: int = 0
    dead: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def address(self):
        return Address(f"engine-{self.session}", "")

    async def listening(self):
        began, only_one = now(), self.machine.engines == [self]
        try:
            await asyncio.sleep(self.machine.load_s)
        finally:
            self.machine.loading_spans.append((began, now()))
            self.machine.silent_spans += [(began, now())] * only_one
        if self.machine.failures:
            raise self.machine.failures.pop(0)
        if self.dead.is_set():
            raise StartFailed("It exited while loading.")

    async def warm_up(self):
        await asyncio.sleep(self.machine.warm_s)

    async def is_alive(self):
        return not self.dead.is_set()

    async def died(self):
        await self.dead.wait()
        await asyncio.sleep(0.05)


@dataclass
class Machine:
    """What it must never see goes into `violations`."""

    cards_gib: tuple = (24,)
    load_s: float = 90
    warm_s: float = 0
    download_s: float = 0
    stop_s: float = 3
    in_container: bool = False
    host_gib: float = math.inf
    others_gib: dict = field(default_factory=dict)
    uses_gib: dict = field(default_factory=dict)
    failures: list = field(default_factory=list)
    engines: list = field(default_factory=list)
    history: list = field(default_factory=list)
    loading_spans: list = field(default_factory=list)
    silent_spans: list = field(default_factory=list)
    violations: list = field(default_factory=list)
    sessions: itertools.count = field(default_factory=lambda: itertools.count(1))

    @property
    def loaded(self):
        return {engine.name for engine in self.engines}

    def events(self, kind):
        return [name for _, what, name in self.history if what == kind]

    def times(self, kind):
        return [time for time, what, _ in self.history if what == kind]

    def crash(self, name):
        for engine in self.engines:
            if engine.name == name:
                engine.dead.set()

    async def cards(self):
        await asyncio.sleep(0.01)
        return [self._card(str(index)) for index in range(len(self.cards_gib))]

    async def free_host_gib(self):
        return self.host_gib - sum(engine.host_gib for engine in self.engines)

    async def download(self, entry, log):
        await asyncio.sleep(self.download_s)
        self.history.append((now(), "downloaded", entry.name))

    @asynccontextmanager
    async def run(self, entry, card, budget_gib, log):
        uses_gib = self.uses_gib.get(entry.name, entry.estimate_gib)
        host_gib = host_estimate_gib(entry)
        if self.engines and host_gib > await self.free_host_gib():
            self.violations.append(f"{entry.name} was started on a full machine at {now()}")
        if uses_gib > (free_gib := self._card(card.id).free_gib):
            if entry.least_gib <= free_gib and all(one.card_id != card.id for one in self.engines):
                self.history.append((now(), "ran out", entry.name))
                raise StartFailed("Too little memory.", out_of_memory=True)
            self.violations.append(f"{entry.name} was started without room at {now()}")
        session = next(self.sessions)
        engine = Engine(self, entry.name, card.id, uses_gib, not budget_gib, session, host_gib)
        self.engines.append(engine)
        self.history.append((now(), "start", entry.name))
        try:
            yield engine
        finally:
            if engine.speaking and not engine.dead.is_set():
                self.violations.append(f"{entry.name} was stopped while speaking at {now()}")
            engine.dead.set()
            self.history.append((now(), "stop", entry.name))
            try:
                await asyncio.sleep(self.stop_s)
            finally:
                self.engines.remove(engine)

    def _card(self, card_id):
        used = {one.session: one.uses_gib for one in self.engines if one.card_id == card_id}
        total = self.cards_gib[int(card_id)]
        free = total - self.others_gib.get(card_id, 0) - sum(used.values())
        return Card(card_id, "Simulated", total, free, {} if self.in_container else used)


@dataclass
class Outcome:
    waits: list = field(default_factory=list)
    error: VoiceboothError | None = None
    crashed: bool = False
    began_at: float | None = None

    @property
    def spoke(self):
        return self.began_at is not None and not self.crashed


@dataclass
class World:
    machine: Machine
    supervisor: Supervisor
    entries: dict
    takes: itertools.count = field(default_factory=itertools.count)

    async def speak(self, name, person=OWNER, for_s=5, weight=1, take_id=None):
        outcome = Outcome()
        try:
            async with aclosing(self.supervisor.borrow(name, person, weight, take_id)) as lease:
                async for event in lease:
                    if isinstance(event, Waiting):
                        outcome.waits.append(event.message)
                    else:
                        await self._use(name, event, for_s, outcome)
        except VoiceboothError as error:
            outcome.error = error
        return outcome

    async def take(self, name, person=OWNER, segments=10, gap_s=0.2):
        """A long take: one request after another, with a small gap between them."""
        outcomes, take_id = [], f"take-{next(self.takes)}"
        for _ in range(segments):
            outcomes.append(await self.speak(name, person, take_id=take_id))
            await asyncio.sleep(gap_s)
        return outcomes

    async def later(self, delay_s, work):
        await asyncio.sleep(delay_s)
        return await work

    async def _use(self, name, address, for_s, outcome):
        engine = next(one for one in self.machine.engines if one.address == address)
        outcome.began_at = now()
        engine.speaking += 1
        if engine.name != name or engine.speaking > self.entries[name].parallel:
            self.machine.violations.append(f"{name} was lent wrongly at {now()}")
        try:
            await asyncio.wait_for(engine.dead.wait(), for_s)
        except TimeoutError:
            return
        finally:
            engine.speaking -= 1
        outcome.crashed = bool(await self.supervisor.why_crashed(name, address, stalled=False))
        assert outcome.crashed


def simulate(story, machine=None, *, as_shipped=False, **settings):
    """Run `story(world)`, and fail on anything that the machine must never see.

    Only `as_shipped` do the models have their presets' budgets, and the size that the cards allow.
    """
    if not as_shipped:
        settings.setdefault("budget_gib", [f"{n}={gib}" for n, gib in LARGE_BUDGETS_GIB.items()])
    machine, settings = machine or Machine(), EngineSettings(**settings)

    async def main():
        supervisor = Supervisor(settings, machine, Budgets(Path(os.devnull, "never kept")))
        entries = read_catalog(settings)
        cards = [machine._card(str(index)) for index in range(len(machine.cards_gib))]
        for name in MODELS:
            entries[name] = sized_for(entries[name], cards if as_shipped else [])
            supervisor.add(entries[name])
        result = await story(World(machine, supervisor, entries))
        await supervisor.close()
        return result

    with asyncio.Runner(loop_factory=_SimulatedLoop) as runner:
        result = runner.run(main())
    assert not machine.violations
    assert not machine.engines
    return result
