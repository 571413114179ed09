"""The steps from one segment as it was typed to the words that its model is sent."""

import unicodedata
from dataclasses import dataclass

from voicebooth.facts.schema import Preset
from voicebooth.reading.characters import for_front_end
from voicebooth.reading.markup import around, follows, markup, without_foreign_markup
from voicebooth.reading.pronunciations import Pronunciation, Pronunciations
from voicebooth.reading.spelling import spell_out


@dataclass(frozen=True)
class Reading:
    """What a model is sent for one segment. `language` is None where nothing depended on it."""

    text: str
    language: str | None = None
    pronunciations: tuple[Pronunciation, ...] = ()


def read(
    text: str, preset: Preset, language: str | None, listed: Pronunciations, *, spell: bool
) -> Reading:
    applied: list[Pronunciation] = []

    def pronounce(stretch: str) -> str:
        said, entries = listed.apply(stretch, lambda entry: follows(preset, entry.say))
        applied.extend(entries)
        return said

    text = without_foreign_markup(unicodedata.normalize("NFC", text), preset)
    text = around(markup(events=preset.vocal_events), pronounce, text)
    if spell:
        text = spell_out(text, language, pinyin=preset.reading.pinyin)
    text = around(markup(), lambda stretch: for_front_end(stretch, preset.reading, language), text)
    return Reading(" ".join(text.split()), language, tuple(dict.fromkeys(applied)))
