"""Spanish numbers, symbols and abbreviations as words that agree with their nouns."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

from voicebooth.reading.number_rules import Rules, apply
from voicebooth.reading.number_rules.glyphs import plain_digits, without_symbols
from voicebooth.reading.number_rules.spanish import (
    abbreviations,
    addresses,
    amounts,
    dates,
    measures,
    ordinals,
    symbols,
)
from voicebooth.reading.number_rules.spanish.grouping import mark_thousands

_OPENING = r"(?<=\w\w[.!?] )[a-z]\w*"
_WORDS = r"[a-záéíóúüñA-ZÁÉÍÓÚÜÑ\s.,;:¿?¡!\"'«»“”()…—–-]*"


def spell(text: str) -> str:
    # Taking a symbol out can bring two words together, as in "siglo *XX*".
    spoken, before = _spell_once(text), text
    if spoken == text:
        return text
    while spoken != before:
        spoken, before = _spell_once(spoken), spoken
    # Piper hears no sentence's end in a stop before a small letter.
    typed = set(re.findall(_OPENING, text))
    return re.sub(_OPENING, lambda word: word[0] if word[0] in typed else word[0].title(), spoken)


def _spell_once(text: str) -> str:
    is_plain = re.fullmatch(_WORDS, text)
    if not is_plain:
        text = re.sub(
            "[Ⅰ-ⅿ℃℉\u00a0\u2009\u202f]", lambda c: unicodedata.normalize("NFKC", c[0]), text
        )
        text = plain_digits(text)
    if re.search(r"[./]\w|@", text):
        text = apply(_rules(addresses.web_rules), text)
    if not is_plain or re.search(r"\.(?!$)| \w{1,6}\.$|^\w+\.|UU|vs ", text):
        text = apply(_rules(abbreviations.rules), text)
    if re.search(r"[IVX]|iglos? |año m| (?:v?ii|i[vx]\b|x[iv])", text):
        text = apply(_rules(ordinals.roman_rules), text)
    if is_plain:
        return text
    if re.search(r"\d", text):
        text = apply(
            _rules(symbols.early_rules, dates.date_rules, addresses.code_rules, dates.time_rules),
            text,
        )
        text = mark_thousands(text)
        text = apply(
            _rules(
                ordinals.ordinal_rules, amounts.sign_rules, measures.rules, amounts.number_rules
            ),
            text,
        )
    return re.sub(r"(?<=\S)  +(?=\S)", " ", without_symbols(apply(_rules(symbols.rules), text)))


@cache
def _rules(*groups: Callable[[], Rules]) -> Rules:
    """Each group's patterns are compiled when a text first needs them."""
    return tuple(rule for group in groups for rule in group())
