"""Which speech is marked."""

from collections.abc import Iterable
from dataclasses import dataclass

from voicebooth.core.errors import Forbidden
from voicebooth.core.people import Person
from voicebooth.core.settings import Settings
from voicebooth.models.request import SpeechRequest


@dataclass(frozen=True)
class Marking:
    """For one person's work. `unmarked` is their order's, and counts only from the owner."""

    settings: Settings
    person: Person
    unmarked: bool = False

    def covers(self, request: SpeechRequest) -> bool:
        if self.person.is_owner:
            return self.settings.watermark == "all" and not self.unmarked
        # A designed voice is cloned from its take's opening, so the opening is marked too.
        clones = request.has_clip or request.invents_voice
        return self.settings.watermark == "all" or (self.settings.watermark == "clones" and clones)

    def check(self, requests: Iterable[SpeechRequest]) -> None:
        """The mark would change a score, so a visitor's clips for one are refused, not marked."""
        if self.unmarked and any(map(self.covers, requests)):
            raise Forbidden(
                "This server puts a watermark in such speech for visitors, and clips for scores "
                "must have none. Use the owner's key, in VOICEBOOTH_SERVER_KEY."
            )
