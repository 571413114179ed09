"""Numbers, dates and money as words, for a model that gets no normalisation from its server."""

import re
from importlib import import_module

from core.text import PRONUNCIATION_MARKUP, detect_language

# Loaded on first use: most texts have no digit.
_RULES = {
    "en": "engines.number_rules.english",
    "es": "engines.number_rules.spanish",
    "zh": "engines.number_rules.chinese",
}
_DIGIT = re.compile(r"[0-9０-９]")
_TO_ASCII = str.maketrans("０１２３４５６７８９％￥", "0123456789%¥")
_PINYIN = (
    r"(?<![A-Za-z0-9])(?i:(?:[zcs]h|[bpmfdtnlgkhjqxrzcsyw])[aeiouvü]{1,3}(?:ng|n)?"
    r"|[aeo][iou]?(?:ng|n|r)|a[io]|ou|ei)[1-5](?![0-9]|[.,:][0-9])"
)
_LEFT_ALONE = re.compile(f"{PRONUNCIATION_MARKUP.pattern}|{_PINYIN}")


def spell_out(text: str, language: str | None = None) -> str:
    """English, Spanish or Chinese without digits; any other language is returned as it is.

    Pronunciation markup and inline pinyin stay as typed. With no `language`, it is detected.
    """
    if not _DIGIT.search(text):
        return text
    language = language or detect_language(text)
    if language == "zhen":
        han, words = re.findall(r"[\u3400-\u9fff]", text), re.findall(r"[A-Za-z]+", text)
        language = "zh" if len(han) >= len(words) else "en"
    if language not in _RULES:
        return text
    spell = import_module(_RULES[language]).spell
    text = text.translate(_TO_ASCII)
    parts: list[str] = []
    done = 0
    for kept in _LEFT_ALONE.finditer(text):
        parts += [spell(text[done : kept.start()]), kept[0]]
        done = kept.end()
    return "".join([*parts, spell(text[done:])])
