"""Keeping a text to the characters that a model's own front end can take."""

from functools import cache
from typing import TYPE_CHECKING

import regex
from anyascii import anyascii

from voicebooth.facts.schema import FrontEnd
from voicebooth.reading.pinyin import PINYIN, with_v

if TYPE_CHECKING:
    from opencc import OpenCC

# The plain mark that does the work of each kind, as in IndexTTS 2.5's front end.
_PLAIN_MARKS = (
    (regex.compile(r"[\p{Pi}\p{Pf}\p{Ps}\p{Pe}\"＂＇`´ʼ]"), "'"),
    (regex.compile(r"[\p{Pd}·・~～]"), "-"),
    (regex.compile(r"[:;：；、]"), ","),
    (regex.compile(r"[¿¡\p{M}\p{Cf}]"), ""),
)
_HAN = regex.compile(r"\p{Han}")


def for_front_end(text: str, front_end: FrontEnd, language: str | None) -> str:
    for pattern, replacement in front_end.replace.items():
        text = regex.sub(pattern, replacement, text)
    if front_end.pinyin:
        text = PINYIN.sub(lambda syllables: with_v(syllables[0]), text)
    if front_end.simplified and language != "ja" and _HAN.search(text):
        text = to_simplified().convert(text)
    if front_end.vocabulary:
        unknown = regex.compile(f"[^ {front_end.vocabulary}]")
        text = unknown.sub(lambda found: _nearest(found[0], unknown), text)
    return text


def _nearest(character: str, unknown: regex.Pattern[str]) -> str:
    """An accent is dropped, and a letter of another script is written in A to Z."""
    for kind, mark in _PLAIN_MARKS:
        if kind.match(character):
            return mark
    plain = anyascii(character)
    # It writes some letters with digits, which would be taken for tones.
    return regex.sub(r"[^A-Za-z']", "", plain) if character.isalpha() else unknown.sub(" ", plain)


@cache
def to_simplified() -> "OpenCC":
    from opencc import OpenCC

    return OpenCC("t2s")
