"""The state of one model that this machine can launch, and the requests that want it."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from voicebooth.core.errors import VoiceboothError
from voicebooth.core.people import OWNER, SHOWCASE, Person
from voicebooth.runtime.catalog import Entry
from voicebooth.runtime.gpu.log import EngineLog
from voicebooth.runtime.gpu.machine import Address, Running
from voicebooth.runtime.playback import now
from voicebooth.runtime.queue import FairQueue

Phase = Literal["unloaded", "downloading", "loading", "warming up", "ready", "stopping"]

# A take is a run of requests. Its model still counts as in use in the gap between two of them.
LINGER_S = 2
# A model that is being unloaded waits longer, since to guess wrongly would load it again.
_TAKE_GAP_S = 5
_REMEMBERED_PEOPLE = 4


class RecentPeople:
    """When the last few different people were seen."""

    def __init__(self) -> None:
        self._seen: dict[str, float] = {}

    def note(self, person: Person) -> None:
        if person == SHOWCASE:
            return
        self._seen.pop(person.counted_as, None)
        self._seen[person.counted_as] = now()
        if len(self._seen) > _REMEMBERED_PEOPLE:
            del self._seen[next(iter(self._seen))]

    def within(self, span_s: float) -> dict[str, float]:
        return {person_id: seen for person_id, seen in self._seen.items() if now() - seen < span_s}


@dataclass(eq=False)
class Claim:
    """One wish for a model. Once it has an address, the model stays until the claim ends."""

    # None for a load at start or a restart, which takes free memory only.
    person: Person | None
    # A request stays to speak; a wish for the model to be loaded ends when it is.
    stays: bool = True
    since: float = field(default_factory=now)
    settled: asyncio.Event = field(default_factory=asyncio.Event)
    address: Address | None = None
    error: VoiceboothError | None = None
    # The take that the request is a segment of.
    take_id: str | None = None
    # That take has begun or stood in line, so it waits for a model that made room to come back.
    under_way: bool = False


@dataclass(eq=False)
class Slot:
    entry: Entry
    queue: FairQueue
    measured_gib: float | None = None
    # What was free at its launch, and how far that fell, which may count other jobs too.
    free_before_gib: float = 0
    drop_gib: float = 0
    phase: Phase = "unloaded"
    phase_since: float = field(default_factory=now)
    downloaded: bool = False
    pinned: bool = False
    # The showcase had it loaded, and nobody else has used it since.
    for_showcase: bool = False
    # After running out of memory: the card to itself, and the makers' memory settings.
    alone: bool = False
    card_id: str | None = None
    engine: Running | None = None
    # The identity of the weights as the engine began to load them.
    loaded: str | None = None
    task: asyncio.Task[None] | None = None
    stop: asyncio.Event = field(default_factory=asyncio.Event)
    waiting: list[Claim] = field(default_factory=list)
    granted: set[Claim] = field(default_factory=set)
    # Either way, new requests wait for the next load while the granted ones finish.
    making_room: bool = False
    leaving: bool = False
    # It is leaving because the owner said so, and the takes under way may finish.
    unloading: bool = False
    # When each recent take was last served.
    takes: dict[str, float] = field(default_factory=dict)
    users: RecentPeople = field(default_factory=RecentPeople)
    last_used: float = 0
    launched_at: float = 0
    load_s: float = 0
    # Crashes and failed starts in a row, why the last one failed, and when to try again.
    setbacks: int = 0
    problem: VoiceboothError | None = None
    retry_at: float = 0
    log: EngineLog = field(default_factory=EngineLog)
    loads: int = 0
    swaps: int = 0
    crashes: int = 0

    @property
    def budget_gib(self) -> float:
        return self.measured_gib or self.entry.estimate_gib

    @property
    def least_gib(self) -> float:
        """With the card to itself, it is tried in this much."""
        return self.measured_gib or self.entry.least_gib

    @property
    def is_open(self) -> bool:
        return self.phase == "ready" and not (self.making_room or self.leaving)

    @property
    def is_awaited(self) -> bool:
        """By anyone but the showcase."""
        return any(claim.person != SHOWCASE for claim in self.waiting)

    @property
    def is_spare(self) -> bool:
        return self.for_showcase and not (self.pinned or self.is_awaited)

    @property
    def in_use(self) -> bool:
        if self.phase != "ready" or self.granted:
            return True
        if self.unloading:
            return bool(self._takes_under_way())
        return self.is_open and now() - self.last_used < LINGER_S

    def admits(self, claim: Claim) -> bool:
        if self.phase == "ready" and self.unloading:
            return claim.take_id in self._takes_under_way()
        return self.is_open

    def enter(self, phase: Phase) -> None:
        self.phase, self.phase_since = phase, now()

    def halt(self) -> None:
        """Stop the engine. No request is granted from here on."""
        self.enter("stopping")
        self.stop.set()

    async def weights_now(self) -> str | None:
        """Their identity, if they are a folder's, which can be overwritten."""
        is_folder = Path(self.entry.weights).is_absolute()
        return await asyncio.to_thread(lambda: self.entry.identity) if is_folder else None

    def reload(self) -> None:
        """Requests that are speaking finish, and all others wait for a new engine."""
        if not self.unloading:
            self.ask_to_load()
        self.leaving, self.unloading = True, False

    def ask_to_load(self) -> Claim:
        """Want it loaded on nobody's behalf. Only a pinned model may then displace another."""
        claim = Claim(OWNER if self.pinned else None, stays=False)
        self.waiting.append(claim)
        return claim

    def grant_waiting(self) -> None:
        for claim in [claim for claim in self.waiting if self.admits(claim)]:
            assert self.engine
            self.waiting.remove(claim)
            claim.address = self.engine.address
            claim.settled.set()
            self._note_use(claim)
            if claim.stays:
                self.granted.add(claim)

    def refuse(self, claim: Claim, error: VoiceboothError) -> None:
        self.waiting.remove(claim)
        claim.error = error
        claim.settled.set()
        if not claim.stays:
            self.log.add(error.message.partition("\n")[0])

    def release(self, claim: Claim) -> None:
        if claim in self.granted:
            self.granted.remove(claim)
            self._note_use(claim)
        elif claim in self.waiting:
            self.waiting.remove(claim)

    def users_within(self, span_s: float) -> dict[str, float]:
        """When each was last here."""
        present = {claim.person for claim in (*self.granted, *self.waiting)} - {SHOWCASE}
        return self.users.within(span_s) | {who.counted_as: now() for who in present if who}

    def _note_use(self, claim: Claim) -> None:
        self.last_used = now()
        self.for_showcase &= claim.person == SHOWCASE
        if claim.person:
            self.users.note(claim.person)
        if claim.take_id:
            self.takes = self._recent_takes() | {claim.take_id: now()}

    def _recent_takes(self) -> dict[str, float]:
        return {take: seen for take, seen in self.takes.items() if now() - seen < _TAKE_GAP_S}

    def _takes_under_way(self) -> set[str]:
        return {claim.take_id for claim in self.granted if claim.take_id} | {*self._recent_takes()}
