"""A text's language. Its script settles all but English or Spanish, which `lingua` tells apart."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING

import regex

from voicebooth.core.text import without_markup
from voicebooth.reading.pinyin import PINYIN

if TYPE_CHECKING:
    from lingua import LanguageDetector

DETECTED = ("en", "zh", "ja", "es", "ar")
_SAMPLE_CHARS = 2000

# Not a unit, a code or a single letter, which are the same in every language.
_LATIN_WORD = regex.compile(r"(?<![\p{Latin}\d/])\p{Latin}{2,}+(?![\d/])")
_HAN = regex.compile(r"\p{Han}")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_ARABIC_WORD = regex.compile(r"[\p{Arabic}&&\p{L}]+", regex.V1)
# Los Angeles says nothing of the sentence around it.
_NAME = regex.compile(r"(?<=[\w,] )\p{Lu}\p{Ll}+")

# How sure `lingua` must be of Spanish. Many single words, such as "No", belong to both.
_SURE, _SURE_OF_ONE_WORD = 0.5, 0.65
# What it takes for one segment to leave the language around it.
_STRONG_WORDS, _STRONG_SURENESS, _STRONG_HAN = 5, 0.999, 30
_FEWEST_LATIN_WORDS = 3
_UNLIKELY = 0.02
# A few plain words, such as "It is", score about the same in several languages.
_NEAR_THE_BEST = 0.8


@dataclass(frozen=True)
class _Letters:
    latin_words: int
    han: int
    kana: int
    arabic_words: int

    @property
    def script(self) -> str | None:
        if self.kana and self.kana * 10 >= self.han and self.kana + self.han >= self.latin_words:
            return "ja"
        if self.arabic_words > (self.latin_words + self.han) / 2:
            return "ar"
        if self.han:
            return "zhen" if self.latin_words else "zh"
        return "latin" if self.latin_words else None


class Languages:
    """The language of each segment of one text, which must be asked for in order."""

    def __init__(self, text: str, choices: Collection[str] = DETECTED) -> None:
        self._text = text
        self._choices = choices
        self._last: str | None = None

    def of(self, segment: str) -> str:
        if shown := self._shown_by(segment):
            self._last = _unmixed(shown, segment)
        return shown or self._last or _unmixed(self.main, self._sample)

    @cached_property
    def main(self) -> str:
        """The language of the text's first words."""
        script = _letters(self._sample).script
        return self._latin if script in ("latin", None) else self._offered(str(script))

    @cached_property
    def _sample(self) -> str:
        start = regex.search(r"\p{L}", self._text)
        return self._text[start.start() if start else 0 :][:_SAMPLE_CHARS]

    @cached_property
    def _latin(self) -> str:
        if "es" not in self._choices:
            return "en"
        sureness, words = _spanish(self._sample, closely=True)
        return "es" if sureness > (_SURE if words > 1 else _SURE_OF_ONE_WORD) else "en"

    def _shown_by(self, segment: str) -> str | None:
        letters = _letters(segment)
        if letters.script in ("zh", "zhen") and self.main == "ja" and letters.han < _STRONG_HAN:
            return "ja"
        if letters.script != "latin":
            return letters.script and self._offered(letters.script)
        if letters.latin_words < _FEWEST_LATIN_WORDS:
            return None
        if "es" in self._choices and segment not in (self._text, self._sample):
            sureness, words = _spanish(segment)
            if words >= _STRONG_WORDS and _is_strong(sureness):
                return "es" if sureness > _SURE else "en"
        return self._latin

    def _offered(self, language: str) -> str:
        if language in self._choices or (language == "zhen" and "zh" in self._choices):
            return language
        return "zh" if language == "ja" and "zh" in self._choices else self._latin


def detect_language(text: str) -> str:
    """One of zh, en, ja, es and ar, or zhen for Chinese mixed with English."""
    return Languages(text).main


def is_written_in(text: str, language: str, choices: tuple[str, ...]) -> bool:
    """Whether no other of the `choices` fits the text clearly better. Bare numbers fit any."""
    if not regex.search(r"[\p{L}\p{M}]{2}", text):
        return True
    for light in (True, False):
        ranked = _detector(choices, light=light).compute_language_confidence_values(text)
        if ranked[0].value >= _STRONG_SURENESS:
            break
    near = (each for each in ranked if each.value >= _NEAR_THE_BEST * ranked[0].value)
    return any(each.language.iso_code_639_1.name.lower() == language for each in near)


def best_fit(text: str, choices: tuple[str, ...], likely: tuple[str, ...]) -> str | None:
    """The one of the `choices` that the text's Latin words are in, if that is clear.

    To be clear, one that is not among the `likely` must leave all of those far behind.
    """
    words = _LATIN_WORD.findall(_NAME.sub("", without_markup(text)))
    if _letters(text).script != "latin" or len(words) < _FEWEST_LATIN_WORDS + ("es" in likely):
        return None
    ranked = _detector(choices, light=True).compute_language_confidence_values(" ".join(words))
    sureness = {each.language.iso_code_639_1.name.lower(): each.value for each in ranked}
    best = next(iter(sureness))
    # Spanish has close kin, and English none.
    is_clear = best in likely or all(
        sureness.get(code, 0) < (_UNLIKELY if code == "en" else 1 - _STRONG_SURENESS)
        for code in likely
    )
    return best if is_clear and sureness[best] > _SURE else None


def is_mostly_chinese(text: str, otherwise: bool = True) -> bool:
    letters = _letters(text)
    if not letters.han and letters.latin_words < _FEWEST_LATIN_WORDS:
        return otherwise
    # An English sentence may name one Chinese word, but seldom has as many characters as words.
    return letters.han * 2 >= letters.latin_words


def _unmixed(language: str, text: str) -> str:
    """The language for a neighbour of `text` that has no words of its own."""
    if language != "zhen":
        return language
    return "zh" if is_mostly_chinese(text) else "en"


def _letters(text: str) -> _Letters:
    text, syllables = PINYIN.subn(" ", without_markup(text))
    words = len(_LATIN_WORD.findall(text))
    han = len(_HAN.findall(text)) + (0 if words else syllables)
    return _Letters(words, han, len(_KANA.findall(text)), len(_ARABIC_WORD.findall(text)))


def _spanish(text: str, *, closely: bool = False) -> tuple[float, int]:
    """How likely the text is to be Spanish and not English, and from how many words."""
    from lingua import Language

    text = without_markup(text)
    if "¿" in text[:1] or "¡" in text[:1]:
        return 1, len(_LATIN_WORD.findall(text))
    words = _LATIN_WORD.findall(text if text.istitle() else _NAME.sub("", text))
    if not words:
        return 0, 0
    sureness = _detector(light=True).compute_language_confidence(" ".join(words), Language.SPANISH)
    if closely and (len(words) < _FEWEST_LATIN_WORDS or not _is_strong(sureness)):
        detector = _detector(light=False)
        sureness = detector.compute_language_confidence(" ".join(words), Language.SPANISH)
    return sureness, len(words)


def _is_strong(sureness: float) -> bool:
    return max(sureness, 1 - sureness) >= _STRONG_SURENESS


@cache
def _detector(languages: tuple[str, ...] = ("en", "es"), *, light: bool) -> "LanguageDetector":
    """The full one holds Python's lock for a second as it loads, so it gets only unclear texts."""
    from lingua import IsoCode639_1, LanguageDetectorBuilder

    builder = LanguageDetectorBuilder.from_iso_codes_639_1(*map(IsoCode639_1.from_str, languages))
    return (builder.with_low_accuracy_mode() if light else builder).build()
