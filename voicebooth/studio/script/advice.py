"""What a model will make of a text: a writing system that it lacks, marks that it reads out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import regex

from voicebooth.core.errors import InvalidInput
from voicebooth.core.text import PHONEMES, PRONUNCIATION_MARKUP, WORD_WITH_PHONEMES
from voicebooth.facts import all_presets
from voicebooth.facts.schema import Preset
from voicebooth.models import models_that
from voicebooth.reading.events import event_pattern, form_for
from voicebooth.studio.script.tags import TAG


@dataclass(frozen=True)
class _Writing:
    name: str
    letters: str
    languages: str


Writings = tuple[_Writing, ...]

# Every model gets through Latin letters, so those are never held against a text.
_JAPANESE = _Writing("Japanese", r"\p{Hiragana}\p{Katakana}", "ja")
_CHINESE = _Writing("Chinese", r"\p{Han}", "zh ja")
_KNOWN = (
    _JAPANESE,
    _CHINESE,
    _Writing("Korean", r"\p{Hangul}", "ko"),
    _Writing("Arabic", r"\p{Arabic}", "ar fa ur"),
    _Writing("Hindi", r"\p{Devanagari}", "hi ne mr"),
    _Writing("Cyrillic", r"\p{Cyrillic}", "ru uk bg sr kk be mk"),
    _Writing("Greek", r"\p{Greek}", "el"),
    _Writing("Hebrew", r"\p{Hebrew}", "he"),
    _Writing("Thai", r"\p{Thai}", "th"),
    _Writing("Georgian", r"\p{Georgian}", "ka"),
    _Writing("Armenian", r"\p{Armenian}", "hy"),
    _Writing("Bengali", r"\p{Bengali}", "bn"),
    _Writing("Tamil", r"\p{Tamil}", "ta"),
    _Writing("Telugu", r"\p{Telugu}", "te"),
    _Writing("Malayalam", r"\p{Malayalam}", "ml"),
)
_OTHER = _Writing(
    "another script", r"^\p{Latin}\p{Common}" + "".join(known.letters for known in _KNOWN), ""
)
# A text is refused when half its letters are foreign, or a good share that is more than a name.
_SHARE, _MORE_THAN_A_NAME = 0.15, 20
_AFTER_A_SENTENCE = regex.compile(r"(?<=[\p{Sentence_Terminal}\n])")
_MOST_NAMED = 8


class UnreadableWriting(InvalidInput):
    """Too much of the text is in writing systems that the voice lacks."""

    writings: Writings = ()


def without_writing(text: str, writings: Writings) -> str:
    """The text without its stretches in these writing systems. A tag may name a voice in one."""
    if _JAPANESE in writings:
        writings += (_CHINESE,)
    letter = rf"(?=\p{{L}})(?:{'|'.join(f'[{writing.letters}]' for writing in writings)})"
    # The digits inside a stretch mean nothing without its words.
    stretch = regex.compile(rf"{letter}(?:[\p{{M}}\p{{Lm}}]|\P{{L}}*+{letter})*+")
    kept, done = [], 0
    for tag in TAG.finditer(text):
        kept += [stretch.sub(" ", text[done : tag.start()]), tag[0]]
        done = tag.end()
    return "".join(kept) + stretch.sub(" ", text[done:])


def without_sentences_in(text: str, writings: Writings) -> str:
    """Only where such stretches make up half of a sentence. A name among other words stays."""
    kept = []
    for sentence in _AFTER_A_SENTENCE.split(text):
        rest = sentence if sentence.isascii() else without_writing(sentence, writings)
        is_foreign = 2 * sum(map(str.isalpha, rest)) <= sum(map(str.isalpha, sentence))
        kept.append(rest if is_foreign else sentence)
    return "".join(kept)


def foreign_writing(counts: Mapping[str, int], languages: tuple[str, ...]) -> dict[_Writing, int]:
    """How many letters a text has in each writing system that these languages do not use."""
    letters = "".join(filter(str.isalpha, counts))
    if letters.isascii():
        return {}
    used = {
        writing: sum(map(counts.__getitem__, regex.findall(f"[{writing.letters}]", letters)))
        for writing in (*_KNOWN, _OTHER)
    }
    if used[_JAPANESE] * 10 > used[_CHINESE]:
        used[_JAPANESE] += used.pop(_CHINESE)
    return {w: n for w, n in used.items() if n and not set(w.languages.split()) & set(languages)}


def check_writing(
    counts: Mapping[str, int], preset: Preset, languages: tuple[str, ...]
) -> list[str]:
    """Refuse a text that the model cannot read, and warn of a few words that it cannot."""
    if preset.outside or not (foreign := foreign_writing(counts, languages)):
        return []
    writing, count = max(foreign, key=foreign.__getitem__), sum(foreign.values())
    share = count / sum(number for letter, number in counts.items() if letter.isalpha())
    speaker, advice = _speaker(preset, languages), _who_speaks(writing.name, writing.languages[:2])
    if share >= 0.5 or (share >= _SHARE and count > _MORE_THAN_A_NAME):
        refusal = UnreadableWriting(
            f"{speaker} cannot read text in {writing.name}. {advice}", param="text"
        )
        refusal.writings = tuple(foreign)
        raise refusal
    return [f"{speaker} cannot read {writing.name}, so it may skip or garble those words."]


def lacking(language: str, preset: Preset, languages: tuple[str, ...]) -> list[str]:
    """The warning for a language that the voice does not speak, in letters that it can read."""
    from lingua import IsoCode639_1, Language

    name = Language.from_iso_code_639_1(IsoCode639_1.from_str(language)).name.title()
    warning = f"The text seems to hold {name}, which {_speaker(preset, languages, 'this')} does not"
    return [] if preset.outside else [f"{warning} speak. {_who_speaks(name, language)}"]


def markup_warnings(text: str, characters: str, preset: Preset) -> Iterator[str]:
    may_have_events = not set(characters).isdisjoint("[(<（【")
    events = {event[0]: None for event in event_pattern().finditer(text * may_have_events)}
    if lacked := [event for event in events if not form_for(event, preset)][:_MOST_NAMED]:
        others = [one.title for one in all_presets().values() if form_for(lacked[0], one)]
        who = f" {others[0]} can perform {lacked[0]}." if others else ""
        yield f"{preset.title} cannot perform {', '.join(lacked)}, and leaves that out.{who}"
    may_have_markup = "<" in characters and not preset.pronunciation_markup
    if may_have_markup and (markup := PRONUNCIATION_MARKUP.search(text)):
        able = models_that(lambda kind: kind.preset().pronunciation_markup)
        yield f"{preset.title} cannot follow {markup[0]}. Only {able} follows that markup."
    if not preset.reading.phonemes and "[" in characters:
        able = models_that(lambda kind: kind.preset().reading.phonemes)
        if block := PHONEMES.search(text):
            yield f"{preset.title} will read {block[0]} as letters. Only {able} follows phonemes."
        if word := WORD_WITH_PHONEMES.search(text):
            yield f"{preset.title} says “{word[1]}” its own way. Only {able} follows phonemes."


def _speaker(preset: Preset, languages: tuple[str, ...], this: str = "This") -> str:
    is_whole_model = languages == preset.languages != ("en",)
    return preset.title if is_whole_model else f"{this} {preset.title} voice"


def _who_speaks(name: str, language: str) -> str:
    if able := [one.id for one in all_presets().values() if language in one.languages]:
        return f"For {name}, use {models_that(lambda kind: kind.model in able)}."
    return "Choose a Piper voice for that language, if there is one."
