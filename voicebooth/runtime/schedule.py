"""Which waiting request an engine serves next, so that no listener runs out of audio.

People take turns with what they are waiting for now. A listener's next segment goes before that
if it would otherwise be late, and spare time goes to the take with the least audio in hand.
"""

import asyncio
import heapq
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from voicebooth.runtime.playback import Need, Playback, now

# Takes that are playing may need this share of the engine. The rest absorbs wrong estimates.
_MOST_LOAD = 0.8
# A segment should begin to arrive this long before it is played, and sooner by this share of the
# time that it takes to make, since those before it may run over.
_MARGIN_S = 2
_MARGIN_SHARE = 0.5
# A take this short is over in a segment or two, so it need not wait for lasting room.
_SHORT_S = 20
_LONGEST_CHUNK_S = 5
# How much of the measured pace is kept each time a segment adds to it.
_MEMORY = 0.9


@dataclass(eq=False)
class Ticket:
    person_id: str
    weight: int
    admitted: asyncio.Event = field(default_factory=asyncio.Event)
    # None for a request that is no part of a take of this process.
    need: Need | None = None


class Schedule:
    def __init__(self, places: int) -> None:
        self._places = places
        self._running: dict[Ticket, float] = {}
        # The takes that have begun, oldest first, each with the weight of its requests.
        self._takes: dict[Playback, int] = {}
        # Those of them that are kept from running dry.
        self._fed: set[Playback] = set()
        # The others get a segment for each take that begins, so that a long line cannot stop them.
        self._owes_a_segment = False
        # A cautious guess, which the first segment outweighs.
        self._worked_s, self._made_s = 0.5, 1.0

    @property
    def real_time_factor(self) -> float:
        """The seconds for which a request has lately held its place, for each second of audio."""
        return self._worked_s / self._made_s

    def started(self, ticket: Ticket) -> None:
        if ticket.need:
            take = ticket.need.playback
            if take not in self._fed:
                self._owes_a_segment = not take.begun
            self._running[ticket] = now()
            self._takes[take] = ticket.weight
            take.begun = True

    def ended(self, ticket: Ticket) -> None:
        if need := ticket.need:
            worked_s = now() - self._running.pop(ticket)
            if need.is_whole and need.made_s:
                self._worked_s = _MEMORY * self._worked_s + worked_s
                self._made_s = _MEMORY * self._made_s + need.made_s

    def forget(self, take: Playback) -> None:
        self._takes.pop(take, None)
        self._fed.discard(take)

    def next_of(self, lines: Collection[Collection[Ticket]]) -> Ticket | None:
        """`lines` has one for each person, in the order of their turns."""
        playing = [take for take in self._takes if take.listeners and self._can_feed(take)]
        # Where there is not enough for all, each person is kept fed with one take.
        one_each = {take.person.counted_as: take for take in playing}
        load, least_load = self._load(playing), self._load(one_each.values())
        self._fed = fed = {*(playing if load <= _MOST_LOAD * self._places else one_each.values())}
        begun = [(t, t.need) for line in lines for t in line if t.need and t.need.playback.begun]
        begun.sort(key=lambda pair: pair[1].due_at)
        heard = [(ticket, need) for ticket, need in begun if need.playback in fed]

        def may_begin(ticket: Ticket, take: Playback) -> bool:
            is_their_first = ticket.person_id not in one_each
            if take.length_s <= _SHORT_S or (is_their_first and take.person.is_owner):
                return True
            others = least_load if is_their_first else load
            # The same room is asked of every take, or light ones would keep heavy ones out.
            more = self.real_time_factor * max(self._takes.values(), default=1)
            return not others or others + more <= _MOST_LOAD * self._places

        def is_wanted_now(ticket: Ticket) -> bool:
            if not (need := ticket.need):
                return True
            if need.playback.begun:
                return need.playback not in fed and self._latest_start(need) <= now()
            return not need.playback.listeners or may_begin(ticket, need.playback)

        wanted = [[*filter(is_wanted_now, line)] for line in lines]
        choice = _first_in_turn(wanted)
        if choice and self._owes_a_segment and not goes_first(choice):
            choice = _first_in_turn([*filter(has_begun, line)] for line in wanted) or choice
        choice = choice or (begun[0][0] if begun else None)
        return heard[0][0] if choice and heard and self._delays(choice, heard) else choice

    def _can_feed(self, take: Playback) -> bool:
        """If the engine is too slow even for one take, nothing is gained by holding others back."""
        return self.real_time_factor * self._takes[take] < self._places

    def _load(self, takes: Iterable[Playback]) -> float:
        """The places that these takes need on average."""
        return self.real_time_factor * sum(self._takes[take] * take.urgency for take in takes)

    def _work_s(self, ticket: Ticket) -> float:
        return self.real_time_factor * (ticket.need.length_s if ticket.need else _SHORT_S)

    def _latest_start(self, need: Need) -> float:
        first_s = min(need.length_s, _LONGEST_CHUNK_S) if need.playback.streams else need.length_s
        factor = self.real_time_factor
        margin_s = _MARGIN_S + _MARGIN_SHARE * factor * need.length_s
        return need.due_at - margin_s - max(factor * first_s, (factor - 1) * need.length_s)

    def _delays(self, choice: Ticket, heard: list[tuple[Ticket, Need]]) -> bool:
        """Whether a listener's segment would be late if `choice` went before them all."""
        free_at = [
            max(now(), since + self._work_s(ticket))
            for ticket, since in self._running.items()
            for _ in range(ticket.weight)
        ]
        free_at += [now()] * (self._places - len(free_at))
        heapq.heapify(free_at)

        def start_of(ticket: Ticket) -> float:
            start = max(heapq.heappop(free_at) for _ in range(ticket.weight))
            for _ in range(ticket.weight):
                heapq.heappush(free_at, start + self._work_s(ticket))
            return start

        start_of(choice)
        others = (pair for pair in heard if pair[0] is not choice)
        return any(start_of(ticket) > self._latest_start(need) for ticket, need in others)


def has_begun(ticket: Ticket) -> bool:
    return bool(ticket.need and ticket.need.playback.begun)


def goes_first(ticket: Ticket) -> bool:
    """The owner does not stand in line to hear a take begin. Their batches do."""
    take = ticket.need and ticket.need.playback
    return bool(take and take.person.is_owner and take.listeners and not take.begun)


def _first_in_turn(lines: Iterable[list[Ticket]]) -> Ticket | None:
    heads = [min(line, key=_precedence) for line in lines if line]
    return next(filter(goes_first, heads), heads[0] if heads else None)


def _precedence(ticket: Ticket) -> tuple[int, float]:
    """Among one person's requests: what they are hearing, what they wait to hear, the rest."""
    if not (ticket.need and ticket.need.playback.listeners):
        return 2, 0
    return (0, ticket.need.due_at) if ticket.need.playback.begun else (1, 0)
