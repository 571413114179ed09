"""Lends this machine's engines to requests, loading and stopping models as they are wanted."""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager

from voicebooth.core.engine_settings import EngineSettings
from voicebooth.core.errors import Conflict, EngineUnavailable, NotFound
from voicebooth.core.people import OWNER, SHOWCASE, Person
from voicebooth.runtime.base import EngineStatus, Waiting
from voicebooth.runtime.catalog import Entry
from voicebooth.runtime.gpu.machine import Address, Machine
from voicebooth.runtime.gpu.policy import NoRoom, describe
from voicebooth.runtime.gpu.policy.budgets import Budgets
from voicebooth.runtime.gpu.policy.lifecycle import failed_lately, failure_for
from voicebooth.runtime.gpu.policy.planner import Planner
from voicebooth.runtime.gpu.policy.slot import Claim, Slot
from voicebooth.runtime.playback import Need, now
from voicebooth.runtime.queue import FairQueue, wait_for
from voicebooth.runtime.reports import Action, Counters, Overview

_NEWS_EVERY_S = 1


class Supervisor:
    def __init__(self, settings: EngineSettings, machine: Machine, budgets: Budgets) -> None:
        self._machine = machine
        self._budgets = budgets
        self._slots: dict[str, Slot] = {}
        self._closed = False
        self._planner = Planner(settings, machine, budgets, self._slots.values())
        self._planning = asyncio.create_task(self._planner.run())

    def add(self, entry: Entry, *, pinned: bool = False) -> None:
        """Make a model known. Nothing is loaded."""
        if slot := self._slots.get(entry.name):
            if slot.entry.source != entry.source:
                raise Conflict(
                    f"The running Voicebooth has another checkpoint called {entry.name}. "
                    "Give this one a new name."
                )
            return
        queue = FairQueue(entry.title, entry.parallel)
        measured_gib, load_s = self._budgets.measured_gib(entry), self._budgets.load_s(entry)
        self._slots[entry.name] = Slot(entry, queue, measured_gib, load_s=load_s, pinned=pinned)

    def retire(self, name: str, unless: Entry | None = None) -> None:
        """Free the name at once. Its engine stays until another process's requests have ended."""
        if not (slot := self._slots.get(name)) or (unless and unless.source == slot.entry.source):
            return
        del self._slots[name]
        slot.pinned = False
        self._unload(slot)
        if slot.task:
            self._slots[key := f"{name} {id(slot)}"] = slot
            slot.task.add_done_callback(lambda _: self._slots.pop(key))
        self._planner.wake()

    async def borrow(
        self,
        name: str,
        person: Person,
        weight: int,
        take_id: str | None = None,
        need: Need | None = None,
    ) -> AsyncGenerator[Waiting | Address]:
        """Tell of each wait, then give the address. Its place is held until this is closed."""
        slot = self._slot(name)
        weights = await slot.weights_now()
        if slot.loaded not in (None, weights) and (slot.unloading or not slot.leaving):
            slot.log.add("Its weights have changed on the disk, so it is loaded again.")
            slot.reload()
        was_in_line = False
        while True:
            under_way = bool(need and (need.playback.begun or was_in_line))
            with self._claim(slot, person, take_id, under_way) as claim:
                while not claim.settled.is_set():
                    yield Waiting(describe.progress(slot, now() - claim.since))
                    await wait_for(claim.settled, _NEWS_EVERY_S)
                if claim.error:
                    raise claim.error.told_to(person)
                with slot.queue.join(person, weight, need) as ticket:
                    was_in_line = True
                    waits = slot.queue.wait(ticket, lambda: not slot.admits(claim))
                    async with aclosing(waits):
                        async for waiting in waits:
                            yield waiting
                    if not ticket.admitted.is_set():
                        continue
                    # If the engine crashed meanwhile, this request has lost nothing: claim anew.
                    if (engine := self._engine_at(slot, claim.address)) is not None:
                        yield engine
                        return

    async def why_crashed(self, name: str, address: Address, stalled: bool) -> str | None:
        """Look at an engine on which a request has just failed, before the next one is sent.

        If it has crashed, this returns what to tell the owner.
        """
        slot = self._slot(name)
        if slot.engine and self._engine_at(slot, address):
            alive = await slot.engine.is_alive()
            if self._engine_at(slot, address) and not alive:
                self._planner.lifecycle.crashed(slot)
            elif self._engine_at(slot, address) and stalled:
                # An engine can hang and still pass its health check.
                slot.reload()
            self._planner.wake()
        return None if self._engine_at(slot, address) else slot.log.crash_advice

    async def status(self, name: str, person: Person) -> EngineStatus:
        slot = self._slot(name)
        if slot.phase == "unloaded":
            await self._planner.glance_at_cards()
        return self._status(slot, person).told_to(person)

    async def preload(self, name: str, pin: bool) -> None:
        """Load a model if it fits beside the others, and return once it is ready."""
        slot = self._slot(name)
        slot.pinned |= pin
        claim = slot.ask_to_load()
        self._planner.wake()
        await claim.settled.wait()
        if claim.error:
            raise claim.error

    async def control(self, name: str, action: Action) -> None:
        slot = self._slot(name)
        if action in ("load", "pin"):
            await self._planner.read_cards()
            if not slot.card_id and not self._planner.policy.plan(slot, OWNER):
                raise self._planner.policy.refusal(slot, OWNER)
            slot.retry_at = slot.setbacks = 0
            if slot.unloading:
                slot.leaving = slot.unloading = False
            if not any(claim.person and not claim.stays for claim in slot.waiting):
                slot.waiting.append(Claim(OWNER, stays=False))
        if action == "unload":
            self._unload(slot)
        if action != "load":
            slot.pinned = action == "pin"
        self._planner.wake()

    async def overview(self) -> Overview:
        await self._planner.glance_at_cards()
        cards, slots = await self._machine.cards(), list(self._slots.values())
        return Overview(
            cards=[describe.card_report(card, slots) for card in cards],
            models=[
                describe.model_report(
                    slot, self._status(slot, OWNER), describe.memory_used(slot, cards, slots)
                )
                for slot in slots
            ],
        )

    def counters(self) -> dict[str, Counters]:
        return {
            name: describe.counters(slot)
            for name, slot in self._slots.items()
            if name == slot.entry.name
        }

    async def close(self) -> None:
        self._closed = True
        tasks = [self._planning, *(slot.task for slot in self._slots.values() if slot.task)]
        for task in tasks:
            task.cancel()
        for slot in self._slots.values():
            for claim in list(slot.waiting):
                slot.refuse(claim, _shutting_down())
        await asyncio.wait(tasks)

    def _slot(self, name: str) -> Slot:
        if name not in self._slots:
            raise NotFound(f"This machine does not launch a model called {name!r}.", param="model")
        return self._slots[name]

    @contextmanager
    def _claim(
        self, slot: Slot, person: Person, take_id: str | None, under_way: bool
    ) -> Iterator[Claim]:
        if self._closed:
            raise _shutting_down()
        if not person.is_owner and failed_lately(slot):
            raise failure_for(slot, person)
        self._planner.policy.askers.note(person)
        if slot.phase in ("unloaded", "stopping"):
            slot.for_showcase = person == SHOWCASE
        claim = Claim(person, take_id=take_id, under_way=under_way)
        slot.waiting.append(claim)
        if slot.admits(claim):
            slot.grant_waiting()
        else:
            self._planner.wake()
        try:
            yield claim
        finally:
            slot.release(claim)
            if not slot.is_open:
                self._planner.wake()

    @staticmethod
    def _engine_at(slot: Slot, address: Address | None) -> Address | None:
        """The address, if the engine that was there is still the one that serves."""
        serving = slot.phase == "ready" and slot.engine and slot.engine.address == address
        return address if serving else None

    def _unload(self, slot: Slot) -> None:
        """Takes that are under way finish first. A load under way is given up."""
        for claim in list(slot.waiting):
            message = f"{slot.entry.title} was unloaded. Speak again to load it."
            slot.refuse(claim, EngineUnavailable(message))
        if slot.phase == "ready":
            # One that is leaving already has stalled, and can finish nothing.
            slot.unloading |= not slot.leaving
            slot.leaving = True
        elif slot.task and slot.phase != "stopping" and not slot.task.cancelling():
            slot.task.cancel()

    def _status(self, slot: Slot, person: Person) -> EngineStatus:
        policy = self._planner.policy
        if slot.is_open:
            return EngineStatus("ready", "Ready")
        if slot.unloading and slot.phase == "ready":
            message = "It goes when the takes under way have finished. To speak loads it again."
            return EngineStatus("idle", message, label="Unloading")
        if slot.waiting or slot.phase in ("downloading", "loading", "warming up"):
            waited_s = now() - slot.waiting[0].since if slot.waiting else 0
            return EngineStatus("starting", describe.progress(slot, waited_s))
        if slot.problem and (person.is_owner or failed_lately(slot)):
            return EngineStatus.of("failed", slot.problem)
        if slot.card_id:
            return EngineStatus("idle", "It loads again when you speak.", label="Unloading")
        if policy.plan(slot, person):
            takes = describe.roughly(slot.load_s) if slot.load_s else "a while"
            return EngineStatus(
                "idle", f"Not loaded. It loads when you speak, which takes {takes}."
            )
        refusal = policy.refusal(slot, person)
        if isinstance(refusal, NoRoom):
            return EngineStatus.of("busy", refusal, "No room")
        return EngineStatus.of("busy" if refusal.retry_after_s else "failed", refusal)


def _shutting_down() -> EngineUnavailable:
    return EngineUnavailable("Voicebooth is shutting down. Try again once it is back.")
