"""Every engine that the app can speak through, by name."""

import asyncio
import logging
import re
from collections.abc import AsyncGenerator, AsyncIterator, Iterable, Mapping
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, nullcontext
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from voicebooth.core.audio import Audio
from voicebooth.core.errors import (
    Busy,
    EngineError,
    EngineFailed,
    EngineRefused,
    EngineUnavailable,
    InvalidInput,
    VoiceboothError,
)
from voicebooth.core.people import OWNER, Person
from voicebooth.core.settings import Settings
from voicebooth.core.text import LETTERS_PER_S, expected_duration_s
from voicebooth.facts.schema import Preset
from voicebooth.models import request_types
from voicebooth.models.request import SpeechRequest
from voicebooth.reading.spelling import load_rules
from voicebooth.runtime.announcement import announcing, with_announced
from voicebooth.runtime.base import Engine, EngineStatus, Finished, SpeechEvent
from voicebooth.runtime.catalog import Entry, checkpoint, no_such_model, read_catalog, resolve_all
from voicebooth.runtime.client import OmniClient
from voicebooth.runtime.outside.client import OutsideClient
from voicebooth.runtime.piper import PiperEngine
from voicebooth.runtime.playback import Need, Playback
from voicebooth.runtime.queue import FairQueue
from voicebooth.runtime.reports import Action, Counters, ModelReport, Overview

if TYPE_CHECKING:
    from voicebooth.runtime.gpu.shared import SharedGpu

# A URL, a path or a network address.
_PLACE = re.compile(r"\w+://\S+|(?<!\w)/[\w.-]+/\S*|\b\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?")

_logger = logging.getLogger(__name__)


class EnginePool:
    """A name is a model's id, or that of a checkpoint or an outside server, in any letter case."""

    def __init__(self, settings: Settings, entries: dict[str, Entry]) -> None:
        self._settings = settings
        self._entries = entries
        self._public = [name for name, entry in entries.items() if not entry.preset.outside]
        self._pinned = resolve_all(settings.pinned, entries)
        self._at_start = resolve_all([*settings.pinned, *settings.models], entries)
        self._piper = PiperEngine()
        # The takes that each engine has in hand, by their ids.
        self._takes: dict[str, dict[str, Playback]] = {name: {} for name in entries}
        # Piper and the attached engines. The others come and go on the GPU.
        self._standing: dict[str, tuple[Engine, FairQueue]] = {
            name: (self._engine(entry), FairQueue(entry.title, entry.parallel))
            for name, entry in entries.items()
            if not entry.needs_gpu
        }

    def names(self, person: Person = OWNER) -> list[str]:
        return list(self._entries if person.is_owner else self._public)

    def resolve(self, name: str, person: Person = OWNER) -> str:
        """The proper spelling of a name, or `NotFound`.

        An outside server may cost money, so for a visitor there is none. All speech passes here.
        """
        if (proper := name.strip().lower()) not in self.names(person):
            outside = [each for each in self._entries if each not in self._public]
            raise no_such_model(name, self._public, outside).told_to(person)
        return proper

    def preset(self, name: str, person: Person = OWNER) -> Preset:
        """The model behind a name, or `NotFound`."""
        return self._entries[self.resolve(name, person)].preset

    @property
    def added(self) -> dict[str, Entry]:
        return {name: entry for name, entry in self._entries.items() if entry.is_added}

    def checkpoint(self, name: str, source: str) -> Entry:
        """One that `add` would take."""
        return replace(checkpoint(name.strip().lower(), source, self._entries), is_added=True)

    async def add(self, entry: Entry) -> None:
        name = entry.name
        if not entry.needs_gpu:
            self._standing[name] = self._engine(entry), FairQueue(entry.title, entry.parallel)
        elif "_launched" in vars(self):
            await self._gpu.add(self._sized([entry])[name])
        self._takes[name] = {}
        self._entries[name] = entry
        self._public.append(name)

    async def remove(self, name: str) -> None:
        """Only what was added is removed. It must have no take in hand."""
        if name not in self.added:
            return
        self._public.remove(name)
        del self._entries[name], self._takes[name]
        if standing := self._standing.pop(name, None):
            await standing[0].close()
        elif "_launched" in vars(self):
            await self._gpu.remove(name)

    def identity(self, name: str) -> str:
        """It changes when what speaks under the name does, and holds no key. It may read a disk."""
        return self.entry(name).identity

    def title(self, name: str) -> str:
        return self.entry(name).title

    def parallel(self, name: str) -> int:
        entry = self.entry(name)
        return (self._launched[entry.name] if entry.needs_gpu else entry).parallel

    def has_engine(self, name: str) -> bool:
        """Whether one is attached or can be launched. It asks no engine."""
        name = self.resolve(name)
        return name in self._standing or not self._gpu.obstacle_for(name)

    async def status(self, name: str, person: Person) -> EngineStatus:
        name = self.resolve(name, person)
        if name in self._standing:
            return (await self._standing[name][0].status()).told_to(person)
        if absence := await self._absence(name):
            return EngineStatus.of("absent", absence.told_to(person))
        try:
            return await (await self._gpu.lender()).status(name, person)
        except VoiceboothError as error:
            return EngineStatus.of("failed", error.told_to(person))

    def check_room(self, name: str, person: Person) -> None:
        """Refuse a visitor one more take, with `Busy`, where too many wait for the engine."""
        takes = self._takes[self.resolve(name)].values()
        theirs = sum(t.person.counted_as == person.counted_as and not t.begun for t in takes)
        waiting, limit = len(takes) - self.parallel(name), self._settings.queue_limit
        if not person.is_owner and (waiting >= limit or theirs >= max(1, limit // 2)):
            raise Busy(
                f"Too many requests are waiting for {self.title(name)}. "
                "Try again in a few seconds.",
                retry_after_s=5,
            )

    def enrol(self, name: str, person: Person, take_id: str, text: str) -> Playback:
        """Count a take as in hand until its playback's `end`. `text` is what it has to say."""
        # A Chinese character is three bytes, and takes about as long as that many letters.
        length_s = len(text.encode(errors="replace")) / LETTERS_PER_S
        takes = self._takes[self.resolve(name)]
        playback = takes[take_id] = Playback(person, length_s, self.preset(name).streams)

        def forget(_: Playback) -> None:
            if takes.get(take_id) is playback:
                del takes[take_id]

        playback.on_end.add(forget)
        return playback

    async def speak(
        self, name: str, request: SpeechRequest, person: Person, *, take_id: str | None = None
    ) -> AsyncGenerator[SpeechEvent]:
        """Every wait comes as a `Waiting`. A GPU in use by others is `Busy`.

        The requests of one take may all finish before their model is unloaded.
        """
        name = self.resolve(name, person)
        playback = self._takes[name].get(take_id or "")
        length_s = expected_duration_s(request.text) / request.pace
        try:
            with playback.needing(length_s) if playback else nullcontext() as need:
                if name in self._standing:
                    events = self._speak_in_turn(name, request, person, need)
                elif absence := await self._absence(name):
                    raise absence.told_to(person)
                else:
                    events = self._gpu.speak(name, request, person, take_id, need)
                async with aclosing(events):
                    async for event in events:
                        if need and isinstance(event, Audio):
                            need.add_audio(event.duration_s)
                        elif need and isinstance(event, Finished):
                            need.is_whole = True
                        yield event
        except (EngineFailed, EngineRefused) as error:
            if person.is_owner:
                raise
            # These quote the engine's own words.
            raise type(error)(_PLACE.sub("[removed]", error.reason)) from error
        except EngineError as error:
            if person.is_owner or not error.advice:
                raise
            raise error.told_to(person) from error

    async def control(self, name: str, action: Action) -> None:
        """Begin to load, unload, pin or unpin a model. For the owner only."""
        name = self.resolve(name)
        if name in self._standing:
            raise InvalidInput(
                f"{self.title(name)} does not run on this machine's GPU, so there is nothing "
                f"to {action}."
            )
        if absence := await self._absence(name):
            raise absence
        await (await self._gpu.lender()).control(name, action)

    async def overview(self, person: Person) -> Overview:
        """Every model's state. Only the owner is told of cards, counts and logs."""
        reports = await asyncio.gather(*(self._report(name, person) for name in self.names(person)))
        if not person.is_owner:
            return Overview(models=reports)
        added = {name: entry.source.partition(":")[2] for name, entry in self.added.items()}
        for report in reports:
            report.added = added.get(report.name)
        if obstacle := self._gpu.obstacle:
            return Overview(models=reports, obstacle=obstacle, has_gpu=self._gpu.faults.has_gpu)
        shared = await (await self._gpu.lender()).overview()
        launched = {
            model.name: model.model_copy(update={"added": added.get(model.name)})
            for model in shared.models
            if model.name in self._entries
            and model.name not in self._standing
            and self.has_engine(model.name)
        }
        models = [launched.get(report.name, report) for report in reports]
        return Overview(cards=shared.cards, models=models)

    async def launch_report(self, name: str) -> ModelReport | None:
        """The owner's view of a model that is launched here. It asks no engine."""
        if not (self.entry(name).needs_gpu and self.has_engine(name)):
            return None
        models = (await (await self._gpu.lender()).overview()).models
        return next((model for model in models if model.name == self.resolve(name)), None)

    def counters(self) -> dict[str, Counters]:
        """By name. Loads, swaps and crashes count only in the process that supervises."""
        standing = {
            name: Counters(waiting=queue.waiting, speaking=queue.speaking)
            for name, (_, queue) in self._standing.items()
        }
        return {name: Counters() for name in self._entries} | self._gpu.counters() | standing

    async def take_charge(self) -> None:
        """Supervise this machine's engines from now on, unless another process already does."""
        await self._gpu.faults.refresh()
        self._report_faults()
        if not self._gpu.obstacle:
            try:
                await self._gpu.lender()
            except EngineUnavailable as error:
                # Piper and attached engines still work, and each request tries again.
                _logger.warning("%s", error.message)

    async def begin_loading(self) -> None:
        """Start the part of `warm_up` that goes on in a thread, even while the loop is blocked."""
        await self._piper.begin_loading()

    async def warm_up(self) -> None:
        """What a server does in the background once it is listening."""
        await asyncio.gather(self._piper.warm_up(), self._load_at_start())
        for name, entry in list(self._entries.items()):
            if entry.preset.reading.spell and (entry.url or name in self._at_start):
                await asyncio.to_thread(load_rules, entry.preset.languages)

    async def close(self) -> None:
        if "_gpu" in vars(self):
            await self._gpu.close()
        for engine, _ in self._standing.values():
            await engine.close()

    @cached_property
    def _gpu(self) -> "SharedGpu":
        # A command that speaks with Piper or an attached engine never pays for this import.
        from voicebooth.runtime.gpu.shared import SharedGpu

        return SharedGpu(self._settings, self._launched, self._pinned)

    @cached_property
    def _launched(self) -> dict[str, Entry]:
        return self._sized(self._entries.values())

    @staticmethod
    def _sized(entries: Iterable[Entry]) -> dict[str, Entry]:
        from voicebooth.runtime.gpu.cards import read_cards
        from voicebooth.runtime.gpu.sizing import sized_for

        cards = read_cards()
        return {entry.name: sized_for(entry, cards) for entry in entries if entry.needs_gpu}

    def entry(self, name: str) -> Entry:
        return self._entries[self.resolve(name)]

    def _engine(self, entry: Entry) -> Engine:
        if not entry.url:
            return self._piper
        stall_s = self._settings.engine_stall_s
        if entry.preset.outside:
            return OutsideClient(entry, stall_s)
        return OmniClient(entry.preset, entry.url, stall_s=stall_s, key=entry.key)

    async def _speak_in_turn(
        self, name: str, request: SpeechRequest, person: Person, need: Need | None
    ) -> AsyncGenerator[SpeechEvent]:
        engine, queue = self._standing[name]
        with queue.join(person, request.weight, need) as ticket:
            async with aclosing(queue.wait(ticket)) as waits:
                async for waiting in waits:
                    yield waiting
            async with aclosing(engine.speak(request)) as events:
                async for event in events:
                    yield event

    async def _load_at_start(self) -> None:
        for name in self._at_start:
            if name in self._standing:
                continue
            try:
                if absence := await self._absence(name):
                    raise absence
                await self._gpu.preload(name)
            except VoiceboothError as error:
                _logger.warning("%s", error.message)

    async def _report(self, name: str, person: Person) -> ModelReport:
        entry, status = self._entries[name], await self.status(name, person)
        return ModelReport(
            name=name,
            title=entry.title,
            where=entry.where,
            state=status.state,
            message=status.message,
            label=status.label,
            counters=self.counters()[name] if person.is_owner else None,
        )

    async def _absence(self, name: str) -> EngineUnavailable | None:
        """Why a model that is not attached cannot be launched either."""
        await self._gpu.faults.refresh(name)
        if not (obstacle := self._gpu.obstacle_for(name)):
            return None
        way_out = (
            "Or" if self._gpu.faults.has_gpu else "Run `make run-gpu` on a machine with one, or"
        )
        return EngineUnavailable(
            f"{self.title(name)} has no engine here.",
            advice=f"{obstacle} {way_out} attach an engine with `--engine {name}=URL`.",
        )

    def _report_faults(self) -> None:
        """A machine with no GPU is an ordinary way to run, and gets no warning."""
        if not self._gpu.faults.has_gpu:
            return
        titles: dict[str, list[str]] = {}
        for name, entry in self._entries.items():
            if entry.needs_gpu and (obstacle := self._gpu.obstacle_for(name)):
                titles.setdefault(obstacle, []).append(entry.title)
        for obstacle, stopped in titles.items():
            _logger.warning("%s cannot start here. %s", ", ".join(stopped), obstacle)


@asynccontextmanager
async def open_pool(
    settings: Settings, added: Mapping[str, str] = {}, *, serving: bool = False
) -> AsyncIterator[EnginePool]:
    """A server offers its engines to commands that run beside it, and a command takes them up."""
    # A model whose files do not agree stops the start, and not its first request.
    request_types()
    entries = read_catalog(settings, added)
    if not serving:
        entries = with_announced(settings.data_dir, entries)
    async with AsyncExitStack() as stack:
        pool = EnginePool(settings, entries)
        stack.push_async_callback(pool.close)
        if serving:
            stack.enter_context(announcing(settings.data_dir, entries))
            await pool.take_charge()
        yield pool
