"""The paragraphs that have something to say, and the pauses between them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache

import regex

from voicebooth.reading.events import event_pattern
from voicebooth.studio.script.cutting import Break
from voicebooth.studio.script.layout import paragraphs
from voicebooth.studio.script.tags import Passage

NATURAL_PAUSE_MS = {Break.WORD: 0, Break.CLAUSE: 120, Break.SENTENCE: 250, Break.PARAGRAPH: 700}
find_word = regex.compile(r"[\p{L}\p{N}]").search


@dataclass(frozen=True)
class Paragraph:
    """A paragraph, or the part of one between two tags. Only the first has a pause before it."""

    text: str
    voice: str | None
    emotion: str | None
    pause_before_ms: int
    pause_after_ms: int = 0


def spoken_paragraphs(passages: Iterable[Passage]) -> Iterator[Paragraph]:
    """Explicit pauses replace the natural one. A vocal event alone joins the words next to it."""
    held: Paragraph | None = None
    explicit_ms: list[int] = []
    natural, lone_events = Break.SENTENCE, ""
    for passage in passages:
        explicit_ms += [] if passage.pause_ms is None else [passage.pause_ms]
        for text, broken in paragraphs(passage.text):
            natural = Break.PARAGRAPH if broken else natural
            if has_words(text):
                pause_ms = sum(explicit_ms)
                if held:
                    after_ms = pause_ms if explicit_ms else NATURAL_PAUSE_MS[natural]
                    yield replace(held, pause_after_ms=after_ms)
                before_ms = 0 if held else pause_ms
                held = Paragraph(lone_events + text, passage.voice, passage.emotion, before_ms)
                natural, lone_events, explicit_ms = Break.SENTENCE, "", []
            elif find_word(text):
                lone_events += text + " "
    if held:
        text = f"{held.text} {lone_events}".rstrip()
        yield replace(held, text=text, pause_after_ms=sum(explicit_ms))


def has_words(text: str) -> bool:
    """Whether it has a letter or digit that is not part of a vocal event."""
    return bool(_word_finder().search(text))


@cache
def _word_finder() -> regex.Pattern[str]:
    return regex.compile(rf"(?:{event_pattern().pattern})(*SKIP)(*FAIL)|[\p{{L}}\p{{N}}]")
