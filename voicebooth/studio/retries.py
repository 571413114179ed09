"""What is done about a doubtful segment when nobody is there to listen to it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from voicebooth.core.errors import EngineError, VoiceboothError
from voicebooth.core.people import Person
from voicebooth.models.request import MAX_SEED
from voicebooth.studio.checks import Doubt
from voicebooth.studio.studio import Studio
from voicebooth.studio.takes.take import Part, Version

_RETRIES = 2
# A retry's seed follows from the take's, so that a seed gives the same result every time.
_SEED_STEP = 1_000_003


@dataclass
class Retries:
    """With `proofread`, Whisper judges each version too.

    Whisper's own failure ends the proofreading and is kept in `whisper_problem`, so that the
    speech is not lost to it.
    """

    studio: Studio
    person: Person
    take_id: str
    proofread: bool
    on_note: Callable[[str], None]
    doubts: list[Doubt] = field(default_factory=list)
    whisper_problem: str | None = None

    async def mend(self, part: Part) -> None:
        """Remake a marked segment, and keep the version with the fewest marks."""
        position = part.position
        for attempt in range(_RETRIES + 1):
            part = await self._judged(part)
            if not part.findings or attempt == _RETRIES:
                break
            self.on_note(f"Segment {position + 1}: {_reasons(part)} Trying it again.")
            last = part.versions[-1].seed
            seed = None if last is None else (last + _SEED_STEP) % (MAX_SEED + 1)
            try:
                job = self.studio.remake(self.person, self.take_id, position, seed=seed)
                take = await job.wait()
            except VoiceboothError as error:
                self.on_note(error.message)
                break
            part = take.parts[position]
        if part.findings:
            best = min(part.versions, key=lambda each: (_is_cut_off(each), len(each.findings)))
            take = await self.studio.choose(self.person, self.take_id, position, best.number)
            reasons = _reasons(take.parts[position])
            self.doubts.append(Doubt(position + 1, reasons, _is_cut_off(best)))

    async def _judged(self, part: Part) -> Part:
        if self.proofread and not self.whisper_problem:
            try:
                return await self.studio.proofread(self.person, self.take_id, part.position)
            except EngineError as error:
                self.whisper_problem = error.message
        return part


def _is_cut_off(version: Version) -> bool:
    return any(finding.kind == "cut_off" for finding in version.findings)


def _reasons(part: Part) -> str:
    return " ".join(finding.message for finding in part.findings)
