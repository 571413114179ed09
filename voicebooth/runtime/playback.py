"""How far a take's listener has got, from which follows when each segment is needed."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from voicebooth.core.people import Person

# A segment that is still to be made may turn out this much shorter than its text suggests.
_AT_LEAST = 0.8


def now() -> float:
    return asyncio.get_running_loop().time()


@dataclass(eq=False)
class Playback:
    """One take, thought of as played from its first sound. `length_s` is an estimate."""

    person: Person
    length_s: float
    # Whether a segment's audio comes as it is made, or only at its end.
    streams: bool = True
    listeners: int = 0
    # It has had a place in the engine.
    begun: bool = False
    made_s: float = 0
    # Each is called when the take ends.
    on_end: set[Callable[["Playback"], None]] = field(default_factory=set)
    _played_from: float | None = None
    _open: list["Need"] = field(default_factory=list)

    @property
    def played_from(self) -> float:
        """When its first sample was played, had it never run dry since."""
        return now() if self._played_from is None else self._played_from

    @property
    def urgency(self) -> float:
        """The share of real time at which the rest must be made. Audio in hand lowers it."""
        # One that outruns its estimate still has a segment or so to come.
        rest_s = max(self.length_s - self.made_s, 0.1 * self.length_s, 1)
        return rest_s / (rest_s + max(0, self.played_from + self.made_s - now()))

    @contextmanager
    def listening(self) -> Iterator[None]:
        self.listeners += 1
        try:
            yield
        finally:
            self.listeners -= 1

    @contextmanager
    def needing(self, length_s: float) -> Iterator["Need"]:
        """Around the request for the take's next segment."""
        to_come_s = sum(max(0, _AT_LEAST * need.length_s - need.made_s) for need in self._open)
        self._open.append(need := Need(self, self.made_s + to_come_s, length_s))
        try:
            yield need
        finally:
            self._open.remove(need)

    def add_audio(self, duration_s: float) -> None:
        self._played_from = max(self.played_from, now() - self.made_s)
        self.made_s += duration_s
        self.begun = True

    def end(self) -> None:
        while self.on_end:
            self.on_end.pop()(self)


@dataclass(eq=False)
class Need:
    """One segment, `start_s` into its take. Both that and `length_s` are estimates."""

    playback: Playback
    start_s: float
    length_s: float
    made_s: float = 0
    is_whole: bool = False

    @property
    def due_at(self) -> float:
        """When a listener runs out of what comes before it."""
        return self.playback.played_from + self.start_s

    def add_audio(self, duration_s: float) -> None:
        self.made_s += duration_s
        self.playback.add_audio(duration_s)
