"""Signs between numbers: arithmetic, powers, sizes, ranges, scores and ratios."""

import re

from voicebooth.reading.number_rules import Rules, any_of
from voicebooth.reading.number_rules.english.tables import SCALES, SYMBOLS, UNITS
from voicebooth.reading.number_rules.english.words import (
    AMOUNT,
    COUNTED,
    DASH,
    END,
    START,
    label,
    number,
)

_IN_EQUATION = r"(?=[\d\s+*/x×÷().^−-]{1,40}=)"
_TERM = r"(?:(?<=[\d)])|(?<=\b[a-z])|(?<=\d[a-z]))"
_UNIT = rf"(?: ?{any_of(UNITS)}|[kKMB\"″']|st|nd|rd|th| ?in)"
_MEASURED = {" hurdles", " waves", " cables", " walls", " finals", " heats", " races", " lengths"}
# As in 1-1/2, but not in 1/4-1/2.
_REST_OF_MIXED = r"(?<!/\d-)(?<!/\d\d-)(?<=\d-)\d\d?/\d"
_POWERS = {"2": "squared", "3": "cubed"}


def _power(exponent: str) -> str:
    return " " + _POWERS.get(exponent, f"to the power of {_signed(exponent)}")


def _signed(text: str) -> str:
    size = text.lstrip("+-−")
    return ("minus " if text[0] in "-−" else "") + (size if size.isalpha() else number(size))


def _scaled(cue: str | None, amount: str, scale: str, counted: str | None) -> str | None:
    """5m is a length unless it counts something."""
    is_count = cue or (counted and counted not in _MEASURED) or scale.endswith("n")
    return f"{cue or ''}{number(amount)} {SCALES[scale.strip()]}" if is_count else None


def _question(first: str, sign: str) -> str:
    return f"{first} {({'x': 'times', '/': 'divided by'}).get(sign, 'minus')} "


def _range(first: str) -> str:
    """Spans of years have been read by now, so four digits here are an amount."""
    return f"{number(first) if first.isdigit() and len(first) == 4 else first} to "


def _spaced_range(first: str, last: str) -> str | None:
    """A dash with spaces may be only a pause, so the numbers must rise."""
    low, high = (float(re.sub(r"[^\d.]", "", text)) for text in (first, last))
    return f"{first} to " if low < high else None


SIGNS: Rules = (
    (r"(?<![\w~])(?<!bout )(?<!ound )~ ?(?=[$£€¥₹]?\d)", lambda: "about "),
    (r"([$£€¥₹])[-−](?=\d)", lambda sign: f"-{sign}"),
    (r"(?<![\w)%°'\"”.^–-])[-−–](?=[$£€¥₹]?\.?\d)", lambda: "minus "),
)
RULES: Rules = (
    (
        rf"{START}({AMOUNT})[eE]([-+−]?\d{{1,3}}){END}",
        lambda amount, exponent: f"{amount} times 10^{exponent}",
    ),
    (r"(?<=\d) ?[x×*·] ?(?=10\^)", lambda: " times "),
    # The exponent stays in digits, for a unit may follow it.
    (
        rf"(?<=\d)\^(?![23](?![\d.]| ?{any_of(UNITS)}\b))([-−]?)\+?0?(\d{{1,9}})",
        lambda minus, exponent: f" to the power of {'minus ' if minus else ''}{exponent}",
    ),
    (
        rf"{_TERM} ?([<>]=?|[≤≥≈]) ?(?=[\d.]|[a-z]\b(?!>))",
        lambda sign: f" is {SYMBOLS[sign]} ",
    ),
    (rf"{_TERM} ?[-–] ?(?=[\d(]){_IN_EQUATION}", lambda: " minus "),
    (rf"\b((?i:what is|what's|calculate) {AMOUNT}) ?([-–x/]) ?(?=\d)(?<!\d/)", _question),
    (r"(= ?\d{1,15}[a-z]?) ?[-–] ?(?=\d)", lambda first: f"{first} minus "),
    (rf"(?<=[\d)])(?: / |/(?=\d{{1,15}} ?=))(?=[\d(]){_IN_EQUATION}", lambda: " divided by "),
    (
        rf"(?<=[\d)]) ?[x×] ?(?=[\d(]){_IN_EQUATION}|(?<=[\d)]) ?[*·∙⋅] ?(?=[\d(])",
        lambda: " times ",
    ),
    (r"(?<![\d.])(\d{1,2}) × (?=\d\d?(?!\d| ?[a-z]{1,2}\b))", lambda first: f"{first} times "),
    (
        rf"{START}(\d{{3,4}}) ?[x×] ?(\d{{3,4}}){END}(?!{_UNIT}\b| ?[x×])",
        lambda width, height: f"{label(width)} by {label(height)}",
    ),
    (rf"(?<=\d)({_UNIT})? ?[x×] ?(?=\d)", lambda unit: f"{unit or ''} by "),
    (
        r"(?<=\d)x\b(?=/[dw]| (?:[a-z]{2,20}er|more|less|as|the|an?|daily|zoom|speed)\b)",
        lambda: " times",
    ),
    (
        rf"{START}(?<!\d-)(\d\d?(?:-\d\d?){{2,9}}){END}(?!-\d)",
        lambda run: "-".join(map(number, run.split("-"))),
    ),
    (
        rf"{START}(?<![A-Za-z]-)({AMOUNT}{_UNIT}?)(?:{DASH}|--|~)(?=\.?\d)(?!{_REST_OF_MIXED})",
        _range,
    ),
    (rf"{START}({AMOUNT}%?) {DASH} (?=({AMOUNT}))", _spaced_range),
    (r"(?<=\d):(?=\d)", lambda: " to "),
    (rf"{START}(\d{{1,3}})!(?= ?=)", lambda whole: f"{whole} factorial"),
    (
        rf"(?:\b((?:population|audience|total|sales|revenue) (?:of|is|was) )|{START})"
        rf"({AMOUNT})( ?[bm]n|[kmMB])\b(?=({COUNTED})?)",
        _scaled,
    ),
)
POWERS: Rules = (
    (rf"(?<=[\w)]) ?\^ ?([-−+]?(?:{AMOUNT}|[a-z]\b))", _power),
    (rf"(?<=[\w)])\^\(([-−+]?{AMOUNT})\)", _power),
)
