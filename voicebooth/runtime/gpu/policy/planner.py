"""Decides, again and again, what to download, stop and start next."""

import asyncio
import math
from collections.abc import Collection

from voicebooth.core.engine_settings import EngineSettings
from voicebooth.core.errors import Busy
from voicebooth.core.people import OWNER, SHOWCASE
from voicebooth.runtime.gpu.machine import Machine
from voicebooth.runtime.gpu.policy import Policy
from voicebooth.runtime.gpu.policy.budgets import Budgets
from voicebooth.runtime.gpu.policy.lifecycle import Lifecycle
from voicebooth.runtime.gpu.policy.placement import Plan, survey
from voicebooth.runtime.gpu.policy.slot import Slot
from voicebooth.runtime.playback import now
from voicebooth.runtime.queue import wait_for

_BUSY_TICK_S = 0.5
_IDLE_TICK_S = 5
_RECENT_S = 2
_MOVING = ("loading", "warming up", "stopping")


class Planner:
    """Models load one at a time, in the order in which they were asked for."""

    def __init__(
        self, settings: EngineSettings, machine: Machine, budgets: Budgets, slots: Collection[Slot]
    ) -> None:
        self._idle_unload_s = settings.idle_unload_s
        self._heeds_host = settings.preflight
        self._machine = machine
        self._slots = slots
        self._changed = asyncio.Event()
        self._readings = asyncio.Lock()
        self._glances = asyncio.Lock()
        self._read_at = -math.inf
        self.policy = Policy(settings, slots)
        self.lifecycle = Lifecycle(settings.engine_start_s, machine, budgets, self.wake)

    def wake(self) -> None:
        self._changed.set()

    async def run(self) -> None:
        while True:
            self._changed.clear()
            wanted = any(slot.waiting for slot in self._slots)
            self._step(may_act=wanted and await self.read_cards())
            busy = wanted or any(slot.unloading for slot in self._slots)
            await wait_for(self._changed, _BUSY_TICK_S if busy else _IDLE_TICK_S)

    async def glance_at_cards(self) -> None:
        """For a status, which every open page asks for and which need not be exact."""
        async with self._glances:
            if now() - self._read_at > _RECENT_S:
                await self.read_cards()

    async def read_cards(self) -> bool:
        """Bring the rooms up to date. That cannot be done while an engine starts or stops."""
        async with self._readings:
            before = self._phases()
            if any(phase in _MOVING for phase, _ in before):
                return False
            cards = await self._machine.cards()
            host_gib = await self._machine.free_host_gib() if self._heeds_host else math.inf
            if self._phases() != before:
                return False
            for slot in self._slots:
                for card in cards:
                    if slot.engine and not slot.alone and slot.engine.session in card.used_gib:
                        seen_gib = card.used_gib[slot.engine.session]
                        slot.measured_gib = max(slot.measured_gib or 0, seen_gib)
            self.policy.rooms = [survey(card, self._slots, host_gib) for card in cards]
            self._read_at = now()
            return True

    def _phases(self) -> list[tuple[str, float]]:
        return [(slot.phase, slot.phase_since) for slot in self._slots if slot.card_id]

    def _step(self, *, may_act: bool) -> None:
        if any(slot.is_awaited for slot in self._slots):
            self._end_showcase()
        moving = any(slot.phase in _MOVING for slot in self._slots)
        if may_act or moving:
            plans = self._plans()
            if may_act:
                self._follow_first(plans)
        elif not any(slot.waiting for slot in self._slots if slot.phase == "unloaded"):
            self._follow_first([])
        for slot in self._slots:
            slot.grant_waiting()
            if not slot.in_use and self._should_leave(slot):
                slot.halt()

    def _end_showcase(self) -> None:
        """It gives way to anyone, even in the middle of a load."""
        for slot in self._slots:
            for claim in [claim for claim in slot.waiting if claim.person == SHOWCASE]:
                slot.refuse(claim, Busy("Somebody is waiting for the GPU. Try again later."))
            is_starting = slot.phase in ("downloading", "loading", "warming up")
            if slot.is_spare and is_starting and slot.task and not slot.task.cancelling():
                slot.task.cancel()

    def _plans(self) -> list[tuple[Slot, Plan]]:
        """Refuse what cannot be had, start downloads, and plan the rest, longest wait first."""
        plans = []
        wanted = [slot for slot in self._slots if slot.waiting and not slot.card_id]
        for slot in sorted(wanted, key=lambda slot: slot.waiting[0].since):
            plan = self._judge(slot)
            if plan and slot.phase == "unloaded" and now() >= slot.retry_at:
                if slot.downloaded:
                    plans.append((slot, plan))
                else:
                    self.lifecycle.download(slot)
        return plans

    def _judge(self, slot: Slot) -> Plan | None:
        """One person's right to load a model is enough for all who wait for it."""
        for person in dict.fromkeys(map(self.policy.rights_of, slot.waiting)):
            if plan := self.policy.plan(slot, person):
                return plan
        # What keeps out only a visitor passes with time.
        will_pass = bool(self.policy.plan(slot, OWNER))
        slot.pinned &= will_pass
        for claim in list(slot.waiting):
            if not (claim.under_way and will_pass):
                slot.refuse(claim, self.policy.refusal(slot, claim.person))
        # The retry with the card to itself cannot be had, so the next request starts afresh.
        slot.alone = False
        return None

    def _follow_first(self, plans: list[tuple[Slot, Plan]]) -> None:
        held: tuple[Slot, ...] = ()
        if plans:
            slot, plan = plans[0]
            if not plan.victims:
                self.lifecycle.launch(slot, plan.card)
            elif not any(victim.in_use for victim in plan.victims):
                for victim in plan.victims:
                    victim.log.add(f"Stopping, to make room for {slot.entry.title}.")
                    victim.swaps += 1
                    victim.halt()
            elif self._have_had_their_turn(plan.victims, slot.waiting[0].since):
                held = plan.victims
        for other in self._slots:
            other.making_room = other in held

    def _have_had_their_turn(self, victims: tuple[Slot, ...], wanted_since: float) -> bool:
        return all(
            victim.making_room or self.policy.must_make_room(victim, wanted_since)
            for victim in victims
            if victim.in_use
        )

    def _should_leave(self, slot: Slot) -> bool:
        if slot.leaving or slot.pinned or self._idle_unload_s is None:
            return slot.leaving
        return now() - slot.last_used >= self._idle_unload_s
