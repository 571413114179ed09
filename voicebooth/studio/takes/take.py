"""A take: a text, its segments, and every version that was made of each."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from voicebooth.core.audio import SAMPLE_BYTES
from voicebooth.core.errors import Damaged
from voicebooth.core.text import PHONEMES, without_markup
from voicebooth.models.request import MAX_SEED
from voicebooth.reading.stage import Reading
from voicebooth.runtime.base import Timing, Waiting
from voicebooth.studio.checks import Finding
from voicebooth.studio.script.reading import Segment

# `interrupted`: the process that was making it ended.
# `damaged`: the file of a segment is not as it was made. That is found out anew at each reading.
Status = Literal["running", "finished", "stopped", "failed", "interrupted", "damaged"]

INCOMPLETE = Finding("incomplete", "This segment was not finished.")
DAMAGED = Finding("damaged", "This segment's audio is missing or damaged on the disk.")


@dataclass(frozen=True)
class Speaker:
    """`voice` is a clip's id or one of the model's own voices, and `name` what people call it."""

    voice: str
    name: str


@dataclass
class Version:
    """One attempt at a segment. While it is `growing`, so is its file."""

    number: int
    seed: int | None
    samples: int = 0
    working_s: float = 0
    findings: list[Finding] = field(default_factory=list)
    growing: bool = False
    # None for a version that was made before this was recorded.
    reading: Reading | None = None
    # Its words, where an earlier release made it from other words than its segment's.
    text: str | None = None
    # The CRC-32 of its file, unless it was made before this was recorded.
    checksum: int | None = None
    # Known only to the process that made it.
    timing: Timing | None = field(default=None, compare=False)
    damaged: bool = False

    @property
    def is_whole(self) -> bool:
        return not (self.growing or self.damaged) and INCOMPLETE not in self.findings


@dataclass
class Part:
    """A segment in its place in a take. `key` names its rows and files, wherever it is moved."""

    position: int
    segment: Segment
    key: int
    versions: list[Version] = field(default_factory=list)
    chosen: int | None = None
    waiting: Waiting | None = None
    # What was heard of it before, while a resumed take has nothing yet to put in its place.
    _fragment: Version | None = None

    @property
    def text(self) -> str:
        """The words of the version that is heard."""
        return (self.heard and self.heard.text) or self.segment.text

    @property
    def wanted(self) -> Segment:
        """The segment as its next version is to say it."""
        before = self.heard or self._fragment
        return replace(self.segment, text=(before and before.text) or self.segment.text)

    def set_fragment_aside(self) -> None:
        """An unfinished or damaged version is made again in its own place, with its own words."""
        if self.heard and not self.is_made:
            self._fragment, self.chosen = self.heard, None

    def restore_fragment(self) -> None:
        if self._fragment and self.chosen is None:
            self.chosen = self._fragment.number
        self._fragment = None

    def begin(self, seed: int | None, reading: Reading | None) -> Version:
        """A remake is heard only once it is whole, and any other version as it grows."""
        number = self._fragment.number if self._fragment else len(self.versions)
        version = Version(number, seed, growing=True, reading=reading)
        if (words := self.wanted.text) != self.segment.text:
            version.text = words
        self.versions[number : number + 1] = [version]
        if self.chosen is None:
            self.chosen = number
        return version

    def break_off(self, version: Version) -> None:
        """What has been heard of it stays. Otherwise the part is as it was before `begin`."""
        version.findings = [INCOMPLETE]
        if self.heard is version:
            if version.samples:
                return
            self.chosen = None
        before = [self._fragment] if self._fragment else []
        self.versions[version.number : version.number + 1] = before

    def words_of(self, version: Version) -> str:
        """What a listener should hear: the text, respelt where a pronunciation was applied."""
        sent = version.reading
        if sent and sent.pronunciations and not PHONEMES.search(sent.text):
            return without_markup(sent.text)
        return version.text or self.segment.text

    @property
    def heard(self) -> Version | None:
        return None if self.chosen is None else self.versions[self.chosen]

    @property
    def is_made(self) -> bool:
        return self.heard is not None and self.heard.is_whole

    @property
    def is_damaged(self) -> bool:
        return self.heard is not None and self.heard.damaged

    @property
    def findings(self) -> list[Finding]:
        if self.is_damaged:
            return [DAMAGED]
        return self.heard.findings if self.heard else []


def damage_to(parts: list[Part]) -> Damaged:
    which = f"segment {parts[0].position + 1}"
    if len(parts) > 1:
        which += f" and of {len(parts) - 1} more"
    return Damaged(
        f"The audio of {which} is missing or damaged on the disk. Resume the take to make it again."
    )


@dataclass
class Take:
    """`engine` is the name that was asked for, and `model` the id of the model behind it."""

    id: str
    person: str
    created_at: float
    engine: str
    model: str
    licence: str
    rate_hz: int
    seed: int | None
    text: str
    settings: dict[str, Any]
    warnings: list[str]
    status: Status = "running"
    error: str | None = None
    starred: bool = False
    first_audio_ms: float | None = None
    working_s: float = 0
    name: str = ""
    revision: int = 0
    can_undo: bool = False
    parts: list[Part] = field(default_factory=list)
    # Those that an update has taken out.
    retired: list[Part] = field(default_factory=list)
    # By the name in a [voice NAME] tag, or by "" for the take's own voice.
    speakers: dict[str, Speaker] = field(default_factory=dict)
    # One that is not kept never enters the library, and lasts until it is deleted.
    kept: bool = True
    # How its row stood when it was read, to tell whether anyone has worked on it since.
    read_as: tuple[object, ...] = field(default=(), compare=False, repr=False)

    @property
    def damage(self) -> Damaged | None:
        damaged = [part for part in self.parts if part.is_damaged]
        return damage_to(damaged) if damaged else None

    @property
    def voices(self) -> list[str]:
        return list(dict.fromkeys(speaker.name for speaker in self.speakers.values()))

    @property
    def heard_seed(self) -> int | None:
        """The seed that gives what is heard. There is none once some segments were remade."""
        if self.can_undo:
            return None
        heard = [(part.heard.seed, part.position) for part in self.parts if part.heard]
        seeds = {(seed - place) % (MAX_SEED + 1) for seed, place in heard if seed is not None}
        return None if len(seeds) > 1 else next(iter(seeds), self.seed)

    def speaker_of(self, part: Part) -> Speaker | None:
        tag = part.segment.voice
        return self.speakers.get(tag or "", Speaker(tag, tag) if tag else None)

    def samples_in(self, pause_ms: int) -> int:
        return round(pause_ms * self.rate_hz / 1000)

    def spans(self) -> list[tuple[Part, int, int]]:
        """Each part that can be heard, with its first sample and the one after its last."""
        spans, cursor = [], 0
        for part in self.parts:
            if not part.heard or part.is_damaged:
                break
            cursor += self.samples_in(part.segment.pause_before_ms)
            spans.append((part, cursor, cursor + part.heard.samples))
            if not part.is_made:
                break
            cursor += part.heard.samples + self.samples_in(part.segment.pause_after_ms)
        return spans

    @property
    def duration_s(self) -> float:
        if not (spans := self.spans()):
            return 0
        last, _, end = spans[-1]
        return end / self.rate_hz + (last.segment.pause_after_ms / 1000 if last.is_made else 0)

    @property
    def undamaged_duration_s(self) -> float:
        """What is stored, since a good copy of a file mends the take at once."""
        if not self.damage:
            return self.duration_s
        parts = [
            replace(part, versions=[replace(each, damaged=False) for each in part.versions])
            for part in self.parts
        ]
        return replace(self, parts=parts).duration_s

    @property
    def audio_bytes(self) -> int:
        """On the disk, counting every version."""
        parts = (*self.parts, *self.retired)
        return SAMPLE_BYTES * sum(version.samples for part in parts for version in part.versions)

    @property
    def real_time_factor(self) -> float | None:
        """Seconds of work for each second of speech, counting every version."""
        samples = self.audio_bytes / SAMPLE_BYTES
        return self.working_s * self.rate_hz / samples if samples and self.working_s else None


@dataclass(frozen=True)
class TakeSummary:
    """A row of the library."""

    id: str
    created_at: float
    engine: str
    model: str
    status: Status
    starred: bool
    duration_s: float
    opening: str
    name: str
    voices: tuple[str, ...]
