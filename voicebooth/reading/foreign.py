"""A text in a Latin-script language that the voice does not speak, and its numbers."""

import re
from contextlib import suppress
from decimal import Decimal

import regex

from voicebooth.core.text import GONE, closed_up
from voicebooth.reading.language import best_fit

_LANGUAGES = ("en", "es", "fr", "de", "it", "pt", "nl", "pl", "sv", "tr", "id", "vi", "ro", "cs")
# English seldom has these, and so seldom waits for the detector. It borrows accents more readily.
_LITTLE_WORD = re.compile(
    r"(?i)\b(?:l[aeo]s?|el|il|une?|una|uma?|d[aeiou]s?|de[lmnr]|die|et|est|y|en|que|che|con|sono|ci"
    r"|hay|je|nous|vous|avec|pour|und|ist|ich|sie|wir|mit|sind|ein\w{0,2}|een|het|van|zijn|och|jest"
    r"|yang|dan)\b"
)
_ACCENTED_WORD = regex.compile(r"[\p{Latin}--a-zA-Z]\w*", regex.V1)
# English borrows dishes and names, but keeps these.
_ENGLISH = re.compile(r"(?i)\b(?:the|and|with|you|that|this|they|from|have|it|his|she|our)\b")
_NUMBER = re.compile(
    r"(\d{1,3}(?:[ .\xa0\u202f]\d{3}){1,3}(?!\d)|\d{1,12}(?!\d))(?:[,.](\d{1,12})(?![\d.,]\d))?|\d"
)


def foreign_language(text: str, spoken: tuple[str, ...], usual: str | None = None) -> str | None:
    """The language that the text is clearly in, or else `usual`, unless the voice speaks it."""
    is_english = 10 * len(_ENGLISH.findall(text)) > text.count(" ")
    if "en" not in spoken or is_english:
        return None
    has_signs = 2 * len(_LITTLE_WORD.findall(text)) + len(_ACCENTED_WORD.findall(text)) > 2
    if not (usual or has_signs):
        return None
    language = best_fit(text, _LANGUAGES, spoken)
    language = language if language in spoken or (language and has_signs) else usual
    return None if language in spoken else language


def spell_numbers(text: str, language: str) -> str:
    """For a language that has no rules of ours. It writes 1.000,5 for 1,000.5."""

    def spelt(number: re.Match[str]) -> str:
        whole = int(re.sub(r"\D", "", number[1] or number[0]))
        value = Decimal(f"{whole}.{number[2]}") if number[2] else whole
        return f"{GONE}{number_words(value, language) or number[0]}{GONE}"

    return closed_up(_NUMBER.sub(spelt, text))


def number_words(value: int | Decimal, language: str, kind: str = "cardinal") -> str | None:
    from num2words import num2words

    with suppress(NotImplementedError, ArithmeticError, LookupError, TypeError):
        return str(num2words(value, lang=language, to=kind)).replace(",", "")
    return None
