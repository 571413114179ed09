"""English as it is said: numbers, symbols, abbreviations and addresses become words."""

import re
from collections.abc import Callable

from voicebooth.reading.number_rules import Rules, apply
from voicebooth.reading.number_rules.english import (
    abbreviations,
    amounts,
    codes,
    dates,
    fractions,
    maths,
    money,
    roman,
    symbols,
    times,
    units,
    web,
)

# Each group of rules in its turn, after a quick look for what it needs. Most texts skip most
# groups, which are then not even compiled.
_GROUPS: tuple[tuple[Callable[[str], object], Rules], ...] = (
    (re.compile(r"[^\x00-\x7f‘’“”–—…]").search, symbols.PLAIN_FORMS),
    (re.compile(r"[@/\\]|\.[A-Za-z]|:\d").search, web.RULES),
    (
        re.compile(r"\d").search,
        abbreviations.BEFORE_NUMBERS + codes.ADDRESSES + dates.IN_DIGITS + codes.RULES,
    ),
    (re.compile(r"\d[:.]\d|\d ?[aApPhm]|UTC|GMT").search, times.RULES),
    (re.compile(r"\d").search, dates.RULES),
    (roman.may_be_in, roman.RULES),
    (abbreviations.may_be_in, abbreviations.RULES),
    (re.compile(r"\d").search, amounts.GROUPING + maths.SIGNS),
    (money.may_be_in, money.RULES),
    (re.compile(r"\d").search, maths.RULES + units.RULES + fractions.RULES),
    (re.compile(r"\^").search, maths.POWERS),
    (re.compile(r"\d").search, amounts.RULES),
    (re.compile(r"[^A-Za-z\s,.!?;:'\"()‘’“”–—…-]").search, symbols.RULES),
)
_MOST_PASSES = 4


def spell(text: str) -> str:
    # Words that a pass writes, or brings together, can make an abbreviation or an address.
    for _ in range(_MOST_PASSES):
        text, before = _one_pass(text), text
        if text == before:
            break
    return text


def _one_pass(text: str) -> str:
    said = symbols.unified(text)
    for is_needed, rules in _GROUPS:
        if is_needed(said):
            said = apply(rules, said)
    if said == text:
        return text
    inside = re.sub(r" {2,}", " ", said.strip(" "))
    return " " * text.startswith(" ") + inside + " " * text.endswith(" ")
