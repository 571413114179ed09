"""Spanish numbers, symbols and abbreviations as words that agree with their nouns."""

import re
import unicodedata

from voicebooth.reading.number_rules import apply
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
_FOR_LABELS = symbols.EARLY_RULES + dates.DATE_RULES + addresses.CODE_RULES + dates.TIME_RULES
_FOR_AMOUNTS = ordinals.ORDINAL_RULES + amounts.SIGN_RULES + measures.RULES + amounts.NUMBER_RULES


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
        text = apply(addresses.WEB_RULES, text)
    if not is_plain or re.search(r"\.(?!$)| \w{1,6}\.$|^\w+\.|UU|vs ", text):
        text = apply(abbreviations.RULES, text)
    if re.search(r"[IVX]|iglos? |año m| (?:v?ii|i[vx]\b|x[iv])", text):
        text = apply(ordinals.ROMAN_RULES, text)
    if is_plain:
        return text
    if re.search(r"\d", text):
        text = apply(_FOR_AMOUNTS, mark_thousands(apply(_FOR_LABELS, text)))
    return re.sub(r"(?<=\S)  +(?=\S)", " ", without_symbols(apply(symbols.RULES, text)))
