"""Who may displace which model, and what they are told when they may not."""

import math
from collections.abc import Collection

from voicebooth.core.engine_settings import EngineSettings
from voicebooth.core.errors import Busy, EngineUnavailable, VoiceboothError
from voicebooth.core.people import OWNER, SHOWCASE, Person
from voicebooth.runtime.gpu.policy.placement import Plan, Room, place
from voicebooth.runtime.gpu.policy.slot import Claim, RecentPeople, Slot
from voicebooth.runtime.playback import now

# A model that has to make room first serves for this many times what it took to load.
_TURN_IN_LOADS = 3
_CROWD = 2
_RETRY_AFTER_S = 60.0


class NoRoom(EngineUnavailable):
    """Nothing is wrong with the model, and waiting will not make room for it."""


class Policy:
    def __init__(self, settings: EngineSettings, slots: Collection[Slot]) -> None:
        self._settings = settings
        self._slots = slots
        self.rooms: list[Room] = []
        self.askers = RecentPeople()

    def plan(self, slot: Slot, person: Person | None) -> Plan | None:
        rooms = self._rooms_for(slot)
        return place(slot, rooms, self._slots, lambda other: self._may_stop(other, person))

    def rights_of(self, claim: Claim) -> Person | None:
        """Whose rights it has. Others' use must not keep a take that is under way out for ever."""
        is_overdue = now() - claim.since >= self._settings.visitor_swap_after_s
        may_insist = claim.under_way and claim.person != SHOWCASE
        return OWNER if may_insist and is_overdue else claim.person

    def must_make_room(self, victim: Slot, wanted_since: float) -> bool:
        """Whether a model that is still in use has had its turn."""
        return victim.phase == "ready" and (
            victim.is_spare
            or (
                now() - max(wanted_since, victim.phase_since) >= self._settings.swap_after_s
                and now() - victim.phase_since >= _TURN_IN_LOADS * victim.load_s
            )
        )

    def refusal(self, slot: Slot, person: Person | None) -> VoiceboothError:
        """Why there is no plan."""
        title, rooms = slot.entry.title, self._rooms_for(slot)
        if not rooms:
            return EngineUnavailable(
                f"{title} could not start: no GPU answers that it can use.",
                advice="`voicebooth preflight` says why.",
            )
        if not place(slot, rooms, self._slots, lambda _: True):
            most_gib = max(room.capacity_gib for room in rooms)
            return NoRoom(
                f"{title} cannot load: the GPU has too little memory. It needs about "
                f"{slot.budget_gib:.0f} GiB and can have {most_gib:.1f}.",
                advice="Stop other programs on the GPU, or set "
                f"VOICEBOOTH_BUDGET_GIB={slot.entry.name}=GIB to try with less.",
            )
        if person is None:
            return Busy(f"{title} does not fit beside the loaded models. It loads when asked for.")
        if person.is_owner:
            pinned = [other.entry.title for other in self._slots if other.pinned and other.card_id]
            return NoRoom(
                f"There is no room for {title} beside the pinned {' and '.join(pinned)}.",
                advice="Unpin a model in the Engines tab.",
            )
        # No wait frees what the owner has pinned.
        later, wait_s = "", _RETRY_AFTER_S
        if plan := self.plan(slot, OWNER):
            used_at = [at for one in plan.victims for at in self._others_at(one, person).values()]
            wait_s = max(used_at, default=now()) + self._settings.visitor_swap_after_s - now()
            later = f", or come back in about {max(1, math.ceil(wait_s / 60))} min"
        return Busy(
            f"The GPU is busy, so {title} cannot load just now. {self._alternative(later)}",
            retry_after_s=max(1, wait_s),
        )

    def _rooms_for(self, slot: Slot) -> list[Room]:
        lowest = slot.entry.launch.lowest_capability if self._settings.preflight else 0
        return [room for room in self.rooms if room.card.reaches(lowest)]

    def _may_stop(self, slot: Slot, person: Person | None) -> bool:
        if slot.leaving and not slot.pinned and not (slot.unloading and slot.in_use):
            return True
        if slot.pinned or person is None:
            return slot.is_spare
        return person.is_owner or not self._others_at(slot, person)

    def _others_at(self, slot: Slot, person: Person) -> dict[str, float]:
        """Those whose use keeps this visitor from displacing the model, and when each used it."""
        span_s = self._settings.visitor_swap_after_s
        users = slot.users_within(span_s)
        # In a crowd, even a model's only user may not spend everybody's time on another load.
        if len(self.askers.within(span_s).keys() - {person.counted_as}) < _CROWD:
            users.pop(person.counted_as, None)
        return users

    def _alternative(self, later: str) -> str:
        if ready := [slot.entry.title for slot in self._slots if slot.is_open]:
            return f"Try {' or '.join(ready)}, which is ready{later}."
        starting = [slot for slot in self._slots if slot.phase in ("loading", "warming up")]
        soon = f" {starting[0].entry.title} is loading." if starting else ""
        return f"Try Piper, which needs no GPU{later}.{soon}"
