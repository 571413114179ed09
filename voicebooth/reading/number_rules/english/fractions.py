"""Two numbers with a slash between them."""

from voicebooth.reading.number_rules import Rules
from voicebooth.reading.number_rules.english.words import START, cardinal, number, ordinal

FRACTION = r"\d{1,9}/\d{1,9}(?![\d/]|\.\d)"
_NAMED_PARTS = {*range(2, 11), 12, 16, 20, 32, 64, 100, 1000}
_SAID_AS_A_PAIR = {("24", "7"), ("9", "11"), ("50", "50"), ("20", "20"), ("60", "40")}


def fraction(whole: str | None, top: str, bottom: str, suffix: str | None = None) -> str:
    above, below = int(top), int(bottom)
    if (top, bottom) in _SAID_AS_A_PAIR or "0" in (top[0], bottom[0]):
        link = " " if (top, bottom) in _SAID_AS_A_PAIR else " slash "
        return (f"{number(whole)} " if whole else "") + number(top) + link + number(bottom)
    if below > 1 and (suffix or (below in _NAMED_PARTS and above < below)):
        part = {2: "half", 4: "quarter"}.get(below) or ordinal(below).removeprefix("one ")
        count = "a" if whole and above == 1 and below in (2, 3, 4) else cardinal(top)
        said = f"{count} {part if above == 1 else part.replace('half', 'halve') + 's'}"
    else:
        said = f"{cardinal(top)} over {cardinal(bottom)}"
    if not whole:
        return said
    return f"{number(whole)}{' and' if above < below else ','} {said}"


RULES: Rules = (
    (
        r"\b((?i:rated?|rating|scored?|got|gave it|give it|page|step)"
        r"(?: of| is|:)? [\d.]{1,6})/(?=\d)"
        rf"|{START}(\d{{1,3}}\.\d)/(?=(?:5|10)\b)|{START}(\d{{1,3}})/(?=10\b(?!/| of)|\d+ stars)",
        lambda *tops: f"{next(filter(None, tops))} out of ",
    ),
    (
        rf"{START}(?<!/)(?:(\d{{1,3}})[ -])?(\d{{1,9}})(?:/| / )(\d{{1,9}})(?![\d/]|[.,]\d)"
        r"((?i:st|nd|rd|th)s?\b)?",
        fraction,
    ),
)
