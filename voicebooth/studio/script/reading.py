"""From a text to its segments, each with its voice, its emotion and the pause after it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Protocol

from voicebooth.core.errors import InvalidInput
from voicebooth.core.text import LETTERS_PER_S, PHONEMES, character_weight, spoken_length
from voicebooth.facts.schema import Preset
from voicebooth.reading.events import with_own_events
from voicebooth.reading.foreign import foreign_language
from voicebooth.reading.language import Languages
from voicebooth.studio.script.advice import (
    Writings,
    check_writing,
    foreign_writing,
    lacking,
    markup_warnings,
)
from voicebooth.studio.script.characters import census
from voicebooth.studio.script.cutting import TINY, Break, Size, next_cut
from voicebooth.studio.script.layout import as_spoken, has_more_paragraphs
from voicebooth.studio.script.pauses import (
    NATURAL_PAUSE_MS,
    Paragraph,
    find_word,
    has_words,
    spoken_paragraphs,
)
from voicebooth.studio.script.preparing import prepared
from voicebooth.studio.script.tags import Passage, check_pause, passages

MOST_SEGMENTS = 5000

_STRETCH = 1.25
# The characters that a text's language is judged by.
_OPENING = 1000
# Where audio comes only at a request's end, the wait for it grows with the first segment.
_QUICK_START = Size(target=60, stretch=100, limit=180, hard_limit=180)
# Each later segment is then made while the earlier ones play, at up to 0.4 of real time.
_GROWTH = 1.5
# A designed voice is cloned from the first segment of at least this length, so that is kept short.
_CLONABLE = 5 * LETTERS_PER_S
_CLONE_TARGET = 175
# So much has been said that segments have their full size.
_LONG_AGO = 10_000


class NothingToSay(InvalidInput):
    """The text has no word in it."""


@dataclass(frozen=True)
class Segment:
    """One request's text, as typed. `voice` and `emotion` are None where the take's own apply."""

    text: str
    pause_before_ms: int
    pause_after_ms: int
    voice: str | None
    emotion: str | None
    # As detected from the whole text. None where nothing depends on that.
    language: str | None = None


class Reader(Protocol):
    """What the splitting must know of how a text will be read."""

    sends_as_typed: bool

    def has_voice(self, name: str) -> bool: ...

    def languages_of(self, segment: Segment, seed: int | None) -> tuple[str, ...]: ...

    def detects_language(self, segment: Segment) -> bool: ...

    def sent_length(self, segment: Segment) -> int: ...

    def pronounced(self, text: str) -> str: ...


@dataclass(frozen=True)
class Script:
    # Splitting may add to them.
    warnings: list[str]
    # Each (voice, emotion) that is in force over some spoken text.
    switches: set[tuple[str | None, str | None]]
    _passages: list[Passage]
    _preset: Preset
    # The languages of the take's own voice.
    _spoken: tuple[str, ...]
    _pace: float
    _reader: Reader | None = None
    # Those that the voice lacks, and that the text has too little of to be refused.
    foreign: Writings = ()
    # That of the text's opening, where the voice does not speak it.
    _foreign_language: str | None = None

    def segments(self) -> Iterator[Segment]:
        """Split as far as is asked for, so that a chapter starts as soon as a sentence."""
        said, longest, languages = 0, 0, self.languages()

        def next_size() -> Size:
            return self._size(said, longest)

        for paragraph in self.paragraphs():
            for segment in self._split(paragraph, next_size, languages):
                yield segment
                length = spoken_length(segment.text)
                said, longest = said + length, max(longest, length)

    def split_again(self, paragraph: Paragraph, languages: Languages) -> Iterator[Segment]:
        """For new words in a take that has been made: as few segments as will hold them."""
        size = self._size(_LONG_AGO, _LONG_AGO)
        if spoken_length(paragraph.text) <= size.limit:
            size = replace(size, target=size.limit)
        return self._split(paragraph, lambda: size, languages)

    def paragraphs(self) -> Iterator[Paragraph]:
        return spoken_paragraphs(self._passages)

    def languages(self) -> Languages:
        words = " ".join(passage.text for passage in self._passages)
        return Languages(words, self._preset.languages)

    @property
    def has_pauses(self) -> bool:
        return any(passage.pause_ms for passage in self._passages)

    def _split(
        self, paragraph: Paragraph, size: Callable[[], Size], languages: Languages
    ) -> Iterator[Segment]:
        start, before_ms = _skip_to_words(paragraph.text, 0), paragraph.pause_before_ms
        while start is not None:
            segment, end, kind = self._cut(paragraph, start, size(), languages)
            start = _skip_to_words(paragraph.text, end)
            if find_word(with_own_events(segment.text, self._preset)):
                after_ms = paragraph.pause_after_ms if start is None else NATURAL_PAUSE_MS[kind]
                yield replace(segment, pause_before_ms=before_ms, pause_after_ms=after_ms)
                before_ms = 0

    def _cut(
        self, paragraph: Paragraph, start: int, size: Size, languages: Languages
    ) -> tuple[Segment, int, Break]:
        """A piece is cut shorter if the words that are sent for it would not fit a request."""
        end, kind = next_cut(paragraph.text, start, size, self._spoken[0])
        text = as_spoken(paragraph.text[start:end])
        segment = Segment(text, 0, 0, paragraph.voice, paragraph.emotion)
        if not (self._reader and find_word(text)):
            return segment, end, kind
        if foreign := self._foreign_to(segment):
            segment = replace(segment, language=foreign)
            self.warnings.extend({*lacking(foreign, self._preset, self._spoken)} - {*self.warnings})
        elif self._reader.detects_language(segment):
            segment = replace(segment, language=languages.of(text))
        if size.target > 1 and self._reader.sent_length(segment) > self._preset.longest_request:
            halved = Size(size.target // 2, size.stretch // 2, size.limit // 2, size.hard_limit)
            return self._cut(paragraph, start, halved, languages)
        return segment, end, kind

    def _foreign_to(self, segment: Segment) -> str | None:
        """Only a number's words depend on it. A segment too short to tell follows the opening."""
        if not (self._reader and any(map(str.isdigit, segment.text))):
            return None
        spoken = self._reader.languages_of(segment, None)
        return foreign_language(segment.text, spoken, self._foreign_language)

    def _size(self, said: int, longest: int) -> Size:
        """The next segment's size, after `said` so far in segments of up to `longest`."""
        preset = self._preset
        full = preset.segment_length * self._pace
        if preset.streams:
            is_settled = preset.outside or longest >= _CLONABLE
            target, least = full if is_settled else _CLONE_TARGET, Size(0, 0, 0, 0)
        else:
            target, least = max(_QUICK_START.target, said * _GROWTH), _QUICK_START
        target = min(target, full)
        ceiling = min(full * _STRETCH, preset.longest_request * self._pace)
        stretch = min(max(target * _STRETCH, least.stretch), ceiling)
        limit = min(max(stretch, least.limit), ceiling)
        return Size(int(target), int(stretch), int(limit), preset.longest_request)


def read_script(
    text: str,
    preset: Preset,
    *,
    languages: tuple[str, ...],
    pace: float = 1.0,
    reader: Reader | None = None,
) -> Script:
    """Check a whole text, cheaply, or raise `InvalidInput`. `languages` are the voice's own."""
    text, counts, notes = prepared(text, languages, reader.has_voice if reader else None)
    characters, pace = "".join(counts), min(pace, 1)
    found = passages(text)
    _check_size(text, counts, len(found), preset.segment_length * pace)
    switches = _switches(found)
    if not switches:
        raise NothingToSay("There is nothing to speak. Type some words to say.", param="text")
    if len(found) > 1 or not text.isascii():
        words = " ".join(passage.text for passage in found)
        counts = census(_as_read(words, counts, preset, languages, reader))
    warnings = check_writing(counts, preset, languages)
    warnings += notes
    if not (reader and reader.sends_as_typed):
        warnings += markup_warnings(text, characters, preset)
    opening = " ".join(passage.text[:_OPENING] for passage in found[:50] if not passage.voice)
    others = [foreign_language(part, languages) for part in opening[:_OPENING].split("\n\n")[:30]]
    for language in dict.fromkeys(filter(None, others)):
        warnings += lacking(language, preset, languages)
    foreign = () if preset.outside else tuple(foreign_writing(counts, languages))
    spoken = languages or ("en",)
    return Script(warnings, switches, found, preset, spoken, pace, reader, foreign, others[0])


def _as_read(
    words: str,
    counts: dict[str, int],
    preset: Preset,
    languages: tuple[str, ...],
    reader: Reader | None,
) -> str:
    """A word in a script that the model lacks is no fault if it has a pronunciation."""
    if reader and foreign_writing(counts, languages):
        words = reader.pronounced(words)
    return PHONEMES.sub("a", words) if preset.reading.phonemes and "[[" in words else words


def _check_size(text: str, counts: dict[str, int], passage_count: int, target: float) -> None:
    length = sum(character_weight(character) * count for character, count in counts.items())
    room = MOST_SEGMENTS - passage_count - int(length / target)
    if has_more_paragraphs(text, room):
        raise InvalidInput(
            f"This text would make more than {MOST_SEGMENTS:,} segments. Join its short "
            "paragraphs, use fewer tags, or split it into several takes.",
            param="text",
        )


def _switches(found: list[Passage]) -> set[tuple[str | None, str | None]]:
    """Also refuses pauses that stand together and are too long as one."""
    switches, pause_ms = set(), 0
    for passage in found:
        pause_ms += passage.pause_ms or 0
        check_pause(pause_ms, "Pauses with no words between them are, together,")
        if has_words(passage.text):
            switches.add((passage.voice, passage.emotion))
            pause_ms = 0
    return switches


def _skip_to_words(text: str, start: int) -> int | None:
    """Where to go on from: past a long run of mere punctuation, or nowhere if no word is left."""
    if not (word := find_word(text, start)):
        return None
    return start if word.start() - start <= TINY else word.start() - 1
