"""Which of its preset's two sizes a model is launched in."""

from collections.abc import Collection
from dataclasses import replace

from voicebooth.runtime.catalog import Entry
from voicebooth.runtime.gpu.cards import Card
from voicebooth.runtime.gpu.policy.placement import MARGIN_GIB


def sized_for(entry: Entry, cards: Collection[Card]) -> Entry:
    """The larger size, if every card that the model may go to has room for it.

    It goes by the cards' whole memory, so that every load and every process chooses alike.
    """
    larger = entry.launch.with_room
    usable_gib = [card.total_gib for card in cards if card.reaches(entry.launch.lowest_capability)]
    if not larger or min(usable_gib, default=0) < larger.budget_gib + MARGIN_GIB:
        return entry
    if not entry.estimate_is_owners:
        return replace(entry, parallel=larger.parallel, estimate_gib=larger.budget_gib)
    is_allowed = entry.estimate_gib >= larger.budget_gib
    return replace(entry, parallel=larger.parallel) if is_allowed else entry
