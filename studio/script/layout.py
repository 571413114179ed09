"""What a text's lines mean: paragraphs, headings, lists and rules, or mere wrapping."""

import re
from collections.abc import Iterator
from itertools import islice

import regex

_RULE = r" ?(?:[-*_=~#·•—–─] ?){3,200}"
_MARKER = r"(?:#{1,6}|[-*+•◦▪‣]) "
# Every alternative starts at a line's end, which keeps the search through a long paragraph quick.
_BREAK = re.compile(
    rf"\n(?:(?: ?\n)+|(?= ?(?:{_MARKER}|\d\d?[.)] ))|(?={_RULE}$)|(?<=[-*_=~#]{{3}}\n))",
    re.MULTILINE,
)
# A Markdown heading, or up to three words with no punctuation above a line that starts afresh.
_HEADING = regex.compile(
    r"#{1,6} [^\n]{1,300}\n|\p{Lu}\w{0,30}(?: \w{1,30}){0,2}(?<! (?:a|an|the|of|to|and|in)) ?\n"
    r"(?= ?[\p{Lu}\"“])"
)
_LEADING = re.compile(rf"\s*(?:{_RULE}\n\s*)?(?:> ?)*(?:{_MARKER})?")
_BLANK = re.compile(r"\s*")
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\u3000-\u303f\uff00-\uff60]"
_NOT_SPOKEN = regex.compile(
    rf"(?<={_UNSPACED}) ?\n ?(?={_UNSPACED})|(?<=\n)> "
    # Stars for emphasis, but not the one in 7*7 or 2 * 3.
    r"|(?<![\w*)])\*++(?=[\w\"“])|(?<=[\w.,!?\"”])\*++(?![\w(])|(?<!\S)\*{2,}(?!\S)"
)
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\(https?://[^\s()]{1,1000}\)")
_WIKI_BRACKETS = re.compile(r"\[{2,}|\]{2,}")


def without_addresses(text: str) -> str:
    """Pasted Markdown links as their words alone."""
    return _LINK.sub(r"\1", text) if "](" in text else text


def paragraphs(text: str) -> Iterator[tuple[str, bool]]:
    """Each paragraph, heading or list item, and whether a break stands before it."""
    start, broken = 0, False
    for gap in _BREAK.finditer(text):
        yield from _headings_and_body(text[start : gap.start()], broken)
        start, broken = gap.end(), True
    yield from _headings_and_body(text[start:], broken)


def has_more_paragraphs(text: str, most: int) -> bool:
    """Few lines settle it at once, and counting stops at `most`."""
    return text.count("\n") >= most and any(islice(paragraphs(text), max(0, most), None))


def as_spoken(piece: str) -> str:
    """A piece of a paragraph on one line, without the marks that only a reader needs."""
    return " ".join(_WIKI_BRACKETS.sub("", _NOT_SPOKEN.sub("", piece)).split())


def _headings_and_body(text: str, broken: bool) -> Iterator[tuple[str, bool]]:
    start = _end_of(_BLANK, text, 0)
    while heading := _HEADING.match(text, start):
        yield text[_end_of(_LEADING, text, start) : heading.end()].rstrip(), broken
        start, broken = _end_of(_BLANK, text, heading.end()), True
    yield text[_end_of(_LEADING, text, start) :].rstrip(), broken


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start
