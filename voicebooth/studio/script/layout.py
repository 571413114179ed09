"""What a text's lines mean: paragraphs, headings, lists and rules, or mere wrapping."""

import re
from collections.abc import Iterator
from itertools import groupby, islice

import regex

from voicebooth.studio.script.marks import TABLE_RULE, cells, without_links, without_marks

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
_LEADING = re.compile(rf"\s*(?:{_RULE}\n\s*)?(?:{_MARKER}){{0,9}}(?:(?<=[-*+] )\[[ xX]\] )?")
_BLANK = re.compile(r"\s*")
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\u3000-\u303f\uff00-\uff60]"
_WRAPPED = regex.compile(rf"(?<={_UNSPACED}) ?\n ?(?={_UNSPACED})")
# The marks of a whole line: a sign that is quick to look for, the mark, and what is kept of it.
_LINE_MARKS = (
    # `>50%` is not a quotation.
    (">", re.compile(r"(?m)^(?: ?>(?![\d=]))++ ?(?:\[!(\w{3,10})\])?"), r"\1"),
    ("```", re.compile(r"(?m)^ ?`{3,}+(?:[a-z][a-z0-9+#-]{0,15})? ?$"), ""),
    (" #", re.compile(r"(?m)^( ?#{1,6} .*) #++ ?$"), r"\1"),
)


def without_addresses(text: str) -> str:
    """Pasted Markdown links as their words alone."""
    return without_links(text) if "]" in text else text


def paragraphs(text: str) -> Iterator[tuple[str, bool]]:
    """Each paragraph, heading, list item or table row, and whether a break stands before it."""
    text = _without_line_marks(text)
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
    piece = without_marks(piece)
    return " ".join((_WRAPPED.sub("", piece) if "\n" in piece else piece).split())


def _without_line_marks(text: str) -> str:
    for sign, mark, kept in _LINE_MARKS:
        text = mark.sub(kept, text) if sign in text else text
    if "|" not in text:
        return text
    runs = groupby(text.split("\n"), lambda line: "|" in line)
    return "\n".join(line for _, lines in runs for line in _rows_as_paragraphs([*lines]))


def _rows_as_paragraphs(lines: list[str]) -> Iterator[str]:
    is_table = any(map(TABLE_RULE.fullmatch, lines))
    for line in lines:
        if is_table or (line.lstrip().startswith("| ") and line.rstrip().endswith(" |")):
            yield "" if TABLE_RULE.fullmatch(line) else f"\n{', '.join(cells(line))}\n"
        else:
            yield line


def _headings_and_body(text: str, broken: bool) -> Iterator[tuple[str, bool]]:
    start = _end_of(_BLANK, text, 0)
    while heading := _HEADING.match(text, start):
        yield text[_end_of(_LEADING, text, start) : heading.end()].rstrip(), broken
        start, broken = _end_of(_BLANK, text, heading.end()), True
    yield text[_end_of(_LEADING, text, start) :].rstrip(), broken


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start
