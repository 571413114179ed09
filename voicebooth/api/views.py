"""Takes, clips and voices as the page sees them."""

from dataclasses import asdict
from typing import Any, Self, TypeVar

from pydantic import BaseModel

from voicebooth.core.people import SHOWCASE, Person
from voicebooth.facts import get_preset, language_name
from voicebooth.reading.pronunciations import Pronunciation
from voicebooth.studio.catalogue import ListedVoice
from voicebooth.studio.checks import Finding
from voicebooth.studio.script.reading import Segment
from voicebooth.studio.script.tags import Emotion
from voicebooth.studio.takes.edits import heard_segment, text_as_heard
from voicebooth.studio.takes.export import speaker_title
from voicebooth.studio.takes.take import Part, Status, Take
from voicebooth.studio.takes.updating import Update
from voicebooth.studio.voices.clip_store import Clip

View = TypeVar("View", bound=BaseModel)


class PartView(BaseModel):
    text: str
    pause_before_ms: int
    pause_after_ms: int
    voice: str | None
    emotion: str | None
    # The parts of `emotion`.
    emotion_words: str
    strength: float | None
    key: int
    position: int
    made: bool
    chosen: int | None
    seeds: list[int | None]
    findings: list[Finding]
    # Of the version that is heard: the words that its model was sent, and how they came about.
    sent: str | None = None
    language: str | None = None
    language_name: str | None = None
    pronunciations: list[Pronunciation] = []

    @classmethod
    def of(cls, part: Part, take: Take) -> Self:
        read: dict[str, Any] = {}
        if reading := part.heard and part.heard.reading:
            read = {
                "sent": reading.text,
                "language": reading.language,
                "language_name": reading.language and language_name(reading.language),
                "pronunciations": reading.pronunciations,
            }
        emotion = Emotion.of(part.segment.emotion or "")
        return cls(
            **asdict(heard_segment(part, take)) | read,
            emotion_words=emotion.words,
            strength=emotion.strength,
            key=part.key,
            position=part.position,
            made=part.is_made,
            chosen=part.chosen,
            seeds=[version.seed for version in part.versions],
            findings=part.findings,
        )


class TakeFacts(BaseModel):
    """A take without its segments. It begins with the fields of `take_heading`."""

    id: str
    engine: str
    model: str
    licence: str
    rate_hz: int
    seed: int | None
    warnings: list[str]
    title: str
    chunked: bool
    showcase: bool
    created_at: float
    status: Status
    error: str | None
    starred: bool
    name: str
    revision: int
    can_undo: bool
    text: str
    settings: dict[str, Any]
    duration_s: float
    first_audio_ms: float | None
    real_time_factor: float | None
    voices: list[str]
    heard_seed: int | None

    @classmethod
    def of(cls, take: Take) -> Self:
        heading = take_heading(take)
        # Nobody waited for it, and its time may be that of a load.
        heading["first_audio_ms"] = None if heading["showcase"] else take.first_audio_ms
        return _filled(cls, take, **heading, text=text_as_heard(take))


class TakeView(TakeFacts):
    segments: list[PartView]

    @classmethod
    def of(cls, take: Take) -> Self:
        return cls(
            **dict(TakeFacts.of(take)), segments=[PartView.of(part, take) for part in take.parts]
        )


class UpdateView(BaseModel):
    """`to_make` has each line that an update would make, by its number in the new text."""

    to_make: dict[int, Segment]
    kept: int
    changes_nothing: bool

    @classmethod
    def of(cls, update: Update) -> Self:
        lines = update.layout.lines
        return cls(
            to_make={place + 1: lines[place][0] for place in update.to_make},
            kept=len(lines) - len(update.to_make),
            changes_nothing=update.changes_nothing,
        )


class ClipView(BaseModel):
    id: str
    name: str | None
    label: str
    transcript: str
    notes: tuple[str, ...]
    cut: bool
    shared: bool
    created_at: float
    duration_s: float
    start_s: float
    recording_s: float
    mine: bool
    example: bool

    @classmethod
    def of(cls, clip: Clip, person: Person) -> Self:
        return _filled(cls, clip, mine=clip.person == person.id, example=clip.is_example)


class VoiceOption(BaseModel):
    value: str
    label: str

    @classmethod
    def of(cls, voice: ListedVoice) -> Self:
        return cls(value=voice.value, label=voice.label)


def take_heading(take: Take) -> dict[str, Any]:
    """What is known before any sound. It is sent ahead of that, so nothing validates it."""
    preset = get_preset(take.model)
    plain = ("id", "engine", "model", "licence", "rate_hz", "seed", "warnings")
    return {name: getattr(take, name) for name in plain} | {
        "title": speaker_title(take),
        "showcase": take.person == SHOWCASE.id,
        # Whether chunks end in the middle of words, where a wait would be heard as a gap.
        "chunked": preset.streams and preset.samples_per_token is not None,
    }


def take_view(take: Take) -> dict[str, Any]:
    return TakeView.of(take).model_dump()


def part_view(part: Part, take: Take) -> dict[str, Any]:
    return PartView.of(part, take).model_dump()


def _filled(view: type[View], source: object, **given: object) -> View:
    """Each field that is not `given` is the attribute of `source` with the same name."""
    copied = {name: getattr(source, name) for name in view.model_fields if name not in given}
    return view(**copied, **given)
