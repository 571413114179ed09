"""From a text as it was typed or pasted to plain words, our tags and the models' markup."""

from collections.abc import Callable

from voicebooth.core.text import without_markup
from voicebooth.reading.events import without_events
from voicebooth.reading.language import DETECTED, Languages
from voicebooth.studio.script.characters import EMOJI, census, cleaned
from voicebooth.studio.script.layout import as_spoken
from voicebooth.studio.script.marks import without_links
from voicebooth.studio.script.omissions import Omissions
from voicebooth.studio.script.pasted import as_prose, unescaped
from voicebooth.studio.script.ssml import from_ssml, is_ssml
from voicebooth.studio.script.tags import TAG


def prepared(
    text: str,
    languages: tuple[str, ...] = DETECTED,
    has_voice: Callable[[str], bool] | None = None,
) -> tuple[str, dict[str, int], list[str]]:
    """The text, the census of what it was cleaned from, and warnings of what was left out."""

    def language_of(words: str) -> str:
        return languages[0] if len(languages) == 1 else Languages(words, languages).main[:2]

    warnings: list[str] = []
    if is_ssml(text):
        text, warnings = from_ssml(text, language_of, has_voice or (lambda _: False))
    counts, omissions = census(text := unescaped(text)), Omissions()
    text = cleaned(text, characters := "".join(counts))
    text = as_prose(without_links(text) if "]" in counts else text, characters, omissions)
    warnings += ["Emoji are left out."] * bool(EMOJI.search(characters))
    return text, counts, warnings + omissions.sentences()


def as_heard(text: str) -> str:
    """The words that a listener should hear, without tags, markup or marks of emphasis."""
    return as_spoken(without_events(without_markup(TAG.sub(" ", prepared(text)[0]))))
