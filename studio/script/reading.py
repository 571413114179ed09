"""From a text to its segments, each with its voice, its emotion and the pause after it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import regex

from core.errors import InvalidInput
from core.text import LETTERS_PER_S, character_weight, spoken_length
from presets.schema import Preset
from studio.script.advice import check_writing, warnings_for
from studio.script.characters import census, cleaned
from studio.script.cutting import Break, Size, next_cut
from studio.script.layout import as_spoken, most_paragraphs, paragraphs
from studio.script.tags import Passage, check_pause, passages

MOST_SEGMENTS = 5000

_NATURAL_PAUSE_MS = {Break.WORD: 0, Break.CLAUSE: 120, Break.SENTENCE: 250, Break.PARAGRAPH: 700}
_STRETCH = 1.25
# Where audio comes only at a request's end, the wait for it grows with the first segment.
_QUICK_START = Size(target=60, stretch=100, limit=150, hard_limit=150)
# Each later segment is then made while the earlier ones play, at up to 0.4 of real time.
_GROWTH = 1.5
# A designed voice is cloned from the first segment of at least this length, so that is kept short.
_CLONABLE = 5 * LETTERS_PER_S
_CLONE_TARGET = 175


@dataclass(frozen=True)
class Segment:
    """One request's text. `voice` and `emotion` are None where the take's own apply."""

    text: str
    pause_before_ms: int
    pause_after_ms: int
    voice: str | None
    emotion: str | None


@dataclass(frozen=True)
class _Gap:
    """What stands between two pieces of speech. Explicit pauses replace the natural one."""

    natural: Break = Break.WORD
    explicit_ms: int | None = None

    def __add__(self, other: "_Gap") -> "_Gap":
        given = [ms for ms in (self.explicit_ms, other.explicit_ms) if ms is not None]
        return _Gap(max(self.natural, other.natural), sum(given) if given else None)

    @property
    def pause_ms(self) -> int:
        return _NATURAL_PAUSE_MS[self.natural] if self.explicit_ms is None else self.explicit_ms


@dataclass(frozen=True)
class _Piece:
    """Text and the gap before it. A last piece without text carries the closing gap."""

    gap: _Gap
    text: str
    voice: str | None = None
    emotion: str | None = None


@dataclass(frozen=True)
class Script:
    warnings: list[str]
    # Each (voice, emotion) that is in force over some spoken text.
    switches: set[tuple[str | None, str | None]]
    _passages: list[Passage]
    _preset: Preset
    _language: str
    _pace: float

    def segments(self) -> Iterator[Segment]:
        """Split as far as is asked for, so that a chapter starts as soon as a sentence."""
        pieces = self._pieces()
        piece = next(pieces)
        before_ms = piece.gap.explicit_ms or 0
        for following in pieces:
            gap = following.gap
            after_ms = gap.pause_ms if following.text else gap.explicit_ms or 0
            yield Segment(piece.text, before_ms, after_ms, piece.voice, piece.emotion)
            piece, before_ms = following, 0

    def _pieces(self) -> Iterator[_Piece]:
        gap, said, longest = _Gap(), 0, 0
        for paragraph in self._paragraphs():
            gap, start = gap + paragraph.gap, 0
            while start < len(paragraph.text):
                size, events = self._size(said, longest), self._preset.vocal_events
                end, kind = next_cut(paragraph.text, start, size, self._language, events)
                text, start = as_spoken(paragraph.text[start:end]), end
                if _has_words(text):
                    yield replace(paragraph, gap=gap, text=text)
                    length = spoken_length(text)
                    gap, said, longest = _Gap(), said + length, max(longest, length)
                if kind is not Break.PARAGRAPH:
                    gap += _Gap(kind)
        yield _Piece(gap, "")

    def _paragraphs(self) -> Iterator[_Piece]:
        """Paragraphs with words. A vocal event alone joins the next one, or else the last."""
        held, gap, events = None, _Gap(), ""
        for passage in self._passages:
            gap += _Gap(Break.SENTENCE, passage.pause_ms)
            for text, broken in paragraphs(passage.text):
                gap += _Gap(Break.PARAGRAPH if broken else Break.WORD)
                if _has_words(text, self._preset.vocal_events):
                    if held:
                        yield held
                    held = _Piece(gap, events + text, passage.voice, passage.emotion)
                    gap, events = _Gap(), ""
                elif _has_words(text):
                    events += text + " "
        if held:
            yield replace(held, text=f"{held.text} {events}".rstrip())
        yield _Piece(gap, "")

    def _size(self, said: int, longest: int) -> Size:
        """The next segment's size, after `said` so far in segments of up to `longest`."""
        preset = self._preset
        full = preset.segment_length * self._pace
        if preset.streams:
            target, least = full if longest >= _CLONABLE else _CLONE_TARGET, Size(0, 0, 0, 0)
        else:
            target, least = max(_QUICK_START.target, said * _GROWTH), _QUICK_START
        target = min(target, full)
        ceiling = min(full * _STRETCH, preset.longest_request * self._pace)
        stretch = min(max(target * _STRETCH, least.stretch), ceiling)
        limit = min(max(stretch, least.limit), ceiling)
        return Size(int(target), int(stretch), int(limit), preset.longest_request)


def read_script(
    text: str, preset: Preset, *, languages: tuple[str, ...], pace: float = 1.0
) -> Script:
    """Check a whole text, cheaply, or raise `InvalidInput`. `languages` are the voice's own."""
    counts = census(text)
    characters = "".join(counts)
    text, pace = cleaned(text, characters), min(pace, 1)
    found = passages(text)
    _check_size(text, counts, len(found), preset.segment_length * pace)
    switches = _switches(found, preset)
    if not switches:
        raise InvalidInput("There is nothing to speak. Type some words to say.", param="text")
    if len(found) > 1:
        counts = census("".join(passage.text for passage in found))
    warnings = check_writing(counts, preset, languages)
    warnings += warnings_for(text, characters, preset)
    return Script(warnings, switches, found, preset, next(iter(languages), "en"), pace)


def _check_size(text: str, counts: dict[str, int], passage_count: int, target: float) -> None:
    length = sum(character_weight(character) * count for character, count in counts.items())
    room = MOST_SEGMENTS - passage_count - int(length / target)
    if most_paragraphs(text, room) > room:
        raise InvalidInput(
            f"This text would make more than {MOST_SEGMENTS:,} segments. Join its short "
            "paragraphs, use fewer tags, or split it into several takes.",
            param="text",
        )


def _switches(found: list[Passage], preset: Preset) -> set[tuple[str | None, str | None]]:
    """Also refuses pauses that stand together and are too long as one."""
    switches, pause_ms = set(), 0
    for passage in found:
        pause_ms += passage.pause_ms or 0
        check_pause(pause_ms, "Pauses with no words between them are, together,")
        if _has_words(passage.text, preset.vocal_events):
            switches.add((passage.voice, passage.emotion))
            pause_ms = 0
    return switches


def _has_words(text: str, events: tuple[str, ...] = ()) -> bool:
    return bool(_word_finder(events).search(text))


@cache
def _word_finder(events: tuple[str, ...]) -> regex.Pattern[str]:
    skipped = "".join(f"{regex.escape(event)}(*SKIP)(*FAIL)|" for event in events)
    return regex.compile(skipped + r"[\p{L}\p{N}]")
