"""What a text holds for the model and not for the listener, and keeping it from harm."""

from collections.abc import Callable
from functools import cache

import regex

from voicebooth.core.text import PHONEMES, PRONUNCIATION_MARKUP, WORD_WITH_PHONEMES, without_markup
from voicebooth.facts.schema import Preset
from voicebooth.reading.events import WRITTEN_EVENT
from voicebooth.reading.pinyin import PINYIN

_DOUBLE_BRACKETS = regex.compile(r"\[{2,}|\]{2,}")
_PHONEMES = regex.compile(PHONEMES.pattern)


@cache
def markup(*, pinyin: bool = False, events: tuple[str, ...] = ()) -> regex.Pattern[str]:
    kinds = [
        PRONUNCIATION_MARKUP.pattern,
        PHONEMES.pattern,
        WRITTEN_EVENT,
        *map(regex.escape, events),
    ]
    return regex.compile("|".join(kinds + [PINYIN.pattern] * pinyin))


def around(kept: regex.Pattern[str], change: Callable[[str], str], text: str) -> str:
    """`text`, with `change` made to each stretch between the matches of `kept`."""
    pieces, done = [], 0
    for match in kept.finditer(text):
        pieces += [_changed(change, text[done : match.start()]), match[0]]
        done = match.end()
    return "".join([*pieces, _changed(change, text[done:])])


def follows(preset: Preset, text: str) -> bool:
    """Whether the model follows all the markup in `text`."""
    return (preset.pronunciation_markup or not PRONUNCIATION_MARKUP.search(text)) and (
        preset.reading.phonemes or not PHONEMES.search(text)
    )


def without_foreign_markup(text: str, preset: Preset) -> str:
    """A model would read out the markup that it does not follow, so only its words are kept."""
    text = WORD_WITH_PHONEMES.sub(r"[[ \2 ]]" if preset.reading.phonemes else r"\1", text)
    if "<" in text and not preset.pronunciation_markup:
        text = without_markup(text)
    if "[[" not in text and "]]" not in text:
        return text
    if preset.reading.phonemes:
        return around(_PHONEMES, _unbracketed, text)
    return _unbracketed(text)


def _unbracketed(text: str) -> str:
    return _DOUBLE_BRACKETS.sub(" ", text)


def _changed(change: Callable[[str], str], stretch: str) -> str:
    """The spaces at either end stay, since they part the stretch from what is kept."""
    if not (words := stretch.strip()):
        return stretch
    start = len(stretch) - len(stretch.lstrip())
    return stretch[:start] + change(words) + stretch[start + len(words) :]
