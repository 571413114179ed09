"""What can be told about a text without a tokenizer: how long it is aloud, and its language."""

import re
from functools import lru_cache

import regex

# Unhurried English, in letters and spaces.
LETTERS_PER_S = 15

# `<word|PHONES>`: the word, then how to say it.
PRONUNCIATION_MARKUP = re.compile(r"<([^<>|]{1,60})\|[^<>|]{1,100}>")

# The first that fits a character gives its weight; any other weighs 1.
_CHARACTER_WEIGHTS = (
    (regex.compile(r"[\p{Han}\p{Hangul}]"), 4),
    (regex.compile(r"[\p{Hiragana}\p{Katakana}ー，。！？、；：]"), 2),
    (regex.compile(r"\p{N}"), 8),
    (regex.compile(r"[\p{Sc}\p{Sm}%&@#*/\\_^§‰°]"), 7),
    (regex.compile(r"\p{So}"), 14),
    # These leave their vowels unwritten.
    (regex.compile(r"[\p{Arabic}\p{Hebrew}]"), 2),
)
# What each character of a run adds: a long number gains "thousand" and "million", and codes,
# acronyms and strings without a vowel are read letter by letter.
_RUN_WEIGHTS = (
    (re.compile(r"[0-9]{5,}|[0-9](?:,[0-9]{3})+"), 4),
    (re.compile(r"(?<=[0-9])[A-Za-z]{1,6}|[A-Za-z]{1,6}(?=[0-9])"), 3),
    (re.compile(r"[A-Z]{2,}"), 1),
    (re.compile(r"[b-df-hj-np-tv-xzB-DF-HJ-NP-TV-XZ]{6,}"), 4),
)

_ENGLISH_WORDS = (
    "the and of to in is it that you was for on are with as at be this have from or by not but "
    "what we they she his her my your will would there i do an if our how who had were can am"
)
_SPANISH_WORDS = (
    "el la los las de del que y en un una unos es por para con se su sus lo al como pero mas muy "
    "este esta esto estas estoy yo tu mi te le nos ya si hay hoy todo todos cuando donde tengo "
    "tiene quiero hola gracias buenos buenas dias noches tardes adios bien favor hasta soy eres"
)


@lru_cache(maxsize=16384)
def character_weight(character: str) -> int:
    return next((weight for kind, weight in _CHARACTER_WEIGHTS if kind.match(character)), 1)


def spoken_weights(text: str) -> list[int]:
    """Each character's share of `spoken_length`. A part weighs no more alone than it does here."""
    weights = list(map(character_weight, text))
    for kind, extra in _RUN_WEIGHTS:
        for run in kind.finditer(text):
            for index in range(*run.span()):
                weights[index] += extra
    return weights


def spoken_length(text: str) -> int:
    """The number of English letters that take about as long to say as this text, or longer."""
    return sum(spoken_weights(text))


def expected_duration_s(text: str) -> float:
    return spoken_length(text) / LETTERS_PER_S


def without_markup(text: str) -> str:
    """The text as it is heard, with each `<word|PHONES>` as its word."""
    return PRONUNCIATION_MARKUP.sub(r"\1", text)


def detect_language(text: str) -> str:
    """One of zh, en, ja, es and ar, or zhen for Chinese mixed with English."""
    text = without_markup(text).lower()
    # Letters that end in a tone number are pinyin.
    words = regex.findall(r"\p{Latin}++(?![1-5])", text)
    kana = len(regex.findall(r"[\p{Hiragana}\p{Katakana}]", text))
    han = len(regex.findall(r"\p{Han}", text))
    if kana and kana * 10 >= han and kana + han >= len(words):
        return "ja"
    if len(regex.findall(r"\p{Arabic}+", text)) > (len(words) + han) / 2:
        return "ar"
    if han:
        return "zhen" if any(len(word) > 1 for word in words) else "zh"
    return "es" if _is_spanish(text, words) else "en"


def _is_spanish(text: str, words: list[str]) -> bool:
    english, spanish = set(_ENGLISH_WORDS.split()), set(_SPANISH_WORDS.split())
    marks = len(re.findall(r"[¿¡]|\b[a-z]*[áíóúñ]", text))
    for_spanish = marks + sum(word in spanish for word in words)
    return for_spanish > sum(word in english for word in words) and for_spanish * 6 >= len(words)
