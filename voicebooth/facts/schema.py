"""The shape of a model's preset file."""

from typing import Any

from pydantic import BaseModel


class _Data(BaseModel, frozen=True, extra="forbid"):
    """It cannot be changed, and an unknown key is an error."""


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


class Stage(_Data):
    # This stage's part of the model's budget, from 0 to 1.
    part: float
    # Without a fixed size, a cache takes whatever memory is left in its stage's share.
    cache_gib: float | None = None
    # What the stage needs whatever its memory, under vLLM-Omni's names.
    always: dict[str, Any] = {}


class Layout(_Data):
    """How the makers lay out weights that have no config.json."""

    # The engine tells such a model by the name of its folder.
    folder_name: str
    # The files and folders that a checkpoint must hold itself.
    files: tuple[str, ...]
    # Where else in a checkpoint the engine looks for them.
    subfolders: tuple[str, ...] = ()
    # Those of `also_fetches` that the engine wants inside the folder, by their name there.
    borrows: dict[str, str] = {}


class LargerSize(_Data):
    """What replaces these parts of a launch where the card has room for more requests at once."""

    parallel: int
    budget_gib: float
    least_gib: float | None = None
    stages: tuple[Stage, ...]


class Launch(_Data):
    deploy_config: str
    # An estimate, used until the running model has been measured.
    budget_gib: float
    # What others have run it in. A card that is short of the budget but has this gets a try.
    least_gib: float | None = None
    # The oldest card that it runs on, as NVIDIA's compute capability. bfloat16 needs 8.0.
    lowest_capability: float = 7.5
    # An estimate of what its first start downloads, with `also_fetches`.
    download_gib: float = 0
    stages: tuple[Stage, ...]
    with_room: LargerSize | None = None
    environment: dict[str, str] = {}
    # Other hub repositories that the engine reads, and which of their files.
    also_fetches: dict[str, tuple[str, ...]] = {}
    layout: Layout | None = None
    # Where an engine started with the makers' config cannot serve its stock number at once.
    attached_parallel: int | None = None
    # Each way of using the model, as settings. A clip is the id of an example voice.
    modes: dict[str, dict[str, Any]]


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
    # A model in the same tab, whose examples this one says too.
    shares_examples_of: str | None = None
    # Whether the showcase has each voice say its language's sample.
    samples_voices: bool = False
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
