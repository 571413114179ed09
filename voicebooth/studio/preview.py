"""What each segment's model would be sent, with nothing spoken or stored."""

import unicodedata

from pydantic import BaseModel

from voicebooth.facts import language_name
from voicebooth.reading.changes import Stretch, compared
from voicebooth.reading.pronunciations import Pronunciation
from voicebooth.reading.stage import Reading
from voicebooth.studio.script.reading import Script, Segment
from voicebooth.studio.takes.cast import Cast


class SegmentPreview(BaseModel):
    """`text` is as it was typed, and `stretches` are both it and `sent` in matching pieces."""

    text: str
    sent: str
    stretches: list[Stretch]
    language: str | None
    language_name: str | None
    pronunciations: list[Pronunciation]
    voice: str | None
    emotion: str | None
    pause_before_ms: int
    pause_after_ms: int


class Preview(BaseModel):
    segments: list[SegmentPreview]
    warnings: list[str]


def preview_of(cast: Cast, script: Script, seed: int | None) -> Preview:
    segments = [_shown(each, cast.request(each, seed).sent) for each in script.segments()]
    return Preview(segments=segments, warnings=script.warnings)


def _composed(text: str) -> str:
    """An accent that was stored apart from its letter is no change worth showing."""
    return unicodedata.normalize("NFC", text)


def _shown(segment: Segment, sent: Reading) -> SegmentPreview:
    return SegmentPreview(
        text=segment.text,
        sent=sent.text,
        stretches=compared(_composed(segment.text), _composed(sent.text)),
        language=sent.language,
        language_name=sent.language and language_name(sent.language),
        pronunciations=list(sent.pronunciations),
        voice=segment.voice,
        emotion=segment.emotion,
        pause_before_ms=segment.pause_before_ms,
        pause_after_ms=segment.pause_after_ms,
    )
