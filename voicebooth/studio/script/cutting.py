"""Where to end a piece of a paragraph: at a sentence's end if possible, else at a lesser break."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cache
from itertools import accumulate

import regex
import sentencex

from voicebooth.core.text import spoken_weights
from voicebooth.reading.events import event_pattern
from voicebooth.studio.script.marks import VERBATIM
from voicebooth.studio.script.phrases import parts_a_phrase

# In `spoken_length` units. Less than this, sent alone, makes some models run on.
TINY = 20
# Characters read past the limit, enough to see the whole of any markup that crosses it.
_LOOK_AHEAD = 205

_CLOSERS = r"(?:[\p{Pe}\p{Pf}\"'“‘*_~`](?<![\p{Han}。！？，][“‘])| ?»)*+"
_SENTENCE_END = regex.compile(
    rf"[.!?…؟۔।॥]++{_CLOSERS}\s++(?!\p{{Ll}})"
    # In Japanese, と after a quotation carries the sentence on.
    rf"|(?:[。！？]|(?<=[\p{{Han}}\p{{Hiragana}}])[!?…])++{_CLOSERS}\s*+(?!(?<=[」』])(?:と|って))"
)
_STRONG_CLAUSE_END = regex.compile(rf"[;:؛.!?…]{_CLOSERS}\s++(?<!\.\s+)|[；：—]++\s*+|\s[–-]\s++")
_CLAUSE_END = regex.compile(rf"[,،]{_CLOSERS}\s++|[，、]{_CLOSERS}\s*+|(?<=\p{{Han}}),")
# Not after a full stop, nor beside a number.
_EASY_WORD_END = regex.compile(r"(?<![.\d\s])\s++(?!\d)")
_WORD_END = regex.compile(r"\s+")
_UNSPACED_WORD_END = regex.compile(
    r"(?<=[\p{Han}\p{Hiragana}\p{Katakana}])(?=[\p{Han}\p{Latin}])|(?<=\w[/,;-])(?=\p{L})"
)
_CHARACTER_END = regex.compile(r"\X")
# sentencex finds no end inside a quotation, and a piece may start in the middle of one.
_QUOTES = regex.compile(r"[\p{Ps}\p{Pe}\p{Pi}\p{Pf}\"'*_~`\n]")
# "3. Mai" and a list's "2." are more often ordinals than ends.
_ORDINAL = re.compile(r"(?<![\d.,:])\d\d?\.\s+$")


class Break(IntEnum):
    WORD = auto()
    CLAUSE = auto()
    SENTENCE = auto()
    PARAGRAPH = auto()


@dataclass(frozen=True)
class Size:
    """In `spoken_length` units.

    A piece is filled to `target`. It may reach `stretch` to end with its sentence, `limit` if that
    sentence has no clause to end at, and `hard_limit` only to keep markup whole.
    """

    target: int
    stretch: int
    limit: int
    hard_limit: int


def next_cut(text: str, start: int, size: Size, language: str = "en") -> tuple[int, Break]:
    """Where the piece from `start` ends. It reads only a piece's worth of the paragraph."""
    end = start + size.limit + _LOOK_AHEAD
    window = _Window(text[start:end], end >= len(text))
    if window.is_last and window.length(len(window.text)) <= size.target:
        return len(text), Break.PARAGRAPH
    cut, kind = next((cut, kind) for cut, kind in _choices(window, size, language) if cut)
    return start + cut, Break.PARAGRAPH if start + cut == len(text) else kind


def break_after(text: str) -> Break:
    """The kind of break at the end of a piece that is followed by more of its paragraph."""
    tail = text[-12:].rstrip() + " "
    for kind, *ends in (
        (Break.SENTENCE, _SENTENCE_END),
        (Break.CLAUSE, _STRONG_CLAUSE_END, _CLAUSE_END),
    ):
        if any(found.end() == len(tail) for end in ends for found in end.finditer(tail)):
            return kind
    return Break.WORD


@cache
def _never_split() -> regex.Pattern[str]:
    return regex.compile(f"{VERBATIM.pattern}|(?P<event>{event_pattern().pattern})")


class _Window:
    def __init__(self, text: str, is_last: bool) -> None:
        self.text = text
        self.is_last = is_last
        whole = list(_never_split().finditer(text))
        self._whole = [match.span() for match in whole]
        self._lengths = [0, *accumulate(spoken_weights(text))]
        self._events = [match.span() for match in whole if match["event"]]

    def length(self, cut: int) -> int:
        return self._lengths[cut]

    def reach(self, length: float) -> int:
        """The furthest cut that leaves a piece no longer than `length`."""
        return bisect_right(self._lengths, length) - 1

    def splits_nothing(self, cut: int) -> bool:
        return not any(start < cut < end for start, end in self._whole)

    def leaves_enough(self, cut: int) -> bool:
        """Whether both sides hold more than a word or a vocal event."""
        end = len(self.text)
        after = not self.is_last or self._words_length(cut, end) >= TINY
        return after and self._words_length(0, cut) >= TINY

    def is_good(self, cut: int, in_phrase: bool = False) -> bool:
        whole = self.splits_nothing(cut) and (in_phrase or not parts_a_phrase(self.text, cut))
        return whole and self.leaves_enough(cut)

    def last(
        self, pattern: regex.Pattern[str], shortest: float, longest: float, in_phrase: bool = False
    ) -> int:
        """The last good cut of a kind within these lengths, or 0."""
        low, high = self.reach(shortest), self.reach(longest)
        cuts = [match.end() for match in pattern.finditer(self.text, low, high + 2)]
        good = (cut for cut in reversed(cuts) if cut <= high and self.is_good(cut, in_phrase))
        return next(good, 0)

    def sentence_ends(self, language: str, longest: int) -> list[int]:
        high = self.reach(longest)
        near = self.text[: high + TINY]
        marks = [match for match in _SENTENCE_END.finditer(near) if match.end() <= high]
        sentences = sentencex.segment(language, _QUOTES.sub(" ", near)) if marks else []
        stops = {len(done.rstrip()) for done in accumulate(sentences)}
        ends = [match.end() for match in marks if self._ends_sentence(match, stops)]
        ends = [cut for cut in ends if self.is_good(cut)]
        return [*ends, high] if self.is_last and high == len(self.text) else ends

    def _ends_sentence(self, match: regex.Match[str], stops: set[int]) -> bool:
        if match[0][0] != "." or match[0].startswith(".."):
            return True
        tail = self.text[max(0, match.start() - 3) : match.end()]
        return match.start() + 1 in stops and not _ORDINAL.search(tail)

    def _words_length(self, start: int, end: int) -> int:
        events = (
            self._lengths[b] - self._lengths[a] + 1 for a, b in self._events if start <= a < end
        )
        return self._lengths[end] - self._lengths[start] - sum(events)


def _choices(window: _Window, size: Size, language: str) -> Iterator[tuple[int, Break]]:
    """Cuts from best to worst, each 0 where there is none of its kind."""
    ends = window.sentence_ends(language, size.limit)
    fitting = [cut for cut in ends if window.length(cut) <= size.target]
    longer = ends[len(fitting) :]
    if fitting and window.length(fitting[-1]) >= size.target / 2:
        yield fitting[-1], Break.SENTENCE
    if longer and window.length(longer[0]) <= size.stretch:
        yield longer[0], Break.SENTENCE
    yield max(fitting, default=0), Break.SENTENCE
    yield window.last(_STRONG_CLAUSE_END, size.target / 2, size.target), Break.CLAUSE
    yield window.last(_CLAUSE_END, size.target / 2, size.target), Break.CLAUSE
    for clause_end in (_STRONG_CLAUSE_END, _CLAUSE_END):
        yield window.last(clause_end, size.target / 4, size.stretch), Break.CLAUSE
    yield min(longer, default=0), Break.SENTENCE
    yield window.last(_EASY_WORD_END, size.target / 2, size.target), Break.WORD
    yield window.last(_WORD_END, size.target / 2, size.target), Break.WORD
    yield window.last(_UNSPACED_WORD_END, size.target / 2, size.target), Break.WORD
    yield window.last(_WORD_END, 0, size.limit), Break.WORD
    yield window.last(_WORD_END, 0, size.limit, in_phrase=True), Break.WORD
    yield _last_resort(window, size), Break.WORD


def _last_resort(window: _Window, size: Size) -> int:
    """A tiny piece is better than a broken word, and a broken word than broken markup."""
    target, limit = window.reach(size.target), window.reach(size.limit)
    spaces = [match.end() for match in _WORD_END.finditer(window.text, 0, limit)]
    if spaces := [cut for cut in spaces if window.splits_nothing(cut)]:
        word = window.text[spaces[-1] :].split(maxsplit=1)
        if word and sum(spoken_weights(word[0])) <= size.target:
            return spaces[-1]
    characters = _CHARACTER_END.finditer(window.text, 0, window.reach(size.hard_limit))
    cuts = [match.end() for match in characters if window.splits_nothing(match.end())]
    within = [cut for cut in cuts if cut <= target]
    good = next(filter(window.leaves_enough, reversed(within)), 0)
    return good or max(within or cuts[:1] or [target, 1])
