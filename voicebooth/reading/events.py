"""Vocal events, such as a laugh, however they are written and in the form that a model performs."""

from collections.abc import Callable
from functools import cache

import regex

from voicebooth.core.text import GONE, closed_up
from voicebooth.facts import all_presets
from voicebooth.facts.schema import Preset
from voicebooth.reading.language import is_mostly_chinese

# The words for each, in the brackets of one speech tool or another.
_MEANINGS = {
    "laugh": r"laugh(?:s|ing|ter)?|(?:chuckl|giggl)(?:es?|ing)|[大轻]?笑声?",
    "sigh": r"sigh(?:s|ing)?|叹[气息]",
    "cough": r"cough(?:s|ing)?|咳嗽",
    "throat": r"clear(?:s|ing)?[ _](?:h(?:is|er) )?throat|throat[ _]clearing|清嗓子?",
    "other": r"(?:gasp|groan|sniff|yawn|snort|gulp)(?:s|ing)?|(?:sniffl|sneez)(?:es?|ing)"
    r"|sob(?:s|bing)|whisper(?:s|ing)|(?:in|ex)hales|(?:deep )?breath|[吸喘]气|抽泣",
}
EVENT_WORDS = "|".join(_MEANINGS.values())
_WORDS = "|".join(f"(?P<{meaning}>{words})" for meaning, words in _MEANINGS.items())
# An adverb may say how, as in [laughs softly].
WRITTEN_EVENT = rf"(?i:(?:[\[(（【]|<\|?) ?(?:{_WORDS})(?: [a-z]{{2,12}}ly)? ?(?:[\])）】]|[/|]?>))"
_HAN = regex.compile(r"\p{Han}")


@cache
def event_pattern() -> regex.Pattern[str]:
    """An added model may perform events that are not listed here."""
    own = (regex.escape(form) for preset in all_presets().values() for form in preset.vocal_events)
    return regex.compile("|".join([WRITTEN_EVENT, *own]))


def meaning_of(event: str) -> str:
    found = event_pattern().fullmatch(event)
    return (found and found.lastgroup) or event


def form_for(event: str, preset: Preset, *, in_chinese: bool = False) -> str | None:
    """None if the model cannot perform it. What an outside server can is not known."""
    if (meaning := meaning_of(event)) == "other" or preset.outside:
        return event if preset.outside or event in preset.vocal_events else None
    forms = [form for form in preset.vocal_events if meaning_of(form) == meaning]
    return min(forms, key=lambda form: bool(_HAN.search(form)) != in_chinese, default=None)


def with_own_events(text: str, preset: Preset) -> str:
    if not event_pattern().search(text):
        return text
    in_chinese = is_mostly_chinese(without_events(text), otherwise=False)
    return without_events(text, lambda event: form_for(event, preset, in_chinese=in_chinese))


def without_events(text: str, kept: Callable[[str], str | None] = lambda _: None) -> str:
    """`kept` gives what stands in an event's place, if anything does."""
    return closed_up(event_pattern().sub(lambda event: kept(event[0]) or GONE, text))
