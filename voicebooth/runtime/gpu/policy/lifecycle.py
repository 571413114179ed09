"""One model's way from its download to its engine's end."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any

from voicebooth.core.errors import EngineUnavailable
from voicebooth.core.people import Person
from voicebooth.runtime.gpu.cards import Card
from voicebooth.runtime.gpu.causes import SEE_LOG, StartFailed
from voicebooth.runtime.gpu.machine import Machine, Running
from voicebooth.runtime.gpu.policy.budgets import Budgets
from voicebooth.runtime.gpu.policy.slot import Slot
from voicebooth.runtime.playback import now

_FIRST_BACK_OFF_S = 1
_LONGEST_BACK_OFF_S = 60
_RESTARTS_IN_A_ROW = 5
# An engine that ran for this long before it crashed starts its back-off afresh.
_STEADY_S = 300
# Each try at a model that cannot start may cost a working one its place.
_VISITORS_RETRY_S = 300
_LOG_LINES_SHOWN = 12
# The drop in free memory counts other jobs too, so it is believed only this near the estimate.
_BELIEVABLE = (0.2, 1.5)

_logger = logging.getLogger(__name__)


def failure_for(slot: Slot, person: Person | None) -> EngineUnavailable:
    assert slot.problem
    if person and not person.is_owner:
        return EngineUnavailable(slot.problem.reason)
    lines = [slot.problem.message, "The end of its log:", *slot.log.tail(_LOG_LINES_SHOWN)]
    return EngineUnavailable("\n".join(lines))


def failed_lately(slot: Slot) -> bool:
    idle = slot.phase == "unloaded" and not slot.waiting
    return bool(slot.problem) and idle and now() - slot.phase_since < _VISITORS_RETRY_S


@dataclass
class Lifecycle:
    """`_changed` is called whenever the supervisor should look again."""

    _start_s: float
    _machine: Machine
    _budgets: Budgets
    _changed: Callable[[], None]

    def download(self, slot: Slot) -> None:
        slot.enter("downloading")
        self._begin(slot, self._download(slot))

    def launch(self, slot: Slot, card: Card) -> None:
        slot.enter("loading")
        slot.card_id = card.id
        slot.launched_at, slot.free_before_gib = now(), card.free_gib
        slot.loads += 1
        self._begin(slot, self._run(slot, card))

    def crashed(self, slot: Slot) -> None:
        if slot.phase != "ready":
            return
        if now() - slot.phase_since > _STEADY_S:
            slot.setbacks = 0
        slot.crashes += 1
        slot.halt()
        _logger.warning("The %s engine crashed. %s", slot.entry.title, slot.log.crash_advice)
        if not self._back_off(slot, restart=not slot.leaving):
            message = f"{slot.entry.title} keeps crashing."
            slot.problem = EngineUnavailable(message, advice=slot.log.crash_advice)

    def _begin(self, slot: Slot, work: Coroutine[Any, Any, None]) -> None:
        def finish(task: asyncio.Task[None]) -> None:
            if not task.cancelled() and (error := task.exception()):
                self._failed(slot, error)
            slot.enter("unloaded")
            slot.card_id = slot.engine = slot.loaded = slot.task = None
            slot.making_room = slot.leaving = slot.unloading = False
            self._changed()

        slot.problem = None
        slot.stop.clear()
        slot.log.forget_causes()
        slot.task = asyncio.create_task(work)
        slot.task.add_done_callback(finish)

    async def _download(self, slot: Slot) -> None:
        await self._machine.download(slot.entry, slot.log)
        slot.downloaded = True

    async def _run(self, slot: Slot, card: Card) -> None:
        slot.loaded = await slot.weights_now()
        # Always the estimate: settings that followed the measurement would change what is measured.
        budget_gib = None if slot.alone else slot.entry.estimate_gib
        async with self._machine.run(slot.entry, card, budget_gib, slot.log) as engine:
            slot.engine = engine
            try:
                await self._bring_up(slot, engine, card)
                await self._serve(slot, engine)
            finally:
                slot.halt()

    async def _bring_up(self, slot: Slot, engine: Running, card: Card) -> None:
        began = now()
        try:
            async with asyncio.timeout(self._start_s):
                await engine.listening()
                slot.enter("warming up")
                await engine.warm_up()
        except TimeoutError:
            raise StartFailed(
                f"{slot.entry.title} could not start within {self._start_s:.0f} s.",
                advice="Try again, or raise VOICEBOOTH_ENGINE_START_S.",
            ) from None
        await self._measure(slot, engine, card)
        slot.load_s = now() - began
        self._budgets.record_load(slot.entry, slot.load_s)
        slot.last_used = now()
        slot.enter("ready")
        slot.grant_waiting()
        self._changed()

    async def _measure(self, slot: Slot, engine: Running, before: Card) -> None:
        after = next((card for card in await self._machine.cards() if card.id == before.id), before)
        slot.drop_gib = before.free_gib - after.free_gib
        used_gib = after.used_gib.get(engine.session)
        if not used_gib:
            used_gib = slot.drop_gib
            if not _BELIEVABLE[0] <= used_gib / slot.entry.estimate_gib <= _BELIEVABLE[1]:
                return
        # The makers' settings fill any card, which says nothing of what the model needs.
        if not slot.alone:
            slot.measured_gib = used_gib
            self._budgets.record(slot.entry, used_gib)

    async def _serve(self, slot: Slot, engine: Running) -> None:
        endings = [asyncio.create_task(engine.died()), asyncio.create_task(slot.stop.wait())]
        try:
            await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for ending in endings:
                ending.cancel()
        self.crashed(slot)

    def _failed(self, slot: Slot, error: BaseException) -> None:
        if not isinstance(error, StartFailed):
            slot.log.add(f"{type(error).__name__}: {error}")
            error = StartFailed(f"{slot.entry.title} could not start.", advice=SEE_LOG)
        if error.out_of_memory and not slot.alone:
            slot.alone = True
            slot.log.add("Out of memory. Trying once more, with the card to itself.")
            return
        _logger.warning("%s", error.message)
        slot.alone = False
        slot.problem = error
        for claim in list(slot.waiting):
            slot.refuse(claim, failure_for(slot, claim.person))
        # Only an engine that has been seen to work is tried again unasked.
        if slot.setbacks:
            self._back_off(slot, restart=True)

    def _back_off(self, slot: Slot, *, restart: bool) -> bool:
        """Hold the next start back. False once it has gone wrong too often to restart unasked."""
        delay_s = _FIRST_BACK_OFF_S * 2 ** min(slot.setbacks, _RESTARTS_IN_A_ROW + 1)
        slot.retry_at = now() + min(delay_s, _LONGEST_BACK_OFF_S)
        slot.setbacks += 1
        if slot.setbacks > _RESTARTS_IN_A_ROW:
            return False
        if restart:
            slot.ask_to_load()
        return True
