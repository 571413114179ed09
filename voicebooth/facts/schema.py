"""The shape of a model's preset file."""

from typing import Any

from pydantic import BaseModel, ConfigDict

from voicebooth.facts.launch import Launch


class _Data(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Licence(_Data):
    name: str
    url: str
    note: str


class ReferenceLimits(_Data):
    shortest_s: float
    longest_s: float


class PresetVoice(_Data):
    name: str
    label: str
    language: str


class Example(_Data):
    title: str
    text: str
    settings: dict[str, Any] = {}


class FrontEnd(_Data):
    """What the model does with a text, and so what must be done before it gets one."""

    # It cannot be trusted with digits, symbols and abbreviations.
    spell: bool = False
    # It follows `[[ phonemes ]]`, or pinyin with a tone digit.
    phonemes: bool = False
    pinyin: bool = False
    # It knows only simplified Chinese characters.
    simplified: bool = False
    # Regular expressions for what it mishandles, each with what to send instead.
    replace: dict[str, str] = {}
    # Every character that it knows, as the inside of a regular expression's class.
    vocabulary: str | None = None


class Preset(_Data):
    id: str
    title: str
    about: str
    hub_id: str
    licence: Licence
    rate_hz: int
    # Whether audio comes while a request runs, rather than all at its end.
    streams: bool
    # Requests that a stock engine serves at once.
    parallel: int
    languages: tuple[str, ...]
    # In `spoken_length` units: what a segment is filled to, and what one request may hold.
    segment_length: int
    longest_request: int
    samples_per_token: int | None = None
    max_tokens: int | None = None
    reference: ReferenceLimits | None = None
    voices: tuple[PresetVoice, ...] = ()
    vocal_events: tuple[str, ...] = ()
    pronunciation_markup: bool = False
    reading: FrontEnd = FrontEnd()
    examples: tuple[Example, ...]
    launch: Launch | None = None
    # It stands for any server that the owner names, so its voices and languages are not known.
    outside: bool = False


class Language(_Data):
    name: str
    sample: str


class Emotions(_Data):
    """IndexTTS's emotion vector: its axes in order, the makers' weights, and named settings."""

    axes: dict[str, float]
    largest_sum: float
    presets: dict[str, dict[str, float]]
    chinese: dict[str, str] = {}

    def vector(self, name: str) -> tuple[float, ...]:
        return tuple(self.presets[name].get(axis, 0.0) for axis in self.axes)


class ExampleVoice(_Data):
    """A reference clip that ships with the app. Piper made it, and its name says so."""

    id: str
    name: str
    piper_voice: str
    transcript: str
