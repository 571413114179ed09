"""What can be told about a text without a tokenizer: how long it is aloud, and its language."""

import regex

# Unhurried English, in letters and spaces.
LETTERS_PER_S = 15

_WEIGHTS = (
    (regex.compile(r"\p{Han}|\p{Hangul}"), 4),
    (regex.compile(r"[\p{Hiragana}\p{Katakana}]"), 2),
    (regex.compile(r"\d"), 6),
    (regex.compile(r"[\p{Sc}%&@+=#°]"), 7),
)


def spoken_length(text: str) -> int:
    """The number of English letters that take about as long to say as this text."""
    return len(text) + sum((weight - 1) * len(kind.findall(text)) for kind, weight in _WEIGHTS)


def expected_duration_s(text: str) -> float:
    return spoken_length(text) / LETTERS_PER_S


def detect_language(text: str) -> str:
    """One of zh, en, ja, es and ar, or zhen for Chinese mixed with English."""
    if regex.search(r"[\p{Hiragana}\p{Katakana}]", text):
        return "ja"
    if regex.search(r"\p{Han}", text):
        return "zhen" if regex.search(r"\p{Latin}{2}", text) else "zh"
    if regex.search(r"\p{Arabic}", text):
        return "ar"
    return "es" if regex.search(r"[¿¡ñ]", text) else "en"
