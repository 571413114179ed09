"""Which card a model goes on, and which models must stop for it. Nothing here acts."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass

from voicebooth.runtime.gpu.cards import Card
from voicebooth.runtime.gpu.host_memory import host_estimate_gib
from voicebooth.runtime.gpu.policy.slot import Slot

# Left free between models that share a card, since each grows a little under load.
MARGIN_GIB = 1.0
# Where NVML names no process, a model's growth since it was measured looks like another job.
_UNSEEN_GROWTH = 0.3


@dataclass(frozen=True)
class Room:
    """A card, and how much of it is ours to fill: what is free and what our models hold."""

    card: Card
    capacity_gib: float
    # How much more may turn out to be ours, once our models have stopped.
    doubt_gib: float = 0
    # How much of the machine's own memory is ours to fill, with the models of every card.
    host_gib: float = math.inf


@dataclass(frozen=True)
class Plan:
    card: Card
    victims: tuple[Slot, ...]
    # The card has less than the model's budget, so the start may run out of memory.
    is_short: bool = False


def survey(card: Card, slots: Collection[Slot], free_host_gib: float) -> Room:
    """Right only while no engine is starting or stopping."""
    held = doubt = 0.0
    for slot in slots:
        if slot.card_id == card.id and slot.engine:
            seen = card.used_gib.get(slot.engine.session)
            held += seen or slot.budget_gib
            if not seen:
                doubt += max(slot.budget_gib * _UNSEEN_GROWTH, slot.drop_gib - slot.budget_gib)
    capacity = min(card.free_gib + held, card.total_gib)
    host_gib = free_host_gib + sum(host_estimate_gib(slot.entry) for slot in slots if slot.engine)
    return Room(card, capacity, min(doubt, card.total_gib - capacity), host_gib)


def place(
    slot: Slot, rooms: Collection[Room], slots: Collection[Slot], may_stop: Callable[[Slot], bool]
) -> Plan | None:
    """The plan that disturbs least, or None if there is none."""
    plans = []
    residents = [
        one for one in slots if one is not slot and one.card_id and one.phase != "stopping"
    ]
    for room in rooms:
        if (victims := _victims(slot, room, residents, may_stop)) is not None:
            is_short = slot.budget_gib > room.capacity_gib + room.doubt_gib
            plans.append(Plan(room.card, victims, is_short))
    return min(plans, key=_disturbance, default=None)


def _victims(
    slot: Slot, room: Room, residents: list[Slot], may_stop: Callable[[Slot], bool]
) -> tuple[Slot, ...] | None:
    def fits_beside(staying: list[Slot]) -> bool:
        # Out of the machine's memory, the kernel would kill an engine, or the app itself.
        if (
            staying
            and sum(host_estimate_gib(one.entry) for one in (slot, *staying)) > room.host_gib
        ):
            return False
        if not (beside := [other for other in staying if other.card_id == room.card.id]):
            return slot.least_gib <= room.capacity_gib + room.doubt_gib
        needed_gib = slot.budget_gib + MARGIN_GIB + sum(other.budget_gib for other in beside)
        return needed_gib <= room.capacity_gib and not any(one.alone for one in (slot, *beside))

    staying = [other for other in residents if not may_stop(other)]
    if not fits_beside(staying):
        return None
    # Keeping the most wanted first leaves out those used longest ago, and no more than needed.
    for other in sorted(filter(may_stop, residents), key=_worth, reverse=True):
        if fits_beside([*staying, other]):
            staying.append(other)
    return tuple(other for other in residents if other not in staying)


def _worth(slot: Slot) -> tuple[int, float]:
    """How much it would be missed. One that is making room stays the choice until it has."""
    if slot.making_room or slot.leaving:
        return (0, 0)
    return (2, slot.phase_since) if slot.in_use else (1, slot.last_used)


def _disturbance(plan: Plan) -> tuple[bool, tuple[int, float], int, float]:
    worst = max(map(_worth, plan.victims), default=(-1, 0))
    return plan.is_short, worst, len(plan.victims), -plan.card.free_gib
