"""English as it is said: numbers, symbols, abbreviations and addresses become words."""

import re
from functools import cache

from engines.reading.number_rules import Rules, apply
from engines.reading.number_rules.english import (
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

# Each group of rules in its turn, with what a text must hold for the group to be worth trying.
_GROUPS: tuple[tuple[str, Rules], ...] = (
    (r"[^\x00-\x7f]", symbols.PLAIN_FORMS),
    (r"[@/\\]|\.[A-Za-z]", web.RULES),
    (r"\d", codes.ADDRESSES + dates.IN_DIGITS + codes.RULES + times.RULES + dates.RULES),
    (r"[IVX]|\([ivx]|ii|iv\b|MM|MC|MD", roman.RULES),
    (r"", abbreviations.RULES),
    (r"\d", amounts.GROUPING + money.RULES + maths.RULES + units.RULES + fractions.RULES),
    (r"\^", maths.POWERS),
    (r"\d", amounts.RULES),
    (r"[^A-Za-z ,.!?'\"]", symbols.RULES),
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
    said = text
    for index, (sign, _) in enumerate(_GROUPS):
        if re.search(sign, said):
            said = apply(_compiled(index), said)
    if said == text:
        return text
    inside = re.sub(r" {2,}", " ", said.strip(" "))
    return " " * text.startswith(" ") + inside + " " * text.endswith(" ")


@cache
def _compiled(group: int) -> Rules:
    """Compiled here so that an accented letter counts as part of its word."""
    return tuple((re.compile(str(pattern)), say) for pattern, say in _GROUPS[group][1])
