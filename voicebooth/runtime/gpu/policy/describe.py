"""Puts a model's state into words and reports."""

import math

from voicebooth.runtime.base import EngineStatus
from voicebooth.runtime.gpu.cards import Card
from voicebooth.runtime.gpu.policy.slot import Slot
from voicebooth.runtime.playback import now
from voicebooth.runtime.reports import CardReport, Counters, ModelReport


def progress(slot: Slot, waited_s: float) -> str:
    """What a request for this model is waiting for, and how long its last load took."""
    title, phase = slot.entry.title, slot.phase.capitalize()
    if slot.phase in ("loading", "warming up"):
        spent_s = now() - slot.launched_at
        if spent_s < slot.load_s:
            return f"{phase} {title}: {roughly(slot.load_s - spent_s)} to go"
        why = "which is longer than last time" if slot.load_s else "and a first load takes minutes"
        return f"{phase} {title}: {_clock(spent_s)} so far, {why}"
    what = f"Waiting for the GPU to be free for {title}"
    if slot.phase == "downloading":
        what, waited_s = f"{phase} {title}", now() - slot.phase_since
    elif slot.retry_at > now():
        what = f"Restarting {title} after a crash"
    elif slot.unloading:
        what = f"Waiting for {title} to finish its takes and load again"
    then = f", then {roughly(slot.load_s)} to load" if slot.load_s else ""
    return f"{what}: {_clock(waited_s)} so far{then}"


def roughly(span_s: float) -> str:
    return f"about {_clock(5 * math.ceil(span_s / 5))}".removesuffix(" 0 s")


def counters(slot: Slot) -> Counters:
    return Counters(
        waiting=slot.queue.waiting + sum(claim.stays for claim in slot.waiting),
        speaking=slot.queue.speaking,
        loads=slot.loads,
        swaps=slot.swaps,
        crashes=slot.crashes,
    )


def model_report(slot: Slot, status: EngineStatus, used_gib: float | None) -> ModelReport:
    return ModelReport(
        name=slot.entry.name,
        title=slot.entry.title,
        where="gpu",
        state=status.state,
        message=status.message,
        label=status.label,
        counters=counters(slot),
        active=bool(slot.waiting) or not (slot.unloading or slot.phase in ("unloaded", "stopping")),
        pinned=slot.pinned,
        card=slot.card_id,
        budget_gib=round(slot.budget_gib, 1),
        measured=slot.measured_gib is not None,
        log=slot.log.tail(),
        estimate_gib=slot.entry.estimate_gib,
        used_gib=used_gib,
        load_s=slot.load_s or None,
    )


def memory_used(slot: Slot, cards: list[Card], slots: list[Slot]) -> float | None:
    """In GiB. Where NVML names no process, it is known only until another model comes or goes."""
    card = next((card for card in cards if card.id == slot.card_id), None)
    if not (card and slot.engine):
        return None
    if slot.engine.session in card.used_gib:
        return card.used_gib[slot.engine.session]
    moved = (other.phase_since for other in slots if other is not slot and other.loads)
    return (
        slot.free_before_gib - card.free_gib if max(moved, default=0) <= slot.launched_at else None
    )


def card_report(card: Card, slots: list[Slot]) -> CardReport:
    held, unexplained_gib = {}, card.total_gib - card.free_gib
    residents = [slot for slot in slots if slot.card_id == card.id and slot.engine]
    # One that is still loading gets only what the ready ones do not account for.
    for slot in sorted(residents, key=lambda slot: slot.phase != "ready"):
        assert slot.engine
        guess_gib = unexplained_gib if slot.alone else min(slot.budget_gib, unexplained_gib)
        used_gib = max(0, card.used_gib.get(slot.engine.session, guess_gib))
        held[slot.entry.name] = round(used_gib, 1)
        unexplained_gib -= used_gib
    return CardReport(
        id=card.id,
        name=card.name,
        total_gib=round(card.total_gib, 1),
        free_gib=round(card.free_gib, 1),
        models_gib=held,
    )


def _clock(span_s: float) -> str:
    minutes, seconds = divmod(int(span_s), 60)
    return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"
