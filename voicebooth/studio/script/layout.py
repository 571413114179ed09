"""What a text's lines mean: paragraphs, headings, lists and rules, or mere wrapping."""

import re
from collections.abc import Iterator
from itertools import chain, groupby, islice

import regex

from voicebooth.studio.script.marks import TABLE_RULE, cells, without_marks

_RULE = r" ?(?:[-*_=~#·•—–─] ?){3,200}"
_MARKER = r"(?:#{1,6}|[-*+•◦▪‣]) "
# Every alternative starts at a line's end, which keeps the search through a long paragraph quick.
_BREAK = re.compile(
    rf"\n(?:(?: ?\n)+|(?= ?(?:{_MARKER}|\d\d?[.)] ))|(?={_RULE}$)|(?<=[-*_=~#]{{3}}\n))",
    re.MULTILINE,
)
# A Markdown heading, or a line with no stop that starts afresh, as the next one does.
_HEADING = regex.compile(
    r"\s*+(?:#{1,6} [^\n]{1,300}\n|(?P<line>[\p{Lu}\p{Han}][^\n.!?。！？]{0,120}+)(?<=[\w)] ?)"
    r"(?<! (?:an?|the|of|to|and|in|on|at|by|for|from|with|or|that|as|is|was|Mr?s?|Dr) ?)\n"
    r"(?= ?(?P<next>[\p{Lu}\"“]\S{0,30}|\p{Han})))"
)
_LINE_ENDS_A_SENTENCE = re.compile(r"\n(?:(?<=[.!?。！？].)|(?<=[.!?。！？][\"” ].))", re.DOTALL)
# A line that ends before this many characters was not wrapped, unless those near it were.
_NARROWEST_PAGE = 45
_LEADING = re.compile(rf"\s*(?:{_RULE}\n\s*)?(?:{_MARKER}){{0,9}}(?:(?<=[-*+] )\[[ xX]\] )?")
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\u3000-\u303f\uff00-\uff60]"
_WRAPPED = regex.compile(rf"(?<={_UNSPACED}) ?\n ?(?={_UNSPACED})")
# The marks of a whole line: a sign that is quick to look for, the mark, and what is kept of it.
_LINE_MARKS = (
    # `>50%` is not a quotation.
    (">", re.compile(r"(?m)^(?: ?>(?![\d=]))++ ?(?:\[!(\w{3,10})\])?"), r"\1"),
    ("```", re.compile(r"(?m)^ ?`{3,}+(?:[a-z][a-z0-9+#-]{0,15})? ?$"), ""),
    (" #", re.compile(r"(?m)^( ?#{1,6} .*) #++ ?$"), r"\1"),
)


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
    done = 0
    for start in chain([0], (end.end() for end in _LINE_ENDS_A_SENTENCE.finditer(text))):
        while start >= done and (heading := _HEADING.match(text, start)) and _ends_early(heading):
            for piece in filter(str.strip, (text[done:start], heading[0])):
                yield _without_marker(piece), broken
                broken = True
            done = start = heading.end()
    yield _without_marker(text[done:]), broken


def _ends_early(heading: regex.Match[str]) -> bool:
    """Whether the next word would have fitted on the line, had the text been merely wrapped."""
    if not heading["line"]:
        return True
    below = heading.string[heading.end() : heading.end() + 500].split("\n")[:4]
    is_wrapped = bool(regex.match(_UNSPACED, heading["next"]))
    is_wrapped |= any(line.lstrip()[:1].islower() for line in below)
    width = max(0.75 * max(map(len, below)), 0 if is_wrapped else _NARROWEST_PAGE)
    return len(heading["line"]) + len(heading["next"]) < width


def _without_marker(text: str) -> str:
    return _LEADING.sub("", text, count=1).rstrip()
