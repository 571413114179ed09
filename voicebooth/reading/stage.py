"""The steps from one segment as it was typed to the words that its model is sent."""

import unicodedata
from dataclasses import dataclass

from voicebooth.facts.schema import Preset
from voicebooth.reading.characters import for_front_end
from voicebooth.reading.events import with_own_events
from voicebooth.reading.foreign import spell_numbers
from voicebooth.reading.markup import around, follows, markup, without_foreign_markup
from voicebooth.reading.pronunciations import Pronunciation, Pronunciations
from voicebooth.reading.spelling import SPELT_LANGUAGES, spell_out


@dataclass(frozen=True)
class Reading:
    """What a model is sent for one segment. `language` is None where nothing depended on it."""

    text: str
    language: str | None = None
    pronunciations: tuple[Pronunciation, ...] = ()


def read(
    text: str,
    preset: Preset,
    language: str | None,
    listed: Pronunciations,
    *,
    spell: bool,
    foreign: str | None = None,
) -> Reading:
    """`foreign` is the text's true language, where the voice does not speak that."""
    applied: list[Pronunciation] = []

    def pronounce(stretch: str) -> str:
        said, entries = listed.apply(stretch, lambda entry: follows(preset, entry.say))
        applied.extend(entries)
        return said

    text = without_foreign_markup(unicodedata.normalize("NFC", text), preset)
    text = around(markup(events=preset.vocal_events), pronounce, text)
    if spell and foreign and foreign not in SPELT_LANGUAGES:
        text = around(markup(), lambda stretch: spell_numbers(stretch, foreign), text)
    elif spell:
        text = spell_out(text, foreign or language, pinyin=preset.reading.pinyin)
    text = with_own_events(text, preset)
    text = around(markup(), lambda stretch: for_front_end(stretch, preset.reading, language), text)
    return Reading(" ".join(text.split()), language, tuple(dict.fromkeys(applied)))
