"""What can be told about a text without a tokenizer: how long it is aloud, and its markup."""

import re
from functools import lru_cache

import regex

# Unhurried English, in letters and spaces.
LETTERS_PER_S = 15

# `<word|PHONES>`: the word, then how to say it.
PRONUNCIATION_MARKUP = re.compile(r"<([^<>|]{1,60})\|[^<>|]{1,100}>")
# `[[ phonemes ]]`. Unlike a wiki link, it has no capital or digit, and has a letter of the phonetic
# alphabet or a space at each end.
PHONEMES = re.compile(
    r"\[\[(?=[^\]]{0,200}[\u0250-\u02ffæðŋθβχ]| [^\]]{1,200} \])[^\[\]A-Z0-9\n]{1,200}\]\]"
)

# `[word](/phonemes/)`, as Kokoro has it. A link's address has no letter of the phonetic alphabet.
WORD_WITH_PHONEMES = re.compile(
    r"\[([^\[\]]{1,60})\]\(/(?=[^/]{0,100}[\u0250-\u02ffæðŋθβχ])([^/()\[\]A-Z0-9\n]{1,100})/\)"
)
# Stands where something was taken out, until `closed_up`. No cleaned text holds it.
GONE = "\0"
_GAP = regex.compile(r"(?P<before>[^ \0]?)(?P<gap> ?\0[ \0]*+)(?=(?P<after>.?))", regex.DOTALL)
_JOINS = regex.compile(r"[[\p{L}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}]]{2}", regex.V1)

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
# acronyms, strings without a vowel and much of a web address are read letter by letter.
_RUN_WEIGHTS = (
    (re.compile(r"[0-9]{5,}|[0-9](?:,[0-9]{3})+"), 4),
    (re.compile(r"(?<=[0-9])[A-Za-z]{1,6}|[A-Za-z]{1,6}(?=[0-9])"), 3),
    (re.compile(r"[A-Z]{2,}"), 1),
    (re.compile(r"[b-df-hj-np-tv-xzB-DF-HJ-NP-TV-XZ]{6,}"), 4),
    (re.compile(r"(?:www\.|https?://)[!-~]+"), 2),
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
    """The text as it is heard, with each `<word|PHONES>` and `[word](/phonemes/)` as its word."""
    return PRONUNCIATION_MARKUP.sub(r"\1", WORD_WITH_PHONEMES.sub(r"\1", text))


def closed_up(text: str) -> str:
    """Without each `GONE`, and without joining two words or leaving a space before a stop."""

    def closed(found: regex.Match[str]) -> str:
        before, after = found["before"], found["after"]
        is_inside = before.strip() and after.strip() and after not in ".,;:!?)”"
        is_apart = is_inside and (" " in found["gap"] or _JOINS.match(before + after))
        return before + " " * bool(is_apart)

    return _GAP.sub(closed, text) if GONE in text else text
