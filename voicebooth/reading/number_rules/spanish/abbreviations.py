"""Abbreviations, whose stop is kept only where it also ends the sentence."""

import re

from voicebooth.reading.number_rules import Rules
from voicebooth.reading.number_rules.spanish.tables import (
    BEFORE_A_NUMBER,
    CLOSING,
    LEADING,
    PHRASES,
)

_ENDS_SENTENCE = r"(?=([\"»”)]{0,2}(?: ?$| ?\n| [A-ZÁÉÍÓÚÑ¿¡]))?)"
_LEADING = {short.lower(): words for short, words in LEADING.items()}
_CLOSING = {short.lower(): words for short, words in CLOSING.items()}
_PHRASES = {short.replace(" ", ""): words for short, words in PHRASES.items()}


def _cased_as(short: str, words: str) -> str:
    return words.capitalize() if short[0].isupper() else words


def _word(short: str, sentence_end: str | None) -> str | None:
    if words := _LEADING.get(short.lower()):
        return _cased_as(short, words) + "." * (
            sentence_end is not None and not sentence_end.strip()
        )
    if words := _CLOSING.get(short.lower()):
        return _cased_as(short, words) + "." * (sentence_end is not None)
    return None


def _phrase(short: str, sentence_end: str | None) -> str:
    stop = "." * (sentence_end is not None and short.endswith("."))
    key = short.replace(" ", "")
    return (_PHRASES.get(key) or _PHRASES[key + "."]) + stop


def _before_a_number(short: str) -> str | None:
    words = BEFORE_A_NUMBER.get(short.lower())
    return words and f"{_cased_as(short, words)} "


def _other(short: str) -> str:
    return {"s/n": "sin número", "c/u": "cada uno", "Mª": "María", "Dª": "doña", "vs": "versus"}[
        short.replace(".", "")
    ]


_ANY_PHRASE = "|".join(
    re.escape(short.removesuffix(".")).replace(r"\ ", " ?") + r"\b" + r"\.?" * (short[-1] == ".")
    for short in PHRASES
)
RULES: Rules = (
    (rf"\b({_ANY_PHRASE}){_ENDS_SENTENCE}", _phrase),
    (r"\b([pP])\. ?ej\.", lambda p: _cased_as(p, "por ejemplo")),
    (r"\b(?:C\. ?P\.|CP):? ?(?=\d{4})", lambda: "código postal "),
    (r"\b([nN])(?:\.? ?[º°]\.?|(?<=N)o\.(?= ?\d))(?![CF]\b)", lambda n: _cased_as(n, "número")),
    (r"(?<![\w/°º])([cC])/ ?(?=[A-ZÁÉÍÓÚ]\w|de )", lambda c: _cased_as(c, "calle ")),
    (r"\b(s/n|c/u|M\.?ª|D\.?ª|vs(?= ))(?!\w)", _other),
    (r"(?:(?<=\b[ay] )|(?<=\bde )|(?<=\bSr\. ))D\.(?= [A-Z]\w)", lambda: "don"),
    (r"(?<=\d) ?uds?\.(?= [a-z]|,)", lambda: " uds"),
    (rf"\b((?i:{'|'.join(BEFORE_A_NUMBER)}))\.:? ?(?=[\d+(]|[IVX]+\b)", _before_a_number),
    (rf"\b(?!(?<=\d )uds?\b)([^\W\d_]{{2,6}})\.{_ENDS_SENTENCE}", _word),
)
