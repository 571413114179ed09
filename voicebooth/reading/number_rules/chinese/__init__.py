"""Chinese numbers and symbols as words.

Most rules only rewrite a number's surroundings, as "¥5" to "5元", and leave its digits to later
ones. Whatever is still in digits at the end is an amount.
"""

import re
from functools import cache

from voicebooth.reading.number_rules import Rules, apply
from voicebooth.reading.number_rules.chinese import (
    addresses,
    amounts,
    characters,
    codes,
    dates,
    pairs,
    symbols,
)

_PROSE = re.compile(r"[\u4e00-\u9fff\s，。、！？；：“”‘’（）《》「」…,.!?]*")
_DIGIT = re.compile("[0-9]")
_FOR_DIGITS: Rules = (
    *codes.STANDARDS,
    *dates.DAYS,
    *pairs.SCORES,
    *dates.TIMES,
    *amounts.MEASURES,
    *dates.YEARS,
    *codes.RULES,
    *pairs.RANGES,
    *symbols.ARITHMETIC,
    *amounts.NUMBERS,
)


def spell(text: str) -> str:
    if _PROSE.fullmatch(text):
        return text
    text = apply(addresses.RULES, characters.plain(text), "", re.ASCII)
    if _DIGIT.search(text):
        text = apply(_in_both_scripts(_FOR_DIGITS), text, "", re.ASCII)
    return apply(_in_both_scripts(symbols.RULES), text, "", re.ASCII)


@cache
def _in_both_scripts(rules: Rules) -> Rules:
    return tuple((characters.or_traditional(pattern), say) for pattern, say in rules)
