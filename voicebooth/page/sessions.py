"""What handlers remember between calls, such as a `gr.State`, for each person and open page."""

import secrets
import time
from collections import Counter
from dataclasses import dataclass, field

import gradio as gr

from voicebooth.core.people import Person
from voicebooth.page.gradio_internals import PageState

MOST_SESSIONS = 2000


@dataclass
class Session:
    state: PageState
    # Whose share of the room it takes. A visitor can make up keys, but not addresses.
    share: str
    # Handlers see this as `session_hash`, so that no client can pick the one that another has.
    name: str = field(default_factory=lambda: secrets.token_hex(16))
    used_at: float = 0


class Sessions:
    """A session is found only with the key that began it. It ends after `idle_s` without a call."""

    def __init__(self, page: gr.Blocks, idle_s: float, most: int = MOST_SESSIONS) -> None:
        self._page = page
        self._idle_s = idle_s
        self._most = most
        # The one that was used longest ago comes first.
        self._sessions: dict[tuple[str, str], Session] = {}

    def of(self, person: Person, page_load: str) -> Session:
        now = time.monotonic()
        for key in [key for key, old in self._sessions.items() if now - old.used_at > self._idle_s]:
            del self._sessions[key]
        session = self._sessions.pop((person.id, page_load), None) or self._begin(person)
        session.used_at = now
        self._sessions[person.id, page_load] = session
        return session

    def _begin(self, person: Person) -> Session:
        if len(self._sessions) >= self._most:
            # Whoever fills the room loses their own sessions, and not somebody else's.
            ((largest, _),) = Counter(s.share for s in self._sessions.values()).most_common(1)
            del self._sessions[next(k for k, s in self._sessions.items() if s.share == largest)]
        return Session(PageState(self._page), person.id if person.is_owner else person.address)
