"""Numbers, symbols and abbreviations as words, for a model that cannot be trusted with them."""

import unicodedata
from collections.abc import Callable, Iterable
from importlib import import_module

import regex

from voicebooth.reading.language import detect_language, is_mostly_chinese
from voicebooth.reading.markup import around, markup

# Each is loaded on first use.
_RULES = {"en": "english", "es": "spanish", "zh": "chinese", "ja": "japanese", "ar": "arabic"}
SPELT_LANGUAGES = tuple(_RULES)

_OTHER_DIGIT = regex.compile(r"(?![0-9])\p{Nd}")
# Letters that are only drawn differently: wide, narrow, joined, circled, or bold for mathematics.
_STYLED = regex.compile(
    r"[Ａ-Ｚａ-ｚ％＄￥￡＋＝＆＠＃ｦ-ﾟﬀ-ﬆⒶ-ⓩ\U0001d400-\U0001d7cb]+|(?<=\d)．(?=\d)"
)
_SENTENCE_END = regex.compile(r"(?<=[。！？]|\w{4}[.!?] )")


def spell_out(text: str, language: str | None = None, *, pinyin: bool = True) -> str:
    """The text without digits or symbols. A language that has no rules keeps them.

    Pronunciation markup stays as typed, and so may pinyin. With no `language`, it is detected.
    """
    text = _OTHER_DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0])), text)
    text = _STYLED.sub(lambda letters: unicodedata.normalize("NFKC", letters[0]), text)
    language = language or detect_language(text)
    if language != "zhen":
        return around(markup(pinyin=pinyin), _rules(language), text)
    usual = is_mostly_chinese(text)
    return "".join(
        spell_out(sentence, "zh" if is_mostly_chinese(sentence, usual) else "en", pinyin=pinyin)
        for sentence in _SENTENCE_END.split(text)
    )


def load_rules(languages: Iterable[str]) -> None:
    """Have the rules ready, since the Chinese ones take most of a second on first use."""
    for language in languages:
        spell_out("21", language)


def _rules(language: str) -> Callable[[str], str]:
    if language not in _RULES:
        return str
    spell: Callable[[str], str] = import_module(
        f"voicebooth.reading.number_rules.{_RULES[language]}"
    ).spell
    return spell
