"""Splitting a changed text where it was split before, so that one change moves no other cut."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

import regex

from voicebooth.studio.script.cutting import TINY, Break, break_after
from voicebooth.studio.script.layout import as_spoken
from voicebooth.studio.script.pauses import NATURAL_PAUSE_MS, has_words
from voicebooth.studio.script.phrases import parts_a_phrase
from voicebooth.studio.script.reading import Script, Segment

_WORD_GOES_ON = regex.compile(r"[^\s\p{Han}\p{Hiragana}\p{Katakana}。！？，、；：—]{2}")
_AFTER_A_SENTENCE_MS = NATURAL_PAUSE_MS[Break.SENTENCE]
# Its start, its end, and the place of the earlier segment that it is.
_Span = tuple[int, int, int]


def resplit(script: Script, earlier: Sequence[Segment]) -> Iterator[tuple[Segment, int | None]]:
    """Each segment, and the place of the earlier one that had the same words, if one had."""
    paragraphs = [replace(each, text=as_spoken(each.text)) for each in script.paragraphs()]
    whole = "\n".join(paragraph.text for paragraph in paragraphs)
    spans, languages = _Search(whole, earlier).spans(), script.languages()
    starts = accumulate((len(paragraph.text) + 1 for paragraph in paragraphs), initial=0)
    for paragraph, start in zip(paragraphs, starts, strict=False):
        end, own = start + len(paragraph.text), []
        while spans and spans[-1][0] < end:
            own.append(spans.pop())
        pieces = _pieces(whole, start, end, own)
        for number, (text, place) in enumerate(pieces):
            is_last = number == len(pieces) - 1
            piece = replace(
                paragraph,
                text=text,
                pause_before_ms=0 if number else paragraph.pause_before_ms,
                pause_after_ms=(
                    paragraph.pause_after_ms if is_last else NATURAL_PAUSE_MS[break_after(text)]
                ),
            )
            if place is None:
                yield from ((segment, None) for segment in script.split_again(piece, languages))
            else:
                yield Segment(**vars(piece), language=earlier[place].language), place


def _pieces(whole: str, start: int, end: int, spans: list[_Span]) -> list[tuple[str, int | None]]:
    """A paragraph's known and new stretches. Mere marks or an event join the words beside them."""
    bounds: list[tuple[int, int | None]] = []
    done = start
    for first, last, place in [*spans, (end, end, None)]:
        if gap := whole[done:first].strip():
            if has_words(gap) or not bounds:
                bounds.append((done, None))
            if not has_words(gap):
                bounds[-1] = (bounds[-1][0], None)
        if first < last and (not bounds or has_words(whole[bounds[-1][0] : first])):
            bounds.append((first, place))
        done = last
    return [
        (whole[first:last].strip(), place)
        for (first, place), (last, _) in pairwise([*bounds, (end, None)])
    ]


class _Search:
    def __init__(self, whole: str, earlier: Sequence[Segment]) -> None:
        self._whole = whole
        self._earlier = earlier
        self._taken = bytearray(len(whole))
        self._found: dict[int, _Span] = {}

    def spans(self) -> list[_Span]:
        """Last first. What is unchanged at either end comes before what may have been moved."""
        whole, places = self._whole, range(len(self._earlier))
        at = 0
        for place in places:
            if not self._take(place, at):
                break
            at = self._found[place][1]
            at += whole[at : at + 1].isspace()
        at = len(whole)
        for place in reversed(places):
            if place in self._found or not self._take(place, at - len(self._earlier[place].text)):
                break
            at = self._found[place][0]
            at -= whole[at - 1 : at].isspace()
        waiting = defaultdict(list)
        for place in reversed(places):
            if place not in self._found:
                waiting[self._earlier[place].text].append(place)
        for text in sorted(waiting, key=len, reverse=True):
            at = -1
            while waiting[text] and (at := whole.find(text, at + 1)) >= 0:
                # A short line is not carved out of the middle of new words.
                is_likely = (
                    len(text) > 2 * TINY
                    or self._is_edge(at, -1)
                    or self._is_edge(at + len(text), 1)
                )
                if is_likely and self._take(waiting[text][-1], at):
                    waiting[text].pop()
        return sorted(self._found.values(), reverse=True)

    def _take(self, place: int, start: int) -> bool:
        text = self._earlier[place].text
        end = start + len(text)
        if start < 0 or not self._whole.startswith(text, start) or any(self._taken[start:end]):
            return False
        if not (self._may_cut(start, place - 1) and self._may_cut(end, place)):
            return False
        self._taken[start:end] = b"\1" * len(text)
        self._found[place] = start, end, place
        return True

    def _may_cut(self, at: int, place: int) -> bool:
        """At a sentence's end, or inside one if the earlier segment at `place` ended inside one."""
        whole = self._whole
        if at in (0, len(whole)) or "\n" in whole[at - 1 : at + 1]:
            return True
        before = self._earlier[place] if 0 <= place < len(self._earlier) - 1 else None
        if (
            before
            and before.pause_after_ms
            == NATURAL_PAUSE_MS[break_after(before.text)]
            < _AFTER_A_SENTENCE_MS
        ):
            is_same = whole[:at].rstrip().endswith(before.text[-8:]) and whole[
                at : at + 9
            ].lstrip().startswith(self._earlier[place + 1].text[:8])
            return is_same or not _WORD_GOES_ON.match(whole, at - 1)
        if _WORD_GOES_ON.match(whole, at - 1) or parts_a_phrase(whole, at + (whole[at] == " ")):
            return False
        return break_after(whole[max(0, at - 12) : at]) is Break.SENTENCE

    def _is_edge(self, at: int, step: int) -> bool:
        """Whether a paragraph ends, or a known segment lies, on that side."""
        near = slice(at, at + 2) if step > 0 else slice(max(0, at - 2), at)
        return not self._whole[near] or "\n" in self._whole[near] or any(self._taken[near])
