"""Signs between numbers: arithmetic, powers, sizes, ranges, scores and ratios."""

import re

from engines.reading.number_rules import Rules
from engines.reading.number_rules.english.tables import UNITS
from engines.reading.number_rules.english.words import (
    AMOUNT,
    COUNTED,
    DASH,
    END,
    START,
    any_of,
    label,
    number,
)

_IN_EQUATION = r"(?=[\d\s+*/x×÷().^−-]{1,40}=)"
_TERM = r"(?:(?<=[\d)])|(?<=\b[a-z])|(?<=\d[a-z]))"
_UNIT = rf"(?: ?{any_of(UNITS)}|[kKMB\"″']|st|nd|rd|th| ?in)"
_POWERS = {"2": "squared", "3": "cubed"}


def _power(exponent: str) -> str:
    return " " + _POWERS.get(exponent, f"to the power of {_signed(exponent)}")


def _signed(text: str) -> str:
    size = text.lstrip("+-−")
    return ("minus " if text[0] in "-−" else "") + (size if size.isalpha() else number(size))


def _range(first: str) -> str:
    """Spans of years have been read by now, so four digits here are an amount."""
    return f"{number(first) if first.isdigit() and len(first) == 4 else first} to "


def _spaced_range(first: str, last: str) -> str | None:
    """A dash with spaces may be only a pause, so the numbers must rise."""
    low, high = (float(re.sub(r"[^\d.]", "", text)) for text in (first, last))
    return f"{first} to " if low < high else None


RULES: Rules = (
    (
        rf"{START}({AMOUNT})[eE]([-+−]?\d{{1,3}}){END}",
        lambda amount, exponent: f"{number(amount)} times ten to the power of {_signed(exponent)}",
    ),
    (r"(?<=\d) ?[x×*·] ?(?=10\^)", lambda: " times "),
    (rf"{_TERM} ?[-–] ?(?=[\d(]){_IN_EQUATION}", lambda: " minus "),
    (r"(= ?\d{1,15}[a-z]?) ?[-–] ?(?=\d)", lambda first: f"{first} minus "),
    (rf"(?<=[\d)])(?: / |/(?=\d{{1,15}} ?=))(?=[\d(]){_IN_EQUATION}", lambda: " divided by "),
    (rf"(?<=[\d)]) ?[x×] ?(?=[\d(]){_IN_EQUATION}|(?<=[\d)]) ?[*·∙⋅] ?(?=[\d(])", lambda: " times "),
    (r"(?<![\d.])(\d{1,2}) × (?=\d\d?(?!\d| ?[a-z]{1,2}\b))", lambda first: f"{first} times "),
    (
        rf"{START}(\d{{3,4}}) ?[x×] ?(\d{{3,4}}){END}(?!{_UNIT}\b| ?[x×])",
        lambda width, height: f"{label(width)} by {label(height)}",
    ),
    (rf"(?<=\d)({_UNIT})? ?[x×] ?(?=\d)", lambda unit: f"{unit or ''} by "),
    (r"(?<=\d)x\b(?= (?:[a-z]{2,20}er|more|less|as|the|zoom|speed)\b)", lambda: " times"),
    (
        rf"{START}(?<!\d-)(\d\d?(?:-\d\d?){{2,9}}){END}(?!-\d)",
        lambda run: "-".join(map(number, run.split("-"))),
    ),
    (rf"{START}(?<![A-Za-z]-)({AMOUNT}{_UNIT}?)(?:{DASH}|--|~)(?=\.?\d)", _range),
    (rf"{START}({AMOUNT}%?) {DASH} (?=({AMOUNT}))", _spaced_range),
    (r"(?<=\d):(?=\d)", lambda: " to "),
    (rf"{START}(\d{{1,3}})!(?= ?=)", lambda whole: f"{whole} factorial"),
    (
        rf"{START}({AMOUNT}) ?([MBm]|bn|mn)(?={COUNTED})|{START}({AMOUNT}) ?bn\b",
        lambda amount, scale, billions: (
            f"{number(amount or billions)} {'million' if scale in ('M', 'm', 'mn') else 'billion'}"
        ),
    ),
)
POWERS: Rules = (
    (rf"(?<=[\w)]) ?\^ ?([-−+]?(?:{AMOUNT}|[a-z]\b))", _power),
    (rf"(?<=[\w)])\^\(([-−+]?{AMOUNT})\)", _power),
)
